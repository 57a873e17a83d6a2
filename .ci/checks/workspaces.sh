#!/usr/bin/env bash
# Lints the benchmarks and the fuzz target, which are workspaces of their own.
set -euo pipefail

# One target directory, since they share most of their dependencies with the main workspace.
export CARGO_TARGET_DIR=$PWD/target
git ls-files 'benches/*Cargo.toml' 'fuzz/Cargo.toml' | while read -r manifest; do
    cargo fmt --manifest-path "$manifest" --check
    # The rig that we time against declares a newer Rust than it needs.
    cargo clippy --manifest-path "$manifest" --all-targets --locked --ignore-rust-version -- --deny warnings
done
