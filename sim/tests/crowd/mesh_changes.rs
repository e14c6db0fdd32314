//! The mesh changes while agents walk on it.

use throng::nav::Bounds;
use throng::{AgentStatus, EventKind, PathStatus, StrictRoute, Vec3};

use crate::levels::*;
use crate::trial::*;

fn two_doors() -> Trial {
    Trial::new(bake(&wall_with_doors(&[(0.0, 2.0), (8.0, 2.0)])))
}

#[test]
fn a_closing_door_gives_a_new_route() {
    let mut trial = two_doors();
    let agent = trial.send(at(-10.0, 0.0), at(10.0, 0.0), &walker());
    trial.run_for(2.0);
    trial.carve(at(0.0, 0.0), 0.4, 2.0);
    trial.run_for(0.5);
    assert!(trial.agent(agent).next_corner().unwrap().z > 7.0);
    assert!(trial.track(agent, 17.0).iter().all(|point| point.x.abs() > 0.5 || point.z > 7.0));
}

#[test]
fn with_every_door_shut_the_route_is_partial_until_one_opens() {
    let mut trial = two_doors();
    let agent = trial.send(at(-10.0, 0.0), at(10.0, 0.0), &walker());
    let strict = trial.stand(at(-10.0, -5.0), &walker());
    trial.order(strict).set_destination_strict(at(10.0, -5.0), StrictRoute::default()).unwrap();
    trial.run_for(2.0);
    let doors = [0.0, 8.0].map(|z| trial.carve(at(0.0, z), 0.4, 2.0));
    trial.run_for(0.5);
    assert_eq!(trial.agent(agent).path_status(), Some(PathStatus::Partial));
    assert_eq!(trial.agent(strict).path_status(), Some(PathStatus::Invalid));
    assert!(!trial.reaches(10.0, |trial| trial.agent(agent).position().x >= 0.0));
    trial.uncarve(doors[1]);
    trial.assert_arrives_by(agent, 22.0);
}

#[test]
fn without_auto_repath_an_agent_stops_at_the_break() {
    let mut trial = two_doors();
    let agent = trial.send(at(-10.0, 0.0), at(10.0, 0.0), &walker().with_auto_repath(false));
    trial.run_for(2.0);
    trial.carve(at(0.0, 0.0), 0.4, 2.0);
    trial.run_for(10.0);
    assert_at(trial.agent(agent).position(), on(-0.7, 0.0), 0.1);
    assert_eq!((trial.agent(agent).status(), trial.searches()), (AgentStatus::Partial, 1));
    trial.order(agent).repath();
    trial.assert_arrives_by(agent, 25.0);
}

#[test]
fn a_destination_that_is_carved_away_is_reached_when_the_ground_returns() {
    let mut trial = open();
    let agent = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker());
    trial.run_for(1.0);
    let hole = trial.carve(at(5.0, 0.0), 3.0, 3.0);
    trial.run_for(9.0);
    assert_eq!(
        (trial.agent(agent).status(), trial.count(agent, EventKind::Arrived)),
        (AgentStatus::Partial, 0)
    );
    trial.uncarve(hole);
    trial.assert_arrives_by(agent, 12.0);
    assert!(flat_distance(trial.agent(agent).position(), at(5.0, 0.0)) <= 0.02);
}

#[test]
fn a_hole_that_moves_does_not_take_a_destination_along() {
    for speed in [0.2, 1.0, 3.0] {
        let mut trial = open();
        let agent = trial.send(at(0.0, -4.0), Vec3::ZERO, &walker());
        for tick in 0..(8.0 / speed / trial.dt) as usize {
            let cart = trial.carve(at(tick as f32 * trial.dt * speed - 2.0, 0.0), 1.6, 1.6);
            trial.step();
            trial.uncarve(cart);
        }
        trial.run_for(5.0);
        let agent = trial.agent(agent);
        assert!(
            agent.has_arrived() && flat_distance(agent.position(), Vec3::ZERO) <= 0.3,
            "{speed} m/s: {agent:?}"
        );
        assert!(flat_distance(agent.destination().unwrap(), Vec3::ZERO) <= 1e-3);
    }
}

#[test]
fn an_agent_waits_at_a_door_that_keeps_opening_and_shutting() {
    for (z, seconds) in [(6.0, 0.5), (8.0, 1.0), (9.0, 2.0)] {
        let mut trial = Trial::new(bake(&wall_with_doors(&[(0.0, 2.0)])));
        let agent = trial.send(at(-10.0, z), at(10.0, z), &walker().with_speed(1.4));
        while !trial.agent(agent).has_arrived() {
            assert!(trial.seconds() < 40.0, "{seconds} s open: {:?}", trial.agent(agent));
            let door = trial.carve(at(0.0, 0.0), 0.4, 2.0);
            trial.run_for(seconds * 2.0);
            trial.uncarve(door);
            trial.run_for(seconds.max(1.0));
        }
    }
}

#[test]
fn a_crowd_under_a_new_hole_is_put_beside_it_and_apart() {
    let mut trial = open();
    for index in 0..36 {
        trial.stand(at((index % 6) as f32 * 1.2 - 3.0, (index / 6) as f32 * 1.2 - 3.0), &walker());
    }
    trial.run_for(1.0);
    trial.carve(at(0.0, 0.0), 6.0, 6.0);
    trial.step();
    assert!(
        trial.crowd.agents().all(|agent| agent.is_on_mesh() && agent.position().abs().max_element() > 3.2)
    );
    trial.run_for(15.0);
    trial.assert_overlap_as_stated();
    assert!(trial.top_speed() < 0.05);
}

#[test]
fn a_carver_puts_nobody_through_a_wall() {
    let mut level = slabs(&[[-20.0, -1.0, 20.0, 10.0]]);
    level.add_box([-20.0, 0.0, 1.0], [20.0, 3.0, 1.2]);
    let mut trial = Trial::new(bake(&level));
    let agents = [-1.1, 0.0, 1.1].map(|x| trial.send(at(x, 0.3), at(15.0 + x, 0.0), &walker()));
    trial.step();
    let crate_ = trial.carve(at(0.0, 0.0), 4.0, 1.6);
    assert!(!trial.reaches(2.0, |trial| trial.crowd.positions().iter().any(|position| position.z > 1.0)));
    trial.uncarve(crate_);
    trial.assert_through_by(30.0);
    assert!(agents.iter().all(|&agent| trial.agent(agent).position().x > 10.0));
    trial.assert_overlap_as_stated();
}

#[test]
fn an_agent_waits_while_the_tile_under_it_is_unloaded() {
    let mut trial = Trial::new(bake_tiled(&wall_with_doors(&[(15.0, 2.0)]), 8));
    let sent = trial.send(at(-2.0, -10.0), at(-2.0, 10.0), &walker());
    let idle = trial.stand(at(-1.0, -11.0), &walker());
    trial.run_for(0.2);
    let surface = trial.agent(sent).surface().unwrap();
    let places = [sent, idle].map(|agent| trial.agent(agent).position());
    let cell = trial.crowd.nav_mesh().tile_cell(surface, places[0]).unwrap();
    trial.crowd.nav_mesh_mut().set_tile_loaded(surface, cell, false).unwrap();
    trial.run_for(5.0);
    assert_eq!([sent, idle].map(|agent| trial.agent(agent).position()), places);
    assert!(trial.crowd.agents().all(|agent| !agent.is_on_mesh()));
    trial.crowd.nav_mesh_mut().set_tile_loaded(surface, cell, true).unwrap();
    trial.assert_arrives_by(sent, 17.0);
    assert!(trial.agent(idle).is_on_mesh());
}

#[test]
fn rebuilt_tiles_do_not_trip_those_who_walk_on_them() {
    let mut trial = Trial::new(bake_tiled(&square(40.0), 8));
    let driven = trial.stand(at(-10.0, 6.0), &walker());
    trial.order(driven).set_velocity(Vec3::X).unwrap();
    let sent = trial.send(at(-10.0, -6.0), at(10.0, -6.0), &walker());
    for _ in 0..30 {
        let places = [driven, sent].map(|agent| trial.agent(agent).position());
        let mesh = trial.crowd.nav_mesh_mut();
        let before = mesh.locate(places[0], &Default::default()).unwrap();
        places.iter().for_each(|&place| mesh.invalidate(Bounds::new(place - 0.5, place + 0.5)));
        trial.run_for(1.0 / 3.0);
        assert!(!trial.crowd.nav_mesh().is_current(before.polygon));
    }
    assert_near(trial.agent(driven).position().x, 0.0, 0.3);
    trial.assert_arrives_by(sent, 12.0);
}

#[test]
fn an_agent_waits_while_its_surface_is_disabled() {
    let mut trial = open();
    let agent = trial.send(at(-5.0, 0.0), at(5.0, 0.0), &walker());
    trial.run_for(1.0);
    let (surface, place) = (trial.agent(agent).surface().unwrap(), trial.agent(agent).position());
    trial.crowd.nav_mesh_mut().set_surface_enabled(surface, false).unwrap();
    trial.run_for(1.0);
    assert!(!trial.agent(agent).is_on_mesh() && trial.agent(agent).position() == place);
    trial.crowd.nav_mesh_mut().set_surface_enabled(surface, true).unwrap();
    trial.assert_arrives_by(agent, 7.0);
}
