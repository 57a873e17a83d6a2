use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(pattern = "^(?!x)")] _code: String) {}

include!("../uses.rs");
