use toolwright::tool;

/// The weather in a city.
#[tool(fallback = [subject])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
