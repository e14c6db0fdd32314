//! On the level baked anew, edited, or replaced by another.

use throng::nav::DataError;
use throng::{
    Crowd, CrowdError, Level, NavMesh, NavMeshBuildSettings, NavMeshData, PathStatus, Snapshot, Vec3,
};

use crate::saves::*;
use crate::{describe, town};

fn every_save() -> impl Iterator<Item = Save> {
    ON_THE_TOWN.into_iter().chain(VERSION_2)
}

fn baked(level: &Level, settings: &NavMeshBuildSettings) -> NavMesh {
    town::assemble(town::bake(level, settings))
}

/// These stand for later bakers: other voxels, other tiles, and ground at another height.
fn other_bakes() -> [NavMesh; 4] {
    let settings = town::settings;
    [
        settings().with_cell_size(0.125),
        settings().with_cell_size(0.2).with_cell_height(0.2),
        settings().with_tile_size(40),
        NavMeshBuildSettings::default().with_height_mesh(true),
    ]
    .map(|settings| baked(&town::town(), &settings))
}

#[track_caller]
fn assert_same_crowd(name: &str, crowd: &Crowd, saved: &Crowd) {
    let is_near = |a: Vec3, b: Vec3| a.distance(b) < 0.35;
    assert_eq!(
        (crowd.tick(), crowd.ids(), crowd.events()),
        (saved.tick(), saved.ids(), saved.events()),
        "{name}"
    );
    assert_same_lines(name, &describe::mesh(crowd.nav_mesh()), &describe::mesh(saved.nav_mesh()));
    assert_same_lines(name, &describe::obstacles(crowd), &describe::obstacles(saved));
    for (agent, saved) in crowd.agents().zip(saved.agents()) {
        let destinations = [agent, saved].map(|agent| agent.destination().unwrap_or(Vec3::splat(1e6)));
        let switches = [agent, saved].map(|agent| {
            let place = (agent.surface(), agent.link().map(|way| way.link), agent.has_arrived());
            (
                agent.settings(),
                agent.target(),
                agent.is_stopped(),
                agent.is_enabled(),
                agent.hand_off().is_some(),
                place,
            )
        });
        assert!(is_near(agent.position(), saved.position()), "{name}: {agent:?} was {saved:?}");
        assert!(is_near(destinations[0], destinations[1]), "{name}: {agent:?} was {saved:?}");
        assert_eq!(switches[0], switches[1], "{name}: {agent:?}");
    }
}

#[test]
fn every_snapshot_opens_on_the_level_baked_at_load() {
    let today = baked(&town::town(), &town::settings());
    for mesh in other_bakes().into_iter().chain([today]) {
        for save in every_save() {
            assert_eq!(save.snapshot().has_same_bake(&mesh), mesh.identity() == stored_mesh().identity());
            let mut crowd = save.open(mesh.clone());
            assert_eq!(crowd.nav_mesh().identity(), mesh.identity());
            assert_same_crowd(save.name, &crowd, &save.open(stored_mesh()));
            assert_finishes(save.name, &mut crowd);
        }
    }
}

#[test]
fn a_crowd_on_a_new_bake_saves_and_replays_bit_for_bit_again() {
    let [mesh, ..] = other_bakes();
    for save in every_save() {
        let mut crowd = save.open(mesh.clone());
        let mut copy =
            Crowd::from_snapshot(mesh.clone(), &Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap())
                .unwrap();
        for _ in 0..120 {
            [&mut crowd, &mut copy].into_iter().for_each(|crowd| crowd.step(DT).unwrap());
            assert_eq!(crowd.state_hash(), copy.state_hash(), "{}", save.name);
        }
    }
}

#[test]
fn a_mesh_state_opens_on_the_level_baked_at_load() {
    for mesh in other_bakes() {
        let mesh = mesh.with_state(MESH_STATE).unwrap();
        assert_same_lines("town.state", &describe::mesh(&mesh), include_str!("v1/town.state.txt"));
        assert!(mesh.locate([-7.0, 0.0, -8.0], &Default::default()).is_err(), "the carver's hole is open");
        let to_the_island = mesh.find_path([0.0, 0.0, 2.0], [17.0, 0.0, 0.0], &Default::default()).unwrap();
        assert_eq!(to_the_island.status(), PathStatus::Complete);
    }
}

/// Without the island, and with a wall where the group of `ORDERS` rests.
fn edited_town() -> NavMesh {
    let mut level = town::town();
    level.sources.remove(1);
    level.add_box([-17.2, 0.0, 0.0], [-16.8, 3.0, 6.0]);
    baked(&level, &town::settings())
}

#[test]
fn on_an_edited_level_agents_find_their_ground_and_the_rest_are_reported() {
    let [orders, ..] = VERSION_2;
    for save in [ORDERS, orders] {
        let (saved, mut crowd) = (save.open(stored_mesh()), Crowd::new(edited_town()));
        let report = crowd.restore_onto_edited_level(&save.snapshot()).unwrap();
        let who = |holds: fn(Vec3) -> bool| -> Vec<_> {
            saved
                .agents()
                .filter(|agent| agent.is_on_mesh() && holds(agent.position()))
                .map(|agent| agent.id())
                .collect()
        };
        let (on_the_island, in_the_wall) =
            (who(|at| at.x > 11.0), who(|at| (at.x + 17.0).abs() < 0.18 && (1.0..5.0).contains(&at.z)));
        assert!(on_the_island.len() == 1 && !in_the_wall.is_empty());
        assert_eq!((crowd.ids(), &report.off_mesh), (saved.ids(), &on_the_island), "{}", save.name);
        assert!(
            in_the_wall
                .iter()
                .chain(&report.moved)
                .all(|id| report.moved.contains(id) && crowd.agent(*id).unwrap().is_on_mesh())
        );
        assert!(report.lost_destination.contains(&on_the_island[0]));

        // The game decides what becomes of those who are reported.
        let mut stranded = crowd.agent_mut(on_the_island[0]).unwrap();
        stranded.warp([5.0, 0.0, 0.0]).unwrap();
        stranded.set_destination([5.0, 0.0, -3.0]).unwrap();
        assert_finishes(save.name, &mut crowd);
    }
}

#[test]
fn those_whose_destination_is_gone_are_reported_and_go_as_near_as_they_can() {
    let (saved, mut crowd) = (SEARCHES.open(stored_mesh()), Crowd::new(edited_town()));
    let report = crowd.restore_onto_edited_level(&SEARCHES.snapshot()).unwrap();
    let bound_for_the_island = saved.agents().filter(|agent| agent.destination().unwrap().x > 11.0);
    assert_eq!(report.lost_destination, bound_for_the_island.map(|agent| agent.id()).collect::<Vec<_>>());
    assert!(report.lost_destination.len() > 10 && report.off_mesh.is_empty());
    (0..1800).for_each(|_| crowd.step(DT).unwrap());
    for agent in crowd.agents() {
        let is_lost = report.lost_destination.contains(&agent.id());
        assert_eq!(agent.status().name(), if is_lost { "partial" } else { "arrived" }, "{agent:?}");
    }
}

#[track_caller]
fn assert_refused(mesh: NavMesh, restore: impl Fn(&mut Crowd) -> Result<(), CrowdError>) {
    let mut crowd = Crowd::new(mesh);
    let place = crowd.nav_mesh().random_point(1, &Default::default()).unwrap().position;
    crowd.spawn(place, &Default::default()).unwrap();
    let before = crowd.snapshot().to_bytes();
    assert!(matches!(restore(&mut crowd), Err(CrowdError::SnapshotOfAnotherMesh(_))));
    assert!(crowd.snapshot().to_bytes() == before);
}

#[test]
fn a_plain_restore_refuses_a_level_that_has_lost_ground() {
    let [_, _, searches, _] = VERSION_2;
    let mut halved = town::town();
    halved.add_box([-24.0, 0.0, -16.0], [-21.0, 3.0, 8.0]).sources.remove(1);
    for save in [SEARCHES, searches] {
        assert_refused(baked(&halved, &town::settings()), |crowd| crowd.restore(&save.snapshot()));
    }
}

#[test]
fn a_wholly_different_level_is_refused_and_changes_nothing() {
    let level = |boxes: &[([f32; 3], [f32; 3])]| {
        let mut level = Level::new();
        boxes.iter().for_each(|&(low, high)| _ = level.add_box(low, high));
        level
    };
    let higher = level(&[([-24.0, 0.0, -16.0], [20.0, 0.9, 16.0])]);
    let elsewhere = level(&[([30.0, -0.5, 0.0], [70.0, 0.0, 40.0])]);
    let open_field = level(&[([-60.0, -0.5, -60.0], [60.0, 0.0, 60.0])]);
    // Version 1 knows its level only by where the agents are, and an open field has ground for them all.
    let cases = [(higher, true), (elsewhere, true), (open_field, false)];
    for (level, version_1_can_tell) in cases {
        let mesh = baked(&level, &town::settings());
        assert!(matches!(mesh.with_state(MESH_STATE), Err(DataError::OtherMesh)));
        for save in ON_THE_TOWN.into_iter().filter(|_| version_1_can_tell).chain(VERSION_2) {
            assert_refused(mesh.clone(), |crowd| crowd.restore(&save.snapshot()));
            assert_refused(mesh.clone(), |crowd| crowd.restore_onto_edited_level(&save.snapshot()).map(drop));
        }
    }
}

#[test]
fn surfaces_that_an_edit_adds_are_kept_and_those_that_it_removes_go_stale() {
    let [town, wide, _] = town::bake(&town::town(), &town::settings().with_cell_size(0.125));
    let mut annex = Level::new();
    annex.add_box([40.0, -0.5, 0.0], [50.0, 0.0, 10.0]);
    let mut mesh = NavMesh::from(NavMeshData::bake(&annex, &town::settings()).unwrap());
    [wide, town].into_iter().for_each(|data| _ = mesh.add_surface(data).unwrap());
    let [orders, ..] = VERSION_2;
    assert_refused(mesh.clone(), |crowd| crowd.restore(&orders.snapshot()));

    let (saved, mut crowd) = (orders.open(stored_mesh()), Crowd::new(mesh));
    let report = crowd.restore_onto_edited_level(&orders.snapshot()).unwrap();
    let climber = saved.agents().find(|agent| agent.up() != Vec3::Y).unwrap();
    assert_eq!(report.off_mesh, [climber.id()]);
    assert!(crowd.nav_mesh().surface(climber.surface().unwrap()).is_none());
    assert!(crowd.nav_mesh().locate([45.0, 0.0, 5.0], &Default::default()).is_ok());
    let mut others = saved.agents().filter(|agent| agent.id() != climber.id());
    assert!(others.all(|agent| crowd.agent(agent.id()).unwrap().surface() == agent.surface()));
}

#[test]
fn unloaded_tiles_and_removed_surfaces_stay_so_on_a_new_bake() {
    let mut crowd = Crowd::new(stored_mesh());
    let mesh = crowd.nav_mesh_mut();
    let [town, wide, wall] = [0, 1, 2].map(|index| mesh.surfaces().nth(index).unwrap().0);
    mesh.remove_surface(wide).unwrap();
    mesh.set_tile_loaded(town, mesh.tile_cell(town, [18.0, 0.0, 4.0]).unwrap(), false).unwrap();
    let saved = Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap();
    // A tile that lies partly on ground that was loaded stays loaded.
    let settings = town::settings;
    for (settings, is_unloaded) in [
        (settings().with_cell_height(0.1), true),
        (settings().with_tile_size(48), true),
        (settings().with_tile_size(200), false),
    ] {
        let crowd = Crowd::from_snapshot(baked(&town::town(), &settings), &saved).unwrap();
        let covers = |point| crowd.nav_mesh().locate(point, &Default::default()).is_ok();
        assert_eq!(crowd.nav_mesh().surfaces().map(|(id, _)| id).collect::<Vec<_>>(), [town, wall]);
        assert!(covers([18.0, 0.0, 4.0]) != is_unloaded && covers([14.0, 0.0, 4.0]));
    }
}
