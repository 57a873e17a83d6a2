use toolwright::{Toolbox, toolset};

struct Weather;

#[toolset]
impl Weather {
    /// The weather in a city.
    #[tool(fallback = [backup])]
    async fn current(&self, city: String) -> String {
        city
    }

    /// The same from another service.
    #[tool(fallback = [Self::current])]
    async fn backup(&self, city: String) -> String {
        city
    }
}

fn main() {
    let _ = Toolbox::builder().toolset(Weather);
    let _ = Weather::current;
}
