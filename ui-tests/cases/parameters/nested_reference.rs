use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(_cities: Vec<Vec<&str>>) {}

include!("../uses.rs");
