use toolwright::tool;

/// The weather in a city.
#[tool(name = "weather_weather_weather_weather_weather_weather_weather_weather_now")]
async fn subject(city: String) -> String {
    city
}

include!("../uses.rs");
