use toolwright::tool;

/// The weather in a city.
#[tool(rate = "50%/min")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
