use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(_city: String, #[arg(rename = "_city")] _town: String) {}

include!("../uses.rs");
