//! OpenAI's Chat Completions, which streams pieces of each field.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Fold, append, field, or_default, overlay, said};

#[derive(Default)]
pub struct OpenAiChat {
    response: Value,
    choice: Value,
    message: Value,
    calls: Vec<Value>,
    /// The position in `calls` of the latest call under each index.
    open: HashMap<Option<u64>, usize>,
}

impl Fold for OpenAiChat {
    fn push(&mut self, event: &Value, text: &mut String) -> Option<()> {
        let choices = event["choices"].as_array()?;
        overlay(&mut self.response, event, "choices");
        let choice = choices.iter().find(|choice| choice["index"].as_u64().unwrap_or(0) == 0)?;
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.choice["finish_reason"] = reason.into();
        }
        for (key, piece) in said(choice.get("delta")?) {
            let pieces = piece.as_array().into_iter().flatten();
            match key {
                "role" => {}
                "tool_calls" => pieces.for_each(|piece| self.push_call(piece)),
                "reasoning_details" => pieces.for_each(|piece| push_detail(&mut self.message[key], piece)),
                "content" => {
                    text.extend(piece.as_str().into_iter().chain(pieces.filter_map(|part| part["text"].as_str())));
                    push_content(&mut self.message[key], piece);
                }
                _ => append(&mut self.message[key], piece),
            }
        }
        Some(())
    }

    fn finish(self: Box<Self>) -> Value {
        let Self { mut response, mut choice, mut message, calls, .. } = *self;
        message["role"] = "assistant".into();
        if !calls.is_empty() {
            message["tool_calls"] = calls.into();
        }
        or_default(&mut choice, "finish_reason", "length");
        (choice["index"], choice["message"]) = (0.into(), message);
        (response["object"], response["choices"]) = ("chat.completion".into(), vec![choice].into());
        response
    }
}

impl OpenAiChat {
    fn push_call(&mut self, piece: &Value) {
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let (index, id, name) = (piece["index"].as_u64(), text(&piece["id"]), text(&piece["function"]["name"]));
        // Some services give every call the same index, or none; others repeat the id and name in every piece.
        let goes_on = |at: &usize| {
            let known = self.calls[*at]["id"].as_str();
            name.is_none() || id.as_deref().map_or(index.is_some(), |id| known.is_none_or(|known| known == id))
        };
        let at = self.open.get(&index).copied().filter(goes_on).unwrap_or(self.calls.len());
        if at == self.calls.len() {
            self.open.insert(index, at);
            self.calls.push(json!({"id": null, "type": "function", "function": {"name": "", "arguments": ""}}));
        }
        let call = &mut self.calls[at];
        if call["id"].is_null() {
            call["id"] = id.into();
        }
        if let Some(name) = name.filter(|name| call["function"]["name"] != *name) {
            append(&mut call["function"]["name"], &name.into());
        }
        match &piece["function"]["arguments"] {
            arguments @ (Value::Null | Value::String(_)) => append(&mut call["function"]["arguments"], arguments),
            parsed => append(&mut call["function"]["arguments"], &parsed.to_string().into()),
        }
        if let Some(extra) = piece.get("extra_content") {
            call["extra_content"] = extra.clone();
        }
    }
}

/// Content is text, or a list of parts, and one stream may have both.
fn push_content(whole: &mut Value, piece: &Value) {
    let as_parts = |text: &str| if text.is_empty() { json!([]) } else { json!([{"type": "text", "text": text}]) };
    if let Some(text) = whole.as_str().filter(|_| piece.is_array()) {
        *whole = as_parts(text);
    }
    match piece.as_str().filter(|_| whole.is_array()) {
        Some(text) => append(whole, &as_parts(text)),
        None => append(whole, piece),
    }
}

/// A signature holds only for the whole text of its block of reasoning.
fn push_detail(details: &mut Value, piece: &Value) {
    let goes_on = |last: &&mut Value| {
        piece["type"] != "reasoning.encrypted" && ["type", "index"].iter().all(|key| last[key] == piece[key])
    };
    let Some(last) = details.as_array_mut().and_then(|details| details.last_mut()).filter(goes_on) else {
        return append(details, &json!([piece]));
    };
    for (key, value) in said(piece) {
        match key {
            "text" | "summary" | "signature" => append(field(last, key), value),
            _ => field(last, key).clone_from(value),
        }
    }
}
