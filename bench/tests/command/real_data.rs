//! Crowds on real levels, found at `$THRONG_DATA` or in `../shared/data` beside the checkout.
//! `./dev test --long` leaves modules of this name out where there are no data.

use std::path::{Path, PathBuf};

use throng::{NavMesh, NavMeshData, NavMeshQueryFilter};

use crate::support::Folder;

fn data_file(name: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let path = std::env::var_os("THRONG_DATA").map_or_else(beside, PathBuf::from).join(name);
    path.canonicalize().unwrap_or_else(|_| {
        panic!("{} is missing: set THRONG_DATA to the folder of the real data", path.display())
    })
}

/// Agents stay on the mesh, and after `seconds` at least `share` of them have arrived somewhere.
fn wander(level: &str, within: &str, agents: u64, seconds: u32, share: f64) {
    let level = data_file(level);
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
    ($($name:ident: $($argument:expr),*;)*) => {$(
        #[test]
        #[ignore = "needs the real data"]
        fn $name() {
            wander($($argument),*);
        }
    )*};
}

wandering_tests! {
    agents_cross_the_dungeon: "levels/dungeon.obj", "", 200, 240, 0.9;
    agents_cross_the_test_level: "levels/nav_test.obj", "", 200, 240, 0.9;
    agents_cross_hills_far_from_the_origin: "levels/undulating.obj", "", 200, 240, 0.9;
    agents_cross_a_level_with_floors: "levels/zdm2.glb", "", 200, 240, 0.9;
    agents_cross_the_town: "levels/truck_town/town_model.gltf", "within = { min = [-60, -10, -60], max = [60, 20, 60] }", 200, 240, 0.9;
    twenty_thousand_cross_berlin: "movingai/Berlin_0_512.map", "", 20_000, 300, 0.5;
}
