use serde::Serialize;
use serde_json::{Value, json};
use toolwright::{Content, Conversation, Image, Provider, Tool, ToolError, Toolbox, tool, tools};

/// The formats in which a model's response holds calls.
pub const MODELS: [Provider; 6] = [
    Provider::OpenAiChat,
    Provider::OpenAiResponses,
    Provider::Anthropic,
    Provider::Gemini,
    Provider::Bedrock,
    Provider::Ollama,
];

/// Doubles a number.
#[tool(read)]
async fn double(#[arg(default = 0)] n: u128) -> u128 {
    2 * n
}

/// Always fails.
#[tool(read)]
async fn lost() -> Result<String, ToolError> {
    Err(ToolError::not_found("no such order"))
}

/// Says nothing.
#[tool(read)]
async fn silent() -> String {
    String::new()
}

/// Draws a chart.
#[tool(read)]
async fn chart() -> Content {
    Content::new().text("Sales:").image(Image::png(b"png")).image(Image::new("image/svg+xml", b"<svg/>"))
}

pub fn chat() -> Conversation {
    let echo = echo("echo", json!({"type": "object"}));
    Toolbox::builder().tools(tools![double, lost, silent, chart]).tool(echo).build().unwrap().conversation()
}

/// A tool that gives its arguments back.
pub fn echo(name: &str, schema: Value) -> Tool {
    Tool::new(name, "Gives its arguments back.", schema, |arguments: Value| async move { Ok(arguments) })
}

pub fn toolbox(tools: impl IntoIterator<Item = Tool>) -> Toolbox {
    Toolbox::builder().tools(tools).build().unwrap()
}

/// The name and schema of each definition in an export.
pub fn schemas(provider: Provider, export: &Value) -> Vec<(&str, &Value)> {
    let (list, holder, schema) = match provider {
        Provider::OpenAiChat | Provider::Ollama => (export, "/function", "/parameters"),
        Provider::Anthropic => (export, "", "/input_schema"),
        Provider::Gemini => (&export[0]["functionDeclarations"], "", "/parametersJsonSchema"),
        Provider::Bedrock => (export, "/toolSpec", "/inputSchema/json"),
        Provider::Mcp => (export, "", "/inputSchema"),
        _ => (export, "", "/parameters"),
    };
    let holders = list.as_array().unwrap().iter().filter_map(|definition| definition.pointer(holder));
    holders
        .filter_map(|holder| Some((holder["name"].as_str()?, holder.pointer(schema).unwrap_or(&Value::Null))))
        .collect()
}

/// The schema of one of the zoo's tools.
pub fn exported(provider: Provider, is_strict: bool, tool: &str) -> Result<Value, toolwright::ExportError> {
    let chat = crate::zoo::toolbox().conversation().allow([tool]);
    let export = if is_strict { chat.export_strict(provider) } else { chat.export(provider) }?;
    Ok(schemas(provider, &export)[0].1.clone())
}

/// A response with these calls, whose arguments stand as they are given and whose ids are `c0`, `c1` and so on.
pub fn response(provider: Provider, calls: &[(&str, impl Serialize)], is_cut_off: bool) -> Value {
    let calls = calls.iter().enumerate().map(|(index, (name, arguments))| {
        let (id, arguments) = (format!("c{index}"), json!(arguments));
        let text = arguments.as_str().map_or_else(|| arguments.to_string(), Into::into);
        match provider {
            Provider::OpenAiChat => {
                json!({"id": id, "type": "function", "function": {"name": name, "arguments": text}})
            }
            Provider::OpenAiResponses => {
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": text})
            }
            Provider::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": arguments}),
            Provider::Gemini => json!({"functionCall": {"id": id, "name": name, "args": arguments}}),
            Provider::Bedrock => json!({"toolUse": {"toolUseId": id, "name": name, "input": arguments}}),
            _ => json!({"id": id, "function": {"name": name, "arguments": arguments}}),
        }
    });
    let calls: Value = calls.collect();
    let stop = |finished, cut_off| if is_cut_off { cut_off } else { finished };
    let message = json!({"role": "assistant", "content": "", "tool_calls": calls});
    match provider {
        Provider::OpenAiChat => {
            json!({"choices": [{"message": message, "finish_reason": stop("tool_calls", "length")}]})
        }
        Provider::OpenAiResponses => json!({"output": calls, "status": stop("completed", "incomplete")}),
        Provider::Anthropic => {
            json!({"role": "assistant", "content": calls, "stop_reason": stop("tool_use", "max_tokens")})
        }
        Provider::Gemini => {
            json!({"candidates": [{"content": {"role": "model", "parts": calls}, "finishReason": stop("STOP", "MAX_TOKENS")}]})
        }
        Provider::Bedrock => {
            json!({"output": {"message": {"role": "assistant", "content": calls}}, "stopReason": stop("tool_use", "max_tokens")})
        }
        _ => json!({"message": message, "done": true, "done_reason": stop("stop", "length")}),
    }
}

/// The id in each result among `messages`, in order.
pub fn result_ids(messages: &[Value]) -> Vec<Option<&str>> {
    let blocks = messages.iter().flat_map(|message| {
        let inner = ["content", "parts"].into_iter().filter_map(|key| message[key].as_array()).flatten();
        [message].into_iter().chain(inner)
    });
    let id = blocks.filter_map(|block| match block["type"].as_str().or(block["role"].as_str()) {
        Some("tool") => Some(&block["tool_call_id"]),
        Some("function_call_output") => Some(&block["call_id"]),
        Some("tool_result") => Some(&block["tool_use_id"]),
        _ => block.get("functionResponse").map(|result| &result["id"]).or(block.pointer("/toolResult/toolUseId")),
    });
    id.map(Value::as_str).collect()
}

/// The text of each result, or `None` for a call that failed.
pub fn results(turn: &toolwright::Turn) -> Vec<Option<&str>> {
    turn.calls.iter().map(|call| (!call.outcome.is_failed()).then(|| call.outcome.text())).collect()
}
