use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(range(min = 1))] _city: Option<&str>) {}

include!("../uses.rs");
