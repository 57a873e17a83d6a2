//! From the model to code. Nothing here fails.

mod inputs;
mod links;
mod policy;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use links::Linked;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, Ident, Path, ReturnType, Type, parse_quote};

use crate::model::{MakeStatic, Tool};
use crate::parse::{self, Function, settings};
use crate::{cfg, validate};

/// The path of the `toolwright` crate.
#[derive(Clone)]
pub struct Root(pub TokenStream);

impl Root {
    pub fn new(path: Option<Path>) -> Self {
        Self(path.map_or_else(|| quote!(::toolwright), |path| path.to_token_stream()))
    }

    /// The hidden module. Its tokens are placed at `span`, so that an error about the whole expression is too.
    pub fn private(&self, span: Span) -> TokenStream {
        let root = self.0.clone().into_iter().map(|mut token| {
            token.set_span(token.span().located_at(span));
            token
        });
        quote_spanned!(at(span)=> #(#root)*::__private)
    }

    /// The hidden struct of the tool at `path`.
    pub fn marker(&self, path: &Path) -> TokenStream {
        let private = self.private(path.span());
        quote_spanned!(path.span()=> #private::expects_a_function_with_the_tool_attribute!(#path))
    }
}

/// Leaves `tokens` in their place, as the work of the running macro.
pub fn claim(tokens: TokenStream) -> TokenStream {
    let claimed = |mut token: TokenTree| {
        if !matches!(&token, TokenTree::Ident(root) if root == "$crate") {
            token.set_span(Span::call_site().located_at(token.span()));
        }
        token
    };
    tokens.into_iter().map(claimed).collect()
}

/// The user's place, marked as generated code so that their lints pass it over.
pub fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// `#[tool]` on a free function.
pub fn function(options: &TokenStream, item: TokenStream) -> TokenStream {
    let mut function: Function = match syn::parse2(item.clone()) {
        Ok(function) => function,
        Err(error) => return [error.into_compile_error(), item].into_iter().collect(),
    };
    let root = Root::new(settings::krate(options.clone()));
    if let Some((condition, signature)) = cfg::take_from_inputs(&mut function.signature) {
        let (mut without, root) = (function.clone(), &root.0);
        without.signature = signature;
        return cfg::either(&condition, &quote!(#[#root::tool(#options)]), &function, &without);
    }
    let tool = parse::tool(options.clone(), &function.attributes, &function.signature)
        .and_then(|tool| validate::tool(&tool, false).map(|()| tool));
    parse::clean(&mut function.signature);
    let (visibility, name) = (&function.visibility, &function.signature.ident);
    let implementation = match &tool {
        Ok(tool) => implementation(tool, &root, allow_deprecated(&function.attributes).as_ref()),
        // A struct cannot stand in an `impl` block.
        Err(error) if function.signature.receiver().is_some() => {
            return [error.to_compile_error(), function.to_token_stream()].into_iter().collect();
        }
        Err(error) => [error.to_compile_error(), stub(name, &root)].into_iter().collect(),
    };
    let mut marker = name.clone();
    marker.set_span(name.span().resolved_at(Span::call_site()));
    quote! {
        #function

        #[doc(hidden)]
        #visibility struct #marker {}

        #implementation
    }
}

/// For glue around what is `#[deprecated]`, or allows that lint. Any other `allow` could meet a user's `forbid`.
pub fn allow_deprecated<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Option<TokenStream> {
    let mut others = attributes.into_iter().filter(|attribute| !attribute.path().is_ident("doc"));
    others
        .any(|attribute| mentions(attribute.to_token_stream(), &|name| name == "deprecated"))
        .then(|| quote!(#[allow(deprecated)]))
}

pub fn mentions(tokens: TokenStream, is_sought: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => is_sought(&name),
        TokenTree::Group(group) => mentions(group.stream(), is_sought),
        _ => false,
    })
}

fn implementation(tool: &Tool, root: &Root, allow: Option<&TokenStream>) -> TokenStream {
    let (name, private) = (&tool.signature.ident, root.private(Span::call_site()));
    let resolve = |path: &Path| Linked::function(path, root);
    let facts = facts(tool, root, |_| true);
    let identity = quote!(::core::option::Option::Some(::core::any::TypeId::of::<Self>()));
    let make =
        make(tool, root, &name.to_token_stream(), &identity, &quote!(<#name as #private::ToolFn>::FACTS), &resolve);
    let (parameters, returns) = types(tool);
    let depths = tool.fallbacks().filter_map(|fallback| resolve(&fallback.tool).depth);
    let depth = tool.options.fallback.as_ref().map(|fallback| {
        quote_spanned!(at(fallback.span)=> const FALLBACKS_MUST_NOT_FORM_A_CYCLE: ::core::primitive::u64 = 1 #(+ #depths)*;)
    });
    // Only a constant that is used gets evaluated.
    let check_depth = depth.as_ref().map(
        |_| quote!(const _: ::core::primitive::u64 = <#name as #private::ToolFn>::FALLBACKS_MUST_NOT_FORM_A_CYCLE;),
    );
    quote! {
        #allow
        impl #private::ToolFn for #name {
            const FACTS: #private::Facts = #facts;
            #depth

            fn tool() -> #private::Tool {
                #make
            }
        }

        #allow
        impl #private::Typed<#parameters, #returns> for #name {}

        #check_depth
    }
}

/// Stands in for a tool that has a mistake, so that its users add no errors of their own.
fn stub(name: &Ident, root: &Root) -> TokenStream {
    let (private, hash) = (root.private(Span::call_site()), hash(&name.to_string()));
    quote! {
        impl #private::ToolFn for #name {
            const FACTS: #private::Facts = #private::Facts::of_mistaken(#hash);
        }

        impl #private::Typed<(), #private::Unknown> for #name {}
    }
}

fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

/// What other tools' checks need to know. A type that is not `nameable` in a constant passes them all.
pub fn facts(tool: &Tool, root: &Root, nameable: impl Fn(&Type) -> bool) -> TokenStream {
    let (private, name) = (root.private(Span::call_site()), tool.name().value);
    let writes = tool.is_declared_write() || (tool.effect().is_none() && validate::change_verb(&name).is_some());
    let parameters = tool.parameters().map(|parameter| {
        let (name, ty) = (&parameter.name.value, &parameter.ty.ty);
        if parameter.arg.default.is_some() || !nameable(ty) {
            quote!((#name, #private::Presence::Defaulted))
        } else {
            quote!((#name, #private::PresenceOf::<#ty>::VALUE))
        }
    });
    let (hash, has_more) = (hash(&name), tool.is_flattened());
    quote!({
        use #private::NotAnOption as _;
        #private::Facts { name: #name, name_hash: #hash, writes: #writes, parameters: &[#(#parameters),*], has_more: #has_more }
    })
}

/// The named parameters as a nested tuple, and the return type.
pub fn types(tool: &Tool) -> (TokenStream, Type) {
    let mut returns = match &tool.signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => (**ty).clone(),
    };
    MakeStatic.visit_type_mut(&mut returns);
    (nested(tool.parameters().map(|parameter| parameter.ty.ty.to_token_stream())), returns)
}

/// `(a, (b, ()))`
fn nested(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    items.collect::<Vec<_>>().into_iter().rev().fold(quote!(()), |rest, item| quote!((#item, #rest)))
}

fn text(lines: &[Expr]) -> TokenStream {
    match lines {
        [] => quote!(""),
        [line] => quote!(#line),
        lines => quote!(::core::concat!(#(#lines, "\n"),*)),
    }
}

/// An expression for the `Tool` that calls `function`.
pub fn make(
    tool: &Tool,
    root: &Root,
    function: &TokenStream,
    identity: &TokenStream,
    facts: &TokenStream,
    resolve: &dyn Fn(&Path) -> Linked,
) -> TokenStream {
    let (signature, private) = (&tool.signature, root.private(Span::call_site()));
    let name = tool.name().value;
    let description = tool.options.description.as_ref().map_or_else(|| text(&tool.doc), ToTokens::to_token_stream);
    let policy = policy::expand(tool, root, resolve);
    let inputs = nested(tool.inputs.iter().map(|input| inputs::describe(input, root)));
    let bindings: Vec<_> =
        (0..tool.inputs.len()).map(|index| Ident::new(&format!("__input{index}"), Span::mixed_site())).collect();
    let arguments = tool.inputs.iter().zip(&bindings).map(|(input, binding)| inputs::pass(input, binding));
    let pattern = nested(bindings.iter().map(ToTokens::to_token_stream));

    let (_, returns) = types(tool);
    let returned_at = if let ReturnType::Type(_, ty) = &signature.output { ty.span() } else { signature.ident.span() };
    let [rung, value] = ["__rung", "__value"].map(|name| Ident::new(name, at(returned_at)));
    let [reply, output] = ["__reply", "__output"].map(|name| Ident::new(name, Span::mixed_site()));
    let fields: Vec<_> = tool.options.optional_fields.iter().flat_map(|fields| &fields.value).collect();
    let field_names = fields.iter().map(|field| syn::ext::IdentExt::unraw(*field).to_string());
    let allow = fields.iter().map(|field| {
        let (private, output) = (root.private(field.span()), Ident::new("__output", at(field.span())));
        quote_spanned!(at(field.span())=> #private::MayFailAlone::allow(&mut #output.#field);)
    });
    let wait = signature.asyncness.map(|_| quote!(.await));
    let allowing = (!fields.is_empty()).then(|| quote!(.allowing(|#output| { #(#allow)* })));
    // rustc reports one bound once in one place, so all that asks something of the return type stands there.
    let (there, called) = (root.private(returned_at), quote!(#function(#(#arguments),*) #wait));
    let finish = quote_spanned!(at(returned_at)=> #there::Rung::split(#rung, #called, &#reply) #allowing .write());
    let schema = quote_spanned!(at(returned_at)=> #there::Output::schema(#value));
    let name_at = root.private(signature.ident.span());
    let (constructor, body) = match signature.asyncness {
        Some(_) => (
            quote_spanned!(at(signature.ident.span())=> #name_at::asynchronous),
            quote_spanned!(at(signature.ident.span())=> async move { #finish }),
        ),
        None => (quote!(#private::blocking), finish),
    };
    let (checks, links) = links::expand(tool, root, facts, &value, resolve);
    let declared = quote! {
        #private::Declared {
            name: #name,
            description: #description,
            function: #identity,
            policy: #policy,
            optional_fields: &[#(#field_names),*],
            output: #schema,
        }
    };
    let made =
        quote_spanned!(at(signature.ident.span())=> #constructor(#declared, #inputs, move |#reply, #pattern| #body));
    quote! {
        use #private::methods::*;
        let (#rung, #value) = (&&&&&#private::of::<#returns>()).rung();
        #checks
        #made #links
    }
}
