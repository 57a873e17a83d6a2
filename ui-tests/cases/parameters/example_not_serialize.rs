use toolwright::tool;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {}

/// The weather in a city.
#[tool]
async fn subject(#[arg(example = Place {})] _place: Place) {}

include!("../uses.rs");
