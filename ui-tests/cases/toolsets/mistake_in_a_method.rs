use toolwright::{Toolbox, toolset};

struct Weather;

#[toolset]
impl Weather {
    /// The weather in a city.
    #[tool(retyr = 3)]
    async fn current(&self, city: String) -> String {
        city
    }

    /// The same from another service.
    #[tool(fallback = [current])]
    async fn backup(&self, city: String) -> String {
        city
    }
}

fn main() {
    let _ = Toolbox::builder().toolset(Weather);
    let _ = Weather::current;
}
