use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[arg(format = "e-mail")] _to: String) {}

include!("../uses.rs");
