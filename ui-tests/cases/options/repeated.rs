use toolwright::tool;

/// The weather in a city.
#[tool(retry = 3, retry = 4)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
