//! Crowds on real levels, found at `$THRONG_DATA` or in `../shared/data` beside the checkout.

use std::io::Write;
use std::path::{Path, PathBuf};

use throng::{NavMesh, NavMeshData, NavMeshQueryFilter};

use crate::support::Folder;

fn data_file(test: &str, name: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let found =
        std::env::var_os("THRONG_DATA").map_or_else(beside, PathBuf::from).join(name).canonicalize().ok();
    if found.is_none() {
        // Not `eprintln!`, which the test harness would swallow.
        std::io::stderr().write_all(format!("skipped: {test} needs {name}\n").as_bytes()).unwrap();
    }
    found
}

/// Agents stay on the mesh, and after `seconds` at least `share` of them have arrived somewhere.
fn wander(test: &str, level: &str, within: &str, agents: u64, seconds: u32, share: f64) {
    let Some(level) = data_file(test, level) else { return };
    let scene = format!(
        "duration = {seconds}\n[level]\nfile = 'a.navmesh'\n\
         [[group]]\ncount = {agents}\nto = 'random'\non_arrival = 'wander'\n{within}"
    );
    let folder = Folder::with(&[("a.toml", &scene)]);
    assert!(folder.command("bake -o a.navmesh").arg(level).output().unwrap().status.success());
    let report = folder.json("run a.toml --no-quality --csv a.csv --every 300");
    let mesh = NavMesh::from(NavMeshData::load(folder.path("a.navmesh")).unwrap());
    for row in folder.rows("a.csv") {
        let is_on_mesh = mesh.sample(row.position, 0.02, &NavMeshQueryFilter::default()).is_some();
        assert!(is_on_mesh, "agent {} is off the mesh at {} on tick {}", row.id, row.position, row.tick);
    }
    assert!(report["arrived"].as_f64().unwrap() >= share * agents as f64, "{report}");
}

macro_rules! wandering_tests {
    ($($(#[$attribute:meta])* $name:ident: $($argument:expr),*;)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            wander(stringify!($name), $($argument),*);
        }
    )*};
}

wandering_tests! {
    agents_cross_the_dungeon: "levels/dungeon.obj", "", 200, 240, 0.9;
    agents_cross_the_test_level: "levels/nav_test.obj", "", 200, 240, 0.9;
    agents_cross_hills_far_from_the_origin: "levels/undulating.obj", "", 200, 240, 0.9;
    agents_cross_a_level_with_floors: "levels/zdm2.glb", "", 200, 240, 0.9;
    #[ignore = "slow; ./dev test --long runs it"]
    agents_cross_the_town: "levels/truck_town/town_model.gltf", "within = { min = [-60, -10, -60], max = [60, 20, 60] }", 200, 240, 0.9;
    #[ignore = "slow; ./dev test --long runs it"]
    twenty_thousand_cross_berlin: "movingai/Berlin_0_512.map", "", 20_000, 300, 0.5;
}
