use toolwright::tool;

#[derive(serde::Deserialize)]
struct Place;

/// The weather in a city.
#[tool]
async fn subject(#[arg(secret)] _places: Option<Vec<Place>>) {}

include!("../uses.rs");
