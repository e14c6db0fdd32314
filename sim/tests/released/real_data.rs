//! Real levels are known again in another bake, and told from each other.

use std::path::PathBuf;

use throng::{AgentSettings, Crowd, CrowdError, Level, NavMesh, NavMeshBuildSettings, Snapshot};

const LEVELS: [&str; 8] = [
    "levels/dungeon.obj",
    "levels/nav_test.obj",
    "levels/undulating.obj",
    "levels/zdm2.glb",
    "movingai/arena.map",
    "movingai/8room_000.map",
    "movingai/maze512-1-0.map",
    "movingai/Berlin_0_512.map",
];
const RADIUS: f32 = 0.4;

fn load(name: &str) -> Level {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    Level::load(std::env::var_os("THRONG_DATA").map_or_else(beside, PathBuf::from).join(name)).unwrap()
}

fn crowd_on(mesh: &NavMesh) -> Crowd {
    let (mut crowd, any) = (Crowd::new(mesh.clone()), Default::default());
    for seed in 0..200 {
        let start = mesh.random_point(seed, &any).unwrap();
        let agent = crowd.spawn(start.position, &AgentSettings::default().with_radius(RADIUS)).unwrap();
        let goal = mesh.random_reachable_point(start, seed + 1000, &any).unwrap();
        crowd.agent_mut(agent).unwrap().set_destination(goal.position).unwrap();
    }
    (0..60).for_each(|_| crowd.step(1.0 / 30.0).unwrap());
    crowd
}

#[test]
#[ignore = "needs the real data"]
fn a_save_opens_on_other_bakes_of_its_level_and_on_no_other_level() {
    let settings = NavMeshBuildSettings::default().with_radius(RADIUS);
    let levels = LEVELS.map(load);
    let meshes = levels.each_ref().map(|level| NavMesh::bake(level, &settings).unwrap());
    for ((name, level), mesh) in LEVELS.into_iter().zip(&levels).zip(&meshes) {
        let saved = Snapshot::from_bytes(&crowd_on(mesh).snapshot().to_bytes()).unwrap();
        for other in [
            settings.clone().with_cell_size(RADIUS / 5.0),
            settings.clone().with_cell_size(RADIUS / 2.0),
            settings.clone().with_cell_size(RADIUS * 0.75),
            settings.clone().with_tile_size(100).with_height_mesh(true),
        ] {
            let mut crowd = Crowd::new(NavMesh::bake(level, &other).unwrap());
            assert_eq!(crowd.restore(&saved), Ok(()), "{name} with {other:?}");
            let on_mesh = crowd.agents().filter(|agent| agent.is_on_mesh()).count();
            assert!(on_mesh == 200, "{name} with {other:?}: {on_mesh}");
        }
        for (other_name, other) in LEVELS.into_iter().zip(&meshes).filter(|(other, _)| *other != name) {
            let refusal = Crowd::new(other.clone()).restore_onto_edited_level(&saved).err();
            assert!(matches!(refusal, Some(CrowdError::SnapshotOfAnotherMesh(_))), "{name} on {other_name}");
        }
    }
}
