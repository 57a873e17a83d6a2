use toolwright::tool;

/// The weather in a city.
#[tool(name = "send_report", retry = 3)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
