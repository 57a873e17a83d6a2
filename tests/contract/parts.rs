//! Results with a piece missing.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use toolwright::{ErrorKind, Part, Status, Tool, ToolError, tool, tools};

use crate::support::*;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Report {
    first: u128,
    long_forecast: Part<String>,
    #[serde(rename = "must")]
    required: Part<String>,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize, JsonSchema)]
struct More {
    last: bool,
}

/// Reports.
#[tool(retry = 1, optional_fields = [long_forecast])]
async fn report(#[state] service: &Service) -> Report {
    Report {
        first: u128::MAX,
        long_forecast: service.answer().await.into(),
        required: service.answer().await.into(),
        more: More { last: true },
    }
}

#[derive(Serialize, JsonSchema)]
struct Found {
    documents: Vec<Part<String>>,
}

async fn fetch_five(service: &Service) -> Vec<Part<String>> {
    let mut parts = Vec::new();
    for name in [None, None, None, Some("doc-4"), None] {
        let part = Part::from(service.answer().await);
        parts.push(name.into_iter().fold(part, Part::named));
    }
    parts
}

#[tokio::test]
async fn a_listed_part_becomes_null_with_its_cause_beside_it_and_the_rest_untouched() {
    let toolbox = Service::new([fail(ErrorKind::Timeout), ok("a")]).serving(tools![report]);
    let outcome = toolbox.call("report", "{}").await;
    let expected = r#"{"first":340282366920938463463374607431768211455,"longForecast":null,"longForecast_error":"timeout: the service did not answer in time","must":"a","last":true}"#;
    assert_eq!((outcome.text(), outcome.status(), outcome.attempts()), (expected, Status::Partial, 1));
    assert!(outcome.user_message().unwrap().starts_with("Missing from this answer: long forecast."));
    assert!(toolbox.system_prompt().contains("longForecast missing"));
    assert_eq!(toolbox.call("report", "{}").await.status(), Status::Ok);
}

#[tokio::test(start_paused = true)]
async fn a_part_that_is_not_listed_fails_the_call_with_its_own_kind() {
    let outcome = Service::new([ok("a"), fail(ErrorKind::NotFound)]).serving(tools![report]).call("report", "{}").await;
    assert_failed(&outcome, ErrorKind::NotFound);
    let retried = Service::new([ok("a"), down(), ok("a")]).serving(tools![report]).call("report", "{}").await;
    assert_eq!((retried.status(), retried.attempts()), (Status::Ok, 2));
}

#[tokio::test]
async fn a_privacy_failure_in_a_listed_part_fails_the_call() {
    let outcome =
        Service::new([fail(ErrorKind::Privacy), ok("private")]).serving(tools![report]).call("report", "{}").await;
    assert_failed(&outcome, ErrorKind::Privacy);
    assert!(!outcome.text().contains("private"));
}

#[tokio::test]
async fn a_list_keeps_its_good_items_and_names_the_others() {
    /// Retrieves.
    #[tool(read, optional_fields = [documents])]
    async fn find(#[state] service: &Service) -> Found {
        Found { documents: fetch_five(service).await }
    }
    let service = Service::new([ok("a"), fail(ToolError::not_found("gone")), ok("c"), down(), ok("e")]);
    let outcome = service.serving(tools![find]).call("find", "{}").await;
    let why = "2 of 5 missing: item 2 (not_found: gone), doc-4 (unavailable: the service is unavailable)";
    assert_eq!(seen(&outcome), json!({"documents": ["a", "c", "e"], "documents_error": why}));
    assert!(outcome.user_message().unwrap().contains("2 of 5 documents"));
}

#[tokio::test]
async fn a_result_that_is_a_list_of_parts_is_partial_while_anything_is_left_unless_it_is_critical() {
    /// Retrieves.
    #[tool(read)]
    async fn find(#[state] service: &Service) -> Vec<Part<String>> {
        fetch_five(service).await
    }
    let service = Service::new([ok("a"), down()]);
    let toolbox = service.serving(tools![find]);
    assert_eq!(seen(&toolbox.call("find", "{}").await)["items"], json!(["a"]));
    assert_failed(&toolbox.call("find", "{}").await, ErrorKind::Unavailable);
    let critical = Service::new([down(), ok("a")]).builder(tools![find]).tune("find", |policy| policy.critical = true);
    assert_failed(&critical.build().unwrap().call("find", "{}").await, ErrorKind::Unavailable);
}

#[tokio::test]
async fn however_many_items_fail_the_explanation_is_short() {
    /// Retrieves.
    #[tool(read, optional_fields = [documents])]
    async fn find(count: usize) -> Found {
        Found { documents: (0..count).map(|_| Part::failed(ErrorKind::Timeout)).collect() }
    }
    let toolbox = toolbox(tools![find]);
    assert!(!toolbox.call("find", r#"{"count":10}"#).await.text().contains('…'));
    let outcome = toolbox.call("find", r#"{"count":500}"#).await;
    assert!(outcome.text().len() < 1_000 && outcome.text().contains("500 of 500") && outcome.text().contains('…'));
}

#[tokio::test]
async fn a_tool_defined_at_run_time_lists_its_parts_by_key() {
    let gaps = async |_: serde_json::Value| {
        Ok(std::collections::BTreeMap::from([("a", Part::ok(1)), ("b", Part::failed(ErrorKind::Timeout))]))
    };
    let tool = Tool::new("t", "Has a gap.", json!({"type": "object"}), gaps).policy(read());
    assert_eq!(toolbox([tool.clone().optional_fields(["b"])]).call("t", "{}").await.status(), Status::Partial);
    assert_failed(&toolbox([tool]).call("t", "{}").await, ErrorKind::Timeout);
}

#[tokio::test]
async fn a_failed_part_never_passes_for_a_value_wherever_it_is_put() {
    /// Buries it.
    #[tool(read)]
    async fn nested() -> Option<(u8, Found)> {
        Some((1, Found { documents: vec![Part::failed(ErrorKind::Timeout)] }))
    }
    assert_failed(&toolbox(tools![nested]).call("nested", "{}").await, ErrorKind::Timeout);
    assert_eq!(json!(Part::<u8>::failed(ErrorKind::Timeout)), json!({"error": "timeout"}));
}

#[tokio::test]
async fn a_partial_write_does_not_invite_the_person_to_repeat_it() {
    for (effect, is_invited) in [(toolwright::policy::Effect::Read, true), (toolwright::policy::Effect::Write, false)] {
        let builder = Service::new([down(), ok("a")]).builder(tools![report]);
        let outcome =
            builder.tune("report", move |policy| policy.effect = effect).build().unwrap().call("report", "{}").await;
        assert_eq!(outcome.user_message().unwrap().contains("try again"), is_invited);
    }
}
