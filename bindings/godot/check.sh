#!/usr/bin/env bash
# Usage: check.sh ARCHIVE HASHES, or check.sh ARCHIVE --bench [AGENTS...].
# Drops the add-on in ARCHIVE into a copy of the demo, opens that in the editor, and runs the tests or the benchmark.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp -R "$here"/demo/*.* "$here/tests" "$project"
python3 -m zipfile -e "$1" "$project"

# A script that has failed leaves Godot waiting for ever.
godot() { XDG_CONFIG_HOME=$project/.home XDG_DATA_HOME=$project/.home XDG_CACHE_HOME=$project/.home \
  timeout 600 "$here/godot.sh" --headless --path "$project" "$@" 2>&1; }

"$here/godot.sh" --headless --version
godot --editor --quit-after 200 res://demo.tscn >"$project/editor.log" || echo "ERROR: exit $?" >>"$project/editor.log"
if grep -A3 ERROR "$project/editor.log"; then
  echo "check: the editor does not open the demo cleanly" >&2
  exit 1
fi
if [[ $2 == --bench ]]; then
  godot --fixed-fps 60 --script tests/benchmark.gd -- "${@:3}"
else
  godot --fixed-fps 60 --script tests/run.gd -- "$(realpath "$2")" >"$project/tests.log" || true
  grep -q '^all passed' "$project/tests.log" || { cat "$project/tests.log"; exit 1; }
  echo "Godot: $(grep -c '^ok' "$project/tests.log") tests pass"
fi
