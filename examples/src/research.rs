//! A research assistant whose answer keeps all that worked, under one banner about the rest.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use toolwright::testing::{Fault, Faults};
use toolwright::{Part, Provider, ToolError, Toolbox, Turn, tool, tools};

const LIBRARY: [(&str, &str); 3] =
    [("tides-1", "Tides follow the moon."), ("tides-2", "Bays amplify tides."), ("tides-4", "Storms add a surge.")];

#[derive(Serialize, JsonSchema)]
struct Retrieved {
    documents: Vec<Part<String>>,
}

/// The ids of the library's papers that mention a word.
#[tool(read)]
async fn search(word: String) -> Vec<&'static str> {
    LIBRARY.iter().filter(|(_, text)| text.to_lowercase().contains(&word.to_lowercase())).map(|(id, _)| *id).collect()
}

/// The full text of papers.
#[tool(read, optional_fields = [documents])]
async fn retrieve(#[arg(length(max = 20))] ids: Vec<String>) -> Retrieved {
    let document = |id: String| Part::from(text_of(&id).map(String::from)).named(id);
    Retrieved { documents: ids.into_iter().map(document).collect() }
}

/// The number of words in a paper.
#[tool(read)]
async fn count_words(id: String) -> Result<usize, ToolError> {
    Ok(text_of(&id)?.split_whitespace().count())
}

/// Formats citations of papers.
#[tool(read, retry = 1, user_message(any = "The citations could not be formatted, so sources are listed by id."))]
async fn format_citations(ids: Vec<String>) -> Vec<String> {
    ids.iter().zip(1..).map(|(id, number)| format!("[{number}] {id}")).collect()
}

fn text_of(id: &str) -> Result<&'static str, ToolError> {
    let paper = LIBRARY.iter().find(|(known, _)| *known == id);
    paper.map(|(_, text)| *text).ok_or_else(|| ToolError::not_found("it is not in the library"))
}

/// Answers a model's response that calls all four tools, while the formatter is down.
pub async fn turn() -> anyhow::Result<Turn> {
    let faults = Faults::new();
    let tools = tools![search, retrieve, count_words, format_citations];
    let chat = Toolbox::builder().tools(tools).faults(&faults).build()?.conversation();
    faults.always("format_citations", Fault::status(503));
    let ids = ["tides-1", "tides-2", "tides-3", "tides-4", "tides-5"];
    let response = json!({
        "role": "assistant",
        "stop_reason": "tool_use",
        "content": [
            { "type": "tool_use", "id": "call_1", "name": "search", "input": { "word": "tides" } },
            { "type": "tool_use", "id": "call_2", "name": "retrieve", "input": { "ids": ids } },
            { "type": "tool_use", "id": "call_3", "name": "count_words", "input": { "id": "tides-1" } },
            { "type": "tool_use", "id": "call_4", "name": "format_citations", "input": { "ids": ids } },
        ],
    });
    Ok(chat.respond(Provider::Anthropic, &response).await?)
}
