use toolwright::tool;

/// The weather in a city.
#[tool(read, once_per = [city])]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
