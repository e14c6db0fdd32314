//! Giving destinations, and what the agent then says about itself.

use throng::{
    AgentStatus, Crowd, CrowdError, CrowdSettings, EventKind, NavMeshQueryFilter, PathStatus, StrictRoute,
    Vec3,
};

use crate::levels::*;
use crate::trial::*;

#[test]
fn a_destination_is_pending_until_the_next_step() {
    let mut trial = open();
    let agent = trial.send(at(0.0, 0.0), at(0.0, 0.0), &walker());
    assert!(trial.agent(agent).is_pending() && !trial.agent(agent).has_arrived());
    assert_eq!(trial.agent(agent).path_status(), None);
    trial.step();
    assert_eq!(trial.kinds(agent), [EventKind::RouteReady, EventKind::Arrived]);

    trial.order(agent).set_destination(at(9.0, 0.0)).unwrap();
    assert_eq!(trial.agent(agent).status(), AgentStatus::Pending);
    trial.step();
    assert_eq!(trial.agent(agent).path_status(), Some(PathStatus::Complete));
}

#[test]
fn a_point_far_from_the_mesh_is_refused_and_the_old_route_stays() {
    let mut trial = open();
    let agent = trial.send(at(0.0, 0.0), at(9.0, 0.0), &walker());
    trial.step();
    for point in [at(21.0, 0.0), Vec3::new(9.0, 1.5, 0.0)] {
        assert!(matches!(trial.order(agent).set_destination(point), Err(CrowdError::Query(_))));
    }
    trial.assert_arrives_by(agent, 5.0);
    assert!(flat_distance(trial.agent(agent).position(), at(9.0, 0.0)) <= 0.01);
}

#[test]
fn a_partial_route_ends_without_an_arrival() {
    let mut trial = Trial::new(bake(&slabs(&[[-20.0, -20.0, 5.0, 20.0], [8.0, -20.0, 20.0, 20.0]])));
    let agent = trial.send(at(0.0, 0.0), at(10.0, 0.0), &walker());
    trial.step();
    assert_eq!(trial.agent(agent).path_status(), Some(PathStatus::Partial));
    for _ in 0..149 {
        trial.order(agent).set_destination(at(10.0, 0.0)).unwrap();
        trial.step();
    }
    assert!(
        flat_distance(trial.agent(agent).position(), at(4.5, 0.0)) <= 0.5 && !trial.agent(agent).is_moving()
    );
    assert_eq!(trial.kinds(agent), [EventKind::RouteReady, EventKind::PartialRouteEnded]);
}

#[test]
fn a_new_order_never_reads_as_arrived_or_near() {
    let (level, _) = winding(3, 20.0);
    for goal in [at(16.5, 1.5), at(1.5, 4.7), at(3.0, 1.5)] {
        let mut trial = Trial::new(bake_tiled(&level, 2));
        trial.crowd.configure(&CrowdSettings::default().with_search_budget(1)).unwrap();
        let agent = trial.send(at(2.5, 1.5), at(1.5, 1.5), &walker());
        trial.assert_arrives_by(agent, 3.0);
        trial.order(agent).set_destination(goal).unwrap();
        assert!(trial.reaches(60.0, |trial| {
            let (view, away) = (trial.agent(agent), flat_distance(trial.agent(agent).position(), goal));
            assert!(!view.has_arrived() || away <= 0.25);
            assert!(view.remaining_distance().is_none_or(|remaining| remaining >= away - 0.01));
            assert!(trial.crowd.stats().search_work <= 1);
            view.has_arrived()
        }));
    }
}

#[test]
fn the_strict_form_searches_at_once_and_a_failure_changes_nothing() {
    let (mut level, end) = winding(4, 12.0);
    level.add_box([20.0, -0.5, 0.0], [26.0, 0.0, 6.0]);
    let mut trial = Trial::new(bake(&level));
    let agent = trial.send(at(1.5, 1.5), at(9.0, 1.5), &walker());
    trial.run_for(1.0);
    let (before, options) = (trial.crowd.snapshot().to_bytes(), StrictRoute::default());
    assert_eq!(
        trial.order(agent).set_destination_strict(at(23.0, 3.0), options),
        Err(CrowdError::Unreachable)
    );
    let too_long = trial.order(agent).set_destination_strict(end, options.with_max_corners(3));
    assert!(matches!(too_long, Err(CrowdError::TooManyCorners { limit: 3, .. })));
    assert!(trial.crowd.snapshot().to_bytes() == before);

    trial.order(agent).set_destination_strict(end, options).unwrap();
    assert!(trial.agent(agent).has_path() && trial.agent(agent).is_moving());
    trial.order(agent).set_destination_strict(end, options.with_from_rest(true)).unwrap();
    assert!(trial.agent(agent).has_path() && !trial.agent(agent).is_moving());
    trial.assert_arrives_by(agent, 30.0);
}

#[test]
fn the_same_destination_again_disturbs_nothing() {
    let mut level = square(40.0);
    level.add_box([-2.0, 0.0, -5.0], [2.0, 3.0, 5.0]);
    let [mut once, mut always] = [0, 1].map(|_| Trial::new(bake(&level)));
    let [agent, _] = [&mut once, &mut always].map(|trial| trial.send(at(-4.0, 0.0), at(4.0, 0.0), &walker()));
    let mut sides = Vec::new();
    for _ in 0..360 {
        always.order(agent).set_destination(at(4.0, 0.0)).unwrap();
        once.step();
        always.step();
        assert_eq!(once.crowd.state_hash(), always.crowd.state_hash());
        sides.extend(Some(always.agent(agent).position().z).filter(|z| z.abs() > 0.1).map(|z| z > 0.0));
    }
    sides.dedup();
    assert_eq!((sides.len(), always.searches(), always.agent(agent).has_arrived()), (1, 1, true));
    assert_eq!(once.events, always.events);
}

#[test]
fn a_destination_that_creeps_moves_the_end_of_the_route() {
    let mut trial = Trial::new(bake(&wall_with_doors(&[(8.0, 4.0)])));
    let agent = trial.send(at(-15.0, 0.0), at(15.0, 0.0), &walker());
    for step in 1..=60 {
        trial.step();
        let goal = on(15.0, step as f32 * 0.03);
        trial.order(agent).set_destination(goal).unwrap();
        assert_at(trial.agent(agent).corners().last().unwrap(), goal, 1e-3);
    }
    trial.assert_arrives_by(agent, 18.0);
    assert_eq!(trial.searches(), 1);
}

#[test]
fn a_destination_that_creeps_round_a_wall_is_still_reached() {
    let (level, _) = winding(2, 12.0);
    let mut trial = Trial::new(bake(&level));
    let agent = trial.send(at(1.5, 1.5), at(10.5, 1.5), &walker());
    for goal in [at(10.5, 4.7), at(7.5, 4.7), at(4.5, 4.7), at(1.5, 4.7)] {
        trial.step();
        trial.order(agent).set_destination(goal).unwrap();
    }
    trial.step();
    assert!(trial.agent(agent).remaining_distance().is_none_or(|remaining| remaining > 15.0));
    trial.assert_arrives_by(agent, 13.0);
}

#[test]
fn a_follower_keeps_up_with_another_agent_without_searching_anew() {
    let mut trial = open();
    let leader = trial.send(at(-10.0, 0.0), at(10.0, 5.0), &walker());
    let follower = trial.stand(at(-15.0, -5.0), &walker());
    trial.order(follower).follow(leader).unwrap();
    assert!(trial.order(follower).follow(follower).is_err());
    trial.step();
    trial.assert_through_by(16.0);
    let gap = flat_distance(trial.agent(follower).position(), trial.agent(leader).position());
    assert!((1.0..1.8).contains(&gap), "{gap}");
    assert_eq!((trial.searches(), trial.agent(follower).target()), (2, Some(leader)));

    trial.order(leader).warp(at(-10.0, 10.0)).unwrap();
    trial.step();
    assert!(!trial.agent(follower).has_arrived());
    trial.crowd.remove(leader).unwrap();
    trial.assert_through_by(30.0);
    assert!(flat_distance(trial.agent(follower).position(), at(-10.0, 10.0)) < 1.3);
}

#[test]
fn a_repath_can_be_forced_and_a_path_assigned() {
    let mut trial = Trial::new(bake(&wall_with_doors(&[(8.0, 4.0)])));
    let path = trial.crowd.nav_mesh().find_path(at(-5.0, 0.0), at(5.0, 0.0), &NavMeshQueryFilter::default());
    let (agent, path) = (trial.stand(at(-5.0, 0.0), &walker()), path.unwrap());
    trial.order(agent).set_path(&path).unwrap();
    assert_near(trial.agent(agent).remaining_distance().unwrap(), path.length(), 1e-3);
    trial.run_for(1.0);
    assert_eq!(trial.searches(), 0);
    trial.order(agent).repath();
    trial.assert_arrives_by(agent, 11.0);
    assert_eq!(trial.searches(), 1);
    assert!(trial.order(agent).set_path(&Default::default()).is_err());
}

#[test]
fn state_can_be_read_one_by_one_and_as_slices() {
    let mut trial = open();
    let agents = [0.0, 6.0, 12.0].map(|z| trial.stand(at(0.0, z), &walker()));
    trial.crowd.set_destinations(agents.map(|agent| (agent, at(10.0, agent.index() as f32 * 6.0)))).unwrap();
    trial.crowd.remove(agents[0]).unwrap();
    trial.run_for(1.0);
    let crowd = &trial.crowd;
    assert_eq!(crowd.ids().len(), 2);
    for ((&id, &position), &velocity) in crowd.ids().iter().zip(crowd.positions()).zip(crowd.velocities()) {
        let view = trial.agent(id);
        assert_eq!((view.position(), view.velocity()), (position, velocity));
        assert_at(velocity, at(2.0, 0.0), 1e-3);
        assert!(flat_distance(view.destination().unwrap(), at(10.0, position.z)) < 1e-3);
        assert_eq!((view.next_corner(), view.status()), (view.destination(), AgentStatus::Moving));
        assert!(view.has_path() && view.is_moving() && view.is_on_mesh() && view.surface().is_some());
        assert!(!(view.is_pending() || view.has_arrived() || view.is_on_link() || view.is_blocked()));
    }
}

#[test]
fn each_event_comes_once_and_in_order() {
    let (mut trial, link) = linked_platforms();
    trial.carve(at(5.5, 0.5), 0.5, 3.0);
    let agent = trial.send(at(-6.0, 0.0), at(8.5, 0.0), &walker());
    trial.step();
    let bends = trial.agent(agent).corners().len() - 3;
    trial.run_for(15.0);
    let kinds = trial.kinds(agent);
    assert!(matches!(kinds[1], EventKind::LinkEntered(crossing) if crossing.link == link));
    let mut expected = vec![EventKind::RouteReady, kinds[1], EventKind::LinkLeft(link)];
    expected.extend(vec![EventKind::CornerReached; bends].into_iter().chain([EventKind::Arrived]));
    assert!(bends > 0);
    assert_eq!(kinds, expected);
}

#[test]
fn blocked_and_unblocked_come_once_each() {
    let mut trial = Trial::new(bake(&wall_with_doors(&[(0.0, 1.4)])));
    let plug = trial.stand(at(0.0, 0.0), &walker().with_immovable(true));
    let agent = trial.send(at(-4.0, 0.0), at(4.0, 0.0), &walker());
    trial.run_for(15.0);
    assert_eq!(trial.agent(agent).status(), AgentStatus::Blocked);
    trial.crowd.remove(plug).unwrap();
    trial.assert_arrives_by(agent, 20.0);
    let mut kinds = trial.kinds(agent);
    kinds.retain(|&kind| kind != EventKind::CornerReached);
    assert_eq!(kinds, [EventKind::RouteReady, EventKind::Blocked, EventKind::Unblocked, EventKind::Arrived]);
}

#[test]
fn mass_orders_are_all_routed_within_the_budget() {
    let (mut level, mut random) = (square(200.0), Random(35));
    for pillar in 0..100 {
        let corner = at((pillar % 10) as f32 * 20.0 - 92.0, (pillar / 10) as f32 * 20.0 - 92.0);
        level.add_box(corner, corner + Vec3::new(4.0, 3.0, 4.0));
    }
    let mut crowd = Crowd::new(bake(&level));
    while crowd.len() < 2000 {
        let [from, to] = [0, 1].map(|_| random.point(98.0));
        if from.distance(to) >= 50.0
            && crowd.nav_mesh().locate(to, &NavMeshQueryFilter::default()).is_ok()
            && let Ok(agent) = crowd.spawn(from, &walker())
        {
            crowd.agent_mut(agent).unwrap().set_destination(to).unwrap();
        }
    }
    let mut routed = std::collections::BTreeSet::new();
    for _ in 0..60 {
        crowd.step(1.0 / 30.0).unwrap();
        assert!(crowd.stats().search_work <= crowd.stats().search_budget, "{:?}", crowd.stats());
        routed.extend(
            crowd
                .events()
                .iter()
                .filter(|event| event.kind == EventKind::RouteReady)
                .map(|event| event.agent),
        );
    }
    assert_eq!(routed.len(), 2000);
    assert!(crowd.agents().all(|agent| agent.path_status() == Some(PathStatus::Complete)));
}

#[test]
fn chasers_retargeted_on_every_tick_come_down_from_a_deck() {
    let mut level = slabs(&[[-15.0, -10.0, 25.0, 10.0]]);
    level.add_box([-10.0, 2.8, -3.0], [10.0, 3.0, 3.0]).add_source(ramp([10.0, 3.0], [18.0, 0.0], 3.0));
    let settings = throng::NavMeshBuildSettings::default().with_cell_size(0.1).with_tile_size(8);
    let mut trial = Trial::new(throng::NavMesh::bake(&level, &settings).unwrap());
    let start =
        |index: usize| Vec3::new(-9.0 + (index / 4) as f32 * 1.2, 3.0, (index % 4) as f32 * 1.2 - 1.8);
    let chasers: Vec<_> = (0..10).map(|index| trial.stand(start(index), &walker())).collect();
    let target = |seconds: f32| at(-8.0 + (seconds * 0.5).cos(), (seconds * 0.5).sin());
    let route =
        trial.crowd.nav_mesh().find_path(start(9), target(0.0), &Default::default()).unwrap().length();
    assert!(route > 50.0 * settings.tile_width());
    let (deadline, mut is_caught) = (1.3 * route / 2.0 + 2.0, false);
    while !is_caught || trial.crowd.positions().iter().any(|position| position.y > 0.3) {
        let goal = target(trial.seconds());
        trial.crowd.set_destinations(chasers.iter().map(|&chaser| (chaser, goal))).unwrap();
        trial.step();
        is_caught |= trial.crowd.positions().iter().any(|position| position.distance(goal) <= 2.0);
        assert!(trial.seconds() <= if is_caught { deadline * 2.0 } else { deadline });
    }
}

#[test]
fn a_former_follower_goes_all_the_way_to_its_next_destination() {
    let mut trial = open();
    let [leader, follower] = [5.0, 0.0].map(|x| trial.stand(at(x, 0.0), &walker()));
    trial.order(follower).follow(leader).unwrap();
    trial.run_for(4.0);
    trial.crowd.remove(leader).unwrap();
    trial.step();
    trial.order(follower).set_destination(at(4.5, 0.5)).unwrap();
    trial.assert_arrives_by(follower, 6.0);
    assert_at(trial.agent(follower).position(), on(4.5, 0.5), 0.02);
}

#[test]
fn one_order_for_many_stays_within_a_fixed_budget() {
    let (level, end) = winding(6, 40.0);
    let mut crowd = Crowd::new(bake_tiled(&level, 4));
    crowd.configure(&CrowdSettings::default().with_search_budget(2000)).unwrap();
    for seed in 0..300 {
        let start = crowd.nav_mesh().random_point(seed, &Default::default()).unwrap().position;
        let agent = crowd.spawn(start, &lone()).unwrap();
        crowd.agent_mut(agent).unwrap().set_destination(end).unwrap();
    }
    for _ in 0..30 {
        crowd.step(1.0 / 30.0).unwrap();
        assert!(crowd.stats().search_work <= 2000, "{:?}", crowd.stats());
    }
    assert!(crowd.agents().all(|agent| agent.path_status() == Some(PathStatus::Complete)));
}
