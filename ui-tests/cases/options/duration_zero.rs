use toolwright::tool;

/// The weather in a city.
#[tool(deadline = "0s")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
