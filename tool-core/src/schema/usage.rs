//! A tool's parameters in one line, to remind a model that got them wrong.
//!
//! It is not JSON Schema: that is longer, and Gemini refuses a result that holds a `$ref` key.

use super::{Limit, Node, Schema, Shape, Types};
use crate::failure::shorten;

impl Schema {
    /// Such as `book(city: string, nights: integer 1..30, pets?: boolean)`.
    pub fn usage(&self, tool: &str) -> String {
        let forms: Vec<_> = self
            .shape
            .leaves(self.shape.root())
            .map(|form| format!("{tool}({})", fields(&self.shape, form, 2)))
            .collect();
        shorten(&forms.join(" | "), 600).into_owned()
    }
}

fn fields(shape: &Shape, node: &Node, depth: usize) -> String {
    let named = node.properties.iter().map(|property| {
        format!(
            "{}{}: {}",
            property.name,
            if property.required { "" } else { "?" },
            describe(shape, shape.node(property.shape), depth)
        )
    });
    named.chain(node.is_open().then(|| "..".into())).collect::<Vec<_>>().join(", ")
}

fn describe(shape: &Shape, node: &Node, depth: usize) -> String {
    let forms: Vec<_> = shape.leaves(node).flat_map(|leaf| forms(shape, leaf, depth)).collect();
    if forms.is_empty() { "null".into() } else { forms.join("|") }
}

fn forms(shape: &Shape, node: &Node, depth: usize) -> Vec<String> {
    if let Some(allowed) = &node.allowed {
        return allowed.iter().filter(|value| !value.is_null()).map(ToString::to_string).collect();
    }
    if node.types == Types::ALL {
        return vec!["any".into()];
    }
    let inner = |id: &super::Id| describe(shape, shape.node(*id), depth - 1);
    let number = if node.types.has(Types::FRACTION) { "number" } else { "integer" };
    [Types::STRING, Types::NUMBER, Types::BOOLEAN, Types::ARRAY, Types::OBJECT]
        .into_iter()
        .filter(|types| node.types.has(*types))
        .map(|types| match types {
            Types::STRING => "string".into(),
            Types::NUMBER => format!("{number}{}", range(node)),
            Types::BOOLEAN => "boolean".into(),
            Types::ARRAY if depth == 0 => "[..]".into(),
            Types::ARRAY if node.prefix.is_empty() => format!("[{}]", inner(&node.items)),
            Types::ARRAY => format!("[{}]", node.prefix.iter().map(inner).collect::<Vec<_>>().join(", ")),
            _ if depth == 0 => "{..}".into(),
            _ => format!("{{{}}}", fields(shape, node, depth - 1)),
        })
        .collect()
}

fn range(node: &Node) -> String {
    let (mut least, mut most) = (String::new(), String::new());
    for limit in &node.limits {
        match limit {
            Limit::AtLeast(value) => least = value.to_string(),
            Limit::AtMost(value) => most = value.to_string(),
            _ => {}
        }
    }
    if least.is_empty() && most.is_empty() { least } else { format!(" {least}..{most}") }
}
