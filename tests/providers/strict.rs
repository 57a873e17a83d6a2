use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use toolwright::{Provider, Toolbox, tool, tools};

use crate::support::{echo, exported, toolbox};
use crate::zoo;

fn refused(provider: Provider) -> Vec<String> {
    let errors = zoo::calls().into_iter().filter_map(|(name, _)| exported(provider, true, name).err());
    errors.map(|error| format!("{}{}", error.tool.unwrap(), error.path)).collect()
}

#[test]
fn what_a_strict_mode_cannot_express_is_an_error_at_its_path() {
    let open = ["map/scores", "numbered_map/names", "free_form/value"];
    for provider in [Provider::OpenAiChat, Provider::OpenAiResponses] {
        assert_eq!(refused(provider), [&["flattened"][..], &open].concat());
    }
    for provider in [Provider::Anthropic, Provider::Bedrock] {
        assert_eq!(refused(provider), [&["recursive/tree"][..], &open].concat());
    }
    assert_eq!(
        exported(Provider::Anthropic, true, "map").unwrap_err().to_string(),
        "the tool `map` cannot be exported to anthropic: at `/scores`, strict mode has no maps, nor other objects with \
         open keys; name all of its keys, use a list of key and value pairs, or export without strict mode"
    );
}

#[test]
fn a_provider_without_a_strict_mode_says_so() {
    for provider in Provider::ALL {
        assert_eq!(exported(provider, true, "nothing").is_ok(), provider.has_strict_mode());
    }
    assert!(exported(Provider::Gemini, true, "nothing").unwrap_err().to_string().contains("no strict mode"));
}

#[tokio::test]
async fn a_constraint_that_moves_into_the_description_is_still_enforced() {
    let days = &exported(Provider::Anthropic, true, "defaults").unwrap()["properties"]["days"];
    assert_eq!(*days, json!({"type": "integer", "description": "minimum: 1, maximum: 14, default: 3"}));
    assert!(zoo::toolbox().call("defaults", r#"{"days":15}"#).await.is_failed());
}

#[tokio::test]
async fn null_in_place_of_each_optional_value_means_what_leaving_it_out_does() {
    let cases = [
        ("defaults", json!({"days": null, "room": null}), json!({})),
        ("options", json!({"note": null, "room": null, "guest": null}), json!({})),
        (
            "nested",
            json!({"party": {"host": {"name": "A", "age": null}, "size": null}, "rooms": []}),
            json!({"party": {"host": {"name": "A"}}, "rooms": []}),
        ),
    ];
    for (name, nulls, absent) in cases {
        let schema = exported(Provider::OpenAiChat, true, name).unwrap();
        assert!(jsonschema::is_valid(&schema, &nulls) && !jsonschema::is_valid(&schema, &absent), "{schema}");
        let toolbox = zoo::toolbox();
        let (nulls, absent) = (toolbox.call_value(name, &nulls).await, toolbox.call_value(name, &absent).await);
        assert!(nulls.is_ok() && nulls.text() == absent.text(), "{}", nulls.text());
    }
}

#[test]
fn null_for_a_default_is_an_error_while_repair_is_off() {
    let toolbox = Toolbox::builder().merge(&zoo::toolbox()).repair(false).build().unwrap();
    let export = |tool| toolbox.conversation().allow([tool]).export_strict(Provider::OpenAiChat);
    assert_eq!(export("defaults").unwrap_err().path, "/days");
    assert!(export("options").is_ok());
}

/// Lists orders.
#[tool(read)]
async fn orders(#[arg(default = Some(10))] limit: Option<u32>) -> Option<u32> {
    limit
}

#[derive(Deserialize, JsonSchema)]
struct Change {
    #[serde(default, deserialize_with = "present")]
    nickname: Option<Option<String>>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

/// Changes a profile.
#[tool(write)]
async fn edit(change: Change) -> bool {
    change.nickname.is_some()
}

#[test]
fn a_value_whose_null_is_not_its_absence_is_an_error_only_where_it_cannot_be_left_out() {
    let given = echo("patch", json!({"properties": {"due": {"type": ["string", "null"]}}}));
    for (toolbox, path) in
        [(toolbox(tools![orders]), "/limit"), (toolbox(tools![edit]), "/change/nickname"), (toolbox([given]), "/due")]
    {
        assert_eq!(toolbox.export_strict(Provider::OpenAiResponses).unwrap_err().path, path);
        assert!(toolbox.export_strict(Provider::Anthropic).unwrap().to_string().contains(r#""null""#));
    }
}

fn many(tools: usize, parameters: usize, schema: &Value, is_required: bool) -> Toolbox {
    let names: Vec<_> = (0..parameters).map(|index| format!("p{index}")).collect();
    let properties: Value = names.iter().map(|name| (name.as_str(), schema.clone())).collect();
    let schema = json!({"properties": Value::Object(properties.as_object().cloned().unwrap_or_default()), "required": if is_required { names } else { Vec::new() }});
    toolbox((0..tools).map(|index| echo(&format!("t{index}"), schema.clone())))
}

#[test]
fn anthropics_budgets_hold_for_the_whole_request() {
    let (text, union) = (json!({"type": "string"}), json!({"type": ["string", "null"]}));
    for (most, schema, is_required, limit) in
        [(20, &text, true, "20 tools"), (16, &union, true, "16 unions"), (12, &text, false, "24 optional")]
    {
        let parameters = if is_required { 1 } else { 2 };
        assert!(many(most, parameters, schema, is_required).export_strict(Provider::Anthropic).is_ok());
        let error = many(most + 1, parameters, schema, is_required).export_strict(Provider::Anthropic).unwrap_err();
        assert!(error.tool == Some(format!("t{most}")) && error.reason.contains(limit), "{error}");
    }
    assert!(many(1, 16, &union, true).export_strict(Provider::Anthropic).unwrap_err().reason.contains("in one tool"));
}

#[test]
fn openais_limits_on_depth_and_enums_hold() {
    let nested = |levels| (0..levels).fold(json!({"type": "string"}), |inner, _| json!({"properties": {"a": inner}}));
    let choice =
        |values: u32| json!({"properties": {"a": {"enum": (0..values).collect::<Vec<_>>()}}, "required": ["a"]});
    let fits = |schema| toolbox([echo("big", schema)]).export_strict(Provider::OpenAiChat).is_ok();
    assert_eq!([nested(10), nested(11), choice(1_000), choice(1_001)].map(fits), [true, false, true, false]);
}
