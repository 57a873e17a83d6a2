//! What the host supplies: `#[state]`, `#[context]` and `&Call`.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::Notify;
use toolwright::event::EventKind;
use toolwright::{BuildError, Call, CancellationToken, ErrorKind, Request, ToolError, Toolbox, tool, tools};

use crate::{answer, properties, toolbox};

#[derive(Clone)]
struct Prices(u32);

struct Member(&'static str);

/// The price for this member.
#[tool(read)]
async fn price(#[state] prices: &Prices, count: u32, #[context] member: &Member, _call: &Call) -> String {
    format!("{} for {}", prices.0 * count, member.0)
}

#[tokio::test]
async fn supplied_inputs_are_passed_and_stay_out_of_the_schema() {
    let toolbox = Toolbox::builder().tools(tools![price]).state(Prices(3)).build().unwrap();
    assert_eq!(properties(&toolbox, "price").as_object().unwrap().keys().collect::<Vec<_>>(), ["count"]);
    for name in ["Ada", "Bo"] {
        let outcome = toolbox.conversation().context(Member(name)).call("price", r#"{"count":2}"#).await;
        assert_eq!(answer(outcome), format!("6 for {name}"));
    }
}

#[test]
fn missing_state_names_the_tool_and_the_type() {
    let error = Toolbox::builder().tools(tools![price]).build().unwrap_err();
    assert!(
        matches!(&error, BuildError::MissingState { tool, type_name } if tool == "price" && type_name.ends_with("::Prices")),
        "{error}"
    );
}

#[tokio::test]
async fn missing_context_fails_the_call_and_names_the_type_for_the_log() {
    let toolbox = Toolbox::builder().tools(tools![price]).state(Prices(3)).build().unwrap();
    let mut events = toolbox.events();
    let outcome = toolbox.conversation().call("price", r#"{"count":2}"#).await;
    assert_eq!(outcome.error_kind(), Some(ErrorKind::Internal));
    assert!(events.drain().any(|event| serde_json::to_string(&event).unwrap().contains("::Member")));
}

#[tokio::test]
async fn state_may_be_a_trait_object_an_arc_or_a_clone() {
    trait Clock: Send + Sync {
        fn hour(&self) -> u32;
    }
    impl Clock for Prices {
        fn hour(&self) -> u32 {
            self.0
        }
    }
    /// Adds up.
    #[tool]
    async fn sum(
        #[state] clock: &dyn Clock,
        #[state] shared: Arc<dyn Clock>,
        #[state] bounded: &(dyn Fn() -> u32 + Send + Sync),
        #[state] behind_arc: &u32,
        #[state] cloned: Prices,
    ) -> u32 {
        clock.hour() + shared.hour() + bounded() + behind_arc + cloned.0
    }
    let builder = Toolbox::builder().tools(tools![sum]).state::<Arc<dyn Clock>>(Arc::new(Prices(1)));
    let builder = builder.state::<Arc<dyn Fn() -> u32 + Send + Sync>>(Arc::new(|| 10));
    let toolbox = builder.state(Arc::new(100_u32)).state(Prices(1000)).build().unwrap();
    assert_eq!(answer(toolbox.call("sum", "{}").await), "1112");
}

#[tokio::test]
async fn a_parameter_type_named_call_is_the_models_when_it_has_arg() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Call(u8);
    /// Dials.
    #[tool]
    async fn dial(#[arg] call: &Call) -> u8 {
        call.0
    }
    assert_eq!(answer(toolbox(tools![dial]).call("dial", r#"{"call":7}"#).await), "7");
}

#[tokio::test(start_paused = true)]
async fn the_call_counts_attempts_keeps_its_key_and_reports_progress() {
    /// Fails at first.
    #[tool(read, retry = 1)]
    async fn flaky(call: &Call) -> Result<(), ToolError> {
        call.progress(call.attempt().into(), Some(2.0), Some(&call.idempotency_key()));
        if call.attempt() == 1 { Err(ErrorKind::Network.into()) } else { Ok(()) }
    }
    let toolbox = toolbox(tools![flaky]);
    let mut events = toolbox.events();
    answer(toolbox.call("flaky", "{}").await);
    let (done, keys): (Vec<_>, Vec<_>) = events
        .drain()
        .filter_map(|event| match &event.kind {
            EventKind::Progress { done, message, .. } => Some((*done, message.clone()?)),
            _ => None,
        })
        .unzip();
    assert_eq!(done, [1.0, 2.0]);
    assert_eq!(keys[0], keys[1]);
}

#[tokio::test(start_paused = true)]
async fn a_write_learns_that_it_was_cancelled() {
    /// Waits to be stopped.
    #[tool(write)]
    async fn wait(#[state] stop: &CancellationToken, #[state] seen: &Notify, call: &Call) {
        stop.cancel();
        call.cancelled().await;
        call.is_cancelled().then(|| seen.notify_one());
    }
    let (stop, seen) = (CancellationToken::new(), Arc::new(Notify::new()));
    let toolbox = Toolbox::builder().tools(tools![wait]).state(stop.clone()).state(seen.clone()).build().unwrap();
    let outcome = toolbox.run(Request::new("wait", "{}").cancel_on(stop)).await;
    assert_eq!(outcome.error_kind(), Some(ErrorKind::Cancelled));
    tokio::time::timeout(std::time::Duration::from_secs(1), seen.notified()).await.unwrap();
}

#[tokio::test]
async fn a_nested_call_is_in_the_same_conversation() {
    /// Quotes.
    #[tool(read)]
    async fn quote(call: &toolwright::Call) -> Result<String, ToolError> {
        let price: String = call.call("price", &json!({ "count": 1 })).await.parse()?;
        Ok(format!("{price} of {}/{}", call.tenant().unwrap(), call.user().unwrap()))
    }
    let toolbox = Toolbox::builder().tools(tools![quote, price]).state(Prices(3)).build().unwrap();
    let chat = toolbox.conversation().tenant("acme").user("u1").context(Member("Ada"));
    assert_eq!(answer(chat.call("quote", "{}").await), "3 for Ada of acme/u1");
}

#[tokio::test]
async fn a_sync_function_runs_in_its_callers_span() {
    /// Whether it is in a span.
    #[tool(read)]
    fn traced(#[state] subscriber: &tracing::Dispatch) -> bool {
        tracing::dispatcher::with_default(subscriber, || !tracing::Span::current().is_none())
    }
    let subscriber = tracing::Dispatch::new(tracing_subscriber::registry());
    let _guard = tracing::dispatcher::set_default(&subscriber);
    let toolbox = Toolbox::builder().tools(tools![traced]).state(subscriber).build().unwrap();
    let call = tracing::Instrument::instrument(toolbox.call("traced", "{}"), tracing::info_span!("caller"));
    assert_eq!(answer(call.await), "true");
}
