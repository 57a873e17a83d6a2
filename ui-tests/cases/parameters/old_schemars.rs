use toolwright::tool;

#[derive(serde::Deserialize)]
struct Place;

impl schemars08::JsonSchema for Place {
    fn schema_name() -> String {
        "Place".into()
    }

    fn json_schema(_: &mut schemars08::SchemaGenerator) -> schemars08::schema::Schema {
        true.into()
    }
}

/// The weather in a city.
#[tool]
async fn subject(_place: Place) {}

include!("../uses.rs");
