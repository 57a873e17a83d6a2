//! Calls a second and p99 of an MCP server, beside the same tools written with rmcp's own macros.
//!
//! Run `cargo run --release --manifest-path benches/mcp/Cargo.toml`. Each server is a process of its own with one
//! client. The two take turns in short slices, so that a change in the machine's load falls on both alike.

mod client;
mod tools;

use std::time::Duration;

use client::{Case, Target};
use serde_json::json;
use tokio::net::TcpListener;

const SERVERS: [&str; 2] = ["toolwright", "rmcp"];
/// Where a process's memory happens to lie is worth a few percent, so each server is started this often.
const STARTS: usize = 10;
const SLICES: usize = 10;
const SLICE: Duration = Duration::from_millis(20);

fn main() -> anyhow::Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [server, transport] => tokio::runtime::Runtime::new()?.block_on(serve(server, transport)),
        _ => compare(),
    }
}

async fn serve(server: &str, transport: &str) -> anyhow::Result<()> {
    let mut listener = None;
    if transport == "http" {
        println!("{}", listener.insert(TcpListener::bind("127.0.0.1:0").await?).local_addr()?);
    }
    if server == "rmcp" { tools::serve_rmcp(listener).await } else { tools::serve_toolwright(listener).await }
}

fn cases() -> [Case; 3] {
    let stay = json!({"city": "Lisbon", "nights": 3, "guests": {"adults": 2, "children": 1}, "amenities": ["wifi", "pool", "breakfast"]});
    let lines: Vec<_> =
        (0..1_450).map(|index| json!({"sku": format!("SKU-{index:06}"), "quantity": 2, "price": 1.25})).collect();
    [
        Case { label: "small", tool: "add", arguments: json!({"a": 2, "b": 3.5}), expected: r#"{"total":5.5}"# },
        Case { label: "ordinary", tool: "hotel", arguments: stay, expected: r#""price":540.0"# },
        Case { label: "large", tool: "invoice", arguments: json!({"lines": lines}), expected: r#"{"total":3625.0}"# },
    ]
}

fn compare() -> anyhow::Result<()> {
    println!("| Transport | Arguments | Server | Calls a second | p50, µs | p99, µs |\n|---|---|---|--:|--:|--:|");
    for transport in ["stdio", "http"] {
        for case in cases() {
            for (server, mut latencies) in SERVERS.into_iter().zip(measure(transport, &case)?) {
                latencies.sort();
                let rate = latencies.len() as f64 / latencies.iter().sum::<Duration>().as_secs_f64();
                let [p50, p99] = [50, 99].map(|percent| latencies[latencies.len() * percent / 100].as_secs_f64() * 1e6);
                let (label, bytes) = (case.label, case.arguments.to_string().len());
                println!("| {transport} | {label} ({bytes} B) | {server} | {rate:.0} | {p50:.1} | {p99:.1} |");
            }
        }
    }
    Ok(())
}

fn measure(transport: &str, case: &Case) -> anyhow::Result<[Vec<Duration>; 2]> {
    let mut latencies = [Vec::new(), Vec::new()];
    for _ in 0..STARTS {
        let mut targets = [Target::start(SERVERS[0], transport)?, Target::start(SERVERS[1], transport)?];
        for target in &mut targets {
            target.drive(case, SLICE, &mut Vec::new())?;
        }
        for _ in 0..SLICES {
            for (target, latencies) in targets.iter_mut().zip(&mut latencies) {
                target.drive(case, SLICE, latencies)?;
            }
        }
    }
    Ok(latencies)
}
