//! How much a provider takes, in one tool or in one request.

use serde_json::Value;

use super::walk::{Lowered, Obstacle, required, walk};
use crate::schema::{Object, keywords};

pub struct Limit {
    pub most: usize,
    /// What is counted, in the plural.
    pub of: &'static str,
    pub per: Per,
    /// How many one schema adds, without those inside it, given its path.
    pub count: fn(&Object, &str) -> usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Per {
    /// One schema within a tool's.
    Value,
    Tool,
    Request,
}

impl Limit {
    pub const fn tools(most: usize) -> Self {
        Self { most, of: "tools", per: Per::Request, count: |_, path| path.is_empty().into() }
    }

    fn exceeded(&self) -> Obstacle {
        let (within, way_out) = match self.per {
            Per::Value => ("", "simplify it, or export without strict mode"),
            Per::Tool => {
                (" in one tool", "split the tool, require more of its parameters, or export without strict mode")
            }
            Per::Request => (" in one request", "offer fewer tools at a time with `Conversation::allow`"),
        };
        Obstacle::new(format!("it goes over the limit of {} {}{within}", self.most, self.of), way_out)
    }
}

/// The running count against each limit.
pub struct Census(Vec<(&'static Limit, usize)>);

impl Census {
    pub fn new(limits: &'static [Limit]) -> Self {
        Self(limits.iter().map(|limit| (limit, 0)).collect())
    }

    /// Counts one more tool's lowered schema.
    pub fn add(&mut self, schema: &mut Object) -> Lowered {
        self.0.iter_mut().filter(|(limit, _)| limit.per == Per::Tool).for_each(|(_, total)| *total = 0);
        walk(schema, "", &mut |schema, path| {
            self.0.iter_mut().try_for_each(|(limit, total)| {
                *total = (limit.count)(schema, path) + if limit.per == Per::Value { 0 } else { *total };
                if *total > limit.most { Err(limit.exceeded()) } else { Ok(()) }
            })
        })
    }
}

pub fn properties(schema: &Object, _: &str) -> usize {
    schema.get("properties").and_then(Value::as_object).map_or(0, Object::len)
}

pub fn optional_properties(schema: &Object, path: &str) -> usize {
    properties(schema, path).saturating_sub(required(schema).len())
}

pub fn unions(schema: &Object, _: &str) -> usize {
    (keywords::union(schema).is_some() || schema.get("type").is_some_and(Value::is_array)).into()
}

/// How deep an object lies, the root being the first level.
pub fn level(schema: &Object, path: &str) -> usize {
    if schema.contains_key("properties") { 1 + path.split('/').skip(1).filter(|step| *step != "*").count() } else { 0 }
}

pub fn constants(schema: &Object, _: &str) -> usize {
    keywords::constants(schema).map_or(0, <[Value]>::len)
}

/// The characters in the names and the constants.
pub fn characters(schema: &Object, _: &str) -> usize {
    let names = ["properties", "$defs"].into_iter().filter_map(|keyword| schema.get(keyword)?.as_object());
    let constants = keywords::constants(schema).unwrap_or_default().iter().filter_map(Value::as_str);
    names.flat_map(Object::keys).map(String::as_str).chain(constants).map(|text| text.chars().count()).sum()
}
