use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(_größe: u8) {}

include!("../uses.rs");
