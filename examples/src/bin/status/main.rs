//! Live status in a web page: run it, open the address that it prints, and ask. Add `zh` for Chinese.
//!
//! A fixed list of calls stands in for the model, and injected faults for services that misbehave.

use std::future::ready;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use schemars::JsonSchema;
use serde::Serialize;
use toolwright::status::Updates;
use toolwright::testing::{Fault, Faults};
use toolwright::web::{Panel, routes};
use toolwright::{Language, Part, ToolError, Toolbox, tool, tools};

/// The cheapest flights.
#[tool(read)]
async fn flights() -> [&'static str; 2] {
    ["07:40, 89 EUR", "18:15, 112 EUR"]
}

/// Free hotel rooms.
#[tool(read, retry = 3)]
async fn hotels() -> [&'static str; 1] {
    ["Casa do Rio, 95 EUR"]
}

#[derive(Serialize, JsonSchema)]
struct Weather {
    celsius: u8,
    forecast: Part<[u8; 3]>,
}

/// The weather now, and the forecast.
#[tool(read, optional_fields = [forecast])]
async fn weather() -> Weather {
    // The forecast fails every other time.
    static IS_UP: AtomicBool = AtomicBool::new(false);
    let is_up = IS_UP.fetch_xor(true, Ordering::Relaxed);
    Weather { celsius: 21, forecast: is_up.then_some([22, 19, 20]).ok_or(ToolError::from_status(504)).into() }
}

/// The person's free days.
#[tool(read)]
async fn calendar() -> [&'static str; 2] {
    ["Friday", "Saturday"]
}

async fn ask(panel: Panel, faults: Faults) {
    faults.script("hotels", [Fault::status(503), Fault::rate_limited(Duration::from_secs(6))]);
    faults.always("calendar", Fault::status(401));
    panel.clear();
    let call = |tool| panel.call(tool, tool, "{}");
    let _for_the_model = tokio::join!(call("flights"), call("hotels"), call("weather"), call("calendar"));
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let faults = Faults::new();
    let toolbox = Toolbox::builder().tools(tools![flights, hotels, weather, calendar]).faults(&faults).build()?;
    let language = if std::env::args().any(|word| word == "zh") { Language::Chinese } else { Language::English };
    let chat = toolbox.conversation().language(language);

    let (panel, mut choices) = Panel::new(Updates::of(&chat).reconnect(|_tool| Some("/sign-in".into())));
    tokio::spawn(async move {
        while let Some(choice) = choices.recv().await {
            let result = choice.outcome.map(|outcome| outcome.into_text()).unwrap_or_default();
            println!("{:?} on {} {result}", choice.action, choice.call.tool);
        }
    });

    let (shown, signed_in) = (panel.clone(), faults.clone());
    let sign_in = move || {
        signed_in.clear("calendar");
        ready(Html("<title>Signed in</title>You are signed in. Close this tab, and try again."))
    };
    let app = Router::new()
        .route("/", get(Html(include_str!("page.html"))))
        .route("/ask", post(move || ask(panel, faults)))
        .route("/sign-in", get(sign_in))
        // There is one person here. A real host finds the panel from the request's session.
        .nest("/status", routes(move |_request| ready(Some(shown.clone()))));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
