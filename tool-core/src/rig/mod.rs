//! Hands a toolbox to a [rig](https://docs.rs/rig) agent.
//!
//! ```
//! use toolwright::rig::AgentBuilderExt;
//!
//! # fn run(builder: rig_agent::AgentBuilder, toolbox: toolwright::Toolbox) -> anyhow::Result<()> {
//! let agent = builder.preamble("You plan trips.").with_toolbox(&toolbox)?.build();
//! # Ok(()) }
//! ```
//!
//! rig runs the loop, and every call takes the toolbox's own path. The model reads an outcome's text as it is.

mod reply;

use std::sync::Arc;

use rig_agent::agent::{
    InvalidToolCallAction, InvalidToolCallContext, InvalidToolCallReason, NoToolConfig, WithBuilderTools,
};
use rig_agent::core::message::ToolName;
use rig_agent::core::tool::DynamicTool;
use rig_agent::{AgentBuilder, AgentHook, HookContext};
use serde::Deserialize;
use serde_json::Value;

use crate::{Conversation, ExportError, Outcome, Provider, Request, Toolbox};

/// Adds a toolbox's tools to a rig agent, and appends its clauses to the preamble: set your own preamble first.
///
/// A tool name that the model invents is answered with the likely one, where rig alone would end the run.
pub trait AgentBuilderExt: Sized {
    /// For an agent that many people share. Its calls belong to no conversation, like those of [`Toolbox::call`].
    fn with_toolbox(self, toolbox: &Toolbox) -> Result<AgentBuilder<WithBuilderTools>, ExportError>;

    /// For one person's agent, with that conversation's user, context, allowed tools, loop guard and halt.
    fn with_conversation(self, chat: &Conversation) -> Result<AgentBuilder<WithBuilderTools>, ExportError>;
}

impl AgentBuilderExt for AgentBuilder<WithBuilderTools> {
    fn with_toolbox(self, toolbox: &Toolbox) -> Result<Self, ExportError> {
        Ok(Source::Toolbox(toolbox.clone()).equip(self, toolbox.export(PORTABLE)?, &toolbox.system_prompt()))
    }

    fn with_conversation(self, chat: &Conversation) -> Result<Self, ExportError> {
        Ok(Source::Conversation(chat.clone()).equip(self, chat.export(PORTABLE)?, &chat.system_prompt()))
    }
}

impl AgentBuilderExt for AgentBuilder<NoToolConfig> {
    fn with_toolbox(self, toolbox: &Toolbox) -> Result<AgentBuilder<WithBuilderTools>, ExportError> {
        self.dynamic_tools(Vec::new()).with_toolbox(toolbox)
    }

    fn with_conversation(self, chat: &Conversation) -> Result<AgentBuilder<WithBuilderTools>, ExportError> {
        self.dynamic_tools(Vec::new()).with_conversation(chat)
    }
}

/// rig adapts a definition to its model's provider, starting from this dialect.
const PORTABLE: Provider = Provider::OpenAiChat;

#[derive(Deserialize)]
struct Definition {
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: ToolName,
    description: String,
    parameters: Value,
}

#[derive(Clone)]
enum Source {
    Toolbox(Toolbox),
    Conversation(Conversation),
}

impl Source {
    fn equip(
        self,
        builder: AgentBuilder<WithBuilderTools>,
        export: Value,
        clauses: &str,
    ) -> AgentBuilder<WithBuilderTools> {
        let definitions: Vec<Definition> = serde_json::from_value(export).expect("the export is a list of functions");
        let tools = definitions.into_iter().map(|definition| self.tool(definition.function)).collect();
        builder.append_preamble(clauses).dynamic_tools(tools).add_hook(self)
    }

    fn tool(&self, function: Function) -> DynamicTool {
        let shared = Arc::new((self.clone(), function.name.clone()));
        DynamicTool::new(function.name, function.description, function.parameters, move |arguments| {
            let shared = Arc::clone(&shared);
            Box::pin(async move {
                let (source, name) = &*shared;
                reply::to_rig(source.run(Request::with_value(name.as_str(), &arguments)).await)
            })
        })
    }

    async fn run(&self, request: Request<'_>) -> Outcome {
        match self {
            Self::Toolbox(toolbox) => toolbox.run(request).await,
            Self::Conversation(chat) => chat.run(request).await,
        }
    }

    fn offers(&self, name: &str) -> bool {
        match self {
            Self::Toolbox(toolbox) => toolbox.tools().any(|tool| tool.name == name),
            Self::Conversation(chat) => chat.tools().any(|tool| tool.name == name),
        }
    }
}

impl AgentHook for Source {
    async fn on_invalid_tool_call(
        &self,
        _: &HookContext,
        call: &InvalidToolCallContext,
    ) -> Option<InvalidToolCallAction> {
        // One of our own tools is unknown to rig only if the host has held it back from this turn, so it must not run.
        if !matches!(call.reason, InvalidToolCallReason::UnknownTool) || self.offers(&call.tool_name) {
            return None;
        }
        let request = Request::new(call.tool_name.as_str(), call.args.as_deref().unwrap_or_default());
        Some(InvalidToolCallAction::Skip { reason: self.run(request).await.into_text() })
    }
}
