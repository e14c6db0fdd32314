//! Crowds on real levels, found at `$THRONG_DATA` or in `../shared/data` beside the checkout.
//! `./dev test --long` leaves modules of this name out where there are no data.

use std::path::{Path, PathBuf};

use throng::{NavMesh, NavMeshData, NavMeshQueryFilter};

use crate::support::Folder;

pub fn data_file(name: &str) -> PathBuf {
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

#[test]
#[ignore = "needs the real data"]
fn agents_keep_wandering_over_the_drops_and_jumps_of_an_arena() {
    let scene = "duration = 240\n[level]\nfile = 'a.navmesh'\n[[group]]\ncount = 200\nto = 'random'\non_arrival = 'wander'";
    let folder = Folder::with(&[("a.toml", scene)]);
    let mut bake = folder.command("bake -o a.navmesh --drop-height 5 --jump-distance 3");
    assert!(bake.arg(data_file("levels/zdm2.glb")).output().unwrap().status.success());
    assert_eq!(folder.json("run a.toml --no-quality --csv a.csv --every 10")["arrived"], 200);
    let (rows, mut blocked_for) = (folder.rows("a.csv"), [0; 200]);
    assert!(rows.iter().filter(|row| row.status == "on_link").count() > 500);
    for frame in rows.chunks(200) {
        for (index, row) in frame.iter().enumerate() {
            blocked_for[index] = if row.status == "blocked" { blocked_for[index] + 10 } else { 0 };
            assert!(blocked_for[index] < 60 * 30, "agent {index} is stuck at {}", row.position);
            for other in
                frame[..index].iter().filter(|other| ![row, other].iter().any(|row| row.status == "on_link"))
            {
                let offset = other.position - row.position;
                assert!(
                    offset.y.abs() > 1.5 || offset.with_y(0.0).length() > 0.95,
                    "{} on tick {}",
                    row.id,
                    row.tick
                );
            }
        }
    }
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
