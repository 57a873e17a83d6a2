//! `tools![..]`

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Ident, Path, Result, Token, bracketed};

use crate::expand::{Root, at};

pub struct List {
    root: Root,
    tools: Punctuated<Path, Token![,]>,
}

impl Parse for List {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let root;
        bracketed!(root in input);
        Ok(Self { root: Root(root.parse()?), tools: Punctuated::parse_terminated(input)? })
    }
}

pub fn expand(List { root, tools }: &List) -> TokenStream {
    let private = root.private(Span::call_site());
    let entries = tools.iter().map(|path| {
        let alias = Ident::new("__Tool", at(path.span()));
        quote!({ use #path as __Tool; #private::listed::<#alias>() })
    });
    let repeats = tools.iter().enumerate().skip(1).map(|(index, path)| {
        let panic = quote_spanned!(path.span()=> ::core::panic!("an earlier tool in this list has the same name: remove one, or give one another `name`"));
        quote!(::core::option::Option::Some(#index) => #panic,)
    });
    let slots = 2 * tools.len() + 1;
    quote!({
        // A plain function has no type of its name, so its alias falls through to this one.
        #[allow(unused_imports)]
        use #private::PlainFunction as __Tool;
        #[allow(unused_imports)]
        const __LISTED: &[#private::Listed] = &[#(#entries),*];
        const _: () = match #private::first_repeated::<#slots>(__LISTED) {
            #(#repeats)*
            _ => {}
        };
        #private::make_all(__LISTED)
    })
}
