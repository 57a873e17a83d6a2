use toolwright::tool;

#[tool]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
