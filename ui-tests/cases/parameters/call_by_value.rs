use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(_call: toolwright::Call) {}

include!("../uses.rs");
