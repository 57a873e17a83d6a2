//! `#[toolset]`: the `#[tool]` methods of an `impl` block.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Error, Expr, Ident, ImplItem, ImplItemFn, ItemImpl, Meta, Path, Result, Type, parse_quote};

use crate::expand::{self, Linked, Root, mentions};
use crate::model::Tool;
use crate::parse::{self, settings};
use crate::{cfg, validate};

struct Toolset {
    /// Each after the methods that it links to.
    order: Vec<usize>,
    tools: Vec<Tool>,
    exported: Vec<usize>,
}

pub fn expand(options: &TokenStream, item: TokenStream) -> TokenStream {
    let mut block: ItemImpl = match syn::parse2(item.clone()) {
        Ok(block) => block,
        Err(error) => {
            return [
                Error::new(error.span(), "`#[toolset]` goes on an `impl` block; for a function, use `#[tool]`")
                    .into_compile_error(),
                item,
            ]
            .into_iter()
            .collect();
        }
    };
    let root = Root::new(settings::krate(options.clone()));
    let krate = &root.0;
    if let Some((condition, without)) = take_cfg(&mut block) {
        return cfg::either(&condition, &quote!(#[#krate::toolset(#options)]), &block, &without);
    }
    let attributes: Vec<_> = methods(&mut block).flat_map(|method| method.attrs.clone()).collect();
    let allow = expand::allow_deprecated(attributes.iter().chain(&block.attrs));
    let written: Vec<_> = methods(&mut block).map(take_tool).collect();
    let toolset = written.into_iter().collect::<Result<_>>().and_then(|tools| Toolset::new(tools, options, &block));
    let (generics, _, bounds) = block.generics.split_for_impl();
    let (ty, bounds) = (&block.self_ty, bounds.iter().flat_map(|bounds| &bounds.predicates));
    let is_shared = quote::quote_spanned!(syn::spanned::Spanned::span(ty)=> Self: ::core::marker::Send + ::core::marker::Sync + 'static);
    let head = quote!(impl #generics #krate::Toolset for #ty where #(#bounds,)* #is_shared);
    let implementation =
        |body: TokenStream| quote!(#allow #head { fn tools(self: ::std::sync::Arc<Self>) -> #krate::Tools { #body } });
    let implementation = match &toolset {
        Ok(toolset) => implementation(toolset.body(&block, &root)),
        Err(error) => [error.to_compile_error(), implementation(quote!(::core::unreachable!()))].into_iter().collect(),
    };
    quote!(#block #implementation)
}

fn is_tool(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "tool")
}

fn as_tool(item: &mut ImplItem) -> Option<&mut ImplItemFn> {
    if let ImplItem::Fn(method) = item
        && method.attrs.iter().any(is_tool)
    {
        Some(method)
    } else {
        None
    }
}

fn methods(block: &mut ItemImpl) -> impl Iterator<Item = &mut ImplItemFn> {
    block.items.iter_mut().filter_map(as_tool)
}

/// Takes the first condition on a tool or its parameter as true. Gives it, and the block if it were false.
fn take_cfg(block: &mut ItemImpl) -> Option<(Expr, ItemImpl)> {
    let (index, condition, otherwise) = block.items.iter_mut().enumerate().find_map(|(index, item)| {
        let ImplItem::Fn(method) = item else { return None };
        method.attrs.iter().find(|attribute| mentions(attribute.to_token_stream(), &|name| name == "tool"))?;
        if let Some((condition, attributes)) = cfg::take(&mut method.attrs) {
            let attrs = attributes.unwrap_or_else(|| vec![parse_quote!(#[cfg(false)])]);
            return Some((index, condition, ImplItemFn { attrs, ..method.clone() }));
        }
        let (condition, sig) = cfg::take_from_inputs(&mut method.sig)?;
        Some((index, condition, ImplItemFn { sig, ..method.clone() }))
    })?;
    let mut without = block.clone();
    without.items[index] = ImplItem::Fn(otherwise);
    Some((condition, without))
}

fn is_compiled_out(item: &ImplItem) -> bool {
    matches!(item, ImplItem::Fn(method) if method.attrs.iter().any(|attribute| attribute.path().is_ident("cfg")))
}

fn take_tool(method: &mut ImplItemFn) -> Result<Tool> {
    let ours: Vec<_> = method.attrs.extract_if(.., |attribute| is_tool(attribute)).collect();
    let options = match &ours[..] {
        [Attribute { meta: Meta::Path(_), .. }] => Ok(TokenStream::new()),
        [Attribute { meta: Meta::List(list), .. }] => Ok(list.tokens.clone()),
        _ => Err(Error::new_spanned(ours.last(), "a method has one `#[tool(..)]`: put all its options in that")),
    };
    let tool = options.and_then(|options| parse::tool(options, &method.attrs, &method.sig));
    parse::clean(&mut method.sig);
    tool.and_then(|tool| validate::tool(&tool, true).map(|()| tool))
}

impl Toolset {
    fn new(tools: Vec<Tool>, options: &TokenStream, block: &ItemImpl) -> Result<Self> {
        if tools.is_empty() && !block.items.iter().any(is_compiled_out) {
            return Err(Error::new_spanned(&block.self_ty, "this block has no tools: put `#[tool]` on a method"));
        }
        for (index, name) in tools.iter().map(Tool::name).enumerate() {
            if tools[..index].iter().any(|earlier| earlier.name().value == name.value) {
                return Err(Error::new(
                    name.span,
                    format!("two tools are named `{}`: give one another `name`", name.value),
                ));
            }
        }
        let mut toolset = Self { order: Vec::new(), tools, exported: Vec::new() };
        let is_plain_method = |name: &Ident| {
            block.items.iter().any(|item| matches!(item, ImplItem::Fn(method) if method.sig.ident == *name))
        };
        let mut links = toolset.tools.iter().flat_map(Tool::links).filter(|link| toolset.method(link).is_none());
        if let Some(link) =
            links.find(|link| link.segments[0].ident == "Self" || method_name(link).is_some_and(is_plain_method))
        {
            return Err(Error::new_spanned(link, "this is not a tool of this block: put `#[tool]` on the method"));
        }
        drop(links);
        (0..toolset.tools.len()).try_for_each(|index| toolset.sort(index, &mut Vec::new()))?;
        let mut hidden: Vec<_> =
            toolset.tools.iter().flat_map(Tool::links).filter_map(|link| toolset.method(link)).collect();
        for export in settings::parse(options.clone(), "option", &["export", "crate"])?
            .iter()
            .filter(|setting| setting.name == "export")
        {
            for name in export.list()? {
                let index = toolset
                    .method(&settings::path(&name)?)
                    .ok_or_else(|| Error::new_spanned(&name, "this is not a tool of this block: remove it"))?;
                hidden.retain(|hidden| *hidden != index);
            }
        }
        toolset.exported = (0..toolset.tools.len()).filter(|index| !hidden.contains(index)).collect();
        Ok(toolset)
    }

    fn method(&self, path: &Path) -> Option<usize> {
        let name = method_name(path)?;
        self.tools.iter().position(|tool| tool.signature.ident == *name)
    }

    fn sort(&mut self, index: usize, waiting: &mut Vec<usize>) -> Result<()> {
        if self.order.contains(&index) {
            return Ok(());
        }
        waiting.push(index);
        let links: Vec<_> =
            self.tools[index].links().filter_map(|link| Some((self.method(link)?, link.clone()))).collect();
        for (next, link) in links {
            if waiting.contains(&next) {
                return Err(Error::new_spanned(
                    link,
                    "fallbacks must not form a cycle, and this one leads back here: remove it",
                ));
            }
            self.sort(next, waiting)?;
        }
        self.order.extend(waiting.pop());
        Ok(())
    }

    fn body(&self, block: &ItemImpl, root: &Root) -> TokenStream {
        let private = root.private(Span::call_site());
        let (facts, made) = (
            |index: usize| format_ident!("__FACTS_{index}"),
            |index: usize| format_ident!("__tool{index}", span = Span::mixed_site()),
        );
        let generics: Vec<_> = block
            .generics
            .type_params()
            .map(|ty| &ty.ident)
            .chain(block.generics.const_params().map(|value| &value.ident))
            .collect();
        let nameable = |ty: &Type| !mentions(ty.to_token_stream(), &|name| name == "Self" || generics.contains(&name));
        let tools = self.order.iter().map(|index| {
            let tool = &self.tools[*index];
            let resolve = |path: &Path| match self.method(path) {
                None => Linked::function(path, root),
                Some(other) => {
                    let ((parameters, returns), made) = (expand::types(&self.tools[other]), made(other));
                    let types = quote::quote_spanned!(expand::at(syn::spanned::Spanned::span(path))=> ::core::marker::PhantomData::<(#parameters, #returns)>);
                    Linked { facts: facts(other).into_token_stream(), types, tool: quote!(::core::clone::Clone::clone(&#made)), depth: None }
                }
            };
            let (name, own, value, made) = (&tool.signature.ident, facts(*index), expand::facts(tool, root, nameable), made(*index));
            let make = expand::make(tool, root, &quote!(Self::#name), &quote!(::core::option::Option::None), &own.to_token_stream(), &resolve);
            quote! {
                const #own: #private::Facts = #value;
                let #made = { #make };
            }
        });
        let (exported, count) = (self.exported.iter().map(|index| made(*index)), self.exported.len());
        quote! {
            #(#tools)*
            ::core::iter::FromIterator::from_iter::<[#private::Tool; #count]>([#(#exported),*])
        }
    }
}

/// `name` or `Self::name`.
fn method_name(path: &Path) -> Option<&Ident> {
    let is_through_self = path.segments.len() == 2 && path.segments[0].ident == "Self";
    if is_through_self { Some(&path.segments[1].ident) } else { path.get_ident() }
}
