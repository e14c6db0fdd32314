//! What a frame holds besides its samples.

use glam::Vec3;
use serde_json::{Value, json};
use throng::{Boundary, Phase};

use crate::setup::Setup;
use crate::simulation::Simulation;

/// The fields of the frame's JSON object, without its braces.
pub fn extras(setup: &Setup, simulation: &Simulation, watched: &[u32], held_up: usize) -> String {
    let (crowd, tick) = (&simulation.crowd, simulation.tick());
    let details = Value::from_iter(watched.iter().filter_map(|&id| detail(simulation, id)));
    let phases =
        Value::from_iter(Phase::ALL.iter().map(|&phase| crowd.timings().get(phase).as_micros() as u64));
    let started = setup.agents.len() - simulation.still_to_come();
    let arrived = simulation.arrivals().flatten().count();
    let totals =
        json!([crowd.len(), held_up, arrived, started.saturating_sub(crowd.len()), crowd.stats().reroutes]);
    let seconds = tick as f64 * f64::from(setup.dt());
    let decks =
        json!(Vec::from_iter(setup.travels.iter().map(|travel| rounded(travel.carry(Vec3::ZERO, seconds)))));
    let mesh = crowd.nav_mesh();
    let gangways = mesh
        .links()
        .filter(|&(id, link)| link.from_platform.or(link.to_platform).is_some() && mesh.is_link_docked(id));
    let gangways =
        json!(Vec::from_iter(gangways.filter_map(|(id, _)| Some(mesh.link_ends(id)?.map(rounded)))));
    let squads = Value::from_iter(crowd.groups().filter_map(|group| {
        let corners: Vec<_> = group.corners().iter().copied().map(rounded).collect();
        Some(json!([rounded(group.position()?), rounded(group.forward()), corners]))
    }));
    format!(
        r#""phases":{phases},"details":{details},"totals":{totals},"decks":{decks},"gangways":{gangways},"squads":{squads}"#
    )
}

fn rounded(point: Vec3) -> [f64; 3] {
    point.to_array().map(|value| (f64::from(value) * 1e3).round() / 1e3)
}

/// `[id, corners, neighbours, boundaries]` of a watched agent that is in the crowd.
fn detail(simulation: &Simulation, id: u32) -> Option<Value> {
    let agent = simulation.crowd.agent(simulation.handle(id)?).ok()?;
    let boundary = |boundary: Boundary| {
        json!([boundary.value.map(rounded), boundary.withheld.map(|why| format!("{why:?}"))])
    };
    let hand_off = agent.hand_off()?;
    let boundaries = [hand_off.target, hand_off.desired_velocity, hand_off.safe_velocity, hand_off.movement];
    let corners: Vec<_> = agent.corners().map(rounded).collect();
    let neighbours = agent.neighbours().filter(|&other| simulation.crowd.contains(other));
    let neighbours: Vec<u32> = neighbours.map(|other| simulation.scene_id(other)).collect();
    Some(json!([id, corners, neighbours, boundaries.map(boundary)]))
}
