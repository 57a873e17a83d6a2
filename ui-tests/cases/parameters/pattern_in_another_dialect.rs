use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(pattern = r"\a")] _code: String) {}

include!("../uses.rs");
