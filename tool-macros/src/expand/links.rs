//! A tool's fallbacks and `reconcile` tool, with the checks that rustc makes between the two ends.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Path};

use super::{Root, at};
use crate::model::{Alternative, Fallback, Kind, Tool};

/// How generated code refers to another tool.
pub struct Linked {
    /// A constant `Facts`.
    pub facts: TokenStream,
    /// A `PhantomData` of its parameters and return type.
    pub types: TokenStream,
    pub tool: TokenStream,
    pub depth: Option<TokenStream>,
}

impl Linked {
    /// A `#[tool]` function, inside a [`scope`].
    pub fn function(from: &Tool, path: &Path, root: &Root) -> Self {
        let (alias, private) = (alias(from, path), root.private(path.span()));
        Self {
            facts: quote_spanned!(at(path.span())=> <#alias as #private::ToolFn>::FACTS),
            types: quote_spanned!(at(path.span())=> #private::typed::<#alias, _, _>()),
            tool: quote_spanned!(at(path.span())=> <#alias as #private::ToolFn>::tool()),
            depth: Some(
                quote_spanned!(at(path.span())=> <#alias as #private::ToolFn>::FALLBACKS_MUST_NOT_FORM_A_CYCLE),
            ),
        }
    }

    pub fn name(self) -> TokenStream {
        let facts = self.facts;
        quote!(#facts.name)
    }
}

fn named(tool: &Tool) -> impl Iterator<Item = &Path> {
    let alternatives = tool.options.alternatives.iter().flat_map(|alternatives| &alternatives.value);
    tool.links().chain(
        alternatives
            .filter_map(|alternative| if let Alternative::Tool(path) = alternative { Some(path) } else { None }),
    )
}

fn alias(from: &Tool, path: &Path) -> Ident {
    let index = named(from).position(|named| std::ptr::eq(named, path)).unwrap_or_default();
    format_ident!("__Link{}Of{}", index, super::hash(&from.signature.ident.to_string()), span = at(path.span()))
}

/// Puts `items` where each function that `tools` name has an alias.
///
/// A plain function has no type of its name, so its alias falls through to an outer one, whose error names the repair.
pub fn scope<'a>(
    tools: impl IntoIterator<Item = &'a Tool>,
    root: &Root,
    is_function: impl Fn(&Path) -> bool,
    items: &TokenStream,
) -> TokenStream {
    let links = tools.into_iter().flat_map(|tool| named(tool).map(move |path| (path, alias(tool, path))));
    let (paths, aliases): (Vec<_>, Vec<_>) = links.filter(|(path, _)| is_function(path)).unzip();
    if paths.is_empty() {
        return items.clone();
    }
    let private = root.private(Span::call_site());
    quote! {
        #[allow(unused_imports)]
        const _: () = {
            #(use #private::PlainFunction as #aliases;)*
            const _: () = {
                #(use #paths as #aliases;)*
                #items
            };
        };
    }
}

/// The checks as statements, and the method calls that attach the links.
pub fn expand(
    tool: &Tool,
    root: &Root,
    facts: &TokenStream,
    rung: &Ident,
    resolve: &dyn Fn(&Path) -> Linked,
) -> (TokenStream, TokenStream) {
    let (mut checks, mut calls, krate) = (TokenStream::new(), TokenStream::new(), &root.0);
    for Fallback { tool: path, on, notice } in tool.fallbacks() {
        let linked = resolve(path);
        checks.extend(check(tool, root, facts, ("fallback", path.span()), &linked, tool.is_declared_write()));
        let on = on.as_ref().map(|kinds| {
            let kinds = kinds.iter().map(|Kind(kind)| kind);
            quote!(.on([#(#krate::ErrorKind::#kinds),*]))
        });
        let (made, notice) = (linked.tool, notice.as_ref().map(|notice| quote!(.notice(#notice))));
        calls.extend(quote!(.fallback(#krate::Fallback::new(#made) #on #notice)));
    }
    if let Some(path) = tool.options.reconcile.as_ref().map(|reconcile| &reconcile.value) {
        let (linked, private) = (resolve(path), root.private(path.span()));
        checks.extend(check(tool, root, facts, ("reconcile tool", path.span()), &linked, false));
        let (returns, Linked { types, tool: made, .. }) = (super::types(tool).1, linked);
        checks.extend(quote_spanned!(at(path.span())=> #private::reconciles(#rung, ::core::marker::PhantomData::<#returns>, #types);));
        calls.extend(quote!(.reconcile(#made)));
    }
    (checks, calls)
}

fn check(
    tool: &Tool,
    root: &Root,
    own: &TokenStream,
    (role, span): (&str, Span),
    linked: &Linked,
    may_write: bool,
) -> TokenStream {
    let Linked { facts, types, .. } = linked;
    let same_types = tool.parameters().map(|parameter| {
        let (name, ty, private) = (&parameter.name.value, &parameter.ty.ty, root.private(span));
        quote_spanned!(at(span)=> #private::takes::<{ #facts.position(#name) }, #ty, _, _>(#types);)
    });
    let message = Ident::new("message", Span::mixed_site());
    let panic = quote_spanned!(span=> ::core::panic!("{}", #message)).into_token_stream();
    quote! {
        const _: () = if let ::core::option::Option::Some(#message) = #own.check_link(#role, &#facts, #may_write).text() {
            #panic
        };
        #(#same_types)*
    }
}
