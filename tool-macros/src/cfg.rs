//! An attribute macro sees `#[cfg]` and `#[cfg_attr]` on parameters and methods unevaluated. So the item is emitted
//! twice, as it is when the condition holds and when it does not, and rustc hands the right one back to the macro.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Meta, Signature, Token};

use crate::parse::attributes_of;

/// Takes the first condition as true. Gives it, and the attributes if it were false: `None` where the piece is gone.
pub fn take(attributes: &mut Vec<Attribute>) -> Option<(Expr, Option<Vec<Attribute>>)> {
    let (index, (condition, metas)) =
        attributes.iter().enumerate().find_map(|(index, attribute)| Some((index, conditional(attribute)?)))?;
    let taken = attributes.remove(index);
    let otherwise = taken.path().is_ident("cfg_attr").then(|| attributes.clone());
    attributes.splice(index..index, metas.into_iter().map(|meta| Attribute { meta, ..taken.clone() }));
    Some((condition, otherwise))
}

fn conditional(attribute: &Attribute) -> Option<(Expr, Punctuated<Meta, Token![,]>)> {
    let parts = |input: ParseStream<'_>| {
        let (condition, _comma): (Expr, Option<Token![,]>) = (input.parse()?, input.parse()?);
        Ok((condition, Punctuated::parse_terminated(input)?))
    };
    let is_conditional = attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
    is_conditional.then(|| attribute.parse_args_with(parts).ok())?
}

/// Takes the first condition on a parameter as true. Gives it, and the signature if it were false.
pub fn take_from_inputs(signature: &mut Signature) -> Option<(Expr, Signature)> {
    let mut inputs = signature.inputs.iter_mut().enumerate();
    let (index, (condition, otherwise)) =
        inputs.find_map(|(index, input)| Some((index, take(attributes_of(input))?)))?;
    let mut inputs: Vec<_> = signature.inputs.iter().cloned().collect();
    match otherwise {
        Some(attributes) => *attributes_of(&mut inputs[index]) = attributes,
        None => drop(inputs.remove(index)),
    }
    Some((condition, Signature { inputs: inputs.into_iter().collect(), ..signature.clone() }))
}

pub fn either(condition: &Expr, attribute: &TokenStream, with: &impl ToTokens, without: &impl ToTokens) -> TokenStream {
    quote! {
        #[cfg(#condition)] #attribute #with
        #[cfg(not(#condition))] #attribute #without
    }
}
