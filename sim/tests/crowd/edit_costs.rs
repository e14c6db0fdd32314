//! An edit of the mesh stops nobody and loses no search, however large the crowd and however small the budget.

use throng::nav::{NavMeshSurface, Pose, Volume};
use throng::{
    AgentId, AgentStatus, CarverId, Crowd, CrowdSettings, EventKind, NavMesh, NavMeshData, PathStatus,
    Snapshot, Vec3,
};

use crate::levels::{bake_tiled, lone, slabs, square, winding};
use crate::trial::{Random, Trial, at};

const DT: f32 = 1.0 / 30.0;

fn add_crate(crowd: &mut Crowd, place: Vec3) -> (CarverId, Vec3) {
    (crowd.nav_mesh_mut().add_carver(Volume::cuboid(place, [0.3, 2.0, 0.3])).unwrap(), place)
}

fn step_with_crate(crowd: &mut Crowd, (carver, place): (CarverId, Vec3)) {
    let pose = Pose::at(place + Vec3::X * (crowd.tick() % 4) as f32 * 0.2);
    crowd.nav_mesh_mut().move_carver(carver, pose).unwrap();
    crowd.step(DT).unwrap();
}

/// `count` agents at one end of a long way. They share `goals` goals at the other.
fn long_searches(count: usize, goals: usize, budget: u32) -> Crowd {
    let (level, end) = winding(12, 40.0);
    let mut crowd = Crowd::new(bake_tiled(&level, 4));
    crowd.configure(&CrowdSettings::default().with_search_budget(budget)).unwrap();
    for index in 0..count {
        let agent = crowd.spawn(at(1.0 + index as f32 * 0.2, 1.5), &lone()).unwrap();
        crowd.agent_mut(agent).unwrap().set_destination(end + at((index % goals) as f32 * 0.1, 0.0)).unwrap();
    }
    crowd
}

#[test]
fn searches_end_while_a_crate_moves_in_their_way() {
    for goals in [60, 1] {
        let ticks = [false, true].map(|moves| {
            let mut crowd = long_searches(60, goals, 60);
            let box_ = add_crate(&mut crowd, at(20.0, 19.3));
            while crowd.agents().any(|agent| agent.is_pending()) {
                if moves {
                    step_with_crate(&mut crowd, box_)
                } else {
                    crowd.step(DT).unwrap()
                }
                assert!(crowd.stats().search_work <= 60 && crowd.tick() < 3000, "{:?}", crowd.stats());
            }
            crowd.tick()
        });
        assert!(ticks[0] > 20 && ticks[1] * 4 <= ticks[0] * 5, "{ticks:?} with {goals} goals");
    }
}

#[test]
fn searches_on_a_mesh_that_has_changed_survive_a_snapshot() {
    for goals in [60, 2] {
        let mut crowd = long_searches(60, goals, 60);
        let (pristine, box_) = (crowd.nav_mesh().clone(), add_crate(&mut crowd, at(20.0, 20.7)));
        for _ in 0..12 {
            (0..7).for_each(|_| step_with_crate(&mut crowd, box_));
            let (bytes, mut copy) = (crowd.snapshot().to_bytes(), Crowd::new(pristine.clone()));
            copy.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
            assert!(copy.snapshot().to_bytes() == bytes);
            for _ in 0..25 {
                [&mut crowd, &mut copy].into_iter().for_each(|crowd| step_with_crate(crowd, box_));
                assert_eq!(
                    (copy.state_hash(), copy.stats().search_work),
                    (crowd.state_hash(), crowd.stats().search_work)
                );
            }
        }
        assert!(crowd.agents().any(|agent| agent.has_path()));
    }
}

#[test]
fn searches_outlast_a_surface_that_is_removed_and_survive_a_snapshot_without_it() {
    for goals in [60, 2] {
        let mut crowd = long_searches(60, goals, 60);
        let (mut copy, data) =
            (Crowd::new(crowd.nav_mesh().clone()), NavMeshData::bake(&square(8.0), &Default::default()));
        let far = NavMeshSurface::from(data.unwrap()).with_pose(Pose::at(at(-99.0, 0.0)));
        let far = crowd.nav_mesh_mut().add_surface(far).unwrap();
        (0..5).for_each(|_| crowd.step(DT).unwrap());
        let mut kept = Crowd::new(crowd.nav_mesh().clone());
        kept.restore(&crowd.snapshot()).unwrap();
        crowd.nav_mesh_mut().remove_surface(far).unwrap();
        copy.restore(&Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap()).unwrap();
        while crowd.agents().any(|agent| agent.is_pending()) {
            [&mut crowd, &mut copy, &mut kept].into_iter().for_each(|crowd| crowd.step(DT).unwrap());
            assert_eq!(
                (copy.state_hash(), copy.stats().searches),
                (crowd.state_hash(), crowd.stats().searches)
            );
            assert!(crowd.tick() < 3000);
        }
        assert!(crowd.tick() > 20 && kept.stats().searches <= crowd.stats().searches + 1);
    }
}

#[test]
fn a_route_from_before_an_edit_does_not_lead_through_it() {
    for goals in [40, 1] {
        let mut trial = Trial::of(long_searches(40, goals, 40));
        trial.run_for(0.2);
        trial.carve(at(20.0, 7.9), 0.4, 4.0);
        assert!(trial.reaches(400.0, |trial| {
            let mut walkers = trial.crowd.agents().filter(|agent| agent.has_path());
            assert!(walkers.all(|agent| agent.path_status() == Some(PathStatus::Partial)));
            trial.crowd.agents().all(|agent| agent.status() == AgentStatus::Partial)
        }));
    }
}

/// A field of 200 m with small tiles, and a crowd at its left that is bound for its right.
fn march(count: usize) -> (Crowd, Vec<AgentId>, NavMesh) {
    let (mesh, mut random) = (bake_tiled(&square(200.0), 10), Random(4));
    let mut crowd = Crowd::new(mesh.clone());
    let agents: Vec<_> =
        (0..count).map(|_| crowd.spawn(at(-80.0, 0.0) + random.point(15.0), &lone()).unwrap()).collect();
    crowd.set_destinations(agents.iter().map(|&agent| (agent, at(90.0, 0.0)))).unwrap();
    while crowd.agents().any(|agent| !agent.has_path()) {
        crowd.step(DT).unwrap();
    }
    (crowd, agents, mesh)
}

#[test]
fn a_crowd_walks_on_when_a_wall_lands_far_ahead() {
    let (mut crowd, _, pristine) = march(3000);
    crowd.nav_mesh_mut().add_carver(Volume::cuboid(at(50.0, 0.0), [1.0, 2.0, 30.0])).unwrap();
    crowd.step(DT).unwrap();
    assert!(
        crowd
            .agents()
            .any(|agent| agent.corners().len() == 1 && agent.path_status() == Some(PathStatus::Complete)),
        "all were checked at once"
    );
    let mut copy = Crowd::new(pristine);
    copy.restore(&Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap()).unwrap();
    for _ in 0..90 {
        [&mut crowd, &mut copy].into_iter().for_each(|crowd| crowd.step(DT).unwrap());
        assert!(crowd.agents().all(|agent| agent.status() == AgentStatus::Moving && agent.speed() > 0.0));
        assert!(crowd.events().iter().all(|event| event.kind != EventKind::PartialRouteEnded));
    }
    assert!(
        crowd
            .agents()
            .all(|agent| agent.path_status() == Some(PathStatus::Complete) && agent.corners().len() > 1)
    );
    assert_eq!(copy.state_hash(), crowd.state_hash());
}

#[test]
fn one_who_gets_to_the_break_first_waits_there_for_its_route() {
    let (level, end) = winding(12, 40.0);
    let mut trial = Trial::new(bake_tiled(&level, 4));
    let agent = trial.send(at(1.5, 1.5), end, &lone());
    trial.step();
    trial.crowd.configure(&CrowdSettings::default().with_search_budget(1)).unwrap();
    trial.carve(at(5.0, 1.5), 0.4, 0.4);
    trial.run_for(3.0);
    assert!(
        trial.agent(agent).is_pending() && trial.agent(agent).position().x > 4.0,
        "{:?}",
        trial.agent(agent)
    );
    trial.assert_arrives_by(agent, 200.0);
    assert_eq!(trial.count(agent, EventKind::PartialRouteEnded), 0);
}

#[test]
fn one_who_is_pushed_off_a_long_leg_walks_on_while_its_search_waits() {
    let mut level = slabs(&[[-5.0, -30.0, 405.0, 30.0]]);
    level.add_box([200.0, 0.0, 2.0], [201.0, 3.0, 30.0]);
    let mut trial = Trial::new(bake_tiled(&level, 2));
    let agent = trial.send(at(0.0, 0.0), at(400.0, 0.0), &lone().with_speed(20.0));
    assert!(trial.reaches(1.0, |trial| trial.agent(agent).speed() > 1.0));
    trial.crowd.configure(&CrowdSettings::default().with_search_budget(1)).unwrap();
    trial.order(agent).move_by(at(0.0, 20.0)).unwrap();
    for _ in 0..60 {
        trial.step();
        assert_eq!(trial.agent(agent).status(), AgentStatus::Moving);
    }
    assert!(
        trial.agent(agent).path_status() == Some(PathStatus::Partial) && trial.agent(agent).speed() > 1.0
    );
    trial.crowd.configure(&CrowdSettings::default()).unwrap();
    trial.assert_arrives_by(agent, 40.0);
}

#[test]
fn an_edit_elsewhere_starts_no_search() {
    let (mut crowd, agents, _) = march(200);
    crowd.nav_mesh_mut().add_carver(Volume::cuboid(at(0.0, 0.0), [1.0, 2.0, 210.0])).unwrap();
    let box_ = add_crate(&mut crowd, at(-70.0, 70.0));
    (0..30).for_each(|_| crowd.step(DT).unwrap());
    assert_eq!(crowd.agent(agents[0]).unwrap().path_status(), Some(PathStatus::Partial));
    let searches = crowd.stats().searches;
    (0..60).for_each(|_| step_with_crate(&mut crowd, box_));
    assert_eq!(crowd.stats().searches, searches);
}

#[test]
fn without_auto_repath_a_new_route_is_still_for_the_mesh_as_it_is() {
    let mut trial = Trial::of(long_searches(40, 1, 40));
    for agent in trial.crowd.ids().to_vec() {
        trial.order(agent).change_settings(|settings| settings.auto_repath = false).unwrap();
    }
    trial.run_for(0.1);
    assert!(trial.crowd.agents().all(|agent| agent.is_pending()));
    trial.carve(at(20.0, 7.0), 0.4, 1.4);
    trial.carve(at(24.0, 8.8), 0.4, 1.4);
    trial.assert_through_by(300.0);
}
