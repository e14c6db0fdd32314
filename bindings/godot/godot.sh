#!/usr/bin/env bash
# Runs Godot 4.6 or later: $GODOT if that is set, or else Debian's, which it unpacks under target/ and does not install.
set -euo pipefail
[[ -z ${GODOT:-} ]] || exec "$GODOT" "$@"
home=$(cd "$(dirname "$0")/../.." && pwd)/target/tools/godot

unpack() {
  local mirror package apt=$home/apt
  # shellcheck disable=SC2016 # apt fills it in.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [[ $mirror ]] || { echo "godot.sh: set GODOT to a Godot 4.6 or later, as apt knows no mirror of Debian" >&2; exit 1; }
  rm -rf "$home"
  mkdir -p "$apt"/{lists,archives}/partial "$apt/none"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >"$apt/sources.list"
  : >"$apt/status"
  local private=(-qq -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts="$apt/none"
    -o Dir::State::Lists="$apt/lists" -o Dir::State::Status="$apt/status" -o Dir::Cache="$apt"
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
  apt-get "${private[@]}" update
  apt-get "${private[@]}" install --yes --download-only --no-install-recommends godot
  for package in "$apt"/archives/*.deb; do
    dpkg -x "$package" "$home/unpacking"
  done
  rm -r "$apt"
  mv "$home/unpacking" "$home/root"
}

[[ -d $home/root ]] || unpack >&2
# It needs a newer C library than the system may have, so it runs on the one that came with it.
libraries=$(echo "$home"/root/usr/lib/*-linux-gnu)
exec "$libraries"/ld-linux-*.so.? --library-path "$libraries:$libraries/pulseaudio" "$home/root/usr/bin/godot" "$@"
