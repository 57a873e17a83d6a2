use toolwright::{Toolbox, toolset};

struct Weather;

#[toolset(export = [backup])]
impl Weather {
    /// The weather in a city.
    #[tool]
    async fn current(&self, city: String) -> String {
        city
    }
}

fn main() {
    let _ = Toolbox::builder().toolset(Weather);
    let _ = Weather::current;
}
