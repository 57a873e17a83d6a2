//! The schemas that both of OpenAI's APIs take.

use crate::provider::export::limits::{self, Limit, Per};
use crate::provider::export::walk::Transform;
use crate::provider::export::{Dialect, Mode, strict, transforms};

const PLAIN: &[Transform] = &[transforms::omit_null_options, transforms::plain_patterns];

const STRICT: &[Transform] = &[
    transforms::one_of_as_any_of,
    transforms::tuples_as_lists,
    transforms::plain_patterns,
    strict::fixed_shapes,
    strict::null_for_absence,
    transforms::bare_references,
    |node| strict::known_formats(node, &[]),
    |node| node.keep_only(STRICT_KEYWORDS),
];

const STRICT_KEYWORDS: &[&str] = &[
    "additionalProperties",
    "const",
    "$ref",
    "$defs",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
];

/// The first is Chat's alone, and the rest are strict mode's.
const LIMITS: &[Limit] = &[
    Limit::tools(128),
    Limit { most: 5_000, of: "properties", per: Per::Tool, count: limits::properties },
    Limit { most: 10, of: "levels of nesting", per: Per::Value, count: limits::level },
    Limit { most: 1_000, of: "enum values", per: Per::Tool, count: limits::constants },
    Limit { most: 120_000, of: "characters of names and values", per: Per::Tool, count: limits::characters },
    Limit {
        most: 15_000,
        of: "characters in an enum of over 250 values",
        per: Per::Value,
        count: |schema, path| if limits::constants(schema, path) > 250 { limits::characters(schema, path) } else { 0 },
    },
];

pub fn chat_dialect(mode: Mode) -> Dialect {
    match mode {
        Mode::Plain => Dialect { transforms: PLAIN, limits: &LIMITS[..1] },
        Mode::Strict => Dialect { transforms: STRICT, limits: LIMITS },
    }
}

pub fn responses_dialect(mode: Mode) -> Dialect {
    let chat = chat_dialect(mode);
    Dialect { limits: &chat.limits[1..], ..chat }
}
