//! Puts retry, a breaker and a fallback in front of an MCP server that someone else wrote.
//!
//! With `pip install mcp` done, try `list`, `call quote '{"symbol":"FLAKY"}'` (or `DOWN`, or `CRASH`), or serve the
//! guarded tools onwards with `mcp`.

use std::process::ExitCode;
use std::time::Duration;

use toolwright::mcp::Upstream;
use toolwright::policy::{Breaker, Effect, Policy, Rate, Retry};
use toolwright::{ErrorKind, Fallback, Toolbox};

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let stocks = Upstream::spawn("python3", [concat!(env!("CARGO_MANIFEST_DIR"), "/mcp/stocks.py")])
        .await?
        .classify(|text| text.contains("unavailable").then_some(ErrorKind::Unavailable));

    let read = Policy { effect: Effect::Read, timeout: Duration::from_secs(20), ..Policy::default() };
    let guarded = Policy {
        retry: Retry { base: Duration::from_millis(100), ..Retry::times(2) },
        breaker: Some(Breaker::after(Rate::per_minute(10))),
        ..read.clone()
    };
    let last_close = Fallback::new(stocks.tool("last_close")?.policy(read.clone()))
        .notice("This is the last closing price, not a live one.");

    let toolbox = Toolbox::builder()
        .tool(stocks.tool("quote")?.policy(guarded).fallback(last_close))
        .tool(stocks.tool("times_asked")?.policy(read))
        // The server calls this one read-only. Here it stays a write, and is never repeated.
        .tool(stocks.tool_as("orders.place", "place_order")?)
        .build()?;
    Ok(toolwright::cli::run(toolbox).await)
}
