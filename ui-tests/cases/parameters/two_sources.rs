use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[state] #[arg(secret)] _key: &String) {}

include!("../uses.rs");
