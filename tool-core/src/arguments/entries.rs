//! The top level of a JSON object, with each value left as the text it is, so that no number is rounded.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserializer, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::KeySeed;

#[derive(Clone, Default)]
pub(crate) struct Entries<'a>(pub Vec<(Cow<'a, str>, Cow<'a, RawValue>)>);

impl<'a> Entries<'a> {
    /// No entries, if `text` is not an object.
    pub fn of(text: &'a str) -> Self {
        serde_json::Deserializer::from_str(text).deserialize_map(Self::default()).unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<&RawValue> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_ref())
    }

    #[must_use]
    pub fn keep(mut self, wanted: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|(key, _)| wanted(key));
        self
    }

    pub fn to_json(&self) -> String {
        struct AsMap<'a>(&'a Entries<'a>);
        impl serde::Serialize for AsMap<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.0.iter().map(|(key, value)| (key, value)))
            }
        }
        serde_json::to_string(&AsMap(self)).expect("text keys and JSON values serialize")
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key_seed(KeySeed)? {
            self.0.push((key, Cow::Borrowed(map.next_value()?)));
        }
        Ok(self)
    }
}

/// One spelling for all texts of the same JSON value: sorted keys, no white space, no needless escapes or `.0`.
pub(crate) fn sorted(json: &str) -> String {
    let json = json.trim();
    match json.as_bytes().first() {
        Some(b'{') => {
            let entries = Entries::of(json);
            let mut entries: Vec<_> = entries
                .0
                .iter()
                .map(|(key, value)| format!("{}:{}", Value::from(key.as_ref()), sorted(value.get())))
                .collect();
            entries.sort_unstable();
            format!("{{{}}}", entries.join(","))
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
            format!("[{}]", items.iter().map(|item| sorted(item.get())).collect::<Vec<_>>().join(","))
        }
        Some(b'"') => serde_json::from_str::<Value>(json).map_or_else(|_| json.into(), |text| text.to_string()),
        _ if json.contains(['.', 'e', 'E']) => {
            json.parse::<f64>().map_or_else(|_| json.into(), |number| number.to_string())
        }
        _ => json.into(),
    }
}

/// [`sorted`] for text that may not be JSON at all.
pub(crate) fn loosely_sorted(text: &str) -> String {
    super::read_loosely(text).map_or_else(
        || text.into(),
        |mut value| {
            value.sort_all_objects();
            value.to_string()
        },
    )
}
