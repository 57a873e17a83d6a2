use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(pattern = "^a")] _cities: Vec<String>) {}

include!("../uses.rs");
