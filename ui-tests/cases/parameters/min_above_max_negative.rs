use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(range(min = -0.5, max = -1.5))] _shift: f64) {}

include!("../uses.rs");
