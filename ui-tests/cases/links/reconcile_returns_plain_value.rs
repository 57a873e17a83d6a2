use toolwright::tool;

/// Whether it happened.
#[tool(read)]
async fn status(city: String) -> bool {
    city.is_empty()
}

/// The weather in a city.
#[tool(reconcile = status)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
