use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolwright::{Part, Provider, Status, ToolError, Toolbox, tool, tools};

use crate::support::{chat, toolbox};

#[derive(Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Report {
    count: u32,
    mean: f64,
    text: String,
    extra: Value,
    next_week: Part<Vec<u8>>,
    pages: Vec<Part<String>>,
    earlier: Vec<Report>,
}

fn part<T>(value: T, fails: bool) -> Part<T> {
    if fails { Err(ToolError::not_found("gone")) } else { Ok(value) }.into()
}

/// Reports, in the way that is asked for.
#[tool(read, fallback = [summary], optional_fields = [next_week, pages], max_output = "1KiB")]
async fn report(way: String) -> Result<Report, ToolError> {
    let (is_partial, text) = (way == "partial", "x".repeat(if way == "long" { 5_000 } else { 1 }));
    let (next_week, pages) = (part(vec![1], is_partial), vec![part("a".into(), is_partial), part("b".into(), false)]);
    let report = Report { count: 0, mean: f64::NAN, text, extra: json!(true), next_week, pages, earlier: Vec::new() };
    if way == "down" { Err(ToolError::unavailable("down")) } else { Ok(report) }
}

/// A line in place of a report.
#[tool(read)]
async fn summary() -> Vec<&'static str> {
    vec!["fine"]
}

/// Finds a report, or none.
#[tool(idempotent)]
async fn find() -> Option<Report> {
    None
}

pub fn reports() -> Toolbox {
    toolbox(tools![report, find])
}

pub const WAYS: [(&str, Status); 4] =
    [("whole", Status::Ok), ("partial", Status::Partial), ("down", Status::Degraded), ("long", Status::Truncated)];

#[tokio::test]
async fn the_output_schema_admits_every_form_of_result_and_not_just_anything() {
    let schema = &reports().export(Provider::Mcp).unwrap()[0]["outputSchema"];
    for (way, status) in WAYS {
        let params = json!({"name": "report", "arguments": {"way": way}});
        let turn = reports().conversation().respond(Provider::Mcp, &params).await.unwrap();
        assert_eq!(turn.calls[0].outcome.status(), status);
        assert!(jsonschema::is_valid(schema, &turn.messages[0]["structuredContent"]), "{} {schema}", turn.messages[0]);
    }
    assert!(!jsonschema::is_valid(schema, &json!({"count": 1})));
    assert!(["true", "false", "format", "x-"].iter().all(|word| !schema.to_string().contains(word)), "{schema}");
}

#[test]
fn hints_follow_the_effect_and_a_result_that_may_be_no_object_has_no_schema() {
    let export = reports().export(Provider::Mcp).unwrap();
    assert_eq!(export[0]["annotations"], json!({"readOnlyHint": true}));
    assert_eq!(export[1]["annotations"], json!({"readOnlyHint": false, "idempotentHint": true}));
    assert_eq!(export[1].get("outputSchema"), None);
}

#[tokio::test]
async fn a_failure_is_a_result_without_structure_and_an_unknown_tool_is_an_error() {
    let answer = async |name| {
        let request = json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": name}});
        chat().respond(Provider::Mcp, &request).await.unwrap().messages.remove(0)
    };
    let failed = answer("lost").await;
    assert_eq!((&failed["id"], &failed["result"]["isError"]), (&json!(7), &json!(true)));
    assert_eq!(failed["result"].get("structuredContent"), None);
    assert_eq!(answer("invented").await["error"]["code"], -32602);
}
