//! `tools![..]`

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Ident, Path, Result, Token, bracketed};

use crate::expand::Root;

pub struct List {
    root: Root,
    entries: Punctuated<Entry, Token![,]>,
}

struct Entry {
    attributes: Vec<Attribute>,
    tool: Path,
}

impl Parse for List {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let root;
        bracketed!(root in input);
        let entries = Punctuated::parse_terminated(input).map_err(|error| {
            Error::new(error.span(), "`tools!` takes only the names of functions, as in `tools![weather, shop::price]`")
        })?;
        Ok(Self { root: Root(root.parse()?), entries })
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self { attributes: input.call(Attribute::parse_outer)?, tool: input.parse()? })
    }
}

pub fn expand(List { root, entries }: &List) -> TokenStream {
    let (private, names) = (root.private(Span::call_site()), Ident::new("__names", Span::call_site()));
    let slots = 2 * entries.len() + 1;
    let entries = entries.iter().map(|Entry { attributes, tool }| {
        let (marker, own) = (root.marker(tool), Ident::new("__own", tool.span()));
        let add = quote_spanned!(tool.span()=> #own.add(<#marker as #private::ToolFn>::ENTRY));
        quote!(#(#attributes)* { let #own = &mut #names; #add })
    });
    quote!({
        const __LISTED: &[#private::Listed] = &{
            let mut #names = #private::Names::<#slots>::NONE;
            [#(#entries),*]
        };
        #private::make_all(__LISTED)
    })
}
