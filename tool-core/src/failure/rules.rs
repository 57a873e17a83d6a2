//! Error rules: what operators have learned about an upstream's failures, kept in a TOML file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::{Cause, ErrorKind};

/// A rules file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// The file cannot be read.
    #[error("cannot read the error rules in {}: {reason}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        reason: io::Error,
    },
    /// The file has a mistake.
    #[error("{}, line {line}: {message}", path.display())]
    Mistake {
        /// The file.
        path: PathBuf,
        /// The line of the mistake, from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    rule: Vec<Spanned<Written>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    tool: Option<Spanned<String>>,
    code: Option<Code>,
    message: Option<Spanned<String>>,
    kind: Option<Spanned<ErrorKind>>,
    advice: Option<Spanned<String>>,
    user_message: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a code is a string or a whole number")]
enum Code {
    Text(String),
    Number(i64),
}

#[derive(Clone)]
struct Rule {
    tool: Option<String>,
    code: Option<String>,
    message: Option<Regex>,
    kind: Option<ErrorKind>,
    advice: Option<String>,
    user_message: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Rules(Vec<Rule>);

/// A byte offset, and what is wrong there.
type Mistake = (usize, String);

impl Rules {
    /// Adds the rules in the file at `path`.
    pub fn load(&mut self, path: &Path, is_tool: impl Fn(&str) -> bool) -> Result<(), RulesError> {
        let text = fs::read_to_string(path).map_err(|reason| RulesError::Read { path: path.into(), reason })?;
        // The parser would keep a carriage return inside a string of several lines.
        let text = text.replace("\r\n", "\n");
        let locate = |(offset, message): Mistake| {
            let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
            RulesError::Mistake { path: path.into(), line, message }
        };
        // More likely a failed export than a wish for no rules.
        if text.trim().is_empty() {
            return Err(locate((0, "the file is empty: if it has no rules yet, say so in a comment".into())));
        }
        let file: File = toml::from_str(&text)
            .map_err(|error| locate((error.span().map_or(0, |span| span.start), error.message().to_owned())))?;
        let first = self.0.len();
        for written in file.rule {
            let start = written.span().start;
            let rule = Rule::check(written, &is_tool).map_err(locate)?;
            // An earlier file may hide a later one's rule on purpose.
            if self.0[first..].iter().any(|earlier| earlier.hides(&rule)) {
                return Err(locate((start, "an earlier rule matches all that this one does: move this one up".into())));
            }
            self.0.push(rule);
        }
        Ok(())
    }

    /// Applies the first rule that matches.
    pub fn apply(&self, tool: &str, cause: Cause) -> Cause {
        // No rule may talk a privacy breach or a cancellation down to something that is retried.
        match self.0.iter().find(|rule| !cause.kind.is_final() && rule.matches(tool, &cause)) {
            Some(Rule { kind, advice, user_message, .. }) => Cause {
                kind: kind.unwrap_or(cause.kind),
                advice: advice.clone(),
                user_message: user_message.clone(),
                ..cause
            },
            None => cause,
        }
    }
}

impl Rule {
    fn check(written: Spanned<Written>, is_tool: impl Fn(&str) -> bool) -> Result<Self, Mistake> {
        let start = written.span().start;
        let Written { tool, code, message, kind, advice, user_message } = written.into_inner();
        if code.is_none() && message.is_none() {
            return Err((start, "this rule matches nothing: give it a `code`, a `message` pattern or both".into()));
        }
        if kind.is_none() && advice.is_none() && user_message.is_none() {
            return Err((start, "this rule changes nothing: give it a `kind`, `advice` or a `user_message`".into()));
        }
        if let Some(tool) = tool.as_ref().filter(|tool| !is_tool(tool.get_ref())) {
            return Err((tool.span().start, format!("there is no tool `{}`", tool.get_ref())));
        }
        let texts = [&message, &advice, &user_message];
        if let Some(blank) = texts.into_iter().flatten().find(|text| text.get_ref().trim().is_empty()) {
            return Err((blank.span().start, "this text is blank: fill it in or leave it out".into()));
        }
        let is_our_own = |kind| matches!(kind, ErrorKind::CircuitOpen | ErrorKind::UnknownTool | ErrorKind::Cancelled);
        if let Some(kind) = kind.as_ref().filter(|kind| is_our_own(*kind.get_ref())) {
            return Err((kind.span().start, format!("no service's failure is `{}`: use another kind", kind.get_ref())));
        }
        let message = message
            .map(|pattern| Regex::new(pattern.get_ref()).map_err(|error| (pattern.span().start, error.to_string())))
            .transpose()?;
        let code = code.map(|code| match code {
            Code::Text(text) => text,
            Code::Number(number) => number.to_string(),
        });
        let [tool, advice, user_message] = [tool, advice, user_message].map(|text| text.map(Spanned::into_inner));
        Ok(Self { tool, code, message, kind: kind.map(Spanned::into_inner), advice, user_message })
    }

    fn conditions(&self) -> [Option<&str>; 3] {
        [self.tool.as_deref(), self.code.as_deref(), self.message.as_ref().map(Regex::as_str)]
    }

    fn hides(&self, later: &Self) -> bool {
        self.conditions().into_iter().zip(later.conditions()).all(|(own, later)| own.is_none() || own == later)
    }

    fn matches(&self, tool: &str, cause: &Cause) -> bool {
        let mut texts = cause.message.iter().chain(&cause.chain);
        self.tool.as_ref().is_none_or(|name| name == tool)
            && (self.code.is_none() || self.code == cause.code)
            && self.message.as_ref().is_none_or(|pattern| texts.any(|text| pattern.is_match(text)))
    }
}
