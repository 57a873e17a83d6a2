use serde_json::{Value, json};
use toolwright::{Provider, Tool, tool, tools};

use crate::support::{echo, exported, schemas, toolbox};
use crate::zoo::{self, Guest, Room};

#[test]
fn a_provider_is_found_by_its_name() {
    for provider in Provider::ALL {
        assert_eq!(provider.to_string().parse(), Ok(provider));
    }
    assert!("openai".parse::<Provider>().unwrap_err().to_string().contains("openai-chat, openai-responses"));
}

#[tokio::test]
async fn every_export_admits_what_its_tool_takes() {
    for (name, arguments) in zoo::calls() {
        assert!(zoo::toolbox().call_value(name, &arguments).await.is_ok(), "{name}");
        for (provider, is_strict) in
            Provider::ALL.into_iter().flat_map(|provider| [(provider, false), (provider, true)])
        {
            match exported(provider, is_strict, name) {
                Ok(schema) => {
                    assert!(jsonschema::is_valid(&schema, &arguments), "{provider} {name}: {schema}");
                    assert!(schema["type"] == "object" && schema["properties"].is_object(), "{provider} {schema}");
                    assert!(
                        schema.get("anyOf").is_none() && !schema.to_string().contains("uint"),
                        "{provider} {schema}"
                    );
                }
                Err(error) => assert!(is_strict || (provider, name) == (Provider::Ollama, "recursive"), "{error}"),
            }
        }
    }
}

/// Book a hotel room.
#[tool(write)]
async fn book(
    city: String,
    #[arg(range(min = 1, max = 30))] nights: u8,
    budget: Option<f64>,
    #[arg(default = false)] pets: bool,
    #[arg(default = Room::Double)] room: Room,
    #[arg(default)] tags: Vec<String>,
    guest: Option<Guest>,
) -> Value {
    json!([city, nights, budget, pets, room, tags, guest])
}

#[test]
fn a_schema_says_nothing_twice_and_nothing_idle() {
    let export = toolbox(tools![book]).export(Provider::Anthropic).unwrap();
    let guest = json!({"name": {"type": "string"}, "age": {"type": ["integer", "null"], "minimum": 0}});
    let properties = json!({
        "city": {"type": "string"},
        "nights": {"type": "integer", "minimum": 1, "maximum": 30},
        "budget": {"type": "number"},
        "pets": {"type": "boolean", "default": false},
        "room": {"type": "string", "enum": ["single", "double", "suite"], "default": "double"},
        "tags": {"type": "array", "items": {"type": "string"}, "default": []},
        "guest": {"type": "object", "properties": guest, "required": ["name"], "additionalProperties": false},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["city", "nights"], "additionalProperties": false});
    assert_eq!(export, json!([{"name": "book", "description": "Book a hotel room.", "input_schema": schema}]));
}

#[test]
fn a_flattened_enum_becomes_one_object_whose_forms_the_description_lists() {
    let export = zoo::toolbox().conversation().allow(["flattened"]).export(Provider::Anthropic).unwrap();
    let schema = &export[0]["input_schema"];
    assert_eq!(schema["properties"]["kind"]["enum"], json!(["circle", "square"]));
    assert_eq!(schema["required"], json!(["kind", "id"]));
    let description = export[0]["description"].as_str().unwrap();
    assert!(
        description.contains(r#"{kind: "circle", id, radius} A round one. | {kind: "square", id, side, label?}"#),
        "{description}"
    );
}

#[test]
fn what_ollama_would_drop_is_described() {
    let days = &exported(Provider::Ollama, false, "defaults").unwrap()["properties"]["days"];
    assert_eq!(*days, json!({"type": "integer", "description": "minimum: 1, maximum: 14, default: 3"}));
}

#[test]
fn only_a_pattern_that_compiles_into_a_grammar_stays_one() {
    let texts = &exported(Provider::OpenAiChat, false, "texts").unwrap()["properties"];
    assert_eq!(texts["code"]["pattern"], "^[A-Z]{3}$");
    assert_eq!(texts["pin"], json!({"type": "string", "maxLength": 9, "description": r"pattern: \d+"}));
}

#[test]
fn a_cycle_passes_through_something_optional_for_gemini() {
    let tree = &exported(Provider::Gemini, false, "recursive").unwrap()["$defs"]["Tree"];
    assert_eq!((&tree["required"], &tree["description"]), (&json!([]), &json!(r#"also required: ["children"]"#)));
}

#[test]
fn the_responses_api_is_told_not_to_make_a_schema_strict() {
    assert_eq!(toolbox(tools![book]).export(Provider::OpenAiResponses).unwrap()[0]["strict"], false);
}

#[test]
fn parameters_named_like_keywords_are_left_alone() {
    let names = ["default", "format", "properties", "required", "items", "description"];
    let properties: Value = names.map(|name| (name, json!({"type": "integer"}))).into_iter().collect();
    let toolbox = toolbox([echo("odd", json!({"properties": properties}))]);
    for provider in Provider::ALL {
        assert_eq!(schemas(provider, &toolbox.export(provider).unwrap())[0].1["properties"], properties, "{provider}");
    }
}

#[test]
fn a_parameter_name_that_a_provider_refuses_is_an_error() {
    let toolbox = toolbox([echo("find", json!({"properties": {"filter[a/b]": {"type": "string"}}}))]);
    let error = toolbox.export(Provider::Anthropic).unwrap_err();
    assert_eq!(
        (error.tool.as_deref(), error.path.as_str(), error.way_out),
        (Some("find"), "/filter[a~1b]", "rename it")
    );
    assert!(toolbox.export(Provider::OpenAiChat).is_ok());
}

#[test]
fn too_many_tools_are_an_error_until_the_conversation_allows_fewer() {
    let toolbox = toolbox((0..129).map(|index| echo(&format!("t{index}"), json!({}))));
    assert!(toolbox.export(Provider::OpenAiChat).unwrap_err().to_string().contains("`t128`"));
    assert!(toolbox.export(Provider::OpenAiResponses).is_ok());
    let export = toolbox.conversation().allow(["t7"]).export(Provider::OpenAiChat).unwrap();
    assert_eq!(schemas(Provider::OpenAiChat, &export).iter().map(|(name, _)| *name).collect::<Vec<_>>(), ["t7"]);
}

#[test]
fn no_tools_are_an_empty_list() {
    for provider in Provider::ALL {
        assert_eq!(toolbox(Vec::<Tool>::new()).export(provider).unwrap(), json!([]));
    }
}
