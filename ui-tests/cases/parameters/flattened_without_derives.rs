use toolwright::tool;

struct Place;

/// The weather in a city.
#[tool]
async fn subject(#[arg(flatten)] _place: Place) {}

include!("../uses.rs");
