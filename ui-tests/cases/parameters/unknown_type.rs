use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(_city: Cty) {}

include!("../uses.rs");
