use toolwright::tool;

/// The weather in a city.
#[tool(approval, stale(max_age = "1h", refresh))]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
