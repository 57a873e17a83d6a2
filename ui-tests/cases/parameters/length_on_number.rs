use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(length(max = 2))] _days: u8) {}

include!("../uses.rs");
