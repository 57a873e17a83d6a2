use toolwright::tool;

async fn backup(city: String) -> String {
    city
}

/// The weather in a city.
#[tool(reconcile = backup)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
