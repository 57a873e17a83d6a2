use toolwright::toolset;

struct Weather(std::cell::Cell<u8>);

#[toolset]
impl Weather {
    /// The weather in a city.
    #[tool]
    async fn current(&self, city: String) -> String {
        city
    }
}

fn main() {}
