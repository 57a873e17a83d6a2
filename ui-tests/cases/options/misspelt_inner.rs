use toolwright::tool;

/// The weather in a city.
#[tool(retry(times = 3, bsae = "1s"))]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
