//! Calls and their status as events of the AG-UI protocol.
//!
//! Send each as the data of a server-sent event, between your own `RUN_STARTED` and `RUN_FINISHED`.

use serde::Serialize;

use super::{Update, arguments};
use crate::{Conversation, Outcome};

/// The `activityType` of a status, whose `content` is an [`Update`].
pub const ACTIVITY_TYPE: &str = "tool-status";

/// One AG-UI event. Serialize it.
#[derive(Clone, Debug, Serialize)]
pub struct Event(Kind);

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
enum Kind {
    ToolCallStart { tool_call_id: String, tool_call_name: String },
    ToolCallArgs { tool_call_id: String, delta: String },
    ToolCallEnd { tool_call_id: String },
    ActivitySnapshot { message_id: String, activity_type: &'static str, content: Update },
    ToolCallResult { message_id: String, tool_call_id: String, content: String, role: &'static str },
}

/// Announces a model's call, without its `secret` arguments. `id` must be unique in the thread.
pub fn call(chat: &Conversation, id: &str, tool: &str, arguments: &str) -> [Event; 3] {
    let delta = arguments::shown(chat, tool, arguments).to_string();
    [
        Kind::ToolCallStart { tool_call_id: id.into(), tool_call_name: tool.into() },
        Kind::ToolCallArgs { tool_call_id: id.into(), delta },
        Kind::ToolCallEnd { tool_call_id: id.into() },
    ]
    .map(Event)
}

/// An activity message, which replaces the call's last one.
pub fn status(update: Update) -> Event {
    Event(Kind::ActivitySnapshot { message_id: update.key.clone(), activity_type: ACTIVITY_TYPE, content: update })
}

/// The result as the model reads it, or after a failure, the sentence for the person.
pub fn result(id: &str, outcome: &Outcome) -> Event {
    let content = if outcome.is_failed() { outcome.user_message().unwrap_or_default() } else { outcome.text() };
    Event(Kind::ToolCallResult {
        message_id: format!("{id}-result"),
        tool_call_id: id.into(),
        content: content.into(),
        role: "tool",
    })
}
