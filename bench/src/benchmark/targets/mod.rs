//! The project's performance targets, each measured against its yardstick in the same run.

mod edits;
mod queries;
mod rooftops;
mod routing;
mod scaling;
mod ticks;
mod traffic;
mod worlds;

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use throng::CrowdSettings;

use crate::benchmark::speed;
use crate::scene::{Positive, Scene};
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::{output, table};

type Measure = fn(&Conditions) -> Result<Vec<TargetRow>>;

/// Name, whether it needs a level, and how it is measured.
const TARGETS: [(&str, bool, Measure); 25] = [
    ("rvo2", false, scaling::against_rvo2),
    ("detour", true, routing::against_detour),
    ("threads", false, scaling::two_threads),
    ("growth", false, scaling::growth),
    ("spread", false, ticks::spread),
    ("level-spread", true, ticks::spread_on_level),
    ("own-settings", false, ticks::own_settings),
    ("detail", false, ticks::detail),
    ("million", false, ticks::million),
    ("resting", false, scaling::resting),
    ("paths", true, routing::separate_goals),
    ("army", true, routing::army),
    ("orders", false, routing::repeated_orders),
    ("traffic", true, traffic::cost),
    ("traffic-growth", false, traffic::growth),
    ("shared-goal", true, edits::shared_goal),
    ("far-edit", true, edits::door_after_order),
    ("moving", true, edits::moving_things),
    ("budget", true, edits::small_budget),
    ("outlines", false, edits::outlines),
    ("world-size", false, worlds::size),
    ("links", true, worlds::links),
    ("rooftops", false, rooftops::growth),
    ("queries", false, queries::neighbours),
    ("small", false, scaling::small_crowd),
];

/// The names that [`measure`] knows.
pub fn names() -> [&'static str; TARGETS.len()] {
    TARGETS.map(|(name, ..)| name)
}

/// What the targets are measured on.
pub struct Conditions<'a> {
    /// One thread, at the chosen SIMD level.
    pub engine: CrowdSettings,
    /// A large level, for the targets about routes.
    pub level: Option<&'a Path>,
    /// Every crowd is this many times smaller than its target says.
    pub shrink: usize,
}

impl Conditions<'_> {
    fn scene(&self, input: impl AsRef<Path>, agents: usize) -> Result<Scene> {
        Scene::open(input.as_ref(), Some((agents / self.shrink).max(2)), None)
    }

    fn built_in(&self, name: &str, agents: usize) -> Result<Setup> {
        Setup::new(self.scene(name, agents)?)
    }

    /// A crowd that is under way.
    fn warm<'a>(&self, setup: &'a Setup) -> Result<Simulation<'a>> {
        let mut simulation = Simulation::new(setup, &self.engine)?;
        speed::warm_up(&mut simulation)?;
        Ok(simulation)
    }

    fn on_level(&self, agents: usize) -> Result<Setup> {
        let mut scene = self.scene(self.level.context("this target needs --level")?, agents)?;
        scene.agent.radius = Some(Positive(0.25).into());
        Setup::new(scene)
    }
}

/// One measured figure, and the bound that it should keep.
#[derive(Serialize)]
pub struct TargetRow {
    what: &'static str,
    scene: String,
    agents: usize,
    measured: f64,
    bound: Bound,
    met: bool,
    hash: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl TargetRow {
    fn new(what: &'static str, setup: &Setup, measured: f64, bound: Bound, hash: Option<&String>) -> Self {
        Self {
            agents: setup.agents.len(),
            hash: hash.cloned(),
            ..Self::of_mesh(what, &setup.scene.name, measured, bound)
        }
    }

    /// For a figure that is measured without agents.
    fn of_mesh(what: &'static str, scene: &str, measured: f64, bound: Bound) -> Self {
        let met = match bound {
            Bound::AtLeast(least) => measured >= least,
            Bound::AtMost(most) => measured <= most,
        };
        Self { what, scene: scene.to_owned(), agents: 0, measured, bound, met, hash: None }
    }
}

/// Measures the `chosen` targets, or all of them if none is chosen.
pub fn measure(conditions: &Conditions, chosen: &[String]) -> Result<Vec<TargetRow>> {
    let mut rows = Vec::new();
    for (name, needs_level, measure) in TARGETS {
        if chosen.is_empty() && needs_level && conditions.level.is_none() {
            output::remark(&format!("the target `{name}` is left out: it needs --level"));
        } else if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            rows.extend(measure(conditions).with_context(|| format!("target `{name}`"))?);
        }
    }
    Ok(rows)
}

/// The rows as a table.
pub fn render(rows: &[TargetRow]) -> String {
    let cells = |row: &TargetRow| {
        let bound = match row.bound {
            Bound::AtLeast(least) => format!("at least {least}"),
            Bound::AtMost(most) => format!("at most {most}"),
        };
        let (verdict, hash) = (if row.met { "met" } else { "MISSED" }, row.hash.as_deref().unwrap_or("-"));
        [
            row.what,
            &row.scene,
            &row.agents.to_string(),
            &format!("{:.3}", row.measured),
            &bound,
            verdict,
            hash,
        ]
        .map(str::to_owned)
        .to_vec()
    };
    table::render(
        &["what", "scene", "agents", "measured", "target", "", "hash"],
        &rows.iter().map(cells).collect::<Vec<_>>(),
        2,
    )
}
