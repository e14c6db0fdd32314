//! The parts of the page's data that are known before the run.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde_json::{Value, json};
use throng::Phase;

use crate::body::STATUS_NAMES;
use crate::setup::Setup;
use crate::view::{Backdrop, FixtureKind, palette};

/// Platforms are taken out of `backdrop`, since the page moves them.
pub fn scenery(setup: &Setup, backdrop: &Backdrop) -> Result<Value> {
    let (mut decks, mut fixed) = (Vec::new(), None);
    if let Some(mesh) = setup.mesh.as_ref().filter(|_| !setup.travels.is_empty()) {
        let (triangles, mut ground) = (mesh.triangles(), mesh.clone());
        for travel in &setup.travels {
            let own =
                triangles.iter().filter(|triangle| mesh.surface_of(triangle.polygon) == Some(travel.surface));
            decks.push(encoded(&own.map(|triangle| triangle.vertices).collect::<Vec<_>>()));
            ground.remove_surface(travel.surface)?;
        }
        let mut ground = Backdrop::of_mesh(&ground);
        ground
            .fixtures
            .extend(backdrop.fixtures.iter().filter(|fixture| !matches!(fixture.kind, FixtureKind::Link)));
        fixed = Some(ground);
    }
    let backdrop = fixed.as_ref().unwrap_or(backdrop);
    let layers = backdrop
        .layers
        .iter()
        .map(|layer| json!({"colour": layer.colour, "triangles": encoded(&layer.triangles)}));
    let mut counts = vec![0; setup.groups.len()];
    setup.agents.iter().for_each(|agent| counts[agent.group as usize] += 1);
    let groups = setup.groups.iter().zip(palette::GROUPS.iter().cycle()).zip(counts).map(|((group, colour), count)| {
        let (radius, speed) = (group.settings.radius, group.settings.speed);
        json!({"name": group.name, "radius": radius, "speed": speed, "start": group.start, "count": count, "colour": colour})
    });
    let statuses = STATUS_NAMES
        .iter()
        .zip(palette::STATUSES)
        .map(|(name, colour)| json!({"name": name, "colour": colour}));
    Ok(json!({
        "name": setup.scene.name,
        "dt": setup.dt(),
        "agents": setup.agents.len(),
        "layers": Value::from_iter(layers),
        "decks": decks,
        "fixtures": backdrop.fixtures,
        "groups": Value::from_iter(groups),
        "statuses": Value::from_iter(statuses),
        "phases": Value::from_iter(Phase::ALL.iter().map(|phase| phase.name())),
        "colours": {"link": palette::LINK, "obstacle": palette::OBSTACLE, "exit": palette::EXIT, "deck": palette::DECK},
    }))
}

fn encoded(triangles: &[[Vec3; 3]]) -> String {
    let numbers = triangles.as_flattened().iter().flat_map(Vec3::to_array);
    BASE64_STANDARD.encode(numbers.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())
}
