use toolwright::tool;

/// The weather in a city.
#[tool(fallback = [backup])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
