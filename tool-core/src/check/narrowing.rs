//! Finds the arguments that an old schema allows and a new one refuses.
//!
//! It errs on the side of reporting: a change that it cannot show to be harmless, such as another pattern, counts.

use std::ptr;

use serde_json::Value;

use super::limits::{self, Type};
use super::reading::{accepted, branches, constants, inside, is_never, list, members, target, variant};

static ANYTHING: Value = Value::Bool(true);

/// Keywords that are not looked into, so that any change to them is reported.
const OPAQUE: [&str; 14] = [
    "allOf",
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "unevaluatedProperties",
    "unevaluatedItems",
];

const STRUCTURAL: [&str; 6] =
    ["properties", "patternProperties", "additionalProperties", "required", "items", "prefixItems"];

#[derive(PartialEq)]
pub struct Narrowing {
    pub path: String,
    pub message: String,
}

pub fn narrowings(old: &Value, new: &Value) -> Vec<Narrowing> {
    let mut unique = Vec::new();
    for narrowing in (Comparison { old_root: old, new_root: new, open: Vec::new() }).schemas(old, new, "") {
        if !unique.contains(&narrowing) {
            unique.push(narrowing);
        }
    }
    unique
}

struct Comparison<'a> {
    old_root: &'a Value,
    new_root: &'a Value,
    /// The pairs being compared. A recursive type comes back to one, and adds nothing new there.
    open: Vec<(&'a Value, &'a Value, Option<Type>)>,
}

impl<'a> Comparison<'a> {
    fn schemas(&mut self, old: &'a Value, new: &'a Value, path: &str) -> Vec<Narrowing> {
        if is_never(old) || self.is_same(old, new) {
            return Vec::new();
        }
        self.once((old, new, None), |this| {
            let cases: Vec<_> = target(this.old_root, old).into_iter().chain(branches(old)).collect();
            if !cases.is_empty() {
                return cases.into_iter().flat_map(|case| this.schemas(case, new, path)).collect();
            }
            if let Some(values) = constants(old) {
                return this.values(values, old, new, path);
            }
            let mut found = this.values(&[Value::Null, true.into(), false.into()], old, new, path);
            found.extend(Type::of(old).flat_map(|kind| this.of_type(kind, old, new, path)));
            found
        })
    }

    fn values(&self, values: &[Value], old: &Value, new: &Value, path: &str) -> Vec<Narrowing> {
        let before = accepted(self.old_root, old, values);
        let after = accepted(self.new_root, new, &before);
        let lost: Vec<_> = before.iter().filter(|value| !after.contains(value)).map(Value::to_string).collect();
        if lost.is_empty() { Vec::new() } else { at(path, format!("no longer accepts {}", lost.join(", "))) }
    }

    fn of_type(&mut self, kind: Type, old: &'a Value, new: &'a Value, path: &str) -> Vec<Narrowing> {
        if is_never(new) || !kind.is_admitted_by(new) {
            return at(path, format!("no longer accepts {}", kind.beyond(new)));
        }
        if let Some(values) = constants(new) {
            return at(path, format!("now accepts only {}", Value::from(values)));
        }
        self.once((old, new, Some(kind)), |this| {
            let referred = target(this.new_root, new);
            let mut found = referred.map(|new| this.of_type(kind, old, new, path)).unwrap_or_default();
            found.extend(this.nearest_branch(kind, old, new, path));
            found.extend(limits::tightened(kind, old, new).into_iter().flat_map(|message| at(path, message)));
            let says_more = OPAQUE.iter().chain(&STRUCTURAL).any(|keyword| new.get(keyword).is_some());
            if !says_more && (referred.is_some() || !branches(new).is_empty()) {
                return found;
            }
            let changed = OPAQUE.into_iter().filter(|keyword| !this.is_same(&old[keyword], &new[keyword]));
            found.extend(changed.flat_map(|keyword| at(path, format!("its `{keyword}` changed"))));
            match kind {
                Type::Array => found.extend(this.arrays(old, new, path)),
                Type::Object => found.extend(this.objects(old, new, path)),
                _ => {}
            }
            found
        })
    }

    /// Nothing if some branch takes all that `old` did, and otherwise what its likeliest successor refuses.
    fn nearest_branch(&mut self, kind: Type, old: &'a Value, new: &'a Value, path: &str) -> Vec<Narrowing> {
        let tried: Vec<_> =
            branches(new).iter().map(|branch| (branch, self.of_type(kind, old, branch, path))).collect();
        if tried.is_empty() || tried.iter().any(|(_, found)| found.is_empty()) {
            return Vec::new();
        }
        let name = variant(old).filter(|_| kind == Type::Object);
        let is_successor = |branch| kind.is_admitted_by(branch) && (name.is_none() || variant(branch) == name);
        let successors = tried.into_iter().filter(|(branch, _)| is_successor(*branch));
        successors.map(|(_, found)| found).min_by_key(Vec::len).unwrap_or_else(|| match name {
            Some(name) => at(path, format!("the variant `{name}` was removed")),
            None => at(path, format!("no longer accepts {}", kind.beyond(new))),
        })
    }

    fn arrays(&mut self, old: &'a Value, new: &'a Value, path: &str) -> Vec<Narrowing> {
        let fixed = list(&old["prefixItems"]).len().max(list(&new["prefixItems"]).len());
        let item = |schema: &'a Value, index| {
            list(&schema["prefixItems"]).get(index).or(schema.get("items")).unwrap_or(&ANYTHING)
        };
        let reachable = (0..=fixed).filter(|index| old["maxItems"].as_u64().is_none_or(|most| (*index as u64) < most));
        reachable
            .flat_map(|index| {
                let step = if index == fixed { "*".into() } else { index.to_string() };
                self.schemas(item(old, index), item(new, index), &inside(path, &step))
            })
            .collect()
    }

    fn objects(&mut self, old: &'a Value, new: &'a Value, path: &str) -> Vec<Narrowing> {
        let others = |schema: &'a Value| {
            schema.get("additionalProperties").or(schema.get("unevaluatedProperties")).unwrap_or(&ANYTHING)
        };
        let (mut found, any_key) = (Vec::new(), inside(path, "*"));
        // A map takes the old keys like any other. An open object that drops a name would only ignore it.
        let as_map = Some(others(new)).filter(|others| new.get("properties").is_none() && !is_never(others));
        for (name, before) in members(&old["properties"]) {
            found.extend(match new["properties"].get(name).or(as_map) {
                Some(after) => self.schemas(before, after, &inside(path, name)),
                None => at(&inside(path, name), "was removed"),
            });
        }
        for name in list(&new["required"]).iter().filter(|name| !list(&old["required"]).contains(name)) {
            let name = name.as_str().unwrap_or_default();
            let is_new = old["properties"].get(name).is_none();
            found.extend(at(&inside(path, name), if is_new { "is new and required" } else { "is now required" }));
        }
        for (name, after) in members(&new["properties"]).filter(|(name, _)| old["properties"].get(name).is_none()) {
            for before in members(&old["patternProperties"]).map(|(_, schema)| schema).chain([others(old)]) {
                found.extend(self.schemas(before, after, &inside(path, name)));
            }
        }
        let patterns = |schema: &'a Value| members(&schema["patternProperties"]);
        if !patterns(old).map(|(pattern, _)| pattern).eq(patterns(new).map(|(pattern, _)| pattern)) {
            found.extend(at(path, "the patterns of its keys changed"));
        } else {
            found.extend(patterns(old).zip(patterns(new)).flat_map(|(old, new)| self.schemas(old.1, new.1, &any_key)));
        }
        if is_never(others(new)) && !is_never(others(old)) {
            found.extend(at(path, "no longer accepts other keys"));
        } else {
            found.extend(self.schemas(others(old), others(new), &any_key));
        }
        found
    }

    fn is_same(&self, old: &Value, new: &Value) -> bool {
        old == new && (self.old_root["$defs"] == self.new_root["$defs"] || !old.to_string().contains("\"$ref\""))
    }

    fn once(
        &mut self,
        pair: (&'a Value, &'a Value, Option<Type>),
        compare: impl FnOnce(&mut Self) -> Vec<Narrowing>,
    ) -> Vec<Narrowing> {
        if self.open.iter().any(|open| ptr::eq(open.0, pair.0) && ptr::eq(open.1, pair.1) && open.2 == pair.2) {
            return Vec::new();
        }
        self.open.push(pair);
        let found = compare(self);
        self.open.pop();
        found
    }
}

fn at(path: &str, message: impl Into<String>) -> Vec<Narrowing> {
    vec![Narrowing { path: path.into(), message: message.into() }]
}
