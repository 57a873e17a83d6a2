use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(pattern = "^[A-Z")] _code: String) {}

include!("../uses.rs");
