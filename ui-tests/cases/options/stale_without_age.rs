use toolwright::tool;

/// The weather in a city.
#[tool(stale(refresh))]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
