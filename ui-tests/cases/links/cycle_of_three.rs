use toolwright::tool;

/// The same from another service.
#[tool(fallback = [archive])]
async fn backup(city: String) -> String {
    city
}

/// The same from the archive.
#[tool(fallback = [subject])]
async fn archive(city: String) -> String {
    city
}

/// The weather in a city.
#[tool(fallback = [backup])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
