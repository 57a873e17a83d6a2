use toolwright::tool;

/// The weather in a city.
#[tool(critical = true)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
