//! Providers want one plain object at the root, where a flattened enum makes a union.

use serde_json::{Value, json};

use super::transforms::{any_of, distinct};
use super::walk::{Lowered, Node, required};
use crate::schema::{Object, keywords};

/// Lists the keys of all forms together, and says in the description which go with which.
pub fn single_object(node: &mut Node<'_>) -> Lowered {
    if !node.is_root {
        return Ok(());
    }
    if keywords::union(node.schema).is_some() {
        let whole = std::mem::take(node.schema);
        let forms = forms(&whole);
        *node.schema = merged(&forms);
        node.schema.extend(whole.clone().into_iter().filter(|(keyword, _)| !keywords::asserts(keyword)));
        let outlines: Vec<_> = forms.into_iter().map(outline).collect();
        node.note(format!("Give the keys of one of these forms: {}", outlines.join(" | ")));
    }
    for keyword in ["allOf", "not", "enum", "const"] {
        node.describe(keyword);
    }
    Ok(())
}

fn forms(schema: &Object) -> Vec<&Object> {
    match keywords::union(schema) {
        Some((_, branches)) => branches.iter().filter_map(Value::as_object).flat_map(forms).collect(),
        None => vec![schema],
    }
}

fn properties(form: &Object) -> impl Iterator<Item = (&String, &Value)> {
    form.get("properties").and_then(Value::as_object).into_iter().flatten()
}

fn merged(forms: &[&Object]) -> Object {
    let all = || forms.iter().flat_map(|form| properties(form));
    let names = distinct(all().map(|(name, _)| name));
    let schema_of = |name: &String| {
        let schemas = distinct(all().filter(|(key, _)| *key == name).map(|(_, schema)| schema.clone()));
        let tags: Option<Vec<_>> = schemas.iter().map(|schema| schema["const"].as_str()).collect();
        match tags {
            Some(tags) => json!({"type": "string", "enum": distinct(tags)}),
            None => any_of(schemas),
        }
    };
    let properties: Object = names.iter().map(|&name| (name.clone(), schema_of(name))).collect();
    let always = names.iter().filter(|name| forms.iter().all(|form| is_required(form, name)));
    let mut merged = Object::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
        ("required".into(), always.map(|name| name.as_str()).collect()),
    ]);
    let others = distinct(forms.iter().map(|form| form.get("additionalProperties")));
    if let [Some(others)] = others[..] {
        merged.insert("additionalProperties".into(), others.clone());
    }
    merged
}

fn is_required(form: &Object, name: &str) -> bool {
    required(form).iter().any(|required| required == name)
}

/// Such as `{kind: "circle", radius, label?}`, with the form's description after it.
fn outline(form: &Object) -> String {
    let keys = properties(form).map(|(name, schema)| match schema.get("const") {
        Some(tag) => format!("{name}: {tag}"),
        None if is_required(form, name) => name.clone(),
        None => format!("{name}?"),
    });
    let description = form.get("description").and_then(Value::as_str).unwrap_or_default();
    format!("{{{}}} {description}", keys.collect::<Vec<_>>().join(", ")).trim_end().into()
}
