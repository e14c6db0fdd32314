//! `throng run`.

mod outputs;
mod report;
mod tables;

use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use throng::{Crowd, CrowdSettings, Planner};

use super::engine::EngineArguments;
use crate::output::OutputFile;
use crate::quality::QualityMeter;
use crate::scene::{Positive, PresetName, Scene};
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::study::{DensityMeter, Summary};
use crate::timing::StepTimes;
use crate::{output, progress};
use outputs::{OutputArguments, Outputs};
use report::Report;
use tables::{TableArguments, Tables};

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
    /// Make this many runs, from the seed on, and sum them up
    #[arg(long, value_name = "N",
        conflicts_with_all = ["csv", "sqlite", "png", "gif", "density_png", "html", "trace", "save", "resume"])]
    seeds: Option<NonZeroU64>,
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
    /// Do not measure overlap, smoothness and density, which can take longer than the steps
    #[arg(long)]
    no_quality: bool,
    /// Go on from a file written by --save, with the same input and options
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    outputs: OutputArguments,
    #[command(flatten)]
    tables: TableArguments,
}

impl Arguments {
    fn scene(&self, seed: Option<u64>) -> Result<Scene> {
        let mut scene = Scene::open(&self.input, self.agents, seed)?;
        scene.agent.radius = self.radius.map(Into::into).or(scene.agent.radius);
        scene.level.iter_mut().for_each(|level| self.axes.apply(level));
        Ok(self.preset.into_iter().fold(scene, Scene::with_preset))
    }
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    output::print(&results(arguments, &mut || true)?)
}

/// Writes the files, and returns what there is to print.
pub fn results(arguments: &Arguments, goes_on: &mut dyn FnMut() -> bool) -> Result<String> {
    let engine = arguments.engine.settings()?;
    let scene = arguments.scene(arguments.seed)?;
    let table_paths = [&arguments.tables.times, &arguments.tables.flows];
    arguments.resume.iter().try_for_each(|file| arguments.outputs.spare(file, table_paths))?;
    let mut tables = Tables::create(&arguments.tables)?;
    let Some(seeds) = arguments.seeds else {
        let (report, files) = play(arguments, &engine, scene, &mut tables, goes_on)?;
        OutputFile::commit(files.into_iter().chain(tables.into_files()))?;
        return Ok(if arguments.json { serde_json::to_string(&report)? + "\n" } else { report.text() });
    };
    let last = scene
        .seed
        .checked_add(seeds.get() - 1)
        .context("--seeds: there are not so many seeds after this one")?;
    let mut runs = Vec::new();
    for seed in scene.seed..=last {
        let played = play(arguments, &engine, arguments.scene(Some(seed))?, &mut tables, goes_on);
        // By way of text, so that each number is printed as in a single run.
        runs.push(serde_json::from_str(&serde_json::to_string(
            &played.with_context(|| format!("seed {seed}"))?.0,
        )?)?);
    }
    OutputFile::commit(tables.into_files())?;
    let summary = Summary::new(&runs);
    Ok(if arguments.json {
        format!("{}\n", json!({"runs": runs, "summary": summary.json()}))
    } else {
        format!("{}: seeds {} to {last}\n\n{}", crate::table::plain(&scene.name), scene.seed, summary.text())
    })
}

/// One run: its report, and its files, which are not in place yet.
fn play(
    arguments: &Arguments,
    engine: &CrowdSettings,
    scene: Scene,
    tables: &mut Tables,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<(Report, Vec<OutputFile>)> {
    let mut outputs = Outputs::create(&arguments.outputs, scene.agent_count())?;
    let setup = Setup::new(scene)?;
    warn_of_wide_groups(&setup);
    let mut simulation = Simulation::new(&setup, engine)?;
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
    let mut density = (meter.is_some() || outputs.density_map().is_some())
        .then(|| DensityMeter::new(outputs.density_map()));
    let (mut times, mut bodies) = (StepTimes::default(), Vec::new());
    let bar = progress::bar("stepping", last - first);
    loop {
        let is_last = simulation.tick() == last || simulation.is_over();
        if density.is_some() || outputs.need_bodies() {
            simulation.read_bodies(&mut bodies);
        }
        if let Some(meter) = &mut meter {
            meter.observe(&bodies);
        }
        if let Some(density) = &mut density {
            density.observe(&setup, simulation.tick(), &bodies);
        }
        outputs.record(&mut simulation, &bodies, is_last)?;
        if is_last {
            break;
        }
        ensure!(goes_on(), "interrupted");
        let agents = simulation.crowd.len();
        let elapsed = simulation.advance()?;
        times.add(&simulation.crowd, agents, elapsed);
        outputs.trace_step(&simulation, elapsed)?;
        bar.inc(1);
    }
    drop(bar);
    warn_of_planner_limits(&simulation.crowd);
    warn_of_room(&simulation);

    tables.add(&simulation)?;
    let files = outputs.finish(&simulation, density.as_ref())?;
    let (quality, peak) = (meter.map(|meter| meter.quality()), density.map(|density| density.peak));
    let report = Report::new(&setup, &simulation, simulation.tick() - first, times, quality, peak);
    Ok((report, files))
}

fn warn_of_room(simulation: &Simulation) {
    for (index, group) in simulation.setup().groups.iter().enumerate() {
        let ((crowded, waiting), name, size) =
            (simulation.short_of_room(index), &group.name, group.agents.len());
        if crowded > 0 {
            output::warn(format_args!(
                "{name:?} has no room for {crowded} of its {size} agents, so those start inside others or an obstacle"
            ));
        }
        if waiting > 0 {
            output::warn(format_args!(
                "{waiting} of the {size} agents of {name:?} were still waiting for room to appear"
            ));
        }
    }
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
