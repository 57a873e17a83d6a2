#!/usr/bin/env bash
# Tests live status in headless Chromium, on a terminal and with the UI protocols' own clients, and lints its
# JavaScript. Screenshots are left in target/ci/web/screenshots.
set -euo pipefail

if [[ -z ${CHROMIUM:-} ]] && ! command -v chromium >/dev/null; then
    apt-get update -qq
    apt-get install -qq --yes --no-install-recommends chromium fonts-inter fonts-wqy-microhei
fi
export CHROMIUM=${CHROMIUM:-$(command -v chromium)}
export PROGRAMS=$PWD/target/debug

# The whole workspace has the features that its tests were built with, so nothing is built twice.
cargo build --locked --workspace --example status-host --bin status

# Node looks for packages beside the files that import them.
mkdir -p target/ci/web
rm -rf target/ci/web/{*.js,assets}
cp -r tests/status/browser/. tool-core/src/web/assets target/ci/web
cd target/ci/web
npm ci --ignore-scripts --no-audit --no-fund
npx eslint --max-warnings 0 .
npx tsc
node --test --test-reporter=spec --test-timeout=300000 ./*.test.js
