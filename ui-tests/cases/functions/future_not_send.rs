use toolwright::tool;

/// The weather in a city.
#[tool]
async fn subject(city: String) -> String {
    let shared = std::rc::Rc::new(city);
    std::future::ready(()).await;
    shared.to_string()
}

include!("../uses.rs");
