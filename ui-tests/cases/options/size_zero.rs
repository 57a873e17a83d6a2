use toolwright::tool;

/// The weather in a city.
#[tool(max_output = "0KiB")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
