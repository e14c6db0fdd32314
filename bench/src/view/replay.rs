//! Records a run, and writes the page that replays it. `replay/data.js` reads what is written here.

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde_json::{Value, json};
use throng::{Boundary, Phase};

use super::{Backdrop, Frame, Recording, palette};
use crate::body::{Body, STATUS_NAMES};
use crate::scene::Bounds;
use crate::setup::Setup;
use crate::simulation::Simulation;

const PAGE: &str = include_str!("../../replay/page.html");
const MODULES: [(&str, &str); 4] = [
    ("data", include_str!("../../replay/data.js")),
    ("draw", include_str!("../../replay/draw.js")),
    ("panel", include_str!("../../replay/panel.js")),
    ("player", include_str!("../../replay/player.js")),
];

/// An agent in a frame: x, y and z as 16-bit shares of the crowd's bounds, its status and its speed.
const SAMPLE_BYTES: usize = 8;
/// The status of an agent that is not in a frame.
const ABSENT: u8 = 255;
/// Agents are left out before the page gets fewer frames than this.
const FEWEST_FRAMES: usize = 30;
/// Runs up to this size have every agent watched; larger ones have `SOME_WATCHED`.
const ALL_WATCHED: usize = 200;
const SOME_WATCHED: usize = 50;
/// A generous size for one watched agent's details in one frame.
const DETAIL_BYTES: usize = 400;
/// Room for the bounds and for the few characters round each frame's parts.
const HEADER_SLACK: usize = 600;
const FRAME_SLACK: usize = 60;

/// A run being recorded for the page.
pub struct Replay {
    /// The parts of the page's data that are known before the run.
    header: Value,
    /// The scene ids of the agents on the page, in order.
    shown: Vec<u32>,
    watched: Vec<u32>,
    /// Each frame's extra is its phase times and details, as JSON.
    recording: Recording<String>,
    size_limit: usize,
}

impl Replay {
    /// Prepares a page of at most `size_limit` bytes, with the details of the `watch`ed agents.
    pub fn new(setup: &Setup, backdrop: &Backdrop, watch: &[u32], size_limit: usize) -> Result<Self> {
        let agents = setup.agents.len();
        if let Some(id) = watch.iter().find(|&&id| id as usize >= agents) {
            bail!("--watch: there is no agent {id} among {agents}, counted from 0");
        }
        let mut header = scenery(setup, backdrop);
        let fixed = assemble(&header, "").len() + HEADER_SLACK;
        let room = size_limit.saturating_sub(fixed);
        ensure!(
            room >= 10_000,
            "the page and its mesh alone take {:.2} MB; raise --html-size",
            (fixed + 10_000) as f64 / 1e6
        );

        let frame_room = room / FEWEST_FRAMES;
        let spread = |ids: &[u32], most: usize| -> Vec<u32> {
            ids.iter().copied().step_by(ids.len().div_ceil(most.max(1)).max(1)).collect()
        };
        let mut shown = spread(&Vec::from_iter(0..agents as u32), frame_room / (2 * SAMPLE_BYTES));
        let most_watched = if agents <= ALL_WATCHED { ALL_WATCHED } else { SOME_WATCHED };
        let watched = if watch.is_empty() {
            spread(&shown, most_watched.min(frame_room / DETAIL_BYTES))
        } else {
            watch.to_vec()
        };
        shown.extend(&watched);
        shown.sort_unstable();
        shown.dedup();
        header["ids"] = json!(shown);
        header["groupOf"] = shown.iter().map(|&id| setup.agents[id as usize].group).collect();
        let budget = size_limit.saturating_sub(assemble(&header, "").len() + HEADER_SLACK);
        Ok(Self { header, shown, watched, recording: Recording::new(budget), size_limit })
    }

    /// Takes in the state between two steps.
    pub fn record(&mut self, simulation: &mut Simulation, bodies: &[Body], is_last: bool) -> Result<()> {
        for &id in &self.watched {
            if let Some(handle) = simulation.handle(id) {
                simulation.crowd.agent_mut(handle)?.set_watched(true);
            }
        }
        let tick = simulation.tick();
        if is_last || self.recording.wants(tick) {
            let details: Vec<Value> = self.watched.iter().filter_map(|&id| detail(simulation, id)).collect();
            let timings = simulation.crowd.timings();
            let phases: Vec<u64> =
                Phase::ALL.iter().map(|&phase| timings.get(phase).as_micros() as u64).collect();
            let extra = format!(r#""phases":{},"details":{}"#, json!(phases), json!(details));
            let cost = (self.shown.len() * SAMPLE_BYTES).div_ceil(3) * 4 + extra.len() + FRAME_SLACK;
            let bodies =
                bodies.iter().filter(|body| self.shown.binary_search(&body.id).is_ok()).copied().collect();
            self.recording.push(Frame { tick, bodies, extra }, cost);
        }
        Ok(())
    }

    /// The finished page.
    pub fn page(mut self, backdrop: &Backdrop) -> Result<String> {
        let crowd = self.recording.bounds();
        let (view, crowd) = (backdrop.view(crowd), crowd.unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ZERO)));
        let speeds =
            self.recording.frames.iter().flat_map(|frame| &frame.bodies).map(|body| body.velocity.length());
        let top_speed = speeds.fold(0.1, f32::max);
        self.header["view"] = json!([view.min.to_array(), view.max.to_array()]);
        self.header["bounds"] = json!([crowd.min.to_array(), crowd.max.to_array()]);
        self.header["topSpeed"] = json!(top_speed);
        let frames = self.recording.frames.iter().map(|frame| {
            let samples =
                BASE64_STANDARD.encode(self.samples(&frame.bodies, crowd, top_speed).as_flattened());
            format!(r#"{{"tick":{},"samples":"{samples}",{}}}"#, frame.tick, frame.extra)
        });
        let page = assemble(&self.header, &frames.collect::<Vec<_>>().join(","));
        ensure!(
            page.len() <= self.size_limit,
            "the page needs {:.2} MB; raise --html-size",
            page.len() as f64 / 1e6
        );
        Ok(page)
    }

    fn samples(&self, bodies: &[Body], bounds: Bounds, top_speed: f32) -> Vec<[u8; SAMPLE_BYTES]> {
        let mut bodies = bodies.iter().peekable();
        let sample = |&id: &u32| {
            let Some(body) = bodies.next_if(|body| body.id == id) else {
                return [0, 0, 0, 0, 0, 0, ABSENT, 0];
            };
            let share = (body.position - bounds.min) / bounds.size().max(Vec3::splat(1e-6));
            let [x, y, z] = share.to_array().map(|share| ((share * 65535.0).round() as u16).to_le_bytes());
            let speed = (body.velocity.length() / top_speed * 255.0).round() as u8;
            [x[0], x[1], y[0], y[1], z[0], z[1], body.status, speed]
        };
        self.shown.iter().map(sample).collect()
    }
}

fn scenery(setup: &Setup, backdrop: &Backdrop) -> Value {
    let layers = backdrop.layers.iter().map(|layer| {
        let numbers = layer.triangles.as_flattened().iter().flat_map(Vec3::to_array);
        let bytes: Vec<u8> = numbers.flat_map(f32::to_le_bytes).collect();
        json!({"colour": layer.colour, "triangles": BASE64_STANDARD.encode(bytes)})
    });
    let groups = (setup.groups.iter().zip(palette::GROUPS.iter().cycle())).map(
        |(group, colour)| json!({"name": group.name, "radius": group.settings.radius, "colour": colour}),
    );
    let statuses = STATUS_NAMES
        .iter()
        .zip(palette::STATUSES)
        .map(|(name, colour)| json!({"name": name, "colour": colour}));
    json!({
        "name": setup.scene.name,
        "dt": setup.dt(),
        "agents": setup.agents.len(),
        "layers": Value::from_iter(layers),
        "fixtures": backdrop.fixtures,
        "groups": Value::from_iter(groups),
        "statuses": Value::from_iter(statuses),
        "phases": Value::from_iter(Phase::ALL.iter().map(|phase| phase.name())),
        "colours": {"link": palette::LINK, "obstacle": palette::OBSTACLE, "exit": palette::EXIT},
    })
}

/// `[id, corners, neighbours, boundaries]` of a watched agent that is in the crowd.
fn detail(simulation: &Simulation, id: u32) -> Option<Value> {
    let agent = simulation.crowd.agent(simulation.handle(id)?).ok()?;
    let rounded = |point: Vec3| point.to_array().map(|value| (f64::from(value) * 1e3).round() / 1e3);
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

fn assemble(header: &Value, frames: &str) -> String {
    let address = |source: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source));
    let imports =
        Value::from_iter(MODULES.map(|(name, source)| (format!("replay/{name}.js"), address(source))));
    // With no `<` in the data, no name from a scene can close the script element that holds it.
    let data = format!(r#"{{"header":{},"frames":[{frames}]}}"#, header.to_string().replace('<', "\\u003c"));
    PAGE.replacen("{{imports}}", &json!({"imports": imports}).to_string(), 1).replacen("{{data}}", &data, 1)
}
