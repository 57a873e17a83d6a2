//! A function's parameters, and their `#[arg(..)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, FnArg, GenericArgument, Pat, PatType, PathArguments, ReceiverKind, Result, Type, TypeReference,
    parse_quote,
};

use super::settings::{self, Setting};
use crate::model::{Arg, At, Bounds, Input, MakeStatic, Owned, Parameter, Supplied};

const ARG_OPTIONS: [&str; 9] =
    ["default", "range", "length", "pattern", "format", "example", "rename", "flatten", "secret"];

pub fn parse(input: &FnArg) -> Result<Input> {
    let typed = match input {
        FnArg::Typed(typed) => typed,
        FnArg::Receiver(this) if matches!(this.kind, ReceiverKind::Reference(_, _, None)) => {
            return Ok(Input::This(this.self_token.span));
        }
        FnArg::Receiver(this) => {
            return Err(Error::new_spanned(
                this,
                "calls run concurrently, so a tool takes `&self`: put what changes behind a `Mutex`",
            ));
        }
    };
    let ours = |name: &str| typed.attrs.iter().find(|attribute| attribute.path().is_ident(name));
    let mut roles = ["state", "context", "arg"].into_iter().filter_map(ours);
    if let (Some(_), Some(second)) = (roles.next(), roles.next()) {
        return Err(Error::new_spanned(
            second,
            "a parameter comes from one place: keep one of `#[state]`, `#[context]` and `#[arg(..)]`",
        ));
    }
    let borrowed = reference(&typed.ty).map(|reference| ungrouped(&reference.elem));
    if let Some(mutable) = reference(&typed.ty).and_then(|reference| reference.mutability) {
        return Err(Error::new_spanned(
            mutable,
            "a tool cannot take `&mut`: take the value itself, or put shared state behind a `Mutex`",
        ));
    }
    let supplied = || Supplied { ty: borrowed.unwrap_or(&typed.ty).clone(), is_borrowed: borrowed.is_some() };
    match (ours("state"), ours("context"), ours("arg")) {
        (Some(state), ..) => bare(state).map(|()| Input::State(supplied())),
        (_, Some(context), _) => bare(context).map(|()| Input::Context(supplied())),
        (.., None) if borrowed.is_some_and(|ty| is_named(ty, "Call")) => Ok(Input::Call(typed.ty.span())),
        _ => parameter(typed),
    }
}

fn bare(attribute: &Attribute) -> Result<()> {
    let message = "the parameter's type says what is supplied: write `#[state]` or `#[context]` alone";
    attribute.meta.require_path_only().map(drop).map_err(|_| Error::new_spanned(&attribute.meta, message))
}

fn parameter(typed: &PatType) -> Result<Input> {
    let settings = settings::parse(settings::contents(&typed.attrs, "arg")?, "`arg` option", &ARG_OPTIONS)?;
    let (arg, ty) = (arg(&settings)?, owned(&typed.ty)?);
    if arg.flatten.is_some() {
        return match settings.iter().find(|setting| !["flatten", "secret"].contains(&setting.name.as_str())) {
            Some(other) => Err(other.error(format!(
                "`{}` does not go with `flatten`: put it on the struct's fields, with serde or schemars",
                other.name
            ))),
            None => Ok(Input::Flattened { ty, is_secret: arg.secret }),
        };
    }
    let own = if let Pat::Ident(binding) = &*typed.pat {
        Some(At { value: binding.ident.unraw().to_string(), span: binding.ident.span() })
    } else {
        None
    };
    let renamed = arg.rename.as_ref().map(|name| At { value: name.value(), span: name.span() });
    let name = renamed.or_else(|| own.clone()).ok_or_else(|| {
        Error::new_spanned(
            &typed.pat,
            "the model needs a name for this parameter: bind it to one, or add `#[arg(rename = \"..\")]`",
        )
    })?;
    let rust_name = own.map(|own| own.value).unwrap_or_default();
    Ok(Input::Parameter(Box::new(Parameter { rust_name, name, doc: super::doc(&typed.attrs), ty, arg })))
}

fn arg(settings: &[Setting]) -> Result<Arg> {
    let mut arg = Arg::default();
    for setting in settings {
        match setting.name.as_str() {
            "default" => {
                arg.default = Some(setting.at(setting.has_value().then(|| setting.value("3").cloned()).transpose()?))
            }
            "range" => arg.range = Some(bounds(setting, &["min", "max"])?),
            "length" => arg.length = Some(bounds(setting, &["min", "max", "equal"])?),
            "pattern" => arg.pattern = Some(setting.at(setting.string("\"^[A-Z]+$\"")?)),
            "format" => arg.format = Some(setting.at(setting.string("\"email\"")?)),
            "example" => arg.examples.push(setting.value("\"Lisbon\"")?.clone()),
            "rename" => arg.rename = Some(setting.string("\"city\"")?),
            "flatten" => arg.flatten = setting.flag()?.then(|| setting.span()),
            _ => arg.secret = setting.flag()?,
        }
    }
    Ok(arg)
}

fn bounds(setting: &Setting, known: &[&str]) -> Result<At<Bounds>> {
    let mut bounds = Bounds::default();
    let usage =
        || setting.error(format!("`{0}` takes `min`, `max` or both, as in `{0}(min = 1, max = 30)`", setting.name));
    if !setting.list().is_ok_and(|inner| inner.iter().all(|inner| matches!(inner, syn::Expr::Assign(_)))) {
        return Err(usage());
    }
    let inner = setting.nested(&format!("`{}` option", setting.name), None, known)?;
    for bound in &inner {
        let value = Some(bound.value("1")?.clone());
        match bound.name.as_str() {
            "min" => bounds.min = value,
            "max" => bounds.max = value,
            _ if inner.len() > 1 => return Err(bound.error("`equal` is both `min` and `max`: remove the others")),
            _ => (bounds.min, bounds.max) = (value.clone(), value),
        }
    }
    Ok(setting.at(bounds))
}

/// Arguments are decoded into owned values, which a function may then borrow.
fn owned(written: &Type) -> Result<Owned> {
    let plain = |ty: &Type, adapter: TokenStream, is_borrowed| Owned {
        ty: ty.clone(),
        span: written.span(),
        adapter,
        is_borrowed,
    };
    let texts = quote!(.texts());
    let is_text = |ty: &Type| reference(ty).is_some_and(|text| is_named(&text.elem, "str"));
    let all_texts: Type = parse_quote!(::std::vec::Vec<::std::string::String>);
    let optional = argument_of(written, "Option").and_then(reference);
    let mut owned = match (reference(written).map(|reference| ungrouped(&reference.elem)), optional) {
        (Some(Type::Slice(slice)), _) if is_text(&slice.elem) => plain(&all_texts, texts, true),
        (Some(borrowed), _) => plain(&owner_of(borrowed).unwrap_or_else(|| borrowed.clone()), quote!(), true),
        (None, Some(TypeReference { elem, .. })) => match owner_of(ungrouped(elem)) {
            Some(owner) => plain(&parse_quote!(::core::option::Option<#owner>), quote!(.as_deref()), false),
            None => plain(&parse_quote!(::core::option::Option<#elem>), quote!(.as_ref()), false),
        },
        _ if argument_of(written, "Vec").is_some_and(is_text) => plain(&all_texts, texts, false),
        _ => plain(written, quote!(), false),
    };
    if let Type::TraitObject(object) = &owned.ty {
        let message = "a model cannot send this: if the host supplies it, add `#[state]` or `#[context]`";
        return Err(Error::new_spanned(object, message));
    }
    let mut search = FindBorrow(None);
    search.visit_type_mut(&mut owned.ty);
    MakeStatic.visit_type_mut(&mut owned.ty);
    search.0.map_or(Ok(owned), Err)
}

fn owner_of(borrowed: &Type) -> Option<Type> {
    match borrowed {
        Type::Slice(syn::TypeSlice { elem, .. }) => Some(parse_quote!(::std::vec::Vec<#elem>)),
        _ if is_named(borrowed, "str") => Some(parse_quote!(::std::string::String)),
        _ if is_named(borrowed, "Path") => Some(parse_quote!(<#borrowed as ::std::borrow::ToOwned>::Owned)),
        _ => None,
    }
}

struct FindBorrow(Option<Error>);

impl VisitMut for FindBorrow {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let problem = match ty {
            Type::Reference(_) => "a reference cannot be decoded here: use an owned type, such as `String`",
            Type::ImplTrait(_) => "a tool has one schema, so it cannot be generic: name the type",
            _ => return visit_mut::visit_type_mut(self, ty),
        };
        self.0.get_or_insert(Error::new_spanned(ty, problem));
    }
}

fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        ty => ty,
    }
}

fn reference(ty: &Type) -> Option<&TypeReference> {
    if let Type::Reference(reference) = ungrouped(ty) { Some(reference) } else { None }
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(ungrouped(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}

/// The `T` of `outer<T>`.
fn argument_of<'a>(ty: &'a Type, outer: &str) -> Option<&'a Type> {
    let Type::Path(path) = ungrouped(ty) else { return None };
    let PathArguments::AngleBracketed(arguments) =
        &path.path.segments.last().filter(|last| last.ident == outer)?.arguments
    else {
        return None;
    };
    if let GenericArgument::Type(inner) = arguments.args.first()? { Some(inner) } else { None }
}
