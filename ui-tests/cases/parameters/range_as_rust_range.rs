use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(range = 1..=14)] _days: u8) {}

include!("../uses.rs");
