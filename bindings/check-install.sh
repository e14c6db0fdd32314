#!/usr/bin/env bash
# Checks, outside the checkout, the three ways that people get Throng. It sees only what is committed.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A new user has no flags set. One target folder spares building the dependencies three times.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_RUSTFLAGS CXXFLAGS RECAST_VENDOR
export CARGO_TARGET_DIR=$scratch/target
# What is checked is the packaging. `./dev pinned` checks an optimised build.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0
git init --quiet --initial-branch main source
git -C "$checkout" archive HEAD | tar -x -C source
git -C source add --all
git -C source -c user.name=check -c user.email=check@localhost commit --quiet --message "The tree under test"
url=file://$scratch/source

fail() {
  echo "check-install: $*" >&2
  exit 1
}

# Runs the city with the command installed under $1, and prints the hash that it ends on.
city_hash() {
  "$1/bin/throng" run city --agents 500 --ticks 30 --json |
    grep -Eo '"hash": *"[0-9a-fx]+"' || fail "the command in $1 did not run the city"
}

install_from_git() {
  cargo install --quiet --git "$url" throng-bench --root from-git
}

install_from_packages() {
  local crate name patches=()
  cargo package --quiet --no-verify --manifest-path source/Cargo.toml \
    -p throng-avoidance -p throng-nav -p throng -p throng-bench
  for name in throng-avoidance throng-nav throng throng-bench; do
    crate=("$CARGO_TARGET_DIR/package/$name"-[0-9]*.crate)
    mkdir -p "packages/$name"
    tar -xzf "${crate[0]}" --strip-components 1 -C "packages/$name"
    # The unpacked libraries stand in for the registry's.
    [[ $name == throng-bench ]] || patches+=(--config "patch.crates-io.$name.path='$scratch/packages/$name'")
  done
  cargo install --quiet --path packages/throng-bench --root from-packages "${patches[@]}"
}

run_new_project() {
  local program
  cargo new --quiet --vcs none game
  echo "throng = { git = \"$url\" }" >>game/Cargo.toml
  mkdir game/src/bin
  awk '/^```$/ { inside = 0 } inside; /^```rust$/ { inside = 1 }' source/README.md >game/src/main.rs
  cat >game/src/bin/simd.rs <<'EOF'
fn main() {
    let simd = throng::Crowd::without_mesh().simd();
    println!("{simd}");
    assert_ne!(simd, throng::Simd::Scalar);
    #[cfg(target_arch = "x86_64")]
    {
        assert!(!is_x86_feature_detected!("avx2") || simd != throng::Simd::Portable);
        assert!(!is_x86_feature_detected!("avx512vbmi2") || simd == throng::Simd::Avx512);
    }
}
EOF
  cat >game/src/bin/stack.rs <<'EOF'
use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings, Simd};

fn walk(simd: Simd) -> Result<(), Box<dyn std::error::Error>> {
    let mut level = Level::new();
    level.add_box([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0]);
    level.add_box([-1.0, 0.0, -4.0], [1.0, 3.0, 4.0]);
    let mut crowd = Crowd::new(NavMesh::bake(&level, &NavMeshBuildSettings::default())?);
    crowd.configure(&crowd.settings().clone().with_threads(1).with_simd(simd))?;
    for z in -5..5 {
        let agent = crowd.spawn([-3.0, 0.0, 1.2 * z as f32], &AgentSettings::default())?;
        crowd.agent_mut(agent)?.set_destination([5.0, 0.0, 0.0])?;
    }
    for _ in 0..60 {
        crowd.step(1.0 / 30.0)?;
    }
    assert!(crowd.positions().iter().any(|position| position.x > -1.0));
    Ok(())
}

// Unoptimised, and on the stack that macOS gives a thread.
fn main() {
    for simd in Simd::available() {
        let thread = std::thread::Builder::new().name(simd.to_string()).stack_size(512 << 10);
        thread.spawn(move || walk(simd).unwrap()).unwrap().join().unwrap();
    }
}
EOF
  for program in game simd stack; do
    cargo run --quiet --release --manifest-path game/Cargo.toml --bin "$program"
  done
}

install_from_git
from_git=$(city_hash from-git)
echo "check-install: the install from git runs the city"
install_from_packages
from_packages=$(city_hash from-packages)
[[ $from_packages == "$from_git" ]] || fail "the installs differ: $from_git, $from_packages"
echo "check-install: the install from the packages runs it to the same hash"
run_new_project
echo "check-install: a new project runs the first crowd at the best SIMD level, and on a small stack at each"
