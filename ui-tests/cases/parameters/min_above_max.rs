use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(range(min = 14, max = 1))] _days: u8) {}

include!("../uses.rs");
