//! The wire formats of LLM APIs.

use serde_json::{Value, json};

use crate::dispatch::Session;

/// An LLM API's wire format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions, and the many services that speak it.
    #[cfg_attr(feature = "cli", value(name = "openai-chat"))]
    OpenAiChat,
    /// Anthropic's Messages.
    Anthropic,
}

/// A tool that a provider would refuse.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the tool `{tool}` cannot be exported: {reason}")]
#[non_exhaustive]
pub struct ExportError {
    /// The tool's name.
    pub tool: String,
    /// What stands in the way, and the way out.
    pub reason: String,
}

pub(crate) fn export(session: &Session, provider: Provider) -> Result<Value, ExportError> {
    let definitions = session.exported().map(|entry| {
        let (name, description, schema) = (&entry.info.name, &entry.info.description, &entry.info.parameters);
        if schema.get("type").is_none() {
            return Err(ExportError { tool: name.clone(), reason: "its parameters are a union: put it under a name".into() });
        }
        Ok(match provider {
            Provider::OpenAiChat => json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema}}),
            Provider::Anthropic => json!({"name": name, "description": description, "input_schema": schema}),
        })
    });
    definitions.collect()
}
