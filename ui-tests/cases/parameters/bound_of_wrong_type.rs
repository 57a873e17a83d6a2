use toolwright::tool;

const MOST: &str = "14";

/// The weather in a city.
#[tool]
async fn subject(#[arg(range(max = MOST))] _days: u8) {}

include!("../uses.rs");
