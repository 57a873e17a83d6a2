use toolwright::tool;

struct Database;

/// The weather in a city.
#[tool]
async fn subject(_database: &Database) {}

include!("../uses.rs");
