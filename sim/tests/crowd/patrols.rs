//! Crowds that go to and fro for minutes, through a way that is too small for them.

use throng::{AgentSettings, NavMesh, NavMeshLink, Obstacle, Vec3};

use crate::levels::{bake, slabs};
use crate::trial::{Random, Trial, at, flat_distance, floor, person, rectangle};

/// Two rooms with a door between them at x = 0, baked for `radius`.
fn door(width: f32, depth: f32, radius: f32) -> NavMesh {
    let walls = [[-7.95, -width / 2.0], [width / 2.0, 7.95]]
        .map(|[near, far]| rectangle(-depth / 2.0, near, depth / 2.0, far));
    floor(&[&[rectangle(-15.0, -8.0, 15.0, 8.0)], &walls[..]].concat(), radius)
}

/// Agents who each have a place on either side of x = 0.
struct Patrol {
    trial: Trial,
    /// Where each has set off from.
    starts: Vec<Vec3>,
}

impl Patrol {
    fn new(mesh: NavMesh, count: usize, settings: &AgentSettings) -> Self {
        let (mut trial, mut random, mut starts) = (Trial::new(mesh), Random(count as u64), Vec::new());
        for side in [-1.0, 1.0] {
            for agent in trial.block(at(10.0 * side, 0.0), count / 2, settings) {
                trial.order(agent).set_destination(at(-10.0 * side, 0.0) + random.point(4.0)).unwrap();
                starts.push(trial.agent(agent).position());
            }
        }
        Self { trial, starts }
    }

    /// Returns how many trips ended.
    fn run_for(&mut self, seconds: u32) -> usize {
        let mut trips = 0;
        for _ in 0..seconds * 2 {
            self.trial.run_for(0.5);
            for agent in self.trial.crowd.ids().to_vec() {
                if self.trial.agent(agent).has_arrived() {
                    let here = self.trial.agent(agent).destination().unwrap();
                    let start = std::mem::replace(&mut self.starts[agent.index()], here);
                    self.trial.order(agent).set_destination(start).unwrap();
                    trips += 1;
                }
            }
        }
        trips
    }
}

#[test]
fn turns_go_on_at_a_door_that_was_plugged_for_a_while() {
    // Traffic lays a gate at the plug, beside the one that has the signal.
    for x in [-0.2, 0.0, 0.2] {
        let mut patrol = Patrol::new(door(1.0, 0.3, 0.3), 50, &person());
        patrol.run_for(20);
        let plug = Obstacle::disc(at(x, 0.0), 0.3, 2.0);
        let plug = patrol.trial.crowd.add_obstacle(&plug).unwrap();
        patrol.run_for(30);
        patrol.trial.crowd.remove_obstacle(plug).unwrap();
        patrol.run_for(40);
        let trips = patrol.run_for(120);
        assert!(trips > 115, "{trips} trips with the plug at {x}");
    }
}

#[test]
fn the_slim_take_turns_too_where_they_cannot_get_past_the_stout() {
    let mut patrol = Patrol::new(door(1.3, 2.0, 0.38), 50, &person().with_radius(0.38));
    for agent in patrol.trial.crowd.ids().to_vec() {
        let radius = 0.22 + 0.04 * (agent.index() % 5) as f32;
        patrol.trial.order(agent).change_settings(|settings| settings.radius = radius).unwrap();
    }
    let trips = patrol.run_for(300);
    assert!(trips > 370, "{trips} trips");
}

#[test]
fn those_on_a_link_wait_behind_one_who_cannot_land() {
    let mut mesh = bake(&slabs(&[[-17.5, -8.0, -2.5, 8.0], [2.5, -8.0, 17.5, 8.0]]));
    for z in [-1.5, 1.5] {
        mesh.add_link(NavMeshLink::new(at(-3.3, z), at(3.3, z))).unwrap();
    }
    let (mut patrol, mut trips, mut overlaps) = (Patrol::new(mesh, 50, &AgentSettings::default()), 0, 0);
    for _ in 0..600 {
        trips += patrol.run_for(1);
        let crossing = patrol.trial.crowd.agents().filter(|agent| agent.is_on_link());
        let places: Vec<_> = crossing.map(|agent| agent.position()).collect();
        for (index, &place) in places.iter().enumerate() {
            overlaps += places[..index].iter().filter(|&&other| flat_distance(place, other) < 0.8).count();
        }
    }
    assert!(
        trips > 1200 && overlaps <= 5,
        "{trips} trips, and {overlaps} times one was a fifth inside another"
    );
}
