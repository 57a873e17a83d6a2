use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(#[state] _count: &std::cell::Cell<u8>) {}

include!("../uses.rs");
