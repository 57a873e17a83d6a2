use toolwright::tool;

/// The weather in a city.
#[tool(rate = "0/min")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
