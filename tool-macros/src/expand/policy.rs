//! The options as a `Policy` value.

use std::time::Duration;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Ident, Path};

use super::{Linked, Root};
use crate::model::{Alternative, Breaker, Effect, Message, Rate, Retry, Stale, Tool};

pub fn expand(tool: &Tool, root: &Root, resolve: &dyn Fn(&Path) -> Linked) -> TokenStream {
    let (options, root) = (&tool.options, &root.0);
    let module = quote!(#root::policy);
    let effect = options.effect.map(|effect| match effect.value {
        Effect::Read => quote!(#module::Effect::Read),
        Effect::Idempotent => quote!(#module::Effect::Idempotent),
        Effect::Write => quote!(#module::Effect::Write),
    });
    let alternatives = options.alternatives.as_ref().map(|alternatives| {
        strings(alternatives.value.iter().map(|alternative| match alternative {
            Alternative::Name(name) => name.to_token_stream(),
            Alternative::Tool(path) => {
                let facts = resolve(path).facts;
                quote!(#facts.name)
            }
        }))
    });
    let once_per = options
        .once_per
        .as_ref()
        .map(|keys| strings(keys.value.iter().map(|key| tool.parameter_name(&key.value).to_token_stream())));
    let fields = [
        ("effect", effect),
        ("retry", options.retry.as_ref().map(|at| retry(&at.value, &module))),
        ("timeout", options.timeout.map(|at| duration(at.value))),
        ("deadline", options.deadline.map(|at| some(duration(at.value)))),
        ("breaker", options.breaker.as_ref().map(|settings| some(breaker(settings, &module)))),
        ("alternatives", alternatives),
        ("stale", options.stale.as_ref().map(|at| some(stale(&at.value, &module)))),
        ("critical", options.critical.then(|| quote!(true))),
        ("once_per", once_per),
        ("approval", options.approval.then(|| quote!(true))),
        ("rate", options.rate.map(|limit| some(rate(limit, &module)))),
        ("concurrency", options.concurrency.map(some)),
        ("max_output", options.max_output.map(|bytes| quote!(#bytes))),
        ("model_message", messages(&options.model_message, root)),
        ("user_message", messages(&options.user_message, root)),
    ];
    update(&quote!(#module::Policy), fields, &quote!(::core::default::Default::default()))
}

/// A struct with the fields that are there, and the rest from `base`.
fn update<const N: usize>(
    ty: &TokenStream,
    fields: [(&str, Option<TokenStream>); N],
    base: &TokenStream,
) -> TokenStream {
    let fields = fields.into_iter().filter_map(|(name, value)| {
        let (name, value) = (Ident::new(name, Span::call_site()), value?);
        Some(quote!(#name: #value,))
    });
    quote!(#ty { #(#fields)* ..#base })
}

fn some(value: impl ToTokens) -> TokenStream {
    quote!(::core::option::Option::Some(#value))
}

fn string(text: impl ToTokens) -> TokenStream {
    quote!(::core::convert::Into::into(#text))
}

fn strings(texts: impl Iterator<Item = TokenStream>) -> TokenStream {
    let texts = texts.map(string);
    quote!(::std::vec![#(#texts),*])
}

fn duration(duration: Duration) -> TokenStream {
    let (seconds, nanoseconds) = (duration.as_secs(), duration.subsec_nanos());
    quote!(::core::time::Duration::new(#seconds, #nanoseconds))
}

fn rate(Rate { count, is_percent, per }: Rate, module: &TokenStream) -> TokenStream {
    let per = duration(per);
    if is_percent {
        quote!(#module::Threshold::Percent { percent: #count, per: #per })
    } else {
        quote!(#module::Rate { count: #count, per: #per })
    }
}

fn retry(Retry { times, base, cap, adaptive }: &Retry, module: &TokenStream) -> TokenStream {
    let [base, cap] = [base, cap].map(|wait| wait.map(|wait| duration(wait.value)));
    update(
        &quote!(#module::Retry),
        [("base", base), ("cap", cap), ("adaptive", adaptive.then(|| quote!(true)))],
        &quote!(#module::Retry::times(#times)),
    )
}

fn breaker(breaker: &Breaker, module: &TokenStream) -> TokenStream {
    let after = rate(breaker.after, module);
    let fields = [
        ("open", breaker.open.map(duration)),
        ("probes", breaker.probes.map(|probes| quote!(#probes))),
        ("group", breaker.group.as_ref().map(|group| some(string(group)))),
        ("per_tenant", breaker.per_tenant.then(|| quote!(true))),
    ];
    update(&quote!(#module::Breaker), fields, &quote!(#module::Breaker::after(#after)))
}

fn stale(stale: &Stale, module: &TokenStream) -> TokenStream {
    let max_age = duration(stale.max_age);
    let fields = [
        ("refresh", stale.refresh.map(|_| quote!(true))),
        ("shared", stale.shared.then(|| quote!(true))),
        ("notice", stale.notice.as_ref().map(|notice| some(string(notice)))),
    ];
    update(&quote!(#module::Stale), fields, &quote!(#module::Stale::max_age(#max_age)))
}

fn messages(messages: &[Message], root: &TokenStream) -> Option<TokenStream> {
    let all = Ident::new("__messages", Span::mixed_site());
    let each = messages.iter().map(|Message { kind, text }| {
        let kind = kind.as_ref().map_or_else(
            || quote!(::core::option::Option::None),
            |crate::model::Kind(kind)| quote!(#root::ErrorKind::#kind),
        );
        quote!(#all.set(#kind, #text);)
    });
    (!messages.is_empty()).then(|| {
        quote!({
            let mut #all = <#root::policy::Messages as ::core::default::Default>::default();
            #(#each)*
            #all
        })
    })
}
