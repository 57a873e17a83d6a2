//! Each input as an entry of the tool's table, and as an argument of its function.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Lit};

use super::{Root, at, text};
use crate::model::{Input, Owned, Parameter, Supplied};
use crate::parse::{literals, settings};

pub fn describe(input: &Input, root: &Root) -> TokenStream {
    let supplied = |kind: TokenStream, Supplied { ty, .. }: &Supplied| {
        let private = root.private(ty.span());
        quote_spanned!(at(ty.span())=> #private::#kind::<#ty>())
    };
    let private = root.private(Span::call_site());
    match input {
        Input::This(_) => quote!(#private::This(::std::sync::Arc::clone(&self))),
        Input::Call(_) => quote!(#private::call()),
        Input::State(state) => supplied(quote!(state), state),
        Input::Context(context) => supplied(quote!(context), context),
        Input::Flattened { ty: Owned { ty, span, .. }, is_secret } => {
            let private = root.private(*span);
            quote_spanned!(at(*span)=> #private::flattened::<#ty>(#is_secret))
        }
        Input::Parameter(parameter) => named(parameter, root),
    }
}

pub fn pass(input: &Input, binding: &Ident) -> TokenStream {
    let owned = |Owned { adapter, is_borrowed, .. }: &Owned| {
        if *is_borrowed { quote!(&#binding #adapter) } else { quote!(#binding #adapter) }
    };
    match input {
        Input::This(_) => quote!(&*#binding),
        Input::Call(span) => quote_spanned!(at(*span)=> &#binding),
        Input::State(Supplied { ty, is_borrowed }) | Input::Context(Supplied { ty, is_borrowed }) => {
            if *is_borrowed {
                quote!(&*#binding)
            } else {
                quote_spanned!(at(ty.span())=> <#ty as ::core::clone::Clone>::clone(&*#binding))
            }
        }
        Input::Flattened { ty, .. } => owned(ty),
        Input::Parameter(parameter) => owned(&parameter.ty),
    }
}

fn named(parameter: &Parameter, root: &Root) -> TokenStream {
    let Parameter { name, doc, ty: Owned { ty, span, .. }, arg, .. } = parameter;
    let (name, doc, private) = (&name.value, text(doc), root.private(Span::call_site()));
    let of = quote!(#private::constraints::Of::<#ty>(::core::marker::PhantomData));
    let mut steps = Vec::new();
    let mut checks = Vec::new();
    let mut check = |function: &str, span: Span| {
        let (private, function) = (root.private(span), Ident::new(function, at(span)));
        let subject = quote_spanned!(at(span)=> (&&&#of).subject());
        checks.push(quote_spanned!(at(span)=> #private::constraints::#function(#subject);));
    };
    if let Some(range) = &arg.range {
        check("has_range", range.span);
        let bounds = [("minimum", &range.value.min), ("maximum", &range.value.max)];
        steps.extend(
            bounds.into_iter().filter_map(|(keyword, bound)| {
                bound.as_ref().map(number).map(|bound| quote!(.bound(#keyword, #bound)))
            }),
        );
    }
    if let Some(length) = &arg.length {
        check("has_length", length.span);
        let [min, max] = [&length.value.min, &length.value.max].map(|bound| match bound {
            Some(bound) => quote!(::core::option::Option::Some((#bound) as ::core::primitive::u64)),
            None => quote!(::core::option::Option::None),
        });
        steps.push(quote!(.length(#min, #max)));
    }
    let texts = [("pattern", &arg.pattern), ("format", &arg.format)]
        .map(|(keyword, rule)| rule.as_ref().map(|rule| (keyword, rule)));
    if let Some((_, first)) = texts.iter().flatten().next() {
        check("is_text", first.span);
    }
    steps.extend(texts.into_iter().flatten().map(|(keyword, rule)| {
        let rule = &rule.value;
        quote!(.text(#keyword, #rule))
    }));
    let mut prelude = quote!(#(#checks)*);
    if let Some(default) = &arg.default {
        let value = match &default.value {
            None => quote_spanned!(at(default.span)=> <#ty as ::core::default::Default>::default()),
            Some(value) if matches!(settings::literal(value), Some(Lit::Str(_))) => {
                quote_spanned!(at(value.span())=> (&&#of).text(#value))
            }
            Some(value) => quote!(#value),
        };
        let make = Ident::new("make", Span::mixed_site());
        prelude.extend(quote!(let #make: fn() -> #ty = || #value;));
        steps.push(quote!(.default(#make, (&&#of).json(#make))));
    }
    steps.extend(arg.examples.iter().map(|example| quote!(.example(&#example))));
    steps.extend(arg.secret.then(|| quote!(.secret())));
    let here = root.private(*span);
    if steps.is_empty() {
        return quote_spanned!(at(*span)=> #here::param::<#ty>(#name, #doc));
    }
    // In a call, so that an error about the type points at the type.
    quote_spanned!(at(*span)=> ::core::convert::identity({
        use #private::constraints::traits::*;
        #prelude
        #private::param::<#ty>(#name, #doc) #(#steps)*
    }))
}

/// A whole literal gets a type that any bound fits in.
fn number(bound: &Expr) -> TokenStream {
    let is_whole = literals::number(bound)
        .is_some_and(|value| value.fract() == 0.0 && value.abs() < 1e19 || value == u64::MAX as f64);
    if is_whole { quote!((#bound) as ::core::primitive::i128) } else { quote!(#bound) }
}
