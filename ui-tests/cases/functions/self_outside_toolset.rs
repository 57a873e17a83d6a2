use toolwright::tool;

struct Weather;

impl Weather {
    /// The weather in a city.
    #[tool]
    async fn current(&self, city: String) -> String {
        city
    }
}

fn main() {
    drop(Weather.current("Lisbon".into()));
}
