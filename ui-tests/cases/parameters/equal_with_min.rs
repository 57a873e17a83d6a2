use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(length(min = 1, equal = 3))] _code: String) {}

include!("../uses.rs");
