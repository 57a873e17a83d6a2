#!/usr/bin/env bash
# Runs the tests that are too slow for `cargo test`: the long simulation, and memory over a million calls.
set -euo pipefail

cargo test --workspace --test simulation --test load -- --ignored --nocapture | tee target/load.log
# A test that was renamed or lost its mark would leave nothing to run.
test "$(grep -c '^test result: ok. 1 passed' target/load.log)" = 2
