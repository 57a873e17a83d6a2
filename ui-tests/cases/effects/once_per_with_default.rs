use toolwright::tool;

/// The weather in a city.
#[tool(write, once_per = [city])]
async fn subject(#[arg(default)] city: String) -> String {
    city
}

include!("../uses.rs");
