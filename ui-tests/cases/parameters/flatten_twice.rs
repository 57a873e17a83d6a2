use toolwright::tool;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {}

/// The weather in a city.
#[tool]
async fn subject(#[arg(flatten)] _from: Place, #[arg(flatten)] _to: Place) {}

include!("../uses.rs");
