use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(range(min = 1, max = 14), default = 30)] _days: u8) {}

include!("../uses.rs");
