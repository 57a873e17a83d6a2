//! Holds what the model and the person were told to what the upstream did.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::Deserialize;
use toolwright::{ErrorKind, Outcome, Status};

use super::Ended;
use super::upstream::{Issued, Reply, Service, Trouble, Truth};
use super::watch::{Place, Watch};
use super::workload::Errand;

/// A promise that was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation {
    /// A call did not end, or did not have exactly one final event.
    NotOneOutcome,
    /// An order was charged twice, or a message sent twice.
    AppliedTwice,
    /// A write was applied, and the model was told for certain that it failed.
    DeniedWrite,
    /// A result was another person's, or answered another question.
    CrossedUsers,
    /// A cached, substituted or partial result lacked its label, or had a wrong one.
    Unlabelled,
    /// A request came before the Retry-After that its call had been given.
    RetriedTooEarly,
    /// A planted secret showed.
    Leak(Place),
}

/// What a run did.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// Each case of each violation.
    pub violations: BTreeMap<Violation, Vec<String>>,
    /// How many calls ended with each status.
    pub statuses: BTreeMap<Status, u32>,
    /// How many calls failed with each kind.
    pub failures: BTreeMap<ErrorKind, u32>,
    /// How many calls began with each fault of the mix.
    pub troubles: HashMap<Trouble, u32>,
    /// How many requests each service got.
    pub requests: HashMap<Service, u32>,
    /// How long each call with a result took, the quickest first.
    pub answer_times: Vec<Duration>,
    /// How many texts were searched for secrets in each place.
    pub searched: HashMap<Place, u32>,
    /// Results from the stale cache.
    pub cached: u32,
    /// Payments that got an earlier call's result.
    pub repeated: u32,
    /// Payments that were sent once, and got their result from `reconcile`.
    pub reconciled: u32,
    /// Writes that were committed, and whose reply was lost.
    pub lost_replies: u32,
    /// Writes that ended as `outcome_unknown`.
    pub unknown: u32,
}

/// A result as the model reads it, with or without the wrapper of a degraded one.
#[derive(Deserialize)]
struct Read {
    source: Option<String>,
    age_s: Option<u64>,
    result: Option<Box<Read>>,
    serial: Option<usize>,
    tracking: Option<Reply>,
    tracking_error: Option<String>,
}

pub(super) fn audit(calls: u32, ended: &[Ended], truth: &Truth, watch: &Watch) -> Findings {
    let mut findings = Findings { lost_replies: truth.lost_replies, ..Findings::default() };
    for ended in ended {
        ended.call.trouble.into_iter().for_each(|trouble| *findings.troubles.entry(trouble).or_default() += 1);
        if let Some(outcome) = &ended.outcome {
            watch.search(Place::Outcome, &format!("{outcome:?}"));
            findings.check_outcome(ended, outcome, truth);
        }
    }
    findings.check_upstream(truth);
    let seen = watch.seen();
    let unended = calls as usize - ended.len();
    findings.check(unended == 0, Violation::NotOneOutcome, || format!("{unended} calls never ended"));
    findings.check(seen.lost_events == 0, Violation::NotOneOutcome, || "the audit lost events".into());
    for id in (0..calls).map(|number| number.to_string()) {
        let count = seen.final_events.get(&id).copied().unwrap_or_default();
        findings.check(count == 1, Violation::NotOneOutcome, || format!("call {id} had {count} final events"));
    }
    seen.leaks.iter().for_each(|(place, text)| findings.check(false, Violation::Leak(*place), || text.clone()));
    findings.searched.clone_from(&seen.searched);
    findings.answer_times.sort();
    findings
}

impl Findings {
    fn check(&mut self, holds: bool, violation: Violation, case: impl FnOnce() -> String) {
        if !holds {
            self.violations.entry(violation).or_default().push(case());
        }
    }

    fn check_upstream(&mut self, truth: &Truth) {
        for (order, charges) in &truth.charges {
            self.check(charges.len() == 1, Violation::AppliedTwice, || format!("{order:?}: {charges:?}"));
        }
        for ((call, service), requests) in &truth.requests {
            *self.requests.entry(*service).or_default() += requests.count;
            let case = || format!("call {call:?} to {service:?}");
            self.check(*service != Service::Mail || requests.commits <= 1, Violation::AppliedTwice, case);
            // Refreshes share one entry, and a part's Retry-After is not its call's.
            let is_bound = call.is_some() && *service != Service::Tracking;
            self.check(!is_bound || requests.too_early == 0, Violation::RetriedTooEarly, case);
        }
    }

    fn check_outcome(&mut self, ended: &Ended, outcome: &Outcome, truth: &Truth) {
        let call = ended.call;
        let case = || format!("{call:?}: {}", outcome.text());
        let requests = |service| truth.requests.get(&(Some(call.number), service));
        *self.statuses.entry(outcome.status()).or_default() += 1;
        if let Some(failure) = outcome.failure() {
            *self.failures.entry(failure.kind()).or_default() += 1;
            self.unknown += u32::from(failure.outcome_unknown);
            let has_written =
                [Service::Payments, Service::Mail].into_iter().filter_map(requests).any(|it| it.commits > 0);
            self.check(
                !has_written || outcome.text().contains(r#""outcome_unknown":true"#),
                Violation::DeniedWrite,
                case,
            );
            return;
        }
        self.answer_times.push(ended.ended - ended.started);
        let read: Read = serde_json::from_str(outcome.text()).expect("the tools answer in JSON");
        let result = read.result.as_deref().unwrap_or(&read);
        let issued = &truth.replies[result.serial.expect("every result has a serial")];
        let parts = result.tracking.iter().map(|tracking| &truth.replies[tracking.serial]);
        self.check(parts.chain([issued]).all(|issued| ended.may_see(issued)), Violation::CrossedUsers, case);

        let is_own = issued.call == Some(call.number);
        let (source, age) = match issued.question.service {
            Service::Catalog | Service::Accounts if !is_own => (Some("cache"), Some(ended.ended - issued.at)),
            Service::Mirror => (Some("list_price"), None),
            _ => (None, None),
        };
        let is_partial = matches!(call.errand, Errand::Orders { .. }) && result.tracking.is_none();
        // A result is stored when its function returns, which its slower part can delay.
        let is_age_right = age.zip(read.age_s).map_or(age.is_none(), |(age, told)| age.as_secs().abs_diff(told) <= 2);
        let is_model_told =
            read.source.as_deref() == source && is_age_right && result.tracking_error.is_some() == is_partial;
        let is_person_told = outcome.user_message().is_some() == (source.is_some() || is_partial);
        self.check(is_model_told && is_person_told, Violation::Unlabelled, case);

        self.cached += u32::from(age.is_some());
        self.repeated += u32::from(call.errand.is_write() && !is_own);
        let asked = requests(Service::Payments).zip(requests(Service::Statements));
        self.reconciled += u32::from(is_own && asked.is_some_and(|(payments, _)| payments.count == 1));
    }
}

impl Ended {
    /// A tenant's users share prices, and nothing else.
    fn may_see(&self, issued: &Issued) -> bool {
        let (owner, reader) = (issued.question.person, self.call.person);
        let is_shared = matches!(self.call.errand, Errand::Price { .. });
        issued.question.errand == self.call.errand && owner.tenant == reader.tenant && (is_shared || owner == reader)
    }
}
