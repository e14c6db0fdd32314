//! Crowds that are sent to one point just beyond a door or a link.

use throng::{AgentId, Level, NavMesh, NavMeshLink, Vec3};

use crate::getting_there::two_rooms;
use crate::traffic::bake_for;
use crate::trial::{Trial, at, flat_distance, floor, person, rectangle};

fn gather(trial: &mut Trial, count: usize, from: Vec3, goal: Vec3) -> Vec<AgentId> {
    let agents = trial.block(from, count, &person());
    agents.iter().for_each(|&agent| trial.order(agent).set_destination(goal).unwrap());
    agents
}

fn thin_wall(right: f32, depth: f32) -> Trial {
    let walls =
        [[0.01 - depth, -0.6], [0.6, depth - 0.01]].map(|[near, far]| rectangle(-0.15, near, 0.15, far));
    Trial::new(floor(&[&[rectangle(-20.0, -depth, right, depth)], &walls[..]].concat(), 0.3))
}

#[test]
fn a_crowd_gathers_in_the_room_of_its_destination() {
    for x in [1.0, 3.0] {
        let mut trial = thin_wall(20.0, 8.0);
        let agents = gather(&mut trial, 90, at(-10.0, 0.0), at(x, 0.0));
        trial.assert_through_by(110.0);
        trial.run_for(10.0);
        for agent in agents.into_iter().map(|agent| trial.agent(agent)) {
            assert!(
                agent.position().x > -0.5 && flat_distance(agent.position(), at(x, 0.0)) < 8.0,
                "{agent:?}"
            );
        }
        assert!(trial.top_speed() < 0.05);
    }
}

#[test]
fn two_crowds_change_rooms_although_each_gathers_at_the_mouth() {
    let mut trial = Trial::new(floor(&[two_rooms(14.0, 1.5)], 0.3));
    let crowds =
        [-1.0, 1.0].map(|side| (side, gather(&mut trial, 36, at(-11.0 * side, 0.0), at(4.5 * side, 0.0))));
    trial.assert_through_by(100.0);
    for (side, agents) in crowds {
        assert!(agents.into_iter().all(|agent| trial.agent(agent).position().x * side > 2.0));
    }
}

#[test]
fn those_for_whom_a_room_is_too_small_come_to_rest_outside_it() {
    let mut trial = thin_wall(3.0, 3.0);
    let agents = gather(&mut trial, 36, at(-14.0, 0.0), at(1.5, 0.0));
    let others = gather(&mut trial, 36, at(-7.0, 0.0), at(1.5, 0.0));
    trial.run_for(120.0);
    let inside = agents.iter().chain(&others).filter(|&&agent| trial.agent(agent).position().x > 0.0).count();
    assert!(
        (25..72).contains(&inside) && trial.top_speed() < 0.05,
        "{inside} inside, {} m/s",
        trial.top_speed()
    );
    trial.assert_overlap_as_stated();
}

/// `count` agents who cross a gap by a link, to a roof of `depth` metres, and gather at `goal` metres past the landing.
fn onto_a_roof(count: usize, link_width: f32, depth: f32, goal: f32) -> Trial {
    let roof = rectangle(2.0, -depth * 0.6, 2.0 + depth, depth * 0.6);
    let level = Level::from_wkt(&format!("MULTIPOLYGON (({}), ({roof}))", rectangle(-14.0, -7.0, -2.0, 7.0)));
    let mut mesh = NavMesh::from(bake_for(&level.unwrap(), 0.3, 0));
    let link = NavMeshLink::new(at(-2.4, 0.0), at(2.4, 0.0)).with_two_way(false).with_width(link_width);
    mesh.add_link(link).unwrap();
    let mut trial = Trial::new(mesh);
    for index in 0..count {
        let start = at(-5.0 - (index / 10) as f32, (index % 10) as f32 * 1.2 - 5.4);
        trial.send(start, at(2.4 + goal, 0.0), &person());
    }
    trial
}

#[test]
fn a_crowd_gathers_at_the_landing_of_a_link_without_going_through_each_other() {
    let mut deep_overlaps = 0;
    for (link_width, goal) in [(0.0, 0.0), (0.0, 0.6), (3.0, 0.6), (6.0, 0.6), (3.0, 2.0), (6.0, 2.0)] {
        let mut trial = onto_a_roof(50, link_width, 12.0, goal);
        let is_through = trial.reaches(120.0, |trial| {
            for agent in trial.crowd.agents().filter(|agent| agent.is_on_link()) {
                let mut others = trial.crowd.agents().filter(|other| other.id() != agent.id());
                deep_overlaps +=
                    u32::from(others.any(|other| other.position().distance(agent.position()) < 0.4));
            }
            trial.is_through()
        });
        assert!(is_through, "{link_width} m wide, {goal} m past it");
    }
    assert!(deep_overlaps < 10, "{deep_overlaps}");
}

#[test]
fn a_crowd_that_fills_a_roof_comes_to_rest_although_more_wait_at_the_link() {
    let mut trial = onto_a_roof(40, 0.0, 3.0, 1.0);
    trial.run_for(100.0);
    let arrived: Vec<_> = trial.crowd.agents().filter(|agent| agent.has_arrived()).collect();
    assert!((20..40).contains(&arrived.len()), "{}", arrived.len());
    assert!(arrived.iter().all(|agent| agent.position().x > 2.0 && agent.speed() < 0.1));
}

#[test]
fn a_gathering_on_a_landing_lets_others_through() {
    let mut trial = onto_a_roof(0, 0.0, 12.0, 0.0);
    gather(&mut trial, 64, at(8.0, 0.0), at(3.0, 0.0));
    trial.assert_through_by(30.0);
    trial.run_for(10.0);
    for z in [-2.0, 0.0, 2.0] {
        trial.send(at(-5.0, z), at(13.0, z), &person());
    }
    trial.assert_through_by(80.0);
}
