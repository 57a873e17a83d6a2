use toolwright::tool;

/// The weather in a city.
#[tool(write, once_per = [city])]
async fn subject() {}

include!("../uses.rs");
