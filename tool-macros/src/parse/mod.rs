//! From tokens to the model.

mod inputs;
pub mod literals;
mod options;
pub mod settings;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Expr, FnArg, Meta, Result, Signature, Visibility};

use crate::model::Tool;

/// A function whose body stays tokens, so that a slip in it does not hide the tool from an editor.
#[derive(Clone)]
pub struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    body: TokenStream,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let signature = input.parse().map_err(|error| {
            syn::Error::new(error.span(), "`#[tool]` goes on a function; for an `impl` block, use `#[toolset]`")
        })?;
        Ok(Self { attributes, visibility, signature, body: input.parse()? })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body } = self;
        tokens.extend(quote::quote!(#(#attributes)* #visibility #signature #body));
    }
}

pub fn tool(options: TokenStream, attributes: &[Attribute], signature: &Signature) -> Result<Tool> {
    let options = options::parse(options)?;
    let inputs = signature.inputs.iter().map(inputs::parse).collect::<Result<_>>()?;
    Ok(Tool { signature: signature.clone(), doc: doc(attributes), options, inputs })
}

/// Takes off the parameters what only we understand.
pub fn clean(signature: &mut Signature) {
    for input in &mut signature.inputs {
        attributes_of(input)
            .retain(|attribute| !["doc", "arg", "state", "context"].iter().any(|ours| attribute.path().is_ident(ours)));
    }
}

pub fn attributes_of(input: &mut FnArg) -> &mut Vec<Attribute> {
    match input {
        FnArg::Receiver(receiver) => &mut receiver.attrs,
        FnArg::Typed(typed) => &mut typed.attrs,
    }
}

fn doc(attributes: &[Attribute]) -> Vec<Expr> {
    let text = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(doc.value.clone()),
        _ => None,
    };
    attributes.iter().filter_map(text).collect()
}
