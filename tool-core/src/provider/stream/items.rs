//! OpenAI's Responses, which ends with the whole response. The items before that matter when the end never comes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Fold, append, field};

#[derive(Default)]
pub struct OpenAiResponses {
    response: Value,
    items: BTreeMap<u64, Value>,
}

impl Fold for OpenAiResponses {
    fn push(&mut self, event: &Value, text: &mut String) -> Option<()> {
        let kind = event["type"].as_str()?.strip_prefix("response.")?;
        if event["response"].is_object() {
            self.response.clone_from(&event["response"]);
            return Some(());
        }
        let index = event["output_index"].as_u64()?;
        match kind {
            "output_item.added" | "output_item.done" => {
                let item = self.items.entry(index).or_default();
                item.clone_from(&event["item"]);
                if kind == "output_item.added" && item["type"] == "function_call" {
                    item["status"] = "incomplete".into();
                }
            }
            "function_call_arguments.delta" => append(field(self.items.get_mut(&index)?, "arguments"), &event["delta"]),
            "content_part.added" => append(field(self.items.get_mut(&index)?, "content"), &json!([event["part"]])),
            "output_text.delta" => {
                text.extend(event["delta"].as_str());
                let part = self.items.get_mut(&index)?.get_mut("content")?.as_array_mut()?.last_mut()?;
                append(field(part, "text"), &event["delta"]);
            }
            _ => {}
        }
        Some(())
    }

    fn finish(self: Box<Self>) -> Value {
        let Self { mut response, items } = *self;
        if matches!(response["status"].as_str(), None | Some("queued" | "in_progress")) {
            response["status"] = "incomplete".into();
        }
        if response["output"].as_array().is_none_or(Vec::is_empty) {
            response["output"] = items.into_values().collect();
        }
        response
    }
}
