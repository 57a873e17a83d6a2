use toolwright::{Toolbox, toolset};

struct Weather;

#[toolset]
impl Weather {
    /// The weather in a city.
    #[tool]
    async fn current(&self, city: String) -> String {
        city
    }

    /// The same from another service.
    #[tool(name = "current")]
    async fn backup(&self, city: String) -> String {
        city
    }
}

fn main() {
    let _ = Toolbox::builder().toolset(Weather);
    let _ = Weather::current;
}
