//! Crowds on a world of joined pieces, which come and go.

use throng::nav::{NavMeshSurface, Pose};
use throng::{
    AgentStatus, Crowd, CrowdSettings, EventKind, NavMesh, NavMeshBuildSettings, NavMeshData, Snapshot,
    SurfaceId,
};

use crate::levels::{assert_at, on, square};
use crate::trial::{Trial, at, walker};

/// Ten metres square, with a pillar.
fn piece(column: i32, row: i32) -> NavMeshSurface {
    let mut level = square(10.0);
    level.add_box([-0.5, 0.0, -0.5], [0.5, 3.0, 0.5]);
    let data = NavMeshData::bake(&level, &NavMeshBuildSettings::default().with_joinable(true)).unwrap();
    NavMeshSurface::from(data).with_join(true).with_pose(Pose::at(at(column as f32, row as f32) * 10.0))
}

/// Two rows of pieces along x.
fn street(columns: i32) -> (NavMesh, Vec<SurfaceId>) {
    let mut mesh = NavMesh::new();
    let ids = (0..columns * 2).map(|index| mesh.add_surface(piece(index / 2, index % 2)).unwrap()).collect();
    (mesh, ids)
}

fn counterflow(mesh: NavMesh) -> Trial {
    let mut trial = Trial::new(mesh);
    for index in 0..24 {
        let (back, z) = ((index / 12) as f32 * 1.5, (index % 12) as f32 * 1.5 - 3.0);
        trial.send(at(-2.0 - back, z), at(43.5 - back, 10.0 - z), &walker());
        trial.send(at(42.0 + back, z), at(-3.5 + back, z), &walker());
    }
    trial
}

#[test]
fn two_crowds_pass_each_other_over_the_seams() {
    let mut trial = counterflow(street(5).0);
    trial.assert_through_by(60.0);
    trial.assert_overlap_as_stated();
}

#[test]
fn an_agent_goes_on_as_pieces_come_ahead_and_go_behind() {
    let (mesh, ids) = street(2);
    let (mut trial, mut ids) = (Trial::new(mesh), ids);
    let agent = trial.send(at(0.0, 3.0), at(13.0, 3.0), &walker());
    for column in 2..8 {
        assert!(trial.reaches(60.0, |trial| trial.agent(agent).position().x > column as f32 * 10.0 - 13.0));
        let mesh = trial.crowd.nav_mesh_mut();
        ids.drain(..2).for_each(|id| _ = mesh.remove_surface(id).unwrap());
        ids.extend([0, 1].map(|row| mesh.add_surface(piece(column, row)).unwrap()));
        trial.order(agent).set_destination(at(column as f32 * 10.0 + 3.0, 3.0)).unwrap();
        trial.step();
        assert!(trial.agent(agent).is_on_mesh() && trial.agent(agent).speed() > 1.9);
    }
    trial.assert_arrives_by(agent, 38.0);
}

#[test]
fn a_route_ends_at_a_missing_piece_and_goes_on_when_that_comes() {
    let (mesh, ids) = street(3);
    let mut trial = Trial::new(mesh);
    let (agent, on_seam) =
        (trial.send(at(0.0, 3.0), at(20.0, 3.0), &walker()), trial.stand(at(4.9, 8.0), &walker()));
    trial.run_for(0.5);
    let gone = [2, 3].map(|index| trial.crowd.nav_mesh_mut().remove_surface(ids[index]).unwrap());
    trial.run_for(4.0);
    assert_eq!(trial.agent(agent).status(), AgentStatus::Partial);
    assert_at(trial.agent(agent).position(), on(4.5, 3.0), 0.05);
    assert!(trial.agent(on_seam).is_on_mesh());
    assert_at(trial.agent(on_seam).position(), on(4.5, 8.0), 0.01);
    gone.into_iter().for_each(|piece| _ = trial.crowd.nav_mesh_mut().add_surface(piece).unwrap());
    trial.assert_arrives_by(agent, 15.0);
}

#[test]
fn a_piece_that_comes_far_away_changes_nothing_for_the_crowd() {
    let [plain, streamed] = [false, true].map(|streams| {
        let mut trial = counterflow(street(5).0);
        trial.crowd.configure(&CrowdSettings::default().with_search_budget(40)).unwrap();
        let (far, mut id) = (piece(30, 0), None);
        for _ in 0..if streams { 150 } else { 0 } {
            let mesh = trial.crowd.nav_mesh_mut();
            id = match id {
                None => mesh.add_surface(far.clone()).ok(),
                Some(id) => mesh.remove_surface(id).map(|_| None).unwrap(),
            };
            trial.step();
        }
        assert!(trial.reaches(5.1, |trial| trial.crowd.tick() == 150));
        let routes = trial.events.iter().filter(|event| event.kind == EventKind::RouteReady).count();
        (routes, trial.crowd.positions().to_vec())
    });
    assert!(plain.0 >= 48 && plain == streamed);
}

#[test]
fn streaming_survives_a_snapshot() {
    let (mesh, ids) = street(5);
    let mut crowd = counterflow(mesh.clone()).crowd;
    let edit_and_step = |crowd: &mut Crowd| {
        let (tick, mesh) = (crowd.tick(), crowd.nav_mesh_mut());
        let streamed = mesh.surfaces().map(|(id, _)| id).find(|id| !ids.contains(id) || *id == ids[4]);
        match (tick % 40, streamed) {
            (10, Some(id)) => _ = mesh.remove_surface(id).unwrap(),
            (29, None) => _ = mesh.add_surface(piece(2, 0)).unwrap(),
            _ => {}
        }
        crowd.step(1.0 / 30.0).unwrap();
    };
    for _ in 0..12 {
        let mut copy = Crowd::new(mesh.clone());
        copy.restore(&Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap()).unwrap();
        for _ in 0..37 {
            [&mut crowd, &mut copy].into_iter().for_each(edit_and_step);
            assert_eq!(copy.state_hash(), crowd.state_hash(), "tick {}", crowd.tick());
        }
    }
}
