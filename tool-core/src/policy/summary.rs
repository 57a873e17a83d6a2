//! A policy in one line, spelled like its options.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use humantime::format_duration;

use super::{Effect, Policy, Rate, Threshold};

impl Display for Policy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let list =
            |label: &str, names: &[String]| (!names.is_empty()).then(|| format!("{label} [{}]", names.join(", ")));
        let options = [
            Some(self.effect.to_string()),
            self.critical.then(|| "critical".into()),
            self.approval.then(|| "approval".into()),
            (self.retry.times > 0).then(|| format!("retry {}", self.retry.times)),
            Some(format!("timeout {}", format_duration(self.timeout))),
            self.deadline.map(|deadline| format!("deadline {}", format_duration(deadline))),
            self.breaker.as_ref().map(|breaker| format!("breaker {}", breaker.after)),
            self.rate.map(|rate| format!("rate {rate}")),
            self.concurrency.map(|limit| format!("concurrency {limit}")),
            self.stale.as_ref().map(|stale| format!("stale {}", format_duration(stale.max_age))),
            list("once_per", &self.once_per),
            list("alternatives", &self.alternatives),
        ];
        f.write_str(&options.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "read",
            Self::Idempotent => "idempotent",
            Self::Write => "write",
            Self::Unstated => "effect not stated",
            Self::Repeatable => "may run again",
        })
    }
}

impl Display for Rate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.count, window(self.per))
    }
}

impl Display for Threshold {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(rate) => rate.fmt(f),
            Self::Percent { percent, per } => write!(f, "{percent}%/{}", window(*per)),
        }
    }
}

fn window(length: Duration) -> String {
    match length.as_millis() {
        1_000 => "s".into(),
        60_000 => "min".into(),
        3_600_000 => "h".into(),
        _ => format_duration(length).to_string(),
    }
}
