use toolwright::tool;

/// The same from another service.
#[tool(read)]
async fn backup(city: String) -> String {
    city
}

/// The weather in a city.
#[tool(fallback = [backup])]
async fn subject(city: Option<String>) -> Option<String> {
    city
}

include!("../uses.rs");
