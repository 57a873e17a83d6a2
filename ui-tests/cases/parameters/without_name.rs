use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject((_x, _y): (u8, u8)) {}

include!("../uses.rs");
