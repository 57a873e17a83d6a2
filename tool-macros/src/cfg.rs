//! An attribute macro sees `#[cfg]` on parameters and methods unevaluated. So the item is emitted twice, with and
//! without the piece, each under its condition, and rustc hands the one that holds back to the macro.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Signature};

use crate::parse::attributes_of;

/// Removes the first `#[cfg]`, and gives its condition.
pub fn take(attributes: &mut Vec<Attribute>) -> Option<TokenStream> {
    let index = attributes
        .iter()
        .position(|attribute| attribute.path().is_ident("cfg") && attribute.meta.require_list().is_ok())?;
    Some(attributes.remove(index).meta.require_list().ok()?.tokens.clone())
}

/// Removes the first `#[cfg]` from a parameter, and gives its condition and the signature without that parameter.
pub fn take_from_inputs(signature: &mut Signature) -> Option<(TokenStream, Signature)> {
    let (index, condition) = signature
        .inputs
        .iter_mut()
        .enumerate()
        .find_map(|(index, input)| Some((index, take(attributes_of(input))?)))?;
    let inputs = signature
        .inputs
        .iter()
        .enumerate()
        .filter(|(other, _)| *other != index)
        .map(|(_, input)| input.clone())
        .collect();
    Some((condition, Signature { inputs, ..signature.clone() }))
}

pub fn either(
    condition: &TokenStream,
    attribute: &TokenStream,
    with: &impl ToTokens,
    without: &impl ToTokens,
) -> TokenStream {
    quote! {
        #[cfg(#condition)] #attribute #with
        #[cfg(not(#condition))] #attribute #without
    }
}
