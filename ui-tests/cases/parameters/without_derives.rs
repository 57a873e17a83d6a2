use toolwright::tool;

struct Place;

/// The weather in a city.
#[tool]
async fn subject(_place: Place) {}

include!("../uses.rs");
