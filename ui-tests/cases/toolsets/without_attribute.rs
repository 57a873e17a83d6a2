use toolwright::Toolbox;

struct Weather;

impl Weather {
    async fn current(&self, city: String) -> String {
        city
    }
}

fn main() {
    let _ = Toolbox::builder().toolset(Weather);
    let _ = Weather::current;
}
