//! Calls and their status as chunks of the Vercel AI SDK's UI message stream.
//!
//! Send each as the data of a server-sent event, between your own `start` and `finish`, in a response with [`HEADER`].

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Update, arguments};
use crate::{Conversation, Outcome};

/// The header that marks a response as a UI message stream.
pub const HEADER: (&str, &str) = ("x-vercel-ai-ui-message-stream", "v1");

/// One chunk of the stream. Serialize it as JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Chunk(Kind);

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum Kind {
    ToolInputAvailable { tool_call_id: String, tool_name: String, input: Value },
    DataToolStatus { id: String, data: Update },
    ToolOutputAvailable { tool_call_id: String, output: Box<RawValue> },
    ToolOutputError { tool_call_id: String, error_text: String },
}

/// Announces a model's call, without its `secret` arguments. `id` must be unique in the message.
pub fn call(chat: &Conversation, id: &str, tool: &str, arguments: &str) -> Chunk {
    let input = arguments::shown(chat, tool, arguments);
    Chunk(Kind::ToolInputAvailable { tool_call_id: id.into(), tool_name: tool.into(), input })
}

/// A part of type `data-tool-status`, which replaces the call's last one.
pub fn status(update: Update) -> Chunk {
    Chunk(Kind::DataToolStatus { id: update.key.clone(), data: update })
}

/// The result as the model reads it, or after a failure, the sentence for the person.
pub fn result(id: &str, outcome: &Outcome) -> Chunk {
    let tool_call_id = id.into();
    Chunk(if outcome.is_failed() {
        Kind::ToolOutputError { tool_call_id, error_text: outcome.user_message().unwrap_or_default().into() }
    } else {
        let output = RawValue::from_string(outcome.json().into_owned()).unwrap_or_default();
        Kind::ToolOutputAvailable { tool_call_id, output }
    })
}
