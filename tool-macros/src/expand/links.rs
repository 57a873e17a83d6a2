//! A tool's fallbacks and `reconcile` tool, with the checks that rustc makes between the two ends.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Path};

use super::{Root, at};
use crate::model::{Fallback, Kind, Owned, Tool};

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
    /// A `#[tool]` function.
    pub fn function(path: &Path, root: &Root) -> Self {
        let (marker, private) = (root.marker(path), root.private(path.span()));
        Self {
            facts: quote_spanned!(at(path.span())=> <#marker as #private::ToolFn>::FACTS),
            types: quote_spanned!(at(path.span())=> <#marker as #private::Typed<_, _>>::types()),
            tool: quote_spanned!(at(path.span())=> <#marker as #private::ToolFn>::tool()),
            depth: Some(
                quote_spanned!(at(path.span())=> <#marker as #private::ToolFn>::FALLBACKS_MUST_NOT_FORM_A_CYCLE),
            ),
        }
    }
}

/// The checks as statements, and the method calls that attach the links.
pub fn expand(
    tool: &Tool,
    root: &Root,
    facts: &TokenStream,
    value: &Ident,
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
        let Linked { types, tool: made, .. } = linked;
        checks.extend(quote_spanned!(at(path.span())=> #private::Reconciles::check(#value, #types);));
        calls.extend(quote!(.reconcile(#made)));
    }
    for key in tool.options.once_per.iter().flat_map(|keys| &keys.value) {
        let name = tool.parameter_name(&key.value);
        checks.extend(evaluate(facts, key.span, &quote_spanned!(key.span=> check_once_per(#name))));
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
        let (name, Owned { ty, span, .. }) = (&parameter.name.value, &parameter.ty);
        let private = root.private(*span);
        let theirs = quote_spanned!(at(*span)=> #private::nth::<{ #facts.position(#name) }, #ty, _, _>(#types));
        quote_spanned!(at(*span)=> #private::Takes::<#ty>::check(#theirs);)
    });
    let check = evaluate(own, span, &quote_spanned!(span=> check_link(#role, &#facts, #may_write)));
    quote!(#check #(#same_types)*)
}

/// Has rustc call a method of `facts`, and report its panic at `span`.
fn evaluate(facts: &TokenStream, span: Span, call: &TokenStream) -> TokenStream {
    let own = Ident::new("__facts", span);
    quote!(const _: () = { let #own = &#facts; #own.#call };)
}
