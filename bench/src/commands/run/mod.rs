//! `throng run`.

mod outputs;
mod report;

use std::path::PathBuf;

use anyhow::{Context, Result};
use throng::{Crowd, Planner};

use super::engine::EngineArguments;
use crate::quality::QualityMeter;
use crate::scene::{Positive, PresetName, Scene};
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::timing::StepTimes;
use crate::{output, progress};
use outputs::{OutputArguments, Outputs};
use report::Report;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, after_help = format!("Built-in scenes: {}", crate::scene::builtin::names().join(", ")))]
pub struct Arguments {
    /// A scene file (.toml), the name of a built-in scene, or a level file to wander over
    input: PathBuf,
    /// Scale the counted groups to this total, or grow a built-in scene (200 on a bare level)
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// Steps to take, in place of the scene's duration
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Replace the scene's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Give every agent this preset
    #[arg(long)]
    preset: Option<PresetName>,
    /// Replace the radius under [agent], in metres
    #[arg(long)]
    radius: Option<Positive>,
    #[command(flatten)]
    axes: super::level::Axes,
    #[command(flatten)]
    engine: EngineArguments,
    /// Who searches for routes: throng (the default) or detour
    #[arg(long, value_name = "NAME")]
    planner: Option<Planner>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// Do not measure overlap and smoothness, which can take longer than the steps
    #[arg(long)]
    no_quality: bool,
    /// Go on from a file written by --save, with the same input and options
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    outputs: OutputArguments,
}

impl Arguments {
    fn scene(&self) -> Result<Scene> {
        let mut scene = Scene::open(&self.input, self.agents, self.seed)?;
        scene.agent.radius = self.radius.or(scene.agent.radius);
        scene.level.iter_mut().for_each(|level| self.axes.apply(level));
        Ok(self.preset.into_iter().fold(scene, Scene::with_preset))
    }
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let engine = arguments.engine.settings()?;
    let scene = arguments.scene()?;
    arguments.resume.iter().try_for_each(|file| arguments.outputs.spare(file))?;
    let mut outputs = Outputs::create(&arguments.outputs, scene.agent_count())?;
    let setup = Setup::new(scene)?;
    warn_of_wide_groups(&setup);
    let mut simulation = Simulation::new(&setup, &engine)?;
    if let Some(path) = &arguments.resume {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        if !simulation.resume(&bytes).with_context(|| path.display().to_string())? {
            output::warn(
                "the level is baked differently than when the run was saved, so it will not go on bit for bit",
            );
        }
    }
    if let Some(planner) = arguments.planner {
        simulation.crowd.configure(&simulation.crowd.settings().clone().with_planner(planner))?;
    }
    outputs.prepare(&setup)?;

    let first = simulation.tick();
    let last = arguments.ticks.map_or(setup.ticks().max(first), |ticks| first.saturating_add(ticks));
    let mut meter = (!arguments.no_quality).then(|| QualityMeter::new(setup.dt()));
    let (mut times, mut bodies) = (StepTimes::default(), Vec::new());
    let bar = progress::bar("stepping", last - first);
    loop {
        let is_last = simulation.tick() == last || simulation.is_over();
        if is_last || meter.is_some() || outputs.need_bodies() {
            simulation.read_bodies(&mut bodies);
        }
        if let Some(meter) = &mut meter {
            meter.observe(&bodies);
        }
        outputs.record(&mut simulation, &bodies, is_last)?;
        if is_last {
            break;
        }
        let agents = simulation.crowd.len();
        let elapsed = simulation.advance()?;
        times.add(&simulation.crowd, agents, elapsed);
        outputs.trace_step(&simulation, elapsed)?;
        bar.inc(1);
    }
    drop(bar);
    warn_of_planner_limits(&simulation.crowd);

    outputs.finish(&simulation)?;
    let quality = meter.map(|meter| meter.quality());
    let report = Report::new(&setup, &simulation, simulation.tick() - first, &bodies, times, quality);
    output::print(&if arguments.json { serde_json::to_string(&report)? + "\n" } else { report.text() })
}

fn warn_of_wide_groups(setup: &Setup) {
    for group in setup.groups.iter().filter(|group| group.settings.movement == throng::Movement::Walk) {
        let (radius, agent_type) = (group.settings.radius, group.settings.filter.agent_type());
        let mut bakes =
            setup.mesh.iter().flat_map(|mesh| mesh.surfaces()).map(|(_, surface)| surface.data.settings());
        if let Some(bake) = bakes.find(|bake| bake.agent_type == agent_type && bake.radius < radius) {
            output::warn(format_args!(
                "{:?} has a radius of {radius} m and its mesh is baked for {} m, so it cuts into walls and takes doors that are too narrow",
                group.name, bake.radius
            ));
        }
    }
}

fn warn_of_planner_limits(crowd: &Crowd) {
    crowd.nav_mesh().planner_limits(crowd.settings().planner).into_iter().for_each(output::warn);
    let stats = crowd.stats();
    if let Some(limit) = stats.last_planner_limit {
        output::warn(format_args!(
            "{} of {} searches met a limit; the last: {limit}",
            stats.limited_searches, stats.searches
        ));
    }
}
