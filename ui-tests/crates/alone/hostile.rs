//! Every piece of generated code, under strict lints and with the prelude's names taken.
//!
//! `tests/shapes` compiles this file again, as edition 2024.

#![no_implicit_prelude]
#![deny(warnings, missing_docs, missing_debug_implementations, missing_copy_implementations, rust_2018_idioms)]
#![deny(trivial_casts, trivial_numeric_casts, unused_qualifications, unused_results, unused_lifetimes)]
#![deny(clippy::pedantic, clippy::nursery, clippy::as_conversions, clippy::panic, clippy::unwrap_used)]
#![forbid(unsafe_code, non_camel_case_types, unused_imports, deprecated, unreachable_patterns)]

use ::std::primitive::{bool as Flag, u32 as Count};
use ::std::string::String as Text;
use ::toolwright::{Call, Classify, Part, Reconciled, Tools, tool, tools, toolset};

macro_rules! shadow {
    ($($name:ident)*) => {$(
        #[doc = "Takes a name from the prelude."]
        #[derive(::std::fmt::Debug, ::std::clone::Clone, ::std::marker::Copy)]
        pub struct $name;
    )*};
}

shadow!(Option Some None Result Ok Err String Vec Box Default Clone Send Sync Into From ToString Future);

/// Takes the name of a crate.
pub mod std {}
/// Takes the name of a crate.
pub mod core {}
/// Takes the name of a crate.
pub mod toolwright {}

/// Why a text cannot be repeated.
#[derive(::std::fmt::Debug, Classify)]
pub enum Refusal {
    /// Not now.
    #[classify(rate_limited, code = "BUSY", retry_after = 0, not_applied)]
    Busy(::std::time::Duration),
    /// The disk failed.
    #[classify(transparent)]
    Disk(::std::io::Error),
}

impl ::std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        f.write_str("refused")
    }
}

impl ::std::error::Error for Refusal {}

/// Repeats a text.
///
/// # Errors
/// If the text is `busy`.
#[tool(
    read,
    retry(times = 1, base = "1ms", cap = "1s", adaptive),
    timeout = "5s",
    deadline = "20s",
    breaker(after = "50%/min", open = "10s", probes = 1, group = "text", per_tenant),
    fallback = [echo(on = [rate_limited], notice = "Said once.")],
    alternatives = [join],
    stale(max_age = "1h", refresh, shared, notice = "Old."),
    rate = "60/min",
    concurrency = 8,
    max_output = "64KiB",
    model_message(not_found = "Ask again."),
    user_message(any = "Sorry.")
)]
pub async fn repeat(
    /// What to repeat.
    #[arg(length(min = 1, max = 9), pattern = "^[a-z]+$", example = "ha")]
    text: &str,
    #[arg(range(min = 1, max = 9), default = 2)] times: u8,
    #[arg(default = "!", secret, rename = "end")] ending: Text,
    #[state] most: &Count,
    call: &Call,
) -> ::std::result::Result<Text, Refusal> {
    let is_late = ::std::future::ready(call.attempt() > *most).await;
    if is_late || text == "busy" {
        return ::std::result::Result::Err(Refusal::Busy(::std::time::Duration::from_secs(90)));
    }
    ::std::result::Result::Ok(text.repeat(::std::convert::From::from(times)) + &ending)
}

/// Says a text once.
#[tool(read)]
const fn echo(text: Text) -> Text {
    text
}

/// Joins texts.
#[tool(read)]
#[must_use]
pub fn join(texts: &[&str], between: ::std::option::Option<&str>) -> ::std::vec::Vec<Part<Text>> {
    ::std::vec![Part::ok(texts.join(between.unwrap_or_default()))]
}

/// Takes payments.
#[derive(::std::fmt::Debug, ::std::clone::Clone, ::std::marker::Copy)]
pub struct Till(pub [Count; 4]);

#[toolset]
impl Till {
    /// Pays an order.
    #[tool(write, once_per = [order], reconcile = paid)]
    const fn pay(&self, order: Count, #[context] is_member: Flag) -> Count {
        if is_member { order } else { order + self.0[0] }
    }

    /// Whether an order was paid.
    #[tool(read)]
    const fn paid(order: Count) -> Reconciled<Count> {
        Reconciled::Done(order)
    }
}

/// The functions of this module.
pub fn all() -> Tools {
    tools![repeat, join]
}
