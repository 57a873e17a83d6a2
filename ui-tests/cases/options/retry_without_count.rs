use toolwright::tool;

/// The weather in a city.
#[tool(retry(base = "1s"))]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
