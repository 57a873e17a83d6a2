use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(default = "3")] _days: u8) {}

include!("../uses.rs");
