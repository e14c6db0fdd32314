//! Saves that meet a level which has changed a little.

use throng::nav::NavMeshSurface;
use throng::*;

use crate::levels::*;
use crate::trial::*;

fn saved(trial: &Trial) -> Snapshot {
    Snapshot::from_bytes(&trial.crowd.snapshot().to_bytes()).unwrap()
}

fn room_with(low: [f32; 3], high: [f32; 3]) -> Level {
    let mut level = square(40.0);
    level.add_box(low, high);
    level
}

fn finer(level: &Level) -> NavMesh {
    NavMesh::bake(level, &NavMeshBuildSettings::default().with_cell_size(0.125)).unwrap()
}

#[test]
fn with_the_same_settings_even_a_small_edit_is_no_new_bake() {
    let with_a_post = bake(&room_with([3.0, 0.0, 3.0], [3.2, 3.0, 3.2]));
    for (then, now) in [(bake(&square(40.0)), with_a_post.clone()), (with_a_post, bake(&square(40.0)))] {
        let (snapshot, mut crowd) = (saved(&Trial::new(then)), Crowd::new(now));
        assert!(matches!(crowd.restore(&snapshot), Err(CrowdError::SnapshotOfAnotherMesh(_))));
        assert_eq!(crowd.restore_onto_edited_level(&snapshot), Ok(RestoreReport::default()));
    }
}

#[test]
fn the_same_sources_in_another_order_are_the_same_level() {
    let level = room_with([3.0, 0.0, 3.0], [5.0, 3.0, 5.0]);
    let mut reversed = level.clone();
    reversed.sources.reverse();
    assert_eq!(Crowd::new(bake(&reversed)).restore(&saved(&Trial::new(bake(&level)))), Ok(()));
}

#[test]
fn a_plain_restore_leaves_nobody_off_the_mesh() {
    let mut trial = Trial::new(bake(&square(40.0)));
    let agent = trial.send(at(0.0, 0.0), at(10.0, 0.0), &walker());
    let house = finer(&room_with([-2.5, 0.0, -2.5], [2.5, 9.0, 2.5]));
    Trial::of(Crowd::from_snapshot(house, &saved(&trial)).unwrap()).assert_arrives_by(agent, 10.0);
}

#[test]
fn an_agent_steps_beside_a_new_crate_and_not_onto_it() {
    let mut trial = Trial::new(bake(&square(40.0)));
    let agent = trial.send(at(1.0, 0.0), at(10.0, 0.0), &walker());
    let mut edited = Trial::new(bake(&room_with([-2.0, 0.0, -2.0], [2.0, 0.95, 2.0])));
    assert_eq!(edited.crowd.restore_onto_edited_level(&saved(&trial)).unwrap().moved, [agent]);
    edited.assert_arrives_by(agent, 10.0);
}

#[test]
fn a_short_snap_distance_does_not_lose_an_agent_on_a_new_bake() {
    let mut trial = Trial::new(bake(&square(40.0)));
    let filter = NavMeshQueryFilter::default().with_snap_distance(0.01, 0.01).unwrap();
    let agent = trial.send(on(0.0, 0.0), on(10.0, 0.0), &walker().with_filter(filter));
    Trial::of(Crowd::from_snapshot(finer(&square(40.0)), &saved(&trial)).unwrap())
        .assert_arrives_by(agent, 10.0);
}

fn in_a_row(levels: &[&Level]) -> NavMesh {
    let mut mesh = NavMesh::new();
    for (level, x) in levels.iter().zip([0.0, 50.0, 100.0]) {
        let surface = NavMeshSurface::from(NavMeshData::bake(level, &Default::default()).unwrap());
        mesh.add_surface(surface.with_pose(Pose::at(at(x, 0.0)))).unwrap();
    }
    mesh
}

#[test]
fn an_edit_to_one_of_two_copies_reaches_that_copy_and_a_new_copy_is_kept() {
    let (room, walled) = (square(40.0), room_with([-0.5, 0.0, -20.0], [0.5, 3.0, 20.0]));
    let mut trial = Trial::new(in_a_row(&[&room, &room]));
    let agents = [0.0, 50.0].map(|x| trial.send(at(x - 5.0, 0.0), at(x + 5.0, 0.0), &walker()));
    trial.step();
    let mut edited = Trial::new(in_a_row(&[&room, &walled, &room]));
    edited.crowd.restore_onto_edited_level(&saved(&trial)).unwrap();
    let places: Vec<_> =
        edited.crowd.nav_mesh().surfaces().map(|(_, surface)| surface.pose.position.x).collect();
    assert_eq!(places, [0.0, 50.0, 100.0]);
    edited.run_for(10.0);
    assert_eq!(
        agents.map(|agent| edited.agent(agent).status()),
        [AgentStatus::Arrived, AgentStatus::Partial]
    );
}

#[test]
fn copies_that_the_game_made_come_back_on_a_new_bake() {
    let mut trial = Trial::new(in_a_row(&[&square(40.0), &square(40.0)]));
    let agent = trial.send(at(45.0, 0.0), at(55.0, 0.0), &walker());
    Trial::of(Crowd::from_snapshot(finer(&square(40.0)), &saved(&trial)).unwrap())
        .assert_arrives_by(agent, 10.0);
}

#[test]
fn the_state_of_a_surface_that_has_sailed_far_opens_on_a_new_bake() {
    let (mut ship, mut state) = (bake(&square(10.0)), Vec::new());
    let surface = ship.surfaces().next().unwrap().0;
    (0..300).for_each(|x| ship.set_surface_pose(surface, Pose::at(at(x as f32, 0.0))).unwrap());
    ship.write_state(&mut state);
    assert!(
        finer(&square(10.0)).with_state(&state).unwrap().locate(at(299.0, 0.0), &Default::default()).is_ok()
    );

    let (mut moored, mut state) = (bake(&square(10.0)), Vec::new());
    moored.set_surface_enabled(surface, false).unwrap();
    moored.write_state(&mut state);
    assert!(
        finer(&square(10.0)).with_state(&state).is_ok() && finer(&square(30.0)).with_state(&state).is_err()
    );
}
