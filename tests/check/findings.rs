//! Refused exports, warnings, and the report.

use std::time::Duration;

use serde_json::json;
use toolwright::check::{Check, Rule};
use toolwright::{Provider, tool, tools};

use crate::{lines, read_tool, toolbox};

/// Looks a word up.
#[tool(read, retry = 2, breaker = "5/min", timeout = "5s", deadline = "20s")]
async fn tidy(
    /// The word.
    word: String,
) -> String {
    word
}

/// Looks a word up.
#[tool(timeout = "10s", fallback = [spare])]
async fn sloppy(word: String) -> String {
    word
}

/// Looks a word up elsewhere.
#[tool(timeout = "5s", retry(times = 1, cap = "2s"))]
async fn spare(word: String) -> String {
    word
}

#[test]
fn a_tidy_tool_passes_everything() {
    let check = Check::new(&toolbox(tools![tidy])).max_duration(Duration::from_secs(20)).deny_warnings(true);
    assert_eq!(check.strict([Provider::OpenAiChat]).run().unwrap().to_string(), "passed: 1 tool, 0 errors, 0 warnings");
}

#[test]
fn warnings_cover_fallbacks_and_fail_only_when_denied() {
    let check = Check::new(&toolbox(tools![sloppy])).max_duration(Duration::from_secs(21));
    let report = check.run().unwrap();
    let found: Vec<_> = report.findings.iter().map(|finding| (finding.rule, &*finding.tool, &*finding.path)).collect();
    let expected = [
        (Rule::UndeclaredEffect, "sloppy", ""),
        (Rule::UndocumentedParameter, "sloppy", "/word"),
        (Rule::RetryWithoutBreaker, "spare", ""),
        (Rule::TooSlow, "sloppy", ""),
    ];
    assert_eq!(found, expected);
    assert_eq!(
        lines(&report, Rule::TooSlow),
        ["warning: sloppy: can take 22s, above the limit of 21s: set a `deadline`"]
    );
    assert!(report.passed && !check.deny_warnings(true).run().unwrap().passed);
}

#[test]
fn every_tool_that_a_chosen_provider_refuses_is_named() {
    let odd = |name| read_tool(name, json!({"type": "object", "properties": {"a b": {"type": "string"}}}));
    let check = Check::new(&toolbox([odd("first"), odd("second")].into_iter().chain(tools![tidy])));
    let refused = |check: Check| {
        let errors = check.run().unwrap().findings.into_iter().filter(|finding| finding.rule == Rule::ExportRefused);
        errors.map(|finding| finding.tool).collect::<Vec<_>>()
    };
    assert_eq!(refused(check.clone().providers([Provider::Mcp])), [""; 0]);
    assert_eq!(refused(check.clone().providers([Provider::Anthropic])), ["first", "second"]);
    assert_eq!(refused(check.clone().providers([]).strict([Provider::Mcp])), ["*"]);
    assert!(!check.run().unwrap().passed);
}

#[test]
fn a_limit_on_the_whole_request_is_checked_too() {
    let many = toolbox((0..129).map(|index| read_tool(&format!("t{index}"), json!({"type": "object"}))));
    let report = Check::new(&many).providers([Provider::OpenAiChat]).run().unwrap();
    assert!(matches!(&lines(&report, Rule::ExportRefused)[..], [line] if line.contains("128")), "{report}");
}
