//! Holds the comparison to the toolbox's own verdict: where it finds nothing, no call that worked may fail.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use toolwright::Toolbox;

use crate::{breaks, read_tool};

/// Makes the same choices from the same seed, except for the one numbered `deviation`.
struct Chooser {
    rng: Rng,
    made: usize,
    deviation: usize,
}

impl Chooser {
    fn pick(&mut self, count: usize) -> usize {
        self.made += 1;
        (self.rng.usize(..count) + usize::from(self.made == self.deviation)) % count
    }

    fn schema(&mut self, depth: u32) -> Value {
        let shapes = if depth == 0 { 6 } else { 10 };
        let (mut schema, limits): (Value, &[&str]) = match self.pick(shapes) {
            0 => (json!({"type": "integer"}), &["minimum", "maximum", "exclusiveMinimum", "multipleOf"]),
            1 => (json!({"type": "number"}), &["minimum", "exclusiveMaximum"]),
            2 => (json!({"type": ["string", "null"]}), &["minLength", "maxLength"]),
            3 => (json!({"type": "string"}), &["maxLength"]),
            4 => (json!({"enum": &[json!("a"), json!(1), Value::Null][..=self.pick(3)]}), &[]),
            5 => (json!({}), &[]),
            6 => (json!({"type": "array", "items": self.schema(depth - 1)}), &["minItems", "maxItems"]),
            7 => (json!({"type": "array", "prefixItems": [self.schema(depth - 1)]}), &["maxItems"]),
            8 => (json!({"anyOf": [self.schema(depth - 1), self.schema(depth - 1)]}), &[]),
            _ => (self.object(depth - 1), &["maxProperties"]),
        };
        for limit in limits {
            if let amount @ 1..=3 = self.pick(7) {
                schema[limit] = amount.into();
            }
        }
        schema
    }

    fn object(&mut self, depth: u32) -> Value {
        let names = &["a", "b"][..self.pick(3)];
        let properties: Map<_, _> = names.iter().map(|name| (name.to_string(), self.schema(depth))).collect();
        let others = [json!(false), json!(true), json!({"type": "integer"})][self.pick(3)].clone();
        json!({"type": "object", "properties": properties, "required": &names[..self.pick(3).min(names.len())], "additionalProperties": others})
    }
}

fn value(rng: &mut Rng, depth: u32) -> Value {
    let (first, count) = (rng.usize(..2), rng.usize(..4));
    match rng.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 | 2 => rng.i32(-1..5).into(),
        3 => (f64::from(rng.i32(0..4)) + 0.5).into(),
        4 => "a".repeat(rng.usize(..5)).into(),
        5 | 6 => (0..rng.usize(..5)).map(|_| value(rng, depth - 1)).collect(),
        _ => ["a", "b", "c"][first..].iter().take(count).map(|key| (*key, value(rng, depth - 1))).collect(),
    }
}

fn version(seed: u64, deviation: usize) -> Toolbox {
    let x = Chooser { rng: Rng::with_seed(seed), made: 0, deviation }.schema(2);
    let tool = read_tool("t", json!({"type": "object", "properties": {"x": x}}));
    Toolbox::builder().tool(tool).repair(false).build().unwrap()
}

#[tokio::test]
async fn a_change_that_passes_refuses_no_call_that_worked() {
    let (mut widened, mut broken) = (0, 0);
    for seed in 0..400 {
        let mut rng = Rng::with_seed(!seed);
        let (old, new) = (version(seed, 0), version(seed, rng.usize(1..6)));
        let [before, after] = [&old, &new].map(|toolbox| &toolbox.tool("t").unwrap().parameters);
        if !breaks(&old, &new).is_empty() {
            assert_ne!(before, after);
            broken += 1;
        } else if before != after {
            widened += 1;
            for _ in 0..100 {
                let arguments = json!({"x": value(&mut rng, 2)});
                let worked = old.call_value("t", &arguments).await.is_ok();
                assert!(!worked || new.call_value("t", &arguments).await.is_ok(), "{arguments}: {before} to {after}");
            }
        }
    }
    assert!(widened > 40 && broken > 40, "{widened} wider, {broken} narrower");
}
