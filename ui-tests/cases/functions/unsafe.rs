use toolwright::tool;

/// The weather in a city.
#[tool]
unsafe fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
