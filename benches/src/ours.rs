//! Toolwright, with validation, a timeout, retry, a breaker and a fallback on each tool.

use schemars::JsonSchema;
use serde::Serialize;
use toolwright::{ErrorKind, Part, ToolError, Toolbox, tool, tools};

use crate::work::{self, Booking, Edit, Edits, Forecast, Guest, Receipt, Room, Row, Rows, WeatherArgs};

/// The weather.
#[tool(timeout = "5s", retry = 3, breaker = "5/min", fallback = [backup])]
async fn weather(city: String, #[arg(range(min = 1, max = 14))] days: u8) -> Result<Forecast, ToolError> {
    Ok(work::forecast(WeatherArgs { city, days }))
}

/// Books a room.
#[tool(timeout = "5s", retry = 3, breaker = "5/min", fallback = [backup])]
async fn book(
    city: String,
    #[arg(range(min = 1, max = 30))] nights: u8,
    budget: Option<f64>,
    #[arg(default)] pets: bool,
    #[arg(default)] room: Room,
    #[arg(default)] tags: Vec<String>,
    guest: Option<Guest>,
) -> Result<Receipt, ToolError> {
    Ok(work::receipt(Booking { city, nights, budget, pets, room, tags, guest }))
}

/// Imports rows.
#[tool(timeout = "5s", retry = 3, breaker = "5/min", fallback = [backup])]
async fn import(rows: Vec<Row>) -> Result<usize, ToolError> {
    Ok(work::count(Rows { rows }))
}

/// Edits a file.
#[tool(idempotent, timeout = "5s", retry = 3, breaker = "5/min", fallback = [backup])]
async fn edit(#[arg(pattern = r"^[a-z/]+\.rs$")] file: String, edits: Vec<Edit>) -> Result<Edits, ToolError> {
    Ok(Edits { file, edits })
}

/// Stands in.
#[tool(read)]
async fn backup() -> &'static str {
    "from the backup"
}

#[derive(Serialize, JsonSchema)]
struct Confirmation {
    receipt: Receipt,
    map: Part<String>,
}

/// Loses a part.
#[tool(read, optional_fields = [map])]
async fn book_in_part(#[arg(flatten)] booking: Booking) -> Confirmation {
    Confirmation { receipt: work::receipt(booking), map: Part::failed(ErrorKind::Timeout) }
}

/// Falls back.
#[tool(read, fallback = [book])]
async fn book_elsewhere(#[arg(flatten)] _booking: Booking) -> Result<(), ToolError> {
    Err(ErrorKind::Unavailable.into())
}

/// Opens its breaker.
#[tool(read, breaker(after = "1/min", open = "1h"))]
async fn book_down(#[arg(flatten)] _booking: Booking) -> Result<(), ToolError> {
    Err(ErrorKind::Unavailable.into())
}

/// Keeps its results.
#[tool(stale = "1h")]
async fn book_cached(#[arg(flatten)] booking: Booking) -> Receipt {
    work::receipt(booking)
}

/// Runs on the blocking pool.
#[tool(read)]
fn book_sync(#[arg(flatten)] booking: Booking) -> Receipt {
    work::receipt(booking)
}

pub fn toolbox() -> Toolbox {
    let paths = tools![book_in_part, book_elsewhere, book_down, book_cached, book_sync];
    Toolbox::builder().tools(tools![weather, book, import, edit] + paths).build().expect("the tools are sound")
}
