//! The tour, run as a user would.

use std::process::Command;

#[test]
fn the_tour_shows_each_way_that_a_call_can_go() {
    let tour = Command::new(env!("CARGO_BIN_EXE_tour")).output().unwrap();
    let shown = String::from_utf8(tour.stdout).unwrap();
    let scenes: Vec<_> = shown.split("== ").skip(1).collect();
    let expected = [
        "\"maximum\":14",
        "Never invent",
        "\"path\":\"/days\"",
        "429 rate_limited → wait",
        "forecast_error",
        "\"degraded\"",
        "breaker open",
        "circuit_open",
    ];
    assert_eq!((tour.status.code(), scenes.len()), (Some(0), expected.len()));
    for (scene, expected) in scenes.iter().zip(expected) {
        assert!(scene.contains(expected), "no {expected} in {scene}");
    }
    assert!(scenes[2..].iter().all(|scene| scene.contains("  model ") && scene.contains("  person ")));
}
