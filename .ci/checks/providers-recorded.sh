#!/usr/bin/env bash
# Answers recorded responses of real services, and exports the tool lists that Anthropic's strict mode has judged.
set -euo pipefail

recorded=${TOOLWRIGHT_SHARED:-../shared}/recorded
if [[ ! -d $recorded ]]; then
    echo "NOT CHECKED: there is no recorded traffic at $recorded. Set TOOLWRIGHT_SHARED to the folder that holds it."
    exit
fi
TOOLWRIGHT_RECORDED=$(realpath "$recorded") \
    cargo test --quiet --workspace --test providers -- --ignored --nocapture recorded::
