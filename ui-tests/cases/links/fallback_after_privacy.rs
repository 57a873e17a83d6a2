use toolwright::tool;

/// The same from another service.
#[tool(read)]
async fn backup(city: String) -> String {
    city
}

/// The weather in a city.
#[tool(fallback = [backup(on = [timeout, privacy])])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
