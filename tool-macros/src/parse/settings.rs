//! The grammar that all our attributes share: `key`, `key = value` and `key(..)`, where the second is short for the third.

use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Lit, LitStr, Meta, Path, Result, Token};

use crate::model::At;

pub struct Setting {
    pub key: Path,
    pub name: String,
    values: Vec<Expr>,
}

/// The settings in `tokens`. Each is one of `known`, and stands once.
pub fn parse(tokens: TokenStream, what: &str, known: &[&str]) -> Result<Vec<Setting>> {
    let written = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?;
    checked(written.into_iter().map(Setting::from_expr).collect::<Result<_>>()?, what, known)
}

/// What is inside all the attributes called `name`, as one list.
pub fn contents(attributes: &[Attribute], name: &str) -> Result<TokenStream> {
    let mut all = Punctuated::<Expr, Token![,]>::new();
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident(name) && !matches!(attribute.meta, Meta::Path(_)))
    {
        all.extend(attribute.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated)?);
    }
    Ok(quote::quote!(#all))
}

/// The `crate` setting alone, which is needed even when the others are wrong.
pub fn krate(tokens: TokenStream) -> Option<Path> {
    let written = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens).ok()?;
    written
        .into_iter()
        .filter_map(|expr| Setting::from_expr(expr).ok())
        .find(|setting| setting.name == "crate")?
        .path()
        .ok()
}

fn checked(settings: Vec<Setting>, what: &str, known: &[&str]) -> Result<Vec<Setting>> {
    for (index, setting) in settings.iter().enumerate() {
        if !known.contains(&setting.name.as_str()) {
            return Err(unknown(setting.span(), what, &setting.name, known));
        }
        if setting.name != "example" && settings[..index].iter().any(|earlier| earlier.name == setting.name) {
            return Err(setting.error(format!("`{}` is given twice: remove one", setting.name)));
        }
    }
    Ok(settings)
}

pub fn unknown(span: Span, what: &str, name: &str, known: &[&str]) -> Error {
    let likeness = |known: &&str| strsim::jaro_winkler(&heck::ToSnakeCase::to_snake_case(name), known);
    let nearest =
        known.iter().copied().filter(|known| likeness(known) > 0.8).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = match (nearest, known) {
        (Some(near), _) => format!("did you mean `{near}`?"),
        (None, []) => "remove it".into(),
        (None, known) => format!("use one of `{}`", known.join("`, `")),
    };
    Error::new(span, format!("unknown {what} `{name}`: {hint}"))
}

/// An expression without the invisible group that a `macro_rules!` puts around it.
pub fn ungrouped(expr: &Expr) -> &Expr {
    if let Expr::Group(group) = expr { ungrouped(&group.expr) } else { expr }
}

pub fn literal(expr: &Expr) -> Option<&Lit> {
    if let Expr::Lit(literal) = ungrouped(expr) { Some(&literal.lit) } else { None }
}

/// A name, bare or in quotes.
pub fn path(expr: &Expr) -> Result<Path> {
    match (ungrouped(expr), literal(expr)) {
        (Expr::Path(path), _) if path.qself.is_none() => Ok(path.path.clone()),
        (_, Some(Lit::Str(name))) => {
            name.parse().map_err(|_| Error::new(name.span(), "this is not a Rust name: write it as in your code"))
        }
        _ => Err(Error::new_spanned(expr, "expected a name: write one, without a value or arguments")),
    }
}

/// A name in capitals is a constant, and so a value.
fn is_setting(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Path(path) => path.path.get_ident().is_some_and(|name| name.to_string().contains(char::is_lowercase)),
        other => matches!(other, Expr::Assign(_) | Expr::Call(_)),
    }
}

impl Setting {
    pub fn from_expr(expr: Expr) -> Result<Self> {
        let (key, values) = match expr {
            Expr::Group(group) => return Self::from_expr(*group.expr),
            Expr::Assign(assign) => (*assign.left, vec![*assign.right]),
            Expr::Call(call) => (*call.func, call.args.into_iter().collect()),
            flag => (flag, Vec::new()),
        };
        let key = path(&key)?;
        let name = key.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::");
        Ok(Self { key, name, values })
    }

    pub fn span(&self) -> Span {
        self.key.span()
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new_spanned(&self.key, message)
    }

    pub fn at<T>(&self, value: T) -> At<T> {
        At { value, span: self.span() }
    }

    pub fn has_value(&self) -> bool {
        !self.values.is_empty()
    }

    pub fn flag(&self) -> Result<bool> {
        match self.values.first() {
            Some(value) => Err(Error::new_spanned(
                value,
                format!("`{0}` takes no value: write `{0}` alone, or leave it out", self.name),
            )),
            None => Ok(true),
        }
    }

    /// The one value. `example` shows one in the error.
    pub fn value(&self, example: &str) -> Result<&Expr> {
        match &self.values[..] {
            [value] => Ok(ungrouped(value)),
            _ => Err(self.error(format!("`{0}` takes one value, as in `{0} = {example}`", self.written_name()))),
        }
    }

    pub fn string(&self, example: &str) -> Result<LitStr> {
        match (self.value(example)?, self.value(example).map(literal)?) {
            (_, Some(Lit::Str(text))) => Ok(text.clone()),
            (other, _) => Err(Error::new_spanned(
                other,
                format!("`{0}` takes a string, as in `{0} = {example}`", self.written_name()),
            )),
        }
    }

    /// A sentence: a string literal, or a constant.
    pub fn text(&self) -> Result<Expr> {
        let text = self.value("\"..\"")?;
        if literal(text).is_some() && self.string("\"..\"")?.value().trim().is_empty() {
            return Err(Error::new_spanned(
                text,
                format!("`{}` is empty: write a sentence, or leave it out", self.name),
            ));
        }
        Ok(text.clone())
    }

    pub fn path(&self) -> Result<Path> {
        path(self.value("name")?)
    }

    /// The items of `key = [a, b]`, `key(a, b)` or `key = a`.
    pub fn list(&self) -> Result<Vec<Expr>> {
        let items: Vec<_> = match self.values.iter().map(ungrouped).collect::<Vec<_>>()[..] {
            [Expr::Array(array)] => array.elems.iter().cloned().collect(),
            _ => self.values.clone(),
        };
        if items.is_empty() {
            Err(self.error(format!("`{}` lists nothing: add an entry, or remove it", self.name)))
        } else {
            Ok(items)
        }
    }

    /// The settings inside. With `main`, a first value that is no setting belongs to that key.
    pub fn nested(&self, what: &str, main: Option<&str>, known: &[&str]) -> Result<Vec<Self>> {
        let settings = self.values.iter().enumerate().map(|(index, value)| match main {
            Some(main) if index == 0 && !is_setting(value) => {
                Ok(Self { key: self.key.clone(), name: main.into(), values: vec![value.clone()] })
            }
            _ => Self::from_expr(value.clone()),
        });
        checked(settings.collect::<Result<_>>()?, what, known)
    }

    /// The name to show for a value: the outer one, in the short form.
    pub fn written_name(&self) -> String {
        self.key.get_ident().map_or_else(|| self.name.clone(), ToString::to_string)
    }
}
