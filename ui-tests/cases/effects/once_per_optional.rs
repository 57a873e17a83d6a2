use toolwright::tool;

/// The weather in a city.
#[tool(write, once_per = [city])]
async fn subject(city: Option<String>) -> Option<String> {
    city
}

include!("../uses.rs");
