use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject() -> Wether {
    unimplemented!()
}

include!("../uses.rs");
