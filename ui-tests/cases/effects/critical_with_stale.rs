use toolwright::tool;

/// The weather in a city.
#[tool(critical, stale = "1h")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
