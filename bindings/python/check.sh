#!/usr/bin/env bash
# Lints the binding, installs it into a fresh environment outside the checkout, and tests it there.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$here/../../target PYTHONDONTWRITEBYTECODE=1

# It takes the main workspace's versions of all that it shares with that.
cp ../../Cargo.lock .
python3 -m venv "$scratch/venv"
PATH=$scratch/venv/bin:$PATH
pip install --quiet --no-compile 'maturin>=1.9.4,<2' 'ruff==0.14.*' mypy pytest joblib numpy
maturin build --quiet --profile dev --out "$scratch"
pip install --quiet "$scratch"/*.whl

cargo fmt --check
cargo clippy -- -D warnings
ruff check --no-cache --quiet --extend-select ANN .
cd "$scratch"
mypy --strict --package throng
python -m mypy.stubtest throng
pytest --quiet -p no:cacheprovider "$here/tests"
