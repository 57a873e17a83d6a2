//! Spans as OpenTelemetry's own SDK exports them.

use std::time::Duration;

use opentelemetry::trace::{SpanId, SpanKind, Status, TracerProvider};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use toolwright::Request;
use toolwright::observe::traced;
use tracing::{Instrument, info_span};
use tracing_subscriber::layer::SubscriberExt;

use crate::shop;

async fn exported(work: impl Future) -> Vec<SpanData> {
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("test"));
    let _subscribed = tracing::subscriber::set_default(tracing_subscriber::registry().with(layer));
    work.instrument(info_span!("turn")).await;
    exporter.get_finished_spans().unwrap()
}

fn attribute(span: &SpanData, key: &str) -> Option<String> {
    span.attributes.iter().find(|pair| pair.key.as_str() == key).map(|pair| pair.value.to_string())
}

fn named<'a>(spans: &'a [SpanData], name: &str) -> &'a SpanData {
    spans.iter().find(|span| span.name == name).unwrap()
}

fn tree(spans: &[SpanData], parent: SpanId, depth: usize) -> String {
    let line = |span: &SpanData| {
        let error = attribute(span, "error.type");
        assert_eq!(error.is_some(), matches!(span.status, Status::Error { .. }), "{}", span.name);
        let error = error.map(|kind| format!(" ! {kind}")).unwrap_or_default();
        format!("{}{}{error}\n{}", "  ".repeat(depth), span.name, tree(spans, span.span_context.span_id(), depth + 1))
    };
    spans.iter().filter(|span| span.parent_span_id == parent).map(line).collect()
}

#[tokio::test(start_paused = true)]
async fn a_call_is_one_span_under_its_callers_with_a_child_per_attempt_and_fallback() {
    let toolbox = traced(&shop::toolbox());
    let spans = exported(toolbox.call("quote", r#"{"failures":9}"#)).await;
    let expected = "\
turn
  execute_tool quote ! unavailable
    attempt quote ! unavailable
      execute_tool price ! unavailable
        attempt price ! unavailable
          database
        attempt price ! unavailable
          database
        attempt price ! unavailable
          database
        fallback backup ! internal
          attempt backup ! internal
";
    assert_eq!(tree(&spans, SpanId::INVALID, 0), expected);
}

#[tokio::test(start_paused = true)]
async fn concurrent_calls_keep_their_own_children() {
    let chat = traced(&shop::toolbox()).conversation();
    let spans = exported(chat.run_all(vec![Request::new("price", "{}"), Request::new("stock", "{}")])).await;
    let expected = "\
turn
  execute_tool stock
    attempt stock ! network
    fallback backup
      attempt backup
  execute_tool price
    attempt price
      database
";
    assert_eq!(tree(&spans, SpanId::INVALID, 0), expected);
}

#[tokio::test(start_paused = true)]
async fn a_calls_span_has_the_attributes_of_the_genai_conventions() {
    let chat = traced(&shop::toolbox()).conversation().id("c1");
    let spans = exported(chat.run(Request::new("quote", r#"{"failures":0}"#).id("call_1"))).await;
    let span = named(&spans, "execute_tool quote");
    assert_eq!(span.span_kind, SpanKind::Internal);
    for (key, expected) in [
        ("gen_ai.operation.name", Some("execute_tool")),
        ("gen_ai.tool.name", Some("quote")),
        ("gen_ai.tool.type", Some("function")),
        ("gen_ai.tool.description", Some("Passes on what goes wrong in `price`.")),
        ("gen_ai.tool.call.id", Some("call_1")),
        ("gen_ai.conversation.id", Some("c1")),
        ("gen_ai.tool.call.arguments", None),
        ("error.type", None),
    ] {
        assert_eq!(attribute(span, key).as_deref(), expected, "{key}");
    }
}

#[tokio::test]
async fn arguments_that_the_host_asks_for_are_masked() {
    let toolbox = traced(&shop::builder().log_values(true).build().unwrap());
    let spans = exported(toolbox.call("raise", r#"{"text":"bad ","pin":"hunter2"}"#)).await;
    let arguments = attribute(named(&spans, "execute_tool raise"), "gen_ai.tool.call.arguments");
    assert_eq!(arguments.unwrap(), r#"{"text":"bad ","pin":"***"}"#);
    assert!(!format!("{spans:?}").contains("hunter2"));
}

#[tokio::test]
async fn an_invented_name_stays_out_of_the_spans_name() {
    let spans = exported(traced(&shop::toolbox()).call("made_up", "{}")).await;
    assert_eq!(tree(&spans, SpanId::INVALID, 0), "turn\n  execute_tool ! unknown_tool\n");
}

#[tokio::test(start_paused = true)]
async fn a_calls_span_ends_with_the_call_and_a_late_writes_with_the_write() {
    let toolbox = traced(&shop::toolbox());
    let mut returned = None;
    let spans = exported(async {
        let _ = toolbox.call("pay", "{}").await;
        returned = Some(std::time::SystemTime::now());
        std::thread::sleep(Duration::from_millis(2));
        toolbox.writes_ended().await;
    })
    .await;
    assert!(Some(named(&spans, "execute_tool pay").end_time) <= returned);
    assert!(Some(named(&spans, "attempt pay").end_time) > returned);
}

/// Runs on another thread.
#[toolwright::tool(read)]
fn crunch() -> bool {
    let attempt = tracing::Span::current();
    attempt.metadata().is_some_and(|span| span.name() == "attempt")
}

#[test]
fn a_sync_function_runs_in_its_attempts_span() {
    let subscriber = tracing::Dispatch::new(tracing_subscriber::registry());
    let _subscribed = tracing::dispatcher::set_default(&subscriber);
    let on_each_thread = move || std::mem::forget(tracing::dispatcher::set_default(&subscriber));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().on_thread_start(on_each_thread).build();
    let toolbox = traced(&shop::builder().tools(toolwright::tools![crunch]).build().unwrap());
    assert_eq!(runtime.unwrap().block_on(toolbox.call("crunch", "{}")).text(), "true");
}
