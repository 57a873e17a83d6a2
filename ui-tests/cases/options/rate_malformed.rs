use toolwright::tool;

/// The weather in a city.
#[tool(rate = "60 a minute")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
