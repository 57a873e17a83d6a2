use toolwright::tool;

pub const TIMES: u32 = 3;

/// The weather in a city.
#[tool(retry = TIMES)]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
