//! A model's arguments in the form that may go to a browser.

use serde_json::{Map, Value};

use crate::Conversation;
use crate::details::read_loosely;

/// Without `secret` values. A repair can turn any unknown key into a secret one, so those go too.
pub fn shown(chat: &Conversation, tool: &str, arguments: &str) -> Value {
    let info = chat.tools().find(|info| info.name == tool);
    let (Some(info), Some(Value::Object(mut entries))) = (info, read_loosely(arguments)) else {
        return Map::new().into();
    };
    if !info.secrets.is_empty() {
        entries.retain(|key, _| info.parameters["properties"].get(key).is_some() && !info.secrets.contains(key));
    }
    entries.into()
}
