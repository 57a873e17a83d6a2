//! Seeded arguments: mostly fitting a schema, and now and then just off it.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const TEXTS: [&str; 14] =
    ["", "a", "ab", "é一😀", "abcd", "1", "2.0", "true", "null", "1.2.3.4", "MOVE", "[1]", "a\"\\\n\u{1}/", "A"];

pub struct Generator<'a> {
    pub random: Rng,
    pub root: &'a Value,
    /// One value in this many ignores its schema.
    pub slip: u32,
}

impl Generator<'_> {
    pub fn any(&mut self, depth: u8) -> Value {
        match self.random.u8(..if depth == 0 { 5 } else { 7 }) {
            0 => Value::Null,
            1 => self.random.bool().into(),
            2 => self.integer(),
            3 => self.fraction(),
            4 => self.text().into(),
            5 => (0..self.random.u8(..4)).map(|_| self.any(depth - 1)).collect(),
            _ => (0..self.random.u8(..4)).map(|_| (self.text(), self.any(depth - 1))).collect(),
        }
    }

    fn text(&mut self) -> String {
        self.random.choice(TEXTS).unwrap().into()
    }

    fn integer(&mut self) -> Value {
        let edges = [
            json!(-1),
            json!(90),
            json!(91),
            json!(255),
            json!(256),
            json!(u32::MAX),
            json!(i64::MIN),
            json!(u64::MAX),
        ];
        if self.random.u8(..5) == 0 { self.random.choice(edges).unwrap() } else { self.random.u8(..10).into() }
    }

    fn fraction(&mut self) -> Value {
        let wild = f64::from_bits(self.random.u64(..));
        self.random.choice([0.5, -2.0, 3.0, 90.000_000_000_1, 1e300, 1e-7, wild]).unwrap().into()
    }

    pub fn fitting(&mut self, schema: &Value, depth: u8) -> Value {
        if depth == 0 || self.random.u32(..self.slip) == 0 {
            return self.any(1);
        }
        if let Some(reference) = schema["$ref"].as_str() {
            return self.fitting(self.root.pointer(&reference[1..]).unwrap(), depth - 1);
        }
        if let Some(branches) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            let branch = self.random.choice(branches).unwrap();
            return self.fitting(branch, depth);
        }
        if let Some(constant) = schema.get("const").or_else(|| self.random.choice(schema["enum"].as_array()?)) {
            return constant.clone();
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()).or(schema.get("properties").map(|_| "object")) {
            Some("object") => self.object(schema, depth),
            Some("array") => {
                let length = schema["prefixItems"].as_array().map_or_else(|| self.random.usize(..3), Vec::len);
                (0..length)
                    .map(|index| self.fitting(schema["prefixItems"].get(index).unwrap_or(&schema["items"]), depth - 1))
                    .collect()
            }
            Some("string") => self.text().into(),
            Some("integer") => self.integer(),
            Some("number") if self.random.bool() => self.fraction(),
            Some("number") => self.integer(),
            Some("boolean") => self.random.bool().into(),
            _ => self.any(2),
        }
    }

    fn object(&mut self, schema: &Value, depth: u8) -> Value {
        let properties = schema["properties"].as_object().cloned().unwrap_or_default();
        let mut entries = Vec::new();
        for (name, inner) in &properties {
            let is_required =
                schema["required"].as_array().is_some_and(|required| required.contains(&name.as_str().into()));
            let is_there = if is_required {
                self.random.u32(..self.slip) != 0
            } else {
                self.random.usize(..properties.len() + 1) < 2
            };
            if is_there {
                entries.push((name.clone(), self.fitting(inner, depth - 1)));
            }
        }
        if schema["additionalProperties"].is_object()
            || schema.get("patternProperties").is_some()
            || self.random.u32(..self.slip) == 0
        {
            entries.push((self.text(), self.fitting(&schema["additionalProperties"], depth - 1)));
        }
        if self.random.u8(..4) == 0 {
            self.random.shuffle(&mut entries);
        }
        entries.into_iter().collect::<Map<_, _>>().into()
    }
}
