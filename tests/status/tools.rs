//! Tools that reach every state, for these tests and for the host that the browser talks to.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use toolwright::hooks::Approval;
use toolwright::testing::Faults;
use toolwright::{Call, Part, ToolError, Toolbox, ToolboxBuilder, tool, tools};

pub const MARKUP: &str = "<script>window.hacked=1</script><img src=x onerror=hacked=1>";

/// Searches.
#[tool(read, retry(times = 3, base = "10ms"), breaker = "50/min")]
async fn search(query: String) -> String {
    format!("found {query}")
}

/// Reads mail.
#[tool(read, breaker = "2/min")]
async fn mail(#[arg(secret, default = String::new())] password: String, folder: Option<String>) -> String {
    format!("{} letters in {}", password.len(), folder.unwrap_or_default())
}

#[derive(Serialize, JsonSchema)]
struct Weather {
    celsius: u8,
    forecast: Part<u8>,
}

/// The weather, whose forecast comes from another tool.
#[tool(read, optional_fields = [forecast])]
async fn weather(call: &Call) -> Weather {
    Weather { celsius: 17, forecast: call.call("forecast", &json!({})).await.parse().into() }
}

/// The forecast.
#[tool(read, retry(times = 1, base = "10ms"))]
async fn forecast() -> u8 {
    19
}

/// The exchange rate.
#[tool(fallback = [backup_rate])]
async fn rate() -> f64 {
    1.25
}

/// The exchange rate, roughly.
#[tool]
async fn backup_rate() -> f64 {
    1.2
}

/// A price.
#[tool(stale = "1h")]
async fn price() -> u32 {
    40
}

/// Pays.
#[tool(write, timeout = "1s")]
async fn pay() -> &'static str {
    "paid"
}

/// Says that it may run again, although it pays.
#[tool(retry = 1)]
async fn basket(call: &Call) -> Result<String, ToolError> {
    call.call("pay", &json!({})).await.parse().map_err(|_| ToolError::bad_response("no receipt"))
}

/// Has a backup, although it pays.
#[tool(fallback = [backup_rate])]
async fn quote(call: &Call) -> Result<String, ToolError> {
    call.call("pay", &json!({})).await.parse()
}

/// States no effect.
#[tool]
async fn plain() -> u8 {
    1
}

/// A dose.
#[tool(read, critical)]
async fn dose() -> u8 {
    5
}

/// Needs a yes.
#[tool(read, approval)]
async fn records() -> u8 {
    3
}

/// A long result.
#[tool(read, max_output = "1KiB")]
async fn archive() -> String {
    "x".repeat(5_000)
}

/// Reports progress `reports` times, and then works on.
#[tool(read)]
async fn scan(reports: u32, work_ms: u64, call: &Call) -> u32 {
    (0..reports).for_each(|_| call.progress(1.0, Some(4.0), Some(MARKUP)));
    tokio::time::sleep(Duration::from_millis(work_ms)).await;
    reports
}

/// Fails with markup in all that it says.
#[tool(read, user_message(any = "<script>window.hacked=1</script><img src=x onerror=hacked=1>"))]
async fn hostile() -> Result<u8, ToolError> {
    Err(ToolError::unavailable(format!("for the model {MARKUP}"))
        .with_code("E_CODE")
        .with_source(format!("raw cause \x1b[2J{MARKUP}")))
}

pub fn builder(faults: &Faults) -> ToolboxBuilder {
    Toolbox::builder()
        .tools(tools![
            search, mail, weather, forecast, rate, price, pay, basket, quote, plain, dose, records, archive, scan,
            hostile
        ])
        .approver(|_| async {
            tokio::time::sleep(Duration::from_secs(2)).await;
            Approval::Granted
        })
        .faults(faults)
}
