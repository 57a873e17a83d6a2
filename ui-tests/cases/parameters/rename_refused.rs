use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(rename = "the city")] _city: String) {}

include!("../uses.rs");
