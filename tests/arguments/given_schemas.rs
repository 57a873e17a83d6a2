//! Schemas that people and other programs write, with keywords that schemars never uses.

use serde_json::{Value, json};
use toolwright::Tool;
use toolwright::policy::{Effect, Policy};

use crate::{paths, toolbox};

/// A tool `t` that gives its arguments back.
pub fn given(schema: Value) -> Tool {
    let policy = Policy { effect: Effect::Read, ..Policy::default() };
    Tool::new("t", "Gives its arguments back.", schema, async |arguments: Value| Ok(arguments)).policy(policy)
}

/// Each schema of one parameter `v`, with values that it accepts and values that it refuses.
pub fn table() -> Vec<(Value, Value, Value)> {
    let object = |properties: Value| json!({"type": "object", "properties": properties});
    vec![
        (json!({"type": "object"}), json!([{}, {"any": 1}]), json!([[1]])),
        (object(json!({})), json!([{}]), json!([{"any": 1}])),
        (json!({"properties": {"a": {}}, "additionalProperties": true}), json!([{"b": 1}, 7]), json!([])),
        (json!({"exclusiveMinimum": 0, "exclusiveMaximum": 2.5}), json!([1, 2, 0.1, 2.4]), json!([0, 3, 0.0, 2.5])),
        (
            json!({"type": "number", "maximum": 9_007_199_254_740_995_u64}),
            json!([9_007_199_254_740_995_u64]),
            json!([9_007_199_254_740_996.0]),
        ),
        (json!({"type": "integer", "multipleOf": 5}), json!([0, 15]), json!([7])),
        (json!({"enum": [1, "a", null, [2]]}), json!([1, "a", null, [2]]), json!([2.5, "b", [3], true])),
        (json!({"type": "string", "enum": ["a", "bbb"], "maxLength": 2}), json!(["a"]), json!(["bbb"])),
        (json!({"type": "string", "nullable": true}), json!([null, "a"]), json!([[]])),
        (json!({"oneOf": [{"minimum": 5}, {"maximum": 7}], "type": "integer"}), json!([4, 8]), json!([6])),
        (
            json!({"allOf": [object(json!({"a": {"minimum": 1}})), object(json!({"a": {"minimum": 3}, "b": {}}))]}),
            json!([{"a": 3, "b": 0}]),
            json!([{"a": 2}, {"c": 0}]),
        ),
        (
            json!({"allOf": [{"properties": {"a": {}}, "additionalProperties": false}, object(json!({"b": {}}))]}),
            json!([{"a": 0}]),
            json!([{"b": 0}]),
        ),
        (
            json!({"properties": {"a": {}, "b": {}}, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]}),
            json!([{"a": 0}, {"a": 0, "b": 0}]),
            json!([{}, {"a": 0, "c": 0}]),
        ),
        (
            json!({"properties": {"a": {}}, "if": {"required": ["a"]}, "then": {"properties": {"b": {}}, "required": ["b"]}}),
            json!([{}, {"a": 0, "b": 0}]),
            json!([{"a": 0}, {"c": 0}]),
        ),
        (
            json!({"properties": {"a": {}, "b": {}}, "dependentRequired": {"a": ["b"]}, "maxProperties": 2}),
            json!([{"b": 0}]),
            json!([{"a": 0}]),
        ),
        (
            json!({"patternProperties": {"^a": {"type": "integer"}, "b$": {"minimum": 5}}}),
            json!([{"ab": 5, "a": 1}]),
            json!([{"ab": 4}, {"c": 1}]),
        ),
        (
            json!({"type": "array", "items": [{"type": "boolean"}], "additionalItems": false}),
            json!([[true]]),
            json!([[true, true], [0]]),
        ),
        (
            json!({"not": {"properties": {"a": {"const": 1}}, "required": ["a"]}}),
            json!([{"a": 2, "b": 0}]),
            json!([{"a": 1, "b": 0}]),
        ),
        (json!({"contains": {"const": 1}, "type": "array"}), json!([[0, 1]]), json!([[0]])),
        (json!({"$ref": "#/definitions/Id", "description": "An id."}), json!([3]), json!([-3])),
        (json!({"type": "array", "items": {"$ref": "#/properties/v"}}), json!([[[], [[]]]]), json!([[[true]]])),
        (json!(false), json!([]), json!([0, "a"])),
        (
            json!({"type": "object", "properties": (0..70).map(|n| (format!("k{n}"), json!({}))).collect::<serde_json::Map<_, _>>(), "required": ["k69"]}),
            json!([{"k69": 0}]),
            json!([{"k5": 0}]),
        ),
    ]
}

pub fn with_parameter(schema: &Value) -> Tool {
    given(
        json!({"type": "object", "properties": {"v": schema}, "required": ["v"], "definitions": {"Id": {"type": "integer", "minimum": 0}}}),
    )
}

#[tokio::test]
async fn every_keyword_is_enforced() {
    for (schema, accepted, refused) in table() {
        let toolbox = toolbox([with_parameter(&schema)]);
        for value in accepted.as_array().unwrap() {
            let outcome = toolbox.call_value("t", &json!({ "v": value })).await;
            assert_eq!(outcome.text(), json!({ "v": value }).to_string(), "{schema}");
        }
        for value in refused.as_array().unwrap() {
            let outcome = toolbox.call_value("t", &json!({ "v": value })).await;
            assert!(
                paths(&outcome).first().is_some_and(|path| path.starts_with("/v")),
                "{schema} and {value}: {}",
                outcome.text()
            );
        }
    }
}

#[tokio::test]
async fn a_value_that_two_branches_would_read_differently_is_refused() {
    let branch = |json_type: &str| json!({"type": "array", "items": {"type": json_type}});
    let toolbox = toolbox([with_parameter(&json!({"anyOf": [branch("string"), branch("integer")]}))]);
    assert_eq!(toolbox.call("t", r#"{"v":["1","2"]}"#).await.text(), r#"{"v":["1","2"]}"#);
    assert!(toolbox.call("t", r#"{"v":["1",2]}"#).await.text().contains("more than one way"));
}

#[test]
fn definitions_that_multiply_or_loop_are_refused_at_once() {
    let level = |n: usize| {
        (
            format!("D{n}"),
            json!({"properties": {"a": {"$ref": format!("#/$defs/D{}", n + 1)}, "b": {"$ref": format!("#/$defs/D{}", n + 1)}}}),
        )
    };
    let doubling: serde_json::Map<_, _> = (0..40).map(level).chain([("D40".into(), json!({}))]).collect();
    for (definitions, reason) in
        [(doubling.into(), "too large"), (json!({"D0": {"anyOf": [{"$ref": "#/$defs/D0"}]}}), "in terms of itself")]
    {
        let built = toolwright::Toolbox::builder()
            .tool(given(json!({"properties": {"v": {"$ref": "#/$defs/D0"}}, "$defs": definitions})))
            .build();
        assert!(built.unwrap_err().to_string().contains(reason));
    }
}
