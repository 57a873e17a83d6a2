//! The tools that the MCP tests and the outside clients call. The `test_` names are the conformance suite's.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::sleep;
use toolwright::{Call, Content, Image, Part, ToolError, Toolbox, tool, tools};

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// Returns a line of text.
#[tool(read)]
async fn test_simple_text() -> &'static str {
    "This is a simple text response for testing."
}

/// Returns an image.
#[tool(read)]
async fn test_image_content() -> Content {
    Content::new().text("A pixel:").image(Image::from_base64("image/png", PIXEL))
}

/// Always fails.
#[tool(read)]
async fn test_error_handling() -> Result<String, ToolError> {
    Err(ToolError::rejected("This tool intentionally returns an error for testing"))
}

/// Reports its progress.
#[tool(read)]
async fn test_tool_with_progress(call: &Call) -> &'static str {
    for done in [0.0, 50.0, 100.0] {
        call.progress(done, Some(100.0), None);
        sleep(Duration::from_millis(50)).await;
    }
    "Done."
}

#[derive(Serialize, JsonSchema)]
struct Weather {
    celsius: f64,
    humidity: u32,
    forecast: Part<Vec<f64>>,
}

/// The weather. Porto has no forecast, Faro comes from the backup, Evora is too long, and Atlantis fails.
#[tool(read, fallback = [backup], optional_fields = [forecast], max_output = "1KiB")]
async fn weather(
    /// A city.
    city: String,
    /// Days to forecast.
    #[arg(range(min = 1, max = 14))]
    days: Option<u8>,
) -> Result<Weather, ToolError> {
    let forecast = match city.as_str() {
        "Atlantis" => return Err(ToolError::not_found("no such city")),
        "Faro" => return Err(ToolError::unavailable("the service is down")),
        "Porto" => Err(ToolError::timeout("the forecast took too long")),
        "Evora" => Ok(vec![20.0; 1_000]),
        _ => Ok(vec![20.0; days.unwrap_or(1).into()]),
    };
    Ok(Weather { celsius: 21.5, humidity: 60, forecast: forecast.into() })
}

/// The weather in words.
#[tool(read)]
async fn backup(city: String) -> String {
    format!("Warm in {city}.")
}

/// Gets half way, fails, and then starts again.
#[tool(read, retry(times = 1, base = "1ms"))]
async fn stumble(call: &Call) -> Result<&'static str, ToolError> {
    for done in 1..=2 * call.attempt() {
        call.progress(done.into(), Some(4.0), None);
    }
    if call.attempt() == 1 { Err(ToolError::unavailable("not yet")) } else { Ok("Done.") }
}

/// Reports a privacy breach.
#[tool(read)]
async fn leak() -> Result<(), ToolError> {
    Err(ToolError::privacy("another customer's record came back"))
}

/// Says who is calling.
#[tool(read)]
async fn whoami(call: &Call, #[context] role: &String) -> String {
    format!("{}/{} as {role}", call.tenant().unwrap_or_default(), call.user().unwrap_or_default())
}

/// Never ends by itself.
#[tool(read)]
async fn hang() {
    std::future::pending().await
}

/// Books a room, slowly.
#[tool(write)]
async fn book(call: &Call, #[state] bookings: &AtomicU32) -> u32 {
    call.progress(1.0, None, None);
    sleep(Duration::from_millis(300)).await;
    eprintln!("booked");
    bookings.fetch_add(1, Ordering::SeqCst) + 1
}

/// How many rooms are booked.
#[tool(read)]
async fn bookings(#[state] bookings: &AtomicU32) -> u32 {
    bookings.load(Ordering::SeqCst)
}

/// Prints, and runs a program that prints and reads its input.
#[tool(read)]
fn noisy() -> Result<&'static str, ToolError> {
    println!("from the tool");
    std::process::Command::new("sh").args(["-c", "echo from a child; cat"]).status()?;
    Ok("Quiet again.")
}

pub fn toolbox() -> Toolbox {
    let conformance = tools![test_simple_text, test_image_content, test_error_handling, test_tool_with_progress];
    let own = tools![weather, stumble, leak, whoami, hang, book, bookings, noisy];
    Toolbox::builder().tools(conformance + own).state(AtomicU32::new(0)).build().expect("the tools are valid")
}
