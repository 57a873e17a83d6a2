//! The seeded simulation keeps every promise, and its audit notices when one is broken.
//!
//! Each test here sets a log subscriber. One that did not could switch the log off for the others.

use toolwright::{ErrorKind, Status};
use toolwright_examples::simulation::{Findings, Mistake, Place, Service, Setup, Trouble, Violation, Workload, run};

const PLACES: [Place; 4] = [Place::Outcome, Place::Event, Place::Log, Place::Store];

#[track_caller]
fn assert_sound(findings: &Findings) {
    let first_cases = findings.violations.iter().map(|(violation, cases)| (violation, cases.len(), &cases[0]));
    assert!(findings.violations.is_empty(), "{:#?}", Vec::from_iter(first_cases));
}

#[test]
fn ten_thousand_calls_with_mixed_faults_keep_every_promise() {
    assert_sound(&run(&Workload::mixed(4, 10_000), Setup::Full, None).unwrap());
}

#[test]
#[ignore = "slow: .ci/checks/load.sh runs it"]
fn a_hundred_thousand_calls_with_mixed_faults_keep_every_promise() {
    let findings = run(&Workload::mixed(1, 100_000), Setup::Full, None).unwrap();
    assert_sound(&findings);

    let mix = [
        (Trouble::Network, 35),
        (Trouble::BadArguments, 25),
        (Trouble::Business, 20),
        (Trouble::RateLimit, 15),
        (Trouble::Parsing, 5),
    ];
    let faults: u32 = findings.troubles.values().sum();
    for (trouble, percent) in mix {
        assert!((findings.troubles[&trouble] * 1_000 / faults).abs_diff(percent * 10) <= 10, "{trouble:?}");
    }
    let Findings { cached, repeated, reconciled, lost_replies, unknown, .. } = findings;
    let exercised =
        [cached, repeated, reconciled, lost_replies, unknown, findings.statuses[&Status::Degraded] - cached]
            .into_iter()
            .chain([findings.statuses[&Status::Partial]])
            .chain([ErrorKind::Cancelled, ErrorKind::CircuitOpen].map(|kind| findings.failures[&kind]))
            .chain(PLACES.map(|place| findings.searched[&place]));
    let exercised = Vec::from_iter(exercised);
    assert!(exercised.iter().all(|count| *count >= 100), "a promise was hardly put to the test: {exercised:?}");
}

#[test]
fn a_seed_gives_the_same_run_twice() {
    let [first, second] = [(); 2].map(|()| run(&Workload::mixed(2, 2_000), Setup::Full, None).unwrap());
    assert_sound(&first);
    assert!(first == second);
}

#[test]
fn a_breaker_spares_a_dead_service() {
    let findings = run(&Workload::outage(1), Setup::Full, None).unwrap();
    assert_sound(&findings);
    assert_eq!(findings.answer_times.len(), 30_000);
    assert!(findings.requests[&Service::Catalog] < 50, "{:?}", findings.requests);
}

#[test]
fn the_audit_notices_each_broken_set_up() {
    for (setup, mistake, expected) in [
        (Setup::PlainLoop, None, &[Violation::AppliedTwice, Violation::RetriedTooEarly][..]),
        (Setup::Full, Some(Mistake::LeakedFutures), &[Violation::NotOneOutcome]),
        (Setup::Full, Some(Mistake::FalsePromises), &[Violation::AppliedTwice, Violation::DeniedWrite]),
        (Setup::Full, Some(Mistake::OneTenantForAll), &[Violation::CrossedUsers]),
        (Setup::Full, Some(Mistake::SilentFallback), &[Violation::Unlabelled]),
        (Setup::Full, Some(Mistake::CarelessKey), &PLACES.map(Violation::Leak)),
    ] {
        let found = Vec::from_iter(run(&Workload::mixed(3, 2_000), setup, mistake).unwrap().violations.into_keys());
        assert!(expected.iter().all(|violation| found.contains(violation)), "{setup:?}, {mistake:?}: {found:?}");
    }
}
