//! Each input as an entry of the tool's table, and as an argument of its function.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Lit, UnOp};

use super::{Root, at, text};
use crate::model::{At, Bounds, Input, Owned, Parameter, Supplied};
use crate::parse::settings;

pub fn describe(input: &Input, root: &Root) -> TokenStream {
    let supplied = |kind: &str, Supplied { ty, .. }: &Supplied| {
        let (private, kind) = (root.private(ty.span()), Ident::new(kind, at(ty.span())));
        quote_spanned!(at(ty.span())=> #private::Shared::#kind((&&#private::of::<#ty>()).shared()))
    };
    let private = root.private(Span::call_site());
    match input {
        Input::This(_) => quote!(#private::This(::core::clone::Clone::clone(&self))),
        Input::Call(_) => quote!(#private::call()),
        Input::State(state) => supplied("state", state),
        Input::Context(context) => supplied("context", context),
        Input::Flattened { ty: Owned { ty, span, .. }, is_secret } => {
            let private = root.private(*span);
            quote_spanned!(at(*span)=> #private::Parameter::flattened((&&#private::of::<#ty>()).sent(), #is_secret))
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
    let of = quote!(#private::of::<#ty>());
    let texts = [("pattern", &arg.pattern), ("format", &arg.format)];
    let texts: Vec<_> = texts.into_iter().filter_map(|(keyword, rule)| Some((keyword, rule.as_ref()?))).collect();
    let checks = [
        ("HasRange", arg.range.as_ref().map(|range| range.span)),
        ("HasLength", arg.length.as_ref().map(|length| length.span)),
        ("IsText", texts.first().map(|(_, rule)| rule.span)),
    ];
    let checks = checks.into_iter().filter_map(|(ability, span)| {
        let (private, ability) = (root.private(span?), Ident::new(ability, at(span?)));
        Some(quote_spanned!(ability.span()=> #private::#ability::check((&&&#of).subject());))
    });
    let mut steps = bounds(&quote!(range), ["minimum", "maximum"], arg.range.as_ref(), root);
    steps.extend(bounds(&quote!(length), ["min", "max"], arg.length.as_ref(), root));
    steps.extend(texts.iter().map(|(keyword, At { value: rule, .. })| quote!(.text(#keyword, #rule))));
    steps.extend(arg.examples.iter().map(|example| {
        let private = root.private(example.span());
        quote_spanned!(at(example.span())=> .example(#private::Example::json(&#example)))
    }));
    steps.extend(arg.secret.then(|| quote!(.secret())));
    let make = Ident::new("__make_default", Span::mixed_site());
    let define = arg.default.as_ref().map(|default| {
        let value = match &default.value {
            None => quote_spanned!(at(default.span)=> <#ty as ::core::default::Default>::default()),
            Some(value) if matches!(settings::literal(value), Some(Lit::Str(_))) => {
                let private = root.private(value.span());
                quote_spanned!(at(value.span())=> (&&#of).wrap(#private::FromText::from_text(#value)))
            }
            Some(value) => quote!(#value),
        };
        steps.extend(quote!(.defaulted((&&#of).json(#make))));
        quote!(let #make: fn() -> #ty = || #value;)
    });
    let default = if define.is_some() {
        quote!(::core::option::Option::Some(#make))
    } else {
        quote!(::core::option::Option::None)
    };
    let here = root.private(*span);
    quote_spanned!(at(*span)=> {
        #(#checks)*
        #define
        #here::Parameter::named((&&#of).sent(), #private::Stated::new(#name, #doc) #steps, #default)
    })
}

fn bounds(step: &TokenStream, keywords: [&str; 2], bounds: Option<&At<Bounds>>, root: &Root) -> TokenStream {
    let ends = bounds.into_iter().flat_map(|bounds| [&bounds.value.min, &bounds.value.max]);
    let each = keywords.into_iter().zip(ends).filter_map(|(keyword, bound)| {
        let bound = bound.as_ref()?;
        let (private, value) = (root.private(bound.span()), widened(bound));
        Some(quote_spanned!(at(bound.span())=> .#step(#keyword, #private::Bound::number(#value))))
    });
    each.collect()
}

/// A whole literal would be an `i32`, so it gets a type that any bound fits in.
fn widened(bound: &Expr) -> TokenStream {
    match (settings::ungrouped(bound), settings::literal(bound)) {
        (Expr::Unary(negated), _) if matches!(negated.op, UnOp::Neg(_)) => {
            let value = widened(&negated.expr);
            quote!(-#value)
        }
        (_, Some(Lit::Int(whole))) if let Ok(whole) = whole.base10_parse() => {
            Literal::i128_suffixed(whole).into_token_stream()
        }
        _ => bound.to_token_stream(),
    }
}
