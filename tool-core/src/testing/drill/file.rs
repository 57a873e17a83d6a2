//! Reads expectations from a TOML file.

use std::fs;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::{DrillError, Scenario, Statement};
use crate::testing::Expect;
use crate::{ErrorKind, Status};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    expect: Vec<Spanned<Written>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    tool: Spanned<String>,
    fault: Spanned<FaultName>,
    status: Option<Status>,
    error_type: Option<ErrorKind>,
    source: Option<String>,
    attempts: Option<u32>,
    outcome_unknown: Option<bool>,
    model_reads: Option<String>,
    person_reads: Option<String>,
    within: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a fault is a string or an HTTP status")]
enum FaultName {
    Text(String),
    Status(u16),
}

/// The bytes that are wrong, and how.
type Mistake = (Range<usize>, String);

pub fn read(path: &Path, check_name: impl Fn(&str) -> Result<(), DrillError>) -> Result<Vec<Statement>, DrillError> {
    let text = fs::read_to_string(path).map_err(|reason| DrillError::Read { path: path.into(), reason })?;
    // The parser would keep a carriage return inside a string of several lines.
    let text = text.replace("\r\n", "\n");
    let file =
        toml::from_str::<File>(&text).map_err(|error| (error.span().unwrap_or_default(), error.message().into()));
    let statements = file.and_then(|file| file.expect.into_iter().map(|table| statement(table, &check_name)).collect());
    statements.map_err(|(span, message)| {
        let line = text.as_bytes()[..span.start].split(|byte| *byte == b'\n').count();
        DrillError::Mistake { path: path.into(), line, message }
    })
}

fn statement(
    table: Spanned<Written>,
    check_name: impl Fn(&str) -> Result<(), DrillError>,
) -> Result<Statement, Mistake> {
    let (span, written) = (table.span(), table.into_inner());
    check_name(written.tool.get_ref()).map_err(|error| (written.tool.span(), error.to_string()))?;
    let scenario: Result<Scenario, _> = match written.fault.get_ref() {
        FaultName::Text(text) => text.parse(),
        FaultName::Status(status) => status.to_string().parse(),
    };
    let scenario = scenario.map_err(|error| {
        let named = Scenario::NAMED.map(|named| format!("`{named}`")).join(", ");
        (written.fault.span(), format!("{error}; or one of {named}"))
    })?;
    let within = written.within.map(|within| {
        humantime::parse_duration(within.get_ref()).map_err(|error| (within.span(), format!("`within`: {error}")))
    });
    let expect = Expect {
        status: written.status,
        error_type: written.error_type,
        source: written.source,
        attempts: written.attempts,
        outcome_unknown: written.outcome_unknown,
        model_reads: Vec::from_iter(written.model_reads),
        person_reads: Vec::from_iter(written.person_reads),
    };
    if expect == Expect::default() && within.is_none() {
        return Err((span, "this expects nothing: give it a `status` or another condition".into()));
    }
    Ok(Statement { tool: written.tool.into_inner(), scenario, expect, within: within.transpose()? })
}
