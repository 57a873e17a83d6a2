//! Made-up travellers.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use toolwright::observe::{After, Log, on_record};
use toolwright::{Request, Toolbox};

const AFTERNOON: Duration = Duration::from_hours(4);

/// One traveller's question, as one trace. Gives what a model might answer.
pub async fn visit(toolbox: &Toolbox, number: u32) -> String {
    let user = fastrand::u32(..400);
    let chat = toolbox.conversation().id(format!("chat-{number}")).user(format!("u{user}"));
    let chat = chat.tenant(["acme", "globex", "initech"][user as usize % 3]);
    let city = if fastrand::u32(..150) == 0 { "Atlantis" } else { "Lisbon" };
    let currency = ["USD", "USD", "JPY"][fastrand::usize(..3)];
    let request = match fastrand::u32(..200) {
        0 => Request::new("book_everything", "{}"),
        1 => Request::with_value("search_flights", &json!({ "town": city })),
        2..70 => Request::with_value("search_flights", &json!({ "city": city })),
        70..110 => Request::with_value("exchange_rate", &json!({ "currency": currency })),
        _ => Request::with_value("plan_trip", &json!({ "city": city, "currency": currency })),
    };
    let outcome = chat.run(request.id(format!("call-{number}")).trace_id(format!("turn-{number}"))).await;
    if outcome.is_failed() { "Sorry, I can't get that price right now.".into() } else { "Here is the price.".into() }
}

/// Logs the last four hours, with an outage of 25 minutes. On a paused clock that takes a moment.
pub async fn log_an_afternoon(path: &Path) -> anyhow::Result<()> {
    fastrand::seed(7);
    let (log, began) = (Log::open(path)?, Instant::now());
    let toolbox = super::builder(Duration::from_mins(140)..Duration::from_mins(165)).build()?;
    // A real host calls `log.attach(&toolbox)`. Here each record is first moved to its simulated time.
    let (sender, records) = mpsc::channel();
    let began_ms = (std::time::UNIX_EPOCH.elapsed()? - AFTERNOON).as_millis() as i64;
    on_record(&toolbox, move |mut record| {
        record.started_ms = began_ms + began.elapsed().as_millis() as i64 - record.duration_ms as i64;
        let _ = sender.send(record);
    });
    let mut visits = JoinSet::new();
    while began.elapsed() < AFTERNOON {
        let (toolbox, number) = (toolbox.clone(), visits.len() as u32);
        visits.spawn(async move { (number, visit(&toolbox, number).await) });
        let rush = (began.elapsed().div_duration_f64(AFTERNOON) * std::f64::consts::PI).sin();
        sleep(Duration::from_secs_f64(fastrand::f64() * 12.0 / (1.0 + 1.5 * rush))).await;
    }
    let replies = visits.join_all().await;
    records.try_iter().for_each(|record| log.write(record));
    replies.iter().for_each(|(number, reply)| log.model_said(After::Trace(&format!("turn-{number}")), reply));
    Ok(log.flush().await?)
}
