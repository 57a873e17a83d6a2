use toolwright::tool;

#[derive(serde::Serialize)]
struct Weather;

impl schemars08::JsonSchema for Weather {
    fn schema_name() -> String {
        "Weather".into()
    }

    fn json_schema(_: &mut schemars08::SchemaGenerator) -> schemars08::schema::Schema {
        true.into()
    }
}

/// The weather in a city.
#[tool]
async fn subject() -> Weather {
    Weather
}

include!("../uses.rs");
