use toolwright::{Toolbox, toolset};

struct Weather;

#[toolset]
impl Weather {
    /// The weather in a city.
    #[tool(fallback = [backup])]
    async fn current(&self, city: String) -> String {
        city
    }

    async fn backup(&self, city: String) -> String {
        city
    }
}

fn main() {
    let _ = Toolbox::builder().toolset(Weather);
    let _ = Weather::current;
}
