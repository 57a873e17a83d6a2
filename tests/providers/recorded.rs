//! Real traffic, from the folder that `TOOLWRIGHT_RECORDED` names. `.ci/checks/providers-recorded.sh` runs these.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use toolwright::{BuildError, Provider, Toolbox};

use crate::support::{echo, result_ids, schemas};

fn lines<T: DeserializeOwned>(file: &str) -> Vec<T> {
    let path = Path::new(&env::var("TOOLWRIGHT_RECORDED").unwrap()).join(file);
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn build(tools: &[(&str, Value)]) -> Result<Toolbox, BuildError> {
    Toolbox::builder().tools(tools.iter().map(|(name, schema)| echo(name, schema.clone()))).build()
}

#[derive(Deserialize)]
pub struct RecordedTurn {
    source: String,
    format: String,
    stop: String,
    tools: Value,
    calls: Vec<RecordedCall>,
    response: Value,
}

#[derive(Deserialize)]
struct RecordedCall {
    id: Option<String>,
    name: String,
    arguments: Value,
}

/// The request's tools. Gemini's older field, which recordings use, holds JSON Schema too.
fn recorded_tools(provider: Provider, tools: &Value) -> Vec<(&str, Value)> {
    let tools = match provider {
        Provider::Gemini => {
            let lists = tools.as_array().unwrap().iter().filter_map(|tool| tool["functionDeclarations"].as_array());
            lists.flatten().map(|tool| (tool["name"].as_str().unwrap(), &tool["parameters"])).collect()
        }
        _ => schemas(provider, tools),
    };
    tools.into_iter().map(|(name, schema)| (name, if schema.is_null() { json!({}) } else { schema.clone() })).collect()
}

#[tokio::test]
#[ignore = "needs the recorded traffic"]
async fn every_recorded_call_gets_one_result_and_runs_exactly_if_it_is_whole_and_fits() {
    let (turns, mut counts, mut wrong) = (lines::<RecordedTurn>("turns.jsonl"), [0; 3], Vec::new());
    for RecordedTurn { source, format, stop, tools, calls, response } in &turns {
        let provider = format.parse().unwrap();
        let tools = recorded_tools(provider, tools);
        let chat = build(&tools).unwrap_or_else(|error| panic!("{source}: {error}")).conversation();
        let turn = chat.respond(provider, response).await.unwrap_or_else(|error| panic!("{source}: {error}"));
        assert_eq!(
            result_ids(&turn.messages),
            calls.iter().map(|call| call.id.as_deref()).collect::<Vec<_>>(),
            "{source}"
        );
        assert_eq!(turn.calls.len(), calls.len(), "{source}");
        for (index, (recorded, call)) in calls.iter().zip(&turn.calls).enumerate() {
            let arguments = match recorded.arguments.as_str() {
                Some("" | "null") => Some(json!({})),
                Some(text) => serde_json::from_str(text).ok(),
                None => Some(if recorded.arguments.is_null() { json!({}) } else { recorded.arguments.clone() }),
            };
            let whole = arguments.filter(|_| stop != "length" || index + 1 < calls.len());
            let schema = tools.iter().find(|(name, _)| *name == recorded.name).map(|(_, schema)| schema);
            let fits =
                whole.as_ref().zip(schema).is_some_and(|(arguments, schema)| jsonschema::is_valid(schema, arguments));
            let result = call.outcome.parse::<Value>().ok();
            let is_repaired = result.is_some() && !call.outcome.repairs().is_empty();
            let (class, is_right) = match whole {
                None => (0, call.outcome.attempts() == 0),
                Some(_) if fits => (1, result == whole || is_repaired),
                Some(_) => (2, result.is_none() || is_repaired),
            };
            counts[class] += 1;
            if !is_right || call.name != recorded.name {
                wrong.push(format!("{source}: {} -> {}", recorded.arguments, call.outcome.text()));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!((turns.len(), counts.iter().sum()), (539, 601));
    let [cut_off, fitting, unfitting] = counts;
    println!("539 responses: {fitting} fitting calls ran, {cut_off} cut-off ones did not, {unfitting} did not fit");
}

#[derive(Deserialize)]
struct RecordedList {
    tools: Value,
    accepted: bool,
}

/// What Anthropic's errors name, counted anew from an export.
fn assert_is_taken(export: &Value) {
    fn census(schema: &Value, counts: &mut [usize; 2]) {
        let keywords = [
            "type",
            "description",
            "enum",
            "anyOf",
            "properties",
            "required",
            "items",
            "additionalProperties",
            "format",
            "minItems",
        ];
        assert!(schema.as_object().unwrap().keys().all(|keyword| keywords.contains(&keyword.as_str())), "{schema}");
        assert!(schema.get("type").is_some() != schema.get("anyOf").is_some(), "{schema}");
        assert_eq!(schema.get("properties").is_some(), schema["additionalProperties"] == false, "{schema}");
        let properties: Vec<_> =
            schema["properties"].as_object().into_iter().flat_map(|named| named.values()).collect();
        counts[0] += properties.len() - schema["required"].as_array().map_or(0, Vec::len);
        counts[1] += usize::from(schema["type"].is_array() || schema["anyOf"].is_array());
        let inner =
            properties.into_iter().chain(schema["anyOf"].as_array().into_iter().flatten()).chain(schema.get("items"));
        inner.for_each(|inner| census(inner, counts));
    }
    let (tools, mut total) = (schemas(Provider::Anthropic, export), [0; 2]);
    for (_, schema) in &tools {
        let mut own = [0; 2];
        census(schema, &mut own);
        census(schema, &mut total);
        assert!(schema["type"] == "object" && own[0] < 24 && own[1] < 16, "{schema}");
    }
    assert!(tools.len() <= 20 && total[0] <= 24 && total[1] <= 16);
}

/// The accepted lists that do not export, by their first tool.
const EXCEPTIONS: [(&str, &str); 1] = [(
    "strict_boundary_00",
    "it has 21 tools, of which only 20 were sent as strict, and an export is strict throughout",
)];

#[test]
#[ignore = "needs the recorded traffic"]
fn no_list_leaves_in_a_form_that_anthropic_refused_and_those_that_it_accepted_export() {
    let (lists, mut exceptions, mut mended) =
        (lines::<RecordedList>("anthropic-strict.jsonl"), BTreeSet::new(), Vec::new());
    for RecordedList { tools, accepted } in &lists {
        let tools = recorded_tools(Provider::Anthropic, tools);
        let export = build(&tools).map_err(|error| error.to_string());
        match export.and_then(|toolbox| toolbox.export_strict(Provider::Anthropic).map_err(|error| error.to_string())) {
            Ok(export) => {
                assert_is_taken(&export);
                mended.extend((!accepted).then(|| tools[0].0));
            }
            Err(error) => {
                println!("{}: {error}", if *accepted { "accepted there, refused here" } else { "refused by both" });
                exceptions.extend(accepted.then(|| tools[0].0));
            }
        }
    }
    println!("refused there, rewritten here: {mended:?}\nexceptions: {EXCEPTIONS:?}");
    assert_eq!((lists.len(), lists.iter().filter(|list| list.accepted).count()), (66, 51));
    assert_eq!(exceptions, EXCEPTIONS.iter().map(|(name, _)| *name).collect());
}
