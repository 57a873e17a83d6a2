use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[state(shared)] _key: &String) {}

include!("../uses.rs");
