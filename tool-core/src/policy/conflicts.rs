//! What `#[tool]` refuses at compile time, checked again for policies that were made or tuned at run time.

use std::time::Duration;

use super::{Effect, Policy, Threshold};

/// Sums of durations under this cannot overflow an instant.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// What a tool has beside its policy that the policy must agree with.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub fallback: bool,
    pub reconcile: bool,
    pub optional_fields: bool,
}

impl Policy {
    /// The first thing that is wrong with this policy on the tool `name`, with its repair.
    pub(crate) fn conflict(&self, name: &str, links: Links) -> Option<&'static str> {
        let effect = self.implied_effect(links.fallback, links.reconcile);
        let substitutes =
            links.fallback || links.optional_fields || self.stale.is_some() || !self.alternatives.is_empty();
        let guards_write = links.reconcile || !self.once_per.is_empty();
        let (counts, durations) = self.amounts();
        let percent =
            self.breaker.iter().any(|breaker| matches!(breaker.after, Threshold::Percent { percent: 101.., .. }));
        let has_own_timeout = self.timeout != Self::default().timeout;
        [
            (counts.contains(&0) || durations.contains(&Duration::ZERO), "a limit or duration is zero: give it a value above zero, or leave it out"),
            (durations.iter().any(|duration| *duration > LONGEST), "a duration is over ten years: shorten it"),
            (percent, "a breaker cannot open at more than 100%"),
            (self.retry.base > self.retry.cap, "the retry's `base` is above its `cap`: lower it or raise the cap"),
            (has_own_timeout && self.deadline.is_some_and(|deadline| self.timeout > deadline), "`timeout` is above `deadline`: lower it or raise the deadline"),
            (self.critical && substitutes, "a `critical` tool has no fallback, stale cache, alternatives or optional fields"),
            (self.stale.is_some() && effect != Effect::Read, "`stale` would answer for a write that never ran: remove it"),
            (self.approval && self.stale.as_ref().is_some_and(|stale| stale.refresh), "`refresh` would run the tool without `approval`: remove one of them"),
            (guards_write && !effect.writes(), "`reconcile` and `once_per` guard writes: declare the tool `write`"),
            (effect == Effect::Repeatable && names_a_change(name), "its name says that it changes something, and it may be run again: state `read`, `idempotent` or `write`"),
        ]
        .into_iter()
        .find_map(|(is_broken, message)| is_broken.then_some(message))
    }

    fn amounts(&self) -> (Vec<usize>, Vec<Duration>) {
        let mut counts: Vec<u32> = self.concurrency.into_iter().collect();
        let mut durations = vec![self.timeout, self.retry.base, self.retry.cap];
        durations.extend(self.deadline);
        durations.extend(self.stale.as_ref().map(|stale| stale.max_age));
        counts.extend(self.rate.map(|rate| rate.count));
        durations.extend(self.rate.map(|rate| rate.per));
        if let Some(breaker) = &self.breaker {
            let (count, per) = match breaker.after {
                Threshold::Count(rate) => (rate.count, rate.per),
                Threshold::Percent { percent, per } => (percent, per),
            };
            counts.extend([count, breaker.probes]);
            durations.extend([per, breaker.open]);
        }
        (counts.into_iter().map(|count| count as usize).chain([self.max_output]).collect(), durations)
    }
}

/// Whether `name` starts or ends with a verb of change.
pub(crate) fn names_a_change(name: &str) -> bool {
    const VERBS: &[&str] = &toolwright_macros::change_verbs!();
    let words = heck::ToSnakeCase::to_snake_case(name);
    let mut words = words.split('_');
    [words.next(), words.next_back()].into_iter().flatten().any(|word| VERBS.contains(&word))
}
