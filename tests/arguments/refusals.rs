//! A refusal names the innermost wrong value, says what was expected, and stays short.

use serde_json::json;
use toolwright::{ErrorKind, tools};

use crate::book::book;
use crate::types::echo;
use crate::{paths, toolbox, verdict};

#[tokio::test]
async fn each_problem_has_its_innermost_path_and_what_was_expected() {
    let toolbox = toolbox(tools![echo]);
    for (sent, problem) in [
        (json!({"point": {"lat": 91}}), "/point/lat: expected a number (at least -90, at most 90)"),
        (json!({"point": [1, true]}), "/point: expected an object or null, got a list"),
        (json!({"point": {}}), "/point/lat: required: a number (at least -90, at most 90)"),
        (
            json!({"points": [{"lat": 1}, {"lat": 1, "latitude": 1}]}),
            r#"/points/1/latitude: unknown key; did you mean "lat"?"#,
        ),
        (
            json!({"internal": {"op": "move", "steps": 1, "lat": 1}}),
            "/internal/lat: unknown key; the keys are op, steps",
        ),
        (json!({"internal": {"op": "stop", "x": 1}}), "/internal/x: unknown key; the keys are op"),
        (
            json!({"internal": {"op": "mvoe"}}),
            r#"/internal/op: expected one of "move", "go_to", "stop"; did you mean "move"?"#,
        ),
        (json!({"internal": {"steps": 1}}), r#"/internal/op: required: one of "move", "go_to", "stop""#),
        (
            json!({"external": {"at": {"lat": "north"}}}),
            "/external/at/lat: expected a number (at least -90, at most 90), got a string",
        ),
        (json!({"external": {"betwen": [1, 2]}}), r#"/external/betwen: unknown key; did you mean "between"?"#),
        (
            json!({"adjacent": {"kind": "count", "data": 5_000_000_000_u64}}),
            "/adjacent/data: expected an integer (at least 0, at most 4294967295)",
        ),
        (json!({"untagged": [1, 256]}), "/untagged/1: expected an integer (at least 0, at most 255)"),
        (json!({"flat": {"id": 1, "op": "stop", "a/b~": 1}}), "/flat/a~1b~0: unknown key; the keys are op, id"),
        (
            json!({"tree": {"size": 1, "children": [{"size": 1, "children": [{"size": 2.5}]}]}}),
            "/tree/children/0/children/0/size: expected an integer (at least 0, at most 255), got a number",
        ),
        (
            json!({"code": "é"}),
            "/code: expected a string or null (length at least 2, length at most 3, matching ^[a-zé]+$)",
        ),
        (json!({"few": []}), "/few: expected a list or null (length at least 1, length at most 2)"),
        (json!({"set": [1, 1]}), "/set: expected no item twice"),
        (json!({"address": "1.2.3"}), "/address: expected a string or null (format ipv4)"),
        (json!({"evens": {"a": [2], "b": [4, 5]}}), "/evens/b/1: not accepted: it is odd"),
        (json!({"lenient": 10}), "/lenient: expected an integer or null (at least 0, at most 9)"),
    ] {
        assert_eq!(verdict(&toolbox.call_value("echo", &sent).await), Err(vec![problem.to_owned()]));
    }
}

#[tokio::test]
async fn all_problems_are_listed_up_to_ten_with_the_tools_usage() {
    let toolbox = toolbox(tools![book]);
    let outcome = toolbox.call("book", r#"{"nights":0,"room":"twin","guest":{"age":-1}}"#).await;
    assert_eq!(paths(&outcome), ["/nights", "/room", "/guest/age", "/guest/name", "/city"]);
    assert!(outcome.text().contains(
        r#""usage":"book(city: string, nights: integer 1..30, budget?: number, pets?: boolean, room?: \"single\"|"#
    ));
    let huge = json!({"city": "Porto", "nights": 1, "k".repeat(100_000): 1, "tags": vec![[0]; 100_000]});
    let outcome = toolbox.call_value("book", &huge).await;
    assert!(paths(&outcome).len() == 10 && outcome.text().len() < 2_000, "{}", outcome.text());
}

#[tokio::test]
async fn cut_off_text_is_called_cut_off() {
    let toolbox = toolbox(tools![book]);
    for text in
        ["{", r#"{"city":"Por"#, r#"{"city":"Porto","nights":3"#, r#"{"pets":tr"#, r#"{"city":"\u00"#, "```json\n{}"]
    {
        assert_eq!(
            verdict(&toolbox.call("book", text).await),
            Err(vec![": the arguments were cut off before their end; send them again in full".into()]),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_recursive_untagged_union_cannot_take_exponential_time() {
    let branch = |other: &str| json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}, other: {}}});
    let schema = json!({"properties": {"next": {"$ref": "#/$defs/Node"}}, "$defs": {"Node": {"anyOf": [branch("a"), branch("b")]}}});
    let toolbox = toolbox([crate::given_schemas::given(schema)]);
    let outcome = toolbox.call("t", &format!("{}1{}", r#"{"next":"#.repeat(60), "}".repeat(60))).await;
    assert_eq!(outcome.error_kind(), Some(ErrorKind::TooLarge));
}
