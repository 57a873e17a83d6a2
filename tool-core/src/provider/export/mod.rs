//! From a tool's one schema to the definition that a provider accepts.
//!
//! An export may say less than the schema, which is always enforced here: what a provider refuses moves into a
//! description. What would change a call's meaning is an error.

pub(super) mod limits;
pub(super) mod output;
pub(super) mod root;
pub(super) mod strict;
pub(super) mod transforms;
pub(super) mod walk;

use std::fmt;

use limits::{Census, Limit};
use serde_json::Value;
use walk::{Obstacle, Subject, Transform};

use super::Provider;
use crate::dispatch::Session;
use crate::schema::Object;
use crate::tool::ToolInfo;

/// Why a provider would refuse these tools, or misread them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct ExportError {
    /// The provider that was asked for.
    pub provider: Provider,
    /// The tool that stands in the way. `None` if the provider has no strict mode.
    pub tool: Option<String>,
    /// Where in its arguments, as a JSON Pointer with `*` for any item. Empty for the tool as a whole.
    pub path: String,
    /// What stands in the way.
    pub reason: String,
    /// What to do about it.
    pub way_out: &'static str,
}

impl fmt::Display for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { provider, tool, path, reason, way_out } = self;
        match tool {
            Some(tool) => write!(f, "the tool `{tool}` cannot be exported to {provider}: ")?,
            None => write!(f, "cannot export to {provider}: ")?,
        }
        if !path.is_empty() {
            write!(f, "at `{path}`, ")?;
        }
        write!(f, "{reason}; {way_out}")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    Strict,
}

/// The part of JSON Schema that a provider takes in one mode.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub transforms: &'static [Transform],
    pub limits: &'static [Limit],
}

/// One tool, lowered and ready for its envelope.
pub(super) struct Definition<'a> {
    pub info: &'a ToolInfo,
    pub description: String,
    pub schema: Object,
    pub mode: Mode,
}

impl Definition<'_> {
    /// The name, the description unless it is empty, which some providers refuse, and the schema under `schema_key`.
    pub fn fields(self, schema_key: &str) -> Object {
        let mut fields = Object::from_iter([("name".into(), self.info.name.as_str().into())]);
        if !self.description.is_empty() {
            fields.insert("description".into(), self.description.into());
        }
        fields.insert(schema_key.into(), self.schema.into());
        if self.mode == Mode::Strict {
            fields.insert("strict".into(), true.into());
        }
        fields
    }
}

/// What every dialect starts with.
const COMMON: &[Transform] = &[root::single_object, transforms::spell_out, transforms::trim];

pub(crate) fn export(session: &Session, provider: Provider, mode: Mode) -> Result<Value, ExportError> {
    let refuse = |tool: Option<&ToolInfo>, Obstacle { path, reason, way_out }| ExportError {
        provider,
        tool: tool.map(|tool| tool.name.clone()),
        path,
        reason,
        way_out,
    };
    let format = provider.format();
    let dialect = format
        .dialect(mode)
        .ok_or_else(|| refuse(None, Obstacle::new("it has no strict mode", "export without it")))?;
    let transforms = [COMMON, dialect.transforms].concat();
    let mut census = Census::new(dialect.limits);
    let definitions = session.exported().map(|entry| {
        let (info, subject) = (&entry.info, Subject { entry, repairs: session.registry.settings.repair });
        let mut schema = info.parameters.as_object().cloned().unwrap_or_default();
        walk::lower(&mut schema, subject, &transforms)
            .and_then(|()| census.add(&mut schema))
            .map_err(|obstacle| refuse(Some(info), obstacle))?;
        // Several providers drop or refuse a description at the root of a schema.
        let mut description = info.description.trim().to_owned();
        if let Some(Value::String(more)) = schema.shift_remove("description").filter(|more| *more != description) {
            description = format!("{description}\n{more}").trim().into();
        }
        Ok(format.define(Definition { info, description, schema, mode }, subject))
    });
    Ok(format.list(definitions.collect::<Result<_, _>>()?))
}
