#!/usr/bin/env bash
# Formatting, lints and tests of both bindings. The first run builds a part of Bevy.
set -euo pipefail
cd "$(dirname "$0")"

for binding in c bevy; do
  (
    cd "$binding"
    cargo fmt --check
    cargo clippy --all-targets -- -D warnings
    cargo test
  )
done
