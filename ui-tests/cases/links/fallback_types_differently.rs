use toolwright::tool;

/// The same from another service.
#[tool(read)]
async fn backup(city: u32) -> u32 {
    city
}

/// The weather in a city.
#[tool(fallback = [backup])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
