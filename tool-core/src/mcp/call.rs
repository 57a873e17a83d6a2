//! One `tools/call`, from its arguments to its result.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::http::request::Parts;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, JsonObject, MetaObject};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;

use super::handler::Service;
use super::progress::Relay;
use super::raw::RawArguments;
use crate::details::Stage;
use crate::{Conversation, ErrorKind, Outcome, Request};

/// The key in a result's `_meta` of the sentence for the person.
const USER_MESSAGE: &str = "toolwright/userMessage";

/// Two clients in one conversation may choose the same JSON-RPC id, so calls are numbered here.
static CALLS: AtomicU64 = AtomicU64::new(1);

pub async fn answer(
    service: &Service,
    chat: &Conversation,
    tool: &str,
    arguments: Option<JsonObject>,
    context: &RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    let _in_flight = service.calls.token();
    let id = format!("mcp-{}", CALLS.fetch_add(1, Ordering::Relaxed));
    let over_http = || context.extensions.get::<Parts>()?.extensions.get();
    let request = match context.extensions.get().or_else(over_http) {
        Some(RawArguments(text)) => Request::new(tool, text),
        None => Request::with_value(tool, &Value::Object(arguments.unwrap_or_default())),
    };
    let request = request.cancel_on(context.ct.clone());
    let outcome = match context.meta.get_progress_token() {
        // Boxed, so that a call without progress does not carry its state.
        Some(token) => Box::pin(Relay::new(chat, &id, token, &context.peer).run(request.id(&id))).await,
        None => chat.run(request.id(id)).await,
    };
    let is_structured = service.definitions.get(tool).is_some_and(|tool| tool.output_schema.is_some());
    result(outcome, is_structured).map(Into::into)
}

fn result(outcome: Outcome, is_structured: bool) -> Result<CallToolResult, ErrorData> {
    let cause = outcome.failure().map(|failure| (failure.kind(), failure.cause.stage));
    if cause == Some((ErrorKind::UnknownTool, Stage::Before)) {
        return Err(ErrorData::invalid_params(outcome.into_text(), None));
    }
    let mut result = if outcome.is_failed() { CallToolResult::error(vec![]) } else { CallToolResult::success(vec![]) };
    // Some clients hold even a failure's structured content to the output schema, and then lose its message.
    if is_structured && !outcome.is_failed() {
        result.structured_content = serde_json::from_str(&outcome.json()).ok();
    }
    result.meta = outcome
        .user_message()
        .map(|message| MetaObject(JsonObject::from_iter([(USER_MESSAGE.to_owned(), message.into())])));
    let images = outcome.images().iter().map(|image| ContentBlock::image(image.base64(), image.media_type()));
    result.content.extend(images);
    result.content.insert(0, ContentBlock::text(outcome.into_text()));
    Ok(result)
}
