//! The routes that the console's page talks to.

use std::collections::BTreeMap;
use std::future::ready;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Json, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::bench::Bench;
use super::tree::Node;
use crate::details::BreakerStatus;
use crate::testing::Fault;
use crate::web::routes::{SCRIPT, STYLE, file};
use crate::wording::StatusPhrase;
use crate::{Language, ToolInfo};

type Shared = State<Arc<Bench>>;

pub fn routes(bench: &Arc<Bench>) -> Router {
    let shown = Arc::clone(bench);
    Router::new()
        .route("/", file("text/html; charset=utf-8", include_str!("../assets/console.html")))
        .route("/console.js", file(SCRIPT, include_str!("../assets/console.js")))
        .route("/console.css", file(STYLE, include_str!("../assets/console.css")))
        .route("/setup", get(setup))
        .route("/state", get(state))
        .route("/call", post(call))
        .route("/fault", post(inject))
        .route("/cancel", post(|State(bench): Shared| async move { bench.cancel() }))
        .route("/reset", post(|State(bench): Shared| async move { bench.reset() }))
        .merge(crate::web::routes(move |_| ready(Some(shown.sitting().panel))))
        .with_state(Arc::clone(bench))
}

#[derive(Serialize)]
struct Setup {
    language: Language,
    /// By the name of the phrase.
    phrases: BTreeMap<String, String>,
    tools: Vec<Tool>,
}

#[derive(Serialize)]
struct Tool {
    name: String,
    description: String,
    policy: String,
    parameters: Value,
}

async fn setup(State(bench): Shared) -> Json<Setup> {
    let panel = bench.sitting().panel;
    let words = panel.conversation().words();
    let phrases = StatusPhrase::ALL.iter().map(|&phrase| (format!("{phrase:?}"), words.text(phrase.into()).into()));
    let tools = bench.toolbox.tools().map(|ToolInfo { name, description, policy, parameters, .. }| Tool {
        name: name.clone(),
        description: description.clone(),
        policy: policy.to_string(),
        parameters: parameters.clone(),
    });
    Json(Setup { language: words.language(), phrases: phrases.collect(), tools: tools.collect() })
}

#[derive(Serialize)]
struct Now {
    sources: Vec<Source>,
    calls: Vec<Node>,
}

#[derive(Serialize)]
struct Source {
    #[serde(flatten)]
    injection: Injection,
    breaker: Option<BreakerStatus>,
}

#[derive(Serialize, Deserialize)]
struct Injection {
    tool: String,
    fault: String,
    /// For how many attempts, or for all.
    times: Option<u8>,
}

async fn state(State(bench): Shared) -> Json<Now> {
    let source = |tool: &ToolInfo| {
        let (script, standing) = (bench.faults.scripted(&tool.name), bench.faults.chances(&tool.name));
        let fault = script.first().or(standing.first().map(|(_, fault)| fault)).unwrap_or(&Fault::None).to_string();
        let times = u8::try_from(script.len()).ok().filter(|times| *times > 0);
        let injection = Injection { tool: tool.name.clone(), fault, times };
        Source { injection, breaker: bench.toolbox.breaker(&tool.name) }
    };
    Json(Now { sources: bench.sources().into_iter().map(source).collect(), calls: bench.sitting().tree.lock().calls() })
}

#[derive(Deserialize)]
struct Order {
    tool: String,
    /// As a model would write them, mistakes and all.
    arguments: String,
}

async fn call(State(bench): Shared, Json(Order { tool, arguments }): Json<Order>) {
    bench.start(tool, arguments);
}

async fn inject(State(bench): Shared, Json(order): Json<Injection>) -> Result<(), (StatusCode, String)> {
    let refuse = |reason: String| (StatusCode::UNPROCESSABLE_ENTITY, reason);
    let tool = &bench.toolbox.tool(&order.tool).ok_or_else(|| refuse("there is no such tool".into()))?.name;
    let fault = order.fault.parse::<Fault>().map_err(|error| refuse(error.to_string()))?;
    bench.faults.clear(tool);
    match order.times {
        Some(times) => bench.faults.script(tool, vec![fault; times.into()]),
        None => bench.faults.always(tool, fault),
    };
    Ok(())
}
