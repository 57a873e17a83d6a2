//! What is wrong with one tool by itself. Each error is at the token to change, and names the repair.

use std::time::Duration;

use heck::ToSnakeCase;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Error, GenericParam, Lit, LitStr, Result, Safety};

use crate::model::{Alternative, At, Bounds, Effect, Input, Parameter, Tool};
use crate::parse::{literals, settings};

/// Words that are as often nouns, such as order, book and post, are left out: `get_order` must not need a declaration.
pub const CHANGE_VERBS: &[&str] = &[
    "add",
    "append",
    "approve",
    "buy",
    "cancel",
    "charge",
    "create",
    "delete",
    "deploy",
    "deposit",
    "destroy",
    "edit",
    "grant",
    "insert",
    "invite",
    "modify",
    "notify",
    "pay",
    "publish",
    "purchase",
    "purge",
    "refund",
    "remove",
    "rename",
    "reserve",
    "reset",
    "revoke",
    "save",
    "sell",
    "send",
    "set",
    "submit",
    "subscribe",
    "transfer",
    "unsubscribe",
    "update",
    "upload",
    "upsert",
    "withdraw",
    "write",
];

/// The formats that are enforced. Any other would pass every text.
const FORMATS: [&str; 17] = [
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "uri-template",
    "iri",
    "iri-reference",
    "uuid",
    "json-pointer",
    "relative-json-pointer",
    "regex",
];

pub fn change_verb(name: &str) -> Option<String> {
    let words = name.to_snake_case();
    let mut words = words.split('_');
    [words.next(), words.next_back()].into_iter().flatten().find(|word| CHANGE_VERBS.contains(word)).map(str::to_owned)
}

fn refuse(span: Option<Span>, message: impl std::fmt::Display) -> Result<()> {
    span.map_or(Ok(()), |span| Err(Error::new(span, message)))
}

/// One span cannot cover several tokens.
fn refuse_tokens(tokens: Option<impl ToTokens>, message: &str) -> Result<()> {
    tokens.map_or(Ok(()), |tokens| Err(Error::new_spanned(tokens, message)))
}

pub fn tool(tool: &Tool, is_method: bool) -> Result<()> {
    signature(tool, is_method)?;
    naming(tool)?;
    tool.parameters().try_for_each(parameter)?;
    times(tool)?;
    effects(tool)?;
    lists(tool)
}

fn signature(tool: &Tool, is_method: bool) -> Result<()> {
    let signature = &tool.signature;
    let this = tool.inputs.iter().find_map(|input| if let Input::This(span) = input { Some(*span) } else { None });
    refuse(
        this.filter(|_| !is_method),
        "a method can be a tool only in an `impl` block that has `#[toolset]`: add it there",
    )?;
    let generic = signature.generics.params.iter().find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    refuse_tokens(
        generic,
        "a tool has one schema, so it cannot be generic: name the type, or make it a method of a generic `#[toolset]`",
    )?;
    let unsafety = if let Safety::Unsafe(token) = &signature.safety { Some(token.span) } else { None };
    refuse(unsafety, "a model cannot keep a safety contract: wrap this in a safe function")?;
    refuse(
        find_impl(signature.output.to_token_stream()),
        "a tool's result needs a schema: name its type, and write `async fn` for a future",
    )?;
    let mut flattened = tool
        .inputs
        .iter()
        .filter_map(|input| if let Input::Flattened { ty, .. } = input { Some(ty.span) } else { None });
    refuse(flattened.nth(1), "only one parameter can be flattened: put both in one struct, with `#[serde(flatten)]`")
}

fn find_impl(tokens: TokenStream) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(word) if word == "impl" => Some(word.span()),
        TokenTree::Group(group) => find_impl(group.stream()),
        _ => None,
    })
}

fn is_portable(name: &str, also: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || also.contains(letter))
}

fn naming(tool: &Tool) -> Result<()> {
    let name = tool.name();
    let repair = "give it a `name = \"..\"` of at most 64 ASCII letters, digits, `_` and `-` that starts with a letter";
    refuse(
        (!is_portable(&name.value, "_-")).then_some(name.span),
        format!("some providers refuse the tool name `{}`: {repair}", name.value),
    )?;
    let is_blank = |line| matches!(settings::literal(line), Some(Lit::Str(text)) if text.value().trim().is_empty());
    let is_undescribed = tool.options.description.is_none() && tool.doc.iter().all(is_blank);
    refuse(
        is_undescribed.then(|| tool.signature.ident.span()),
        "a model chooses a tool by its description: add a doc comment, or `description = \"..\"`",
    )?;
    for (index, Parameter { name, .. }) in tool.parameters().enumerate() {
        let repair = "give it an `#[arg(rename = \"..\")]` of at most 64 ASCII letters, digits and `_` that starts with a letter";
        refuse(
            (!is_portable(&name.value, "_")).then_some(name.span),
            format!("some providers refuse the parameter name `{}`: {repair}", name.value),
        )?;
        let is_taken = tool.parameters().take(index).any(|earlier| earlier.name.value == name.value);
        refuse(is_taken.then_some(name.span), format!("two parameters are named `{}`: rename one", name.value))?;
    }
    Ok(())
}

fn parameter(parameter: &Parameter) -> Result<()> {
    let arg = &parameter.arg;
    for Bounds { min, max } in [&arg.range, &arg.length].into_iter().flatten().map(|bounds| &bounds.value) {
        let not_a_number = [min, max]
            .into_iter()
            .flatten()
            .find(|bound| settings::literal(bound).is_some() && literals::number(bound).is_none());
        refuse(not_a_number.map(Spanned::span), "a bound is a number: write it without quotes")?;
        let is_reversed = min
            .as_ref()
            .and_then(literals::number)
            .zip(max.as_ref().and_then(literals::number))
            .is_some_and(|(min, max)| min > max);
        refuse_tokens(min.as_ref().filter(|_| is_reversed), "`min` is above `max`, so no value fits: swap them")?;
    }
    if let Some(Bounds { min, max }) = arg.length.as_ref().map(|length| &length.value) {
        let is_no_count =
            |bound: &&syn::Expr| literals::number(bound).is_some_and(|count| count < 0.0 || count.fract() != 0.0);
        refuse_tokens(
            [min, max].into_iter().flatten().find(is_no_count),
            "no length is negative or a fraction: write a whole number from zero up",
        )?;
    }
    if let (Some(At { value: Some(default), .. }), Some(range)) = (&arg.default, &arg.range)
        && let Some(value) = literals::number(default)
    {
        let bound = |bound: &Option<syn::Expr>| bound.as_ref().and_then(literals::number);
        let is_outside = bound(&range.value.min).is_some_and(|min| value < min)
            || bound(&range.value.max).is_some_and(|max| value > max);
        refuse_tokens(is_outside.then_some(default), "the default is outside `range`: change one of them")?;
    }
    if let Some(format) =
        arg.format.as_ref().map(|format| &format.value).filter(|format| !FORMATS.contains(&format.value().as_str()))
    {
        return Err(settings::unknown(format.span(), "format", &format.value(), &FORMATS));
    }
    arg.pattern.as_ref().map_or(Ok(()), |pattern| regex(&pattern.value))
}

/// Read as the validator reads it: JSON Schema's dialect, on the linear-time engine.
fn regex(pattern: &LitStr) -> Result<()> {
    let written = pattern.value();
    let translated = jsonschema_regex::to_rust_regex(&written);
    let reason = match regex_syntax::parse(translated.as_deref().unwrap_or(&written)) {
        Ok(_) if translated.is_ok() => return Ok(()),
        Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        _ => "JSON Schema does not have this syntax".into(),
    };
    Err(Error::new(
        pattern.span(),
        format!("this pattern is not a regular expression that can be checked ({reason}): correct it"),
    ))
}

fn times(tool: &Tool) -> Result<()> {
    let options = &tool.options;
    let too_long = options.timeout.zip(options.deadline).filter(|(timeout, deadline)| timeout.value > deadline.value);
    refuse(
        too_long.map(|(timeout, _)| timeout.span),
        "one attempt's `timeout` is above the whole call's `deadline`: lower it, or raise the deadline",
    )?;
    let Some(retry) = options.retry.as_ref().map(|retry| &retry.value) else { return Ok(()) };
    let or = |duration: Option<At<Duration>>, seconds| {
        duration.map_or(Duration::from_secs(seconds), |duration| duration.value)
    };
    let wrong = retry.base.or(retry.cap).filter(|_| or(retry.base, 1) > or(retry.cap, 60));
    refuse(
        wrong.map(|wrong| wrong.span),
        "the first wait, `base` (1 s unless set), is above the longest, `cap` (60 s unless set): change one of them",
    )
}

fn effects(tool: &Tool) -> Result<()> {
    let options = &tool.options;
    let (fallback, stale) = (options.fallback.as_ref().map(|at| at.span), options.stale.as_ref().map(|at| at.span));
    let substitutes = [
        fallback,
        stale,
        options.alternatives.as_ref().map(|at| at.span),
        options.optional_fields.as_ref().map(|at| at.span),
    ];
    let substitute = substitutes.into_iter().flatten().next().filter(|_| options.critical);
    refuse(substitute, "a `critical` tool never substitutes or answers in part: remove this option, or `critical`")?;
    refuse(stale.filter(|_| tool.is_declared_write()), "`stale` would answer for a write that never ran: remove it")?;
    let write_guard = options.reconcile.as_ref().map(|at| at.span).or(options.once_per.as_ref().map(|at| at.span));
    refuse(
        write_guard.filter(|_| tool.effect() == Some(Effect::Read)),
        "this option guards a write, and this tool is a read: remove it, or declare `write`",
    )?;
    let refresh = options.stale.as_ref().and_then(|stale| stale.value.refresh).filter(|_| options.approval);
    refuse(refresh, "`refresh` would run the tool without `approval`: remove one of them")?;
    let name = tool.name().value;
    let runs_again = options.retry.as_ref().map(|at| at.span).or(fallback).filter(|_| tool.effect().is_none());
    match runs_again.zip(change_verb(&name)) {
        Some((span, verb)) => Err(Error::new(
            span,
            format!(
                "`{name}` may be run again, and \"{verb}\" sounds like a change: state its effect with `read`, `idempotent` (safe to run twice) or `write` (never repeated unless nothing happened)"
            ),
        )),
        None => Ok(()),
    }
}

fn lists(tool: &Tool) -> Result<()> {
    let itself = tool.links().find(|link| link.is_ident(&tool.signature.ident));
    refuse(itself.map(Spanned::span), "a tool cannot stand in for itself: name another tool, or use `retry`")?;
    let mut alternatives = tool.options.alternatives.iter().flat_map(|alternatives| &alternatives.value);
    let itself = alternatives.find_map(|alternative| match alternative {
        Alternative::Tool(path) => path.is_ident(&tool.signature.ident).then(|| path.span()),
        Alternative::Name(name) => (name.value() == tool.name().value).then(|| name.span()),
    });
    refuse(itself, "a tool is no alternative to itself: name another tool")?;
    let is_final = |kind: &&crate::model::Kind| kind.0 == "Privacy" || kind.0 == "Cancelled";
    let never = tool.fallbacks().flat_map(|fallback| fallback.on.iter().flatten()).find(is_final);
    refuse(never.map(|kind| kind.0.span()), "nothing runs after `privacy` or `cancelled`: remove it from `on`")?;
    for field in tool.options.optional_fields.iter().flat_map(|fields| &fields.value) {
        let message = format!(
            "`{field}` is a parameter, and `optional_fields` lists fields of the output: make a parameter optional with `Option` or `#[arg(default)]`\n\
             if the output has a field of this name too, call the parameter something else and add `#[arg(rename = \"{field}\")]`"
        );
        refuse(tool.parameters().any(|parameter| *field == parameter.rust_name).then(|| field.span()), message)?;
    }
    let names: Vec<_> = tool.parameters().map(|parameter| parameter.name.value.as_str()).collect();
    for key in tool.options.once_per.iter().flat_map(|keys| &keys.value) {
        match tool.parameters().find(|parameter| parameter.rust_name == key.value || parameter.name.value == key.value)
        {
            Some(parameter) => refuse(
                parameter.arg.default.as_ref().map(|_| key.span),
                "all calls that leave this out would count as one: remove its default",
            )?,
            None if tool.is_flattened() => {}
            None => return Err(settings::unknown(key.span, "parameter", &key.value, &names)),
        }
    }
    Ok(())
}
