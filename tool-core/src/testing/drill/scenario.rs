//! The situations that a drill puts a tool in.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::policy::Effect;
use crate::testing::{Fault, UnknownFault};
use crate::{ErrorKind, ToolInfo};

/// What goes wrong in one call of a drill. Except in a blackout, links work and a stale cache holds a result.
///
/// It displays as, and parses from, its name in snake case, or its [`Fault`]'s text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scenario {
    /// The model sends arguments that the schema forbids.
    BadArguments,
    /// The first attempt meets a 503, and later ones work.
    Blip,
    /// Every attempt of the tool meets this fault.
    Always(Fault),
    /// Each of the tool's `optional_fields` times out.
    MissingPart,
    /// Earlier calls met 503s until the tool's breaker opened.
    OpenBreaker,
    /// The tool, its fallbacks and its `reconcile` tool all answer 503, and nothing is cached.
    Blackout,
}

impl Scenario {
    pub(super) const NAMED: [Self; 5] =
        [Self::BadArguments, Self::Blip, Self::MissingPart, Self::OpenBreaker, Self::Blackout];

    pub(super) fn likely(tool: &ToolInfo) -> Vec<Self> {
        let faults = [
            Fault::status(503),
            ErrorKind::Network.into(),
            Fault::rate_limited(Duration::from_secs(20)),
            Fault::Hang,
            ErrorKind::BadResponse.into(),
            Fault::status(401),
            Fault::status(404),
            Fault::Panic,
        ];
        let has_recourse = !tool.fallbacks.is_empty() || tool.policy.stale.is_some() || tool.reconcile.is_some();
        let mut scenarios = vec![Self::BadArguments, Self::Blip];
        scenarios.extend(faults.map(Self::Always));
        scenarios.extend((tool.policy.effect != Effect::Read).then_some(Self::Always(Fault::LostReply)));
        scenarios.extend([Self::MissingPart, Self::OpenBreaker].into_iter().filter(|it| it.lacks(tool).is_none()));
        scenarios.extend(has_recourse.then_some(Self::Blackout));
        scenarios
    }

    /// The option that `tool` would need for this to happen to it.
    pub(super) fn lacks(&self, tool: &ToolInfo) -> Option<&'static str> {
        match self {
            Self::MissingPart if tool.optional_fields.is_empty() => Some("optional_fields"),
            Self::OpenBreaker if tool.policy.breaker.is_none() => Some("breaker"),
            _ => None,
        }
    }
}

impl<F: Into<Fault>> From<F> for Scenario {
    fn from(fault: F) -> Self {
        Self::Always(fault.into())
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Always(fault) => return fault.fmt(f),
            Self::BadArguments => "bad_arguments",
            Self::Blip => "blip",
            Self::MissingPart => "missing_part",
            Self::OpenBreaker => "open_breaker",
            Self::Blackout => "blackout",
        })
    }
}

impl FromStr for Scenario {
    type Err = UnknownFault;

    fn from_str(text: &str) -> Result<Self, UnknownFault> {
        let named = Self::NAMED.into_iter().find(|named| named.to_string() == text);
        named.map_or_else(|| text.parse().map(Self::Always), Ok)
    }
}
