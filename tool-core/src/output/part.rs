//! A piece of a result that can fail by itself.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::recording;
use crate::failure::ToolError;

/// Marks a part in an output schema, so that the clauses can use its serialized name.
pub(crate) const PART_KEYWORD: &str = "x-toolwright-part";

/// A field of a tool's output that may fail while the rest is kept.
///
/// ```
/// use toolwright::{Part, ToolError, tool};
///
/// #[derive(serde::Serialize, schemars::JsonSchema)]
/// struct Weather {
///     celsius: f64,
///     forecast: Part<Vec<f64>>,
/// }
///
/// /// The weather here.
/// #[tool(read, optional_fields = [forecast])]
/// async fn weather() -> Weather {
///     Weather { celsius: 17.0, forecast: Part::failed(ToolError::timeout("no forecast yet")) }
/// }
/// ```
///
/// The model reads `{"celsius":17.0,"forecast":null,"forecast_error":"timeout: no forecast yet"}`. A list of parts
/// keeps its good items and names the others. A failed part that is not in `optional_fields` fails the call.
#[derive(Clone, Debug)]
pub struct Part<T>(Result<T, FailedPart>);

#[derive(Clone, Debug)]
pub(crate) struct FailedPart {
    pub error: ToolError,
    pub name: Option<String>,
    pub is_listed: bool,
}

impl<T> Part<T> {
    /// A part that is there.
    pub fn ok(value: T) -> Self {
        Self(Ok(value))
    }

    /// A part that is missing, and why.
    pub fn failed(error: impl Into<ToolError>) -> Self {
        Self(Err(FailedPart { error: error.into(), name: None, is_listed: false }))
    }

    /// What to call this item of a list if it is missing, instead of by its position.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        if let Err(failed) = &mut self.0 {
            failed.name = Some(name.into());
        }
        self
    }

    /// The value, or why it is missing.
    pub fn as_result(&self) -> Result<&T, &ToolError> {
        self.0.as_ref().map_err(|failed| &failed.error)
    }

    /// The value, or why it is missing.
    pub fn into_result(self) -> Result<T, ToolError> {
        self.0.map_err(|failed| failed.error)
    }
}

impl<T, E: Into<ToolError>> From<Result<T, E>> for Part<T> {
    fn from(result: Result<T, E>) -> Self {
        result.map_or_else(Self::failed, Self::ok)
    }
}

/// Anywhere but in a tool's result, a failed part is written as `{"error":"<kind>"}`.
impl<T: Serialize> Serialize for Part<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let failed = match &self.0 {
            Ok(value) => return value.serialize(serializer),
            Err(failed) => failed,
        };
        let marker = recording::add(|recording| {
            recording.parts.push(failed.clone());
            recording::marker(recording.parts.len() - 1)
        });
        match marker {
            Some(marker) => serializer.serialize_str(&marker),
            None => serializer.collect_map([("error", failed.error.kind())]),
        }
    }
}

impl<T: JsonSchema> JsonSchema for Part<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Part_of_{}", T::schema_name()).into()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("toolwright::Part<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = generator.subschema_for::<Option<T>>();
        schema.insert(PART_KEYWORD.into(), true.into());
        schema
    }
}

/// The type of a field that `optional_fields` may list.
#[diagnostic::on_unimplemented(
    message = "a field in `optional_fields` must be a `Part`, and this one is `{Self}`",
    label = "not a `Part`",
    note = "declare it as `Part<T>` or `Vec<Part<T>>`: unlike an `Option`, a part says why it is missing"
)]
pub trait MayFailAlone {
    /// Lets this part fail without failing the call.
    fn allow(&mut self);
}

#[diagnostic::do_not_recommend]
impl<T> MayFailAlone for Part<T> {
    fn allow(&mut self) {
        if let Err(failed) = &mut self.0 {
            failed.is_listed = true;
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T> MayFailAlone for Vec<Part<T>> {
    fn allow(&mut self) {
        self.iter_mut().for_each(Part::allow);
    }
}

/// A part that was not always asked for.
#[diagnostic::do_not_recommend]
impl<T: MayFailAlone> MayFailAlone for Option<T> {
    fn allow(&mut self) {
        self.iter_mut().for_each(T::allow);
    }
}
