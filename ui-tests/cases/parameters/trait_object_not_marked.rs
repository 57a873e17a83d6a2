use toolwright::tool;

trait Database {}

/// The weather in a city.
#[tool]
async fn subject(_database: &dyn Database) {}

include!("../uses.rs");
