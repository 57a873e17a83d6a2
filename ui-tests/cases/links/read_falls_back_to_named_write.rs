use toolwright::tool;

/// The same from another service.
#[tool(name = "create_report")]
async fn backup(city: String) -> String {
    city
}

/// The weather in a city.
#[tool(read, fallback = [backup])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
