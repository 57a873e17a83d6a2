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
    #[tool(read)]
    async fn backup(&self, city: u32) -> u32 {
        city
    }
}

fn main() {
    let _ = Toolbox::builder().toolset(Weather);
    let _ = Weather::current;
}
