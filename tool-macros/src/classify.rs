//! `#[derive(Classify)]`

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, Member, Result, Type};

use crate::expand::{Root, at, mentions};
use crate::model::Kind;
use crate::parse::literals::{self, KINDS};
use crate::parse::settings;

/// What `#[classify(..)]` says.
#[derive(Clone, Default)]
struct Stated {
    source: Option<Source>,
    code: Option<Expr>,
    retry_after: Option<Member>,
    not_applied: bool,
}

#[derive(Clone)]
enum Source {
    Kind(Kind),
    Transparent(Span),
}

/// A struct, or one variant of an enum.
struct Case {
    path: TokenStream,
    stated: Stated,
    verdict: Verdict,
}

enum Verdict {
    Own { kind: Kind, has_own_text: bool },
    Wrapped(Member, Box<Type>),
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let root = Root::new(settings::contents(&input.attrs, "classify").ok().and_then(settings::krate));
    let (krate, private, name) = (&root.0, root.private(Span::call_site()), &input.ident);
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let bounds = bounds.iter().flat_map(|bounds| &bounds.predicates);
    let is_generic = !input.generics.params.is_empty();
    let is_error =
        is_generic.then(|| quote!(Self: ::std::error::Error + ::core::marker::Send + ::core::marker::Sync + 'static));
    let cases = cases(input);
    let is_parameter = |name: &Ident| input.generics.type_params().any(|parameter| parameter.ident == *name);
    let wraps_errors = cases.iter().flatten().filter_map(|case| match &case.verdict {
        Verdict::Wrapped(_, ty) if mentions(ty.to_token_stream(), &is_parameter) => {
            Some(quote!(#ty: ::std::error::Error + 'static))
        }
        _ => None,
    });
    let head = quote! {
        #[automatically_derived]
        impl #generics #krate::Classify for #name #arguments where #(#bounds,)* #(#wraps_errors,)* #is_error
    };
    let cases = match cases {
        Ok(cases) => cases,
        Err(error) if matches!(input.data, Data::Union(_)) => return error.into_compile_error(),
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #head { fn classify(&self) -> #krate::ToolError { ::core::unreachable!() } });
        }
    };
    let verdicts = cases.iter().map(|case| case.verdict(&root));
    let wrapped = cases.iter().map(|Case { path, verdict, .. }| {
        let Verdict::Wrapped(member, ty) = verdict else {
            return quote!(#path { .. } => ::core::option::Option::None,);
        };
        let error = quote_spanned!(at(ty.span())=> __wrapped.as_dyn_error());
        let binding = Ident::new("__wrapped", Span::mixed_site());
        quote!(#path { #member: ref #binding } => ::core::option::Option::Some(#error),)
    });
    // A generic type has no one downcast to register, and is recognised only where it is returned as itself.
    let register = (!is_generic)
        .then(|| quote!(#private::inventory::submit!(#private::Registered(#private::classify_as::<#name>));));
    quote! {
        #head {
            fn classify(&self) -> #krate::ToolError {
                match *self { #(#verdicts)* }
            }

            fn wrapped(&self) -> ::core::option::Option<&(dyn ::std::error::Error + 'static)> {
                use #private::AsDynError as _;
                match *self { #(#wrapped)* }
            }
        }

        #register
    }
}

fn cases(input: &DeriveInput) -> Result<Vec<Case>> {
    let outer = stated(&input.attrs)?;
    match &input.data {
        Data::Struct(data) => Ok(vec![Case::new(quote!(Self), &input.ident, outer, &input.attrs, &data.fields)?]),
        Data::Enum(data) => data
            .variants
            .iter()
            .map(|variant| {
                let (name, own) = (&variant.ident, stated(&variant.attrs)?);
                let stated = Stated {
                    source: own.source.or(outer.source.clone()),
                    not_applied: own.not_applied || outer.not_applied,
                    code: own.code.or(outer.code.clone()),
                    retry_after: own.retry_after.or(outer.retry_after.clone()),
                };
                Case::new(quote!(Self::#name), name, stated, &variant.attrs, &variant.fields)
            })
            .collect(),
        Data::Union(data) => {
            Err(Error::new(data.union_token.span, "a union cannot be an error: use an enum or a struct"))
        }
    }
}

fn stated(attributes: &[Attribute]) -> Result<Stated> {
    let known = [&KINDS[..], &["transparent", "code", "retry_after", "not_applied", "crate"]].concat();
    let mut stated = Stated::default();
    for setting in settings::parse(settings::contents(attributes, "classify")?, "kind or option", &known)? {
        match setting.name.as_str() {
            "code" => stated.code = Some(setting.value("\"E42\"")?.clone()),
            "retry_after" => {
                let field = setting.value("field")?;
                let message = "`retry_after` takes the field that holds the wait: write its name or position";
                stated.retry_after =
                    Some(syn::parse2(field.to_token_stream()).map_err(|_| Error::new_spanned(field, message))?);
            }
            "not_applied" => stated.not_applied = setting.flag()?,
            "crate" => drop(setting.path()?),
            _ if stated.source.is_some() => return Err(setting.error("an error has one kind: remove one")),
            "transparent" => stated.source = setting.flag()?.then(|| Source::Transparent(setting.span())),
            kind => stated.source = setting.flag()?.then(|| Source::Kind(literals::kind_named(kind, setting.span()))),
        }
    }
    Ok(stated)
}

impl Case {
    fn new(path: TokenStream, name: &Ident, stated: Stated, attributes: &[Attribute], fields: &Fields) -> Result<Self> {
        // Such a `Display` is the wrapped error's, and foreign text goes to the log alone.
        let has_own_text =
            !settings::contents(attributes, "error").is_ok_and(|format| format.to_string() == "transparent");
        let verdict = match (&stated.source, &fields.members().zip(fields).collect::<Vec<_>>()[..]) {
            (Some(Source::Kind(kind)), _) => Verdict::Own { kind: kind.clone(), has_own_text },
            (Some(Source::Transparent(_)), [(only, field)]) => Verdict::Wrapped(only.clone(), field.ty.clone().into()),
            (Some(Source::Transparent(span)), _) => {
                return Err(Error::new(
                    *span,
                    "`transparent` needs exactly one field, the wrapped error: name a kind instead",
                ));
            }
            (None, _) => {
                let repair =
                    "add one, such as `#[classify(not_found)]`, or `#[classify(transparent)]` for a wrapped error";
                return Err(Error::new(name.span(), format!("`{name}` has no kind of failure: {repair}")));
            }
        };
        if let Some(wait) = stated.retry_after.as_ref().filter(|wait| fields.members().all(|field| field != **wait)) {
            let names: Vec<_> = fields.members().map(|field| field.to_token_stream().to_string()).collect();
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            return Err(settings::unknown(wait.span(), "field", &wait.to_token_stream().to_string(), &names));
        }
        Ok(Self { path, stated, verdict })
    }

    fn verdict(&self, root: &Root) -> TokenStream {
        let (krate, private, path) = (&root.0, root.private(Span::call_site()), &self.path);
        let error = match &self.verdict {
            Verdict::Own { kind: Kind(kind), has_own_text: true } => {
                quote!(#private::classify_own(self, #krate::ErrorKind::#kind))
            }
            Verdict::Own { kind: Kind(kind), .. } => {
                quote!(<#krate::ToolError as ::core::convert::From<_>>::from(#krate::ErrorKind::#kind))
            }
            Verdict::Wrapped(..) => quote!(#private::classify_wrapped(self)),
        };
        let code = self.stated.code.as_ref().map(|code| quote!(.with_code(::std::string::ToString::to_string(&#code))));
        let not_applied = self.stated.not_applied.then(|| quote!(.not_applied()));
        match &self.stated.retry_after {
            Some(member) => {
                let (private, wait) = (root.private(member.span()), Ident::new("__wait", at(member.span())));
                let error = quote_spanned!(wait.span()=> #private::Wait::add_to(#wait, #error #code #not_applied));
                quote!(#path { #member: ref #wait, .. } => #error,)
            }
            None => quote!(#path { .. } => #error #code #not_applied,),
        }
    }
}
