use toolwright::tool;

/// The weather in a city.
#[tool(max_output = "lots")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
