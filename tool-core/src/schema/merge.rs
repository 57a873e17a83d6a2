//! One schema that demands what two do.

use serde_json::Value;

use super::{Object, Origin, SchemaError, keywords};

/// A few nested definitions or unions multiply, so the work is counted.
const MAX_NODES: usize = 200_000;

/// Keywords that are read together, so that two schemas cannot each contribute some.
const COUPLED: [&[&str]; 4] = [
    &["if", "then", "else"],
    &["items", "prefixItems"],
    &["contains", "minContains", "maxContains"],
    &["const", "enum"],
];

pub struct Merger {
    origin: Origin,
    spent: usize,
}

impl Merger {
    pub fn new(origin: Origin) -> Self {
        Self { origin, spent: 0 }
    }

    pub fn spend(&mut self, nodes: usize) -> Result<(), SchemaError> {
        self.spent += nodes;
        if self.spent > MAX_NODES { Err(SchemaError::TooLarge) } else { Ok(()) }
    }

    /// Where both have an annotation, `outer`'s stands.
    pub fn merge(&mut self, outer: Object, inner: Object) -> Result<Object, SchemaError> {
        let (inner_rules, inner_notes) = split(inner);
        let (outer_rules, mut notes) = split(outer);
        for (keyword, note) in inner_notes {
            notes.entry(keyword).or_insert(note);
        }
        let mut merged = if outer_rules.is_empty() || inner_rules.is_empty() {
            outer_rules.into_iter().chain(inner_rules).collect()
        } else if let Some((keyword, branches)) = keywords::union(&outer_rules) {
            self.distribute(keyword, branches, |merger, branch| merger.merge(branch, inner_rules.clone()))?
        } else if let Some((keyword, branches)) = keywords::union(&inner_rules) {
            self.distribute(keyword, branches, |merger, branch| merger.merge(outer_rules.clone(), branch))?
        } else {
            self.plain(outer_rules, inner_rules)?
        };
        merged.extend(notes);
        Ok(merged)
    }

    fn distribute(
        &mut self,
        keyword: &str,
        branches: &[Value],
        merge: impl Fn(&mut Self, Object) -> Result<Object, SchemaError>,
    ) -> Result<Object, SchemaError> {
        let mut merged = Vec::new();
        for branch in branches.iter().filter_map(Value::as_object) {
            let branch = merge(self, branch.clone())?;
            self.spend(branch.values().map(size).sum())?;
            if keywords::types(&branch).is_none_or(|names| !names.is_empty()) {
                merged.push(Value::Object(branch));
            }
        }
        Ok(Object::from_iter([(keyword.into(), merged.into())]))
    }

    fn plain(&mut self, mut outer: Object, inner: Object) -> Result<Object, SchemaError> {
        if self.are_entangled(&outer, &inner) {
            also(&mut outer, inner);
            return Ok(outer);
        }
        let common_types =
            keywords::types(&outer).zip(keywords::types(&inner)).map(|(ours, theirs)| intersect(&ours, &theirs));
        let mut unmerged = Object::new();
        for (keyword, theirs) in inner {
            let Some(ours) = outer.get_mut(&keyword) else {
                outer.insert(keyword, theirs);
                continue;
            };
            match (keyword.as_str(), ours, theirs) {
                (_, ours, theirs) if *ours == theirs => {}
                ("type", ours, _) => *ours = common_types.clone().unwrap_or_default(),
                ("properties", Value::Object(ours), Value::Object(theirs)) => self.properties(ours, theirs)?,
                ("required" | "allOf", Value::Array(ours), Value::Array(mut theirs)) => {
                    theirs.retain(|item| !ours.contains(item));
                    ours.extend(theirs);
                }
                (bound, ours, theirs) if ours.is_number() && theirs.is_number() && bound != "multipleOf" => {
                    let is_lower_bound = bound.starts_with("min") || bound == "exclusiveMinimum";
                    if (theirs.as_f64() > ours.as_f64()) == is_lower_bound {
                        *ours = theirs;
                    }
                }
                (_, _, theirs) => drop(unmerged.insert(keyword, theirs)),
            }
        }
        if !unmerged.is_empty() {
            also(&mut outer, unmerged);
        }
        Ok(outer)
    }

    fn properties(&mut self, ours: &mut Object, theirs: Object) -> Result<(), SchemaError> {
        for (name, schema) in theirs {
            let merged = match (ours.get_mut(&name).map(Value::take), schema) {
                (Some(Value::Object(ours)), Value::Object(theirs)) => self.merge(ours, theirs)?.into(),
                (None, theirs) => theirs,
                (Some(_), _) => Value::Bool(false),
            };
            ours.insert(name, merged);
        }
        Ok(())
    }

    /// Whether moving one's keywords beside the other's would change what either means.
    fn are_entangled(&self, a: &Object, b: &Object) -> bool {
        let has_any = |schema: &Object, keywords: &[&str]| keywords.iter().any(|keyword| schema.contains_key(*keyword));
        let limits_keys_of = |a: &Object, b: &Object| {
            let is_new = |name: &String| a.get("properties").and_then(|known| known.get(name)).is_none();
            let adds_keys =
                b.get("properties").and_then(Value::as_object).is_some_and(|theirs| theirs.keys().any(is_new));
            a.get("additionalProperties").is_some_and(|others| *others != Value::Bool(true))
                && (adds_keys || b.contains_key("patternProperties"))
        };
        // serde gives a flattened or tagged type only its own keys, whatever that type says of others.
        let keys_clash = self.origin == Origin::Given && (limits_keys_of(a, b) || limits_keys_of(b, a));
        keys_clash || COUPLED.iter().any(|group| has_any(a, group) && has_any(b, group))
    }
}

/// A schema's assertions and its annotations.
fn split(schema: Object) -> (Object, Object) {
    schema.into_iter().partition(|(keyword, _)| keywords::asserts(keyword))
}

fn also(schema: &mut Object, condition: Object) {
    if let Value::Array(conditions) = schema.entry("allOf").or_insert_with(|| Value::Array(Vec::new())) {
        conditions.push(condition.into());
    }
}

fn intersect(ours: &[&str], theirs: &[&str]) -> Value {
    let admits = |names: &[&str], name| names.contains(&name) || (name == "integer" && names.contains(&"number"));
    let mut common = Vec::new();
    for name in ours.iter().chain(theirs) {
        if admits(ours, name) && admits(theirs, name) && !common.contains(name) {
            common.push(*name);
        }
    }
    keywords::type_value(&common)
}

fn size(value: &Value) -> usize {
    match value {
        Value::Object(entries) => 1 + entries.values().map(size).sum::<usize>(),
        Value::Array(items) => items.iter().map(size).sum(),
        _ => 0,
    }
}
