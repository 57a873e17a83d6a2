//! One `tracing` span per call in OpenTelemetry's GenAI conventions, with a child per attempt and fallback.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use tracing::field::Empty;
use tracing::{Instrument, Span, info_span};

use super::in_flight::InFlight;
use super::record::{CallStatus, cause_of};
use crate::event::{Argument, CallInfo, Ending, Event, EventKind};
use crate::{ErrorKind, Toolbox};

thread_local! {
    /// Tells the interceptor which call it wraps: it runs right after `AttemptStarted`, on the same thread.
    static STARTING: Cell<Option<u64>> = const { Cell::new(None) };
}

/// The same toolbox, with a `tracing` span for each call under the span that is current when it is first polled.
///
/// It is `execute_tool {name}` of OpenTelemetry's GenAI conventions, with a child per attempt and fallback. A function
/// runs inside its attempt's span, so its own spans and nested calls stand there.
#[must_use = "only the functions called through the returned toolbox run inside their spans"]
pub fn traced(toolbox: &Toolbox) -> Toolbox {
    let descriptions = toolbox.tools().map(|tool| (tool.name.clone(), tool.description.clone())).collect();
    let reader = Arc::new(Reader { descriptions, calls: InFlight::default() });
    let for_events = Arc::clone(&reader);
    toolbox.on_event(move |event| for_events.read(event));
    toolbox.intercepted(move |_, execution| {
        match STARTING.take().and_then(|call| reader.calls.with(call, |spans| spans.attempt.clone())?) {
            Some(attempt) => Box::pin(execution.instrument(attempt)),
            None => execution,
        }
    })
}

struct Reader {
    descriptions: FxHashMap<String, String>,
    calls: InFlight<Spans>,
}

struct Spans {
    call: Span,
    fallback: Option<Fallback>,
    attempt: Option<Span>,
}

struct Fallback {
    span: Span,
    source: String,
    /// The kind of its last failure.
    failed: Option<ErrorKind>,
}

impl Reader {
    fn read(&self, event: &Event) {
        let number = event.call.number;
        STARTING.set(Some(number));
        match &event.kind {
            EventKind::Started => {
                let call = self.span_of(&event.call);
                if !call.is_disabled() {
                    self.calls.insert(number, Spans { call, fallback: None, attempt: None });
                }
            }
            EventKind::Finished(ending) => self.calls.remove(number).into_iter().for_each(|spans| spans.finish(ending)),
            kind => _ = self.calls.with(number, |spans| spans.note(kind)),
        }
    }

    fn span_of(&self, call: &CallInfo) -> Span {
        info_span!(
            target: "toolwright", "execute_tool",
            // An invented name would make the names of spans endless.
            otel.name = if call.is_known { format!("execute_tool {}", call.tool) } else { "execute_tool".into() },
            otel.kind = "internal",
            otel.status_code = Empty,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = call.tool,
            "gen_ai.tool.type" = "function",
            gen_ai.tool.description = self.descriptions.get(&call.tool).map(String::as_str),
            gen_ai.tool.call.id = call.id.as_deref(),
            gen_ai.tool.call.arguments = Empty,
            gen_ai.conversation.id = call.conversation.as_deref(),
            "error.type" = Empty,
            toolwright.record_id = super::recorder::id_of(call.number),
            toolwright.trace_id = call.trace_id.as_deref(),
            toolwright.tenant = call.tenant.as_deref(),
            toolwright.status = Empty,
            toolwright.attempts = Empty,
            toolwright.fallback_used = Empty,
            toolwright.error_code = Empty,
        )
    }
}

impl Spans {
    fn note(&mut self, kind: &EventKind) {
        match kind {
            EventKind::ArgumentsRead { arguments, .. } => {
                self.call.record("gen_ai.tool.call.arguments", values(arguments));
            }
            EventKind::FallingBack { source, kind } => {
                self.fallback.take().into_iter().for_each(Fallback::fail);
                let span = info_span!(
                    target: "toolwright", parent: &self.call, "fallback",
                    otel.name = format!("fallback {source}"), otel.status_code = Empty, "error.type" = Empty,
                    toolwright.source = source, toolwright.after = kind.as_str(),
                );
                self.fallback = Some(Fallback { span, source: source.clone(), failed: None });
            }
            EventKind::AttemptStarted { source, attempt } => {
                let parent = self.fallback.as_ref().map_or(&self.call, |fallback| &fallback.span);
                let span = info_span!(
                    target: "toolwright", parent: parent, "attempt",
                    otel.name = format!("attempt {source}"), otel.status_code = Empty, "error.type" = Empty,
                    toolwright.source = source, toolwright.attempt = i64::from(*attempt), toolwright.error_code = Empty,
                );
                self.attempt = Some(span);
            }
            EventKind::AttemptSucceeded { .. } => self.attempt = None,
            EventKind::AttemptFailed { source, cause, .. } => {
                if let Some(attempt) = self.attempt.take() {
                    attempt.record("toolwright.error_code", cause.code.as_deref());
                    end(&attempt, Some(cause.kind.as_str()));
                }
                if let Some(fallback) = self.fallback.as_mut().filter(|fallback| fallback.source == *source) {
                    fallback.failed = Some(cause.kind);
                }
            }
            _ => {}
        }
    }

    fn finish(self, ending: &Ending) {
        let error = ending.failure.as_ref().map(|failure| failure.kind().as_str());
        let answered_by = ending.degraded.as_ref().map(|degraded| degraded.source.as_str());
        self.attempt.into_iter().for_each(|dropped| end(&dropped, error));
        match self.fallback {
            Some(fallback) if answered_by == Some(&fallback.source) => end(&fallback.span, None),
            fallback => fallback.into_iter().for_each(Fallback::fail),
        }
        self.call.record("toolwright.status", CallStatus::from(ending.status).as_str());
        self.call.record("toolwright.attempts", i64::from(ending.attempts));
        self.call.record("toolwright.fallback_used", answered_by);
        self.call.record("toolwright.error_code", cause_of(ending).and_then(|cause| cause.code.as_deref()));
        end(&self.call, error);
    }
}

impl Fallback {
    fn fail(self) {
        // The conventions' word for an error of no known type: no event says why a fallback did not get to run.
        end(&self.span, Some(self.failed.map_or("_OTHER", ErrorKind::as_str)));
    }
}

fn end(span: &Span, error: Option<&str>) {
    if let Some(error) = error {
        span.record("error.type", error).record("otel.status_code", "error");
    }
    // A write that outlives its call keeps these spans open, so exporters need the last exit to tell their end.
    span.in_scope(|| ());
}

/// The arguments as JSON, if the host has asked for their values.
fn values(arguments: &[Argument]) -> Option<String> {
    let entries = arguments.iter().map(|argument| argument.value.clone().map(|value| (argument.name.clone(), value)));
    let entries = entries.collect::<Option<Map<_, _>>>().filter(|entries| !entries.is_empty())?;
    Some(Value::Object(entries).to_string())
}
