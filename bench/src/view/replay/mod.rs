//! Records a run, and writes the page that replays it. `replay/data.js` reads what is written here.

mod frame;
mod jams;
mod scenery;

use std::f32::consts::TAU;

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde_json::{Value, json};

use self::jams::Jams;
use super::{Backdrop, Frame, Recording};
use crate::body::{Body, STATUS_NAMES};
use crate::scene::Bounds;
use crate::setup::Setup;
use crate::simulation::Simulation;

const PAGE: &str = include_str!("../../../replay/page.html");

macro_rules! modules {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../replay/", $name, ".js")))),*] };
}
const MODULES: &[(&str, &str)] = modules!(
    "address", "colours", "controls", "data", "draw", "explain", "overlays", "panel", "player", "pointer",
    "timeline", "view"
);

/// An agent in a frame: x, y and z as 16-bit shares of the crowd's bounds, its status with its heading, and its speed.
const SAMPLE_BYTES: usize = 8;
/// The status takes the low bits of its byte, and one of these headings the rest.
const STATUS_BITS: u32 = 4;
const HEADINGS: f32 = 8.0;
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
/// Generous sizes: of the ticks on which an agent appeared and left, and of one cell of the map of jams.
const LEAVING_BYTES: usize = 18;
const JAM_BYTES: usize = 56;
/// That map has at most so many cells, and one such part of the page.
const MOST_JAM_CELLS: usize = 10_000;
const JAM_PARTS: usize = 10;
/// An agent that is on its way is held up below this share of its top speed, once that has lasted for longer than
/// setting off or turning round takes, in seconds.
const HELD_UP: f32 = 0.3;
const HELD_UP_AFTER: f32 = 0.5;

/// A run being recorded for the page.
pub struct Replay {
    /// The parts of the page's data that are known before the run.
    header: Value,
    /// The scene ids of the agents on the page, in order.
    shown: Vec<u32>,
    /// For each of those, the first tick on which it was gone, or 0.
    left_at: Vec<u64>,
    /// And the tick on which it appeared, once the run is over.
    appeared_at: Vec<Option<u64>>,
    watched: Vec<u32>,
    /// Seconds, by scene id.
    slow_for: Vec<f32>,
    jams: Jams,
    jam_cells: usize,
    /// Each frame's extra is JSON.
    recording: Recording<String>,
    size_limit: usize,
    dt: f32,
}

impl Replay {
    /// Prepares a page of at most `size_limit` bytes, with the details of the `watch`ed agents.
    pub fn new(setup: &Setup, backdrop: &Backdrop, watch: &[u32], size_limit: usize) -> Result<Self> {
        let agents = setup.agents.len();
        if let Some(id) = watch.iter().find(|&&id| id as usize >= agents) {
            bail!("--watch: there is no agent {id} among {agents}, counted from 0");
        }
        let mut header = scenery::scenery(setup, backdrop)?;
        let fixed = assemble(&header, "").len() + HEADER_SLACK;
        let room = size_limit.saturating_sub(fixed);
        ensure!(
            room >= 10_000,
            "the page and its mesh alone take {:.2} MB; raise --html-size",
            (fixed + 10_000) as f64 / 1e6
        );

        let jam_cells = MOST_JAM_CELLS.min(room / JAM_PARTS / JAM_BYTES);
        let frame_room = room / FEWEST_FRAMES;
        let spread = |ids: &[u32], most: usize| -> Vec<u32> {
            ids.iter().copied().step_by(ids.len().div_ceil(most.max(1)).max(1)).collect()
        };
        let mut shown = spread(&Vec::from_iter(0..agents as u32), frame_room / (2 * SAMPLE_BYTES));
        let most_watched = if agents <= ALL_WATCHED { ALL_WATCHED } else { SOME_WATCHED };
        let mut watched = if watch.is_empty() {
            spread(&shown, most_watched.min(frame_room / DETAIL_BYTES))
        } else {
            watch.to_vec()
        };
        watched.sort_unstable();
        watched.dedup();
        shown.extend(&watched);
        shown.sort_unstable();
        shown.dedup();
        header["ids"] = json!(shown);
        header["groupOf"] = shown.iter().map(|&id| setup.agents.get(id as usize).group).collect();
        if setup.groups.iter().any(|group| !group.draws.is_empty()) {
            let short = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
            let own = shown.iter().map(|&id| setup.agents.get(id as usize));
            header["bodies"] = own.map(|agent| json!([agent.radius, agent.speed].map(short))).collect();
        }
        header["watched"] = json!(watched);
        header["heldUp"] = json!(HELD_UP);
        let later = HEADER_SLACK + shown.len() * LEAVING_BYTES + jam_cells * JAM_BYTES;
        let recording = Recording::new(size_limit.saturating_sub(assemble(&header, "").len() + later));
        let (left_at, slow_for, jams) = (vec![0; shown.len()], vec![0.0; agents], Jams::default());
        Ok(Self {
            header,
            appeared_at: vec![None; shown.len()],
            shown,
            left_at,
            watched,
            slow_for,
            jams,
            jam_cells,
            recording,
            size_limit,
            dt: setup.dt(),
        })
    }

    /// Takes in the state between two steps.
    pub fn record(&mut self, simulation: &mut Simulation, bodies: &[Body], is_last: bool) -> Result<()> {
        for &id in &self.watched {
            if let Some(handle) = simulation.handle(id) {
                simulation.crowd.agent_mut(handle)?.set_watched(true);
            }
        }
        let (setup, tick, mut held_up) = (simulation.setup(), simulation.tick(), 0);
        for body in bodies {
            let slow_for = &mut self.slow_for[body.id as usize];
            *slow_for = if is_slow(setup, body) { *slow_for + self.dt } else { 0.0 };
            if *slow_for > HELD_UP_AFTER {
                self.jams.add(tick, body.position);
                held_up += 1;
            }
        }
        for (&id, left_at) in self.shown.iter().zip(&mut self.left_at) {
            let has_started = || simulation.journey(id as usize).appeared.is_some();
            if *left_at == 0 && simulation.handle(id).is_none() && has_started() {
                *left_at = tick;
            }
        }
        if is_last {
            self.appeared_at =
                self.shown.iter().map(|&id| simulation.journey(id as usize).appeared).collect();
        }
        if is_last || self.recording.wants(tick) {
            let extra = frame::extras(setup, simulation, &self.watched, held_up);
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
        self.header["leftAt"] = json!(self.left_at);
        self.header["appearedAt"] = json!(self.appeared_at);
        self.header["jams"] = self.jams.to_json(self.jam_cells, self.dt);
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
            let heading =
                (body.velocity.z.atan2(body.velocity.x) / TAU * HEADINGS).round().rem_euclid(HEADINGS);
            [x[0], x[1], y[0], y[1], z[0], z[1], body.status | (heading as u8) << STATUS_BITS, speed]
        };
        self.shown.iter().map(sample).collect()
    }
}

fn is_slow(setup: &Setup, body: &Body) -> bool {
    body.velocity.length() < HELD_UP * setup.agents.get(body.id as usize).speed
        && matches!(STATUS_NAMES[usize::from(body.status)], "moving" | "blocked")
}

fn assemble(header: &Value, frames: &str) -> String {
    let address = |source: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source));
    let imports =
        Value::from_iter(MODULES.iter().map(|(name, source)| (format!("replay/{name}.js"), address(source))));
    // With no `<` in the data, no name from a scene can close the script element that holds it.
    let data = format!(r#"{{"header":{},"frames":[{frames}]}}"#, header.to_string().replace('<', "\\u003c"));
    PAGE.replacen("{{imports}}", &json!({"imports": imports}).to_string(), 1).replacen("{{data}}", &data, 1)
}
