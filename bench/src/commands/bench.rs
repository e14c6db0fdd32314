//! `throng bench`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use throng::CrowdSettings;

use super::engine::EngineArguments;
use crate::benchmark::builds::{self, BuildRow};
use crate::benchmark::quality::{self, QualityRow};
use crate::benchmark::speed::{self, SpeedRow};
use crate::benchmark::targets::{self, Conditions, TargetRow};
use crate::output::{self, OutputFile};
use crate::peers::{Peer, Sampling};
use crate::scene::{NonNegative, PresetName, Scene};
use crate::setup::Setup;

const SPEED_SCENES: [&str; 4] = ["plaza", "plaza-dense", "city", "swarm"];
const QUALITY_SCENES: [&str; 4] = ["circle", "counterflow", "door", "shared-goal"];
/// A named scene is played to its end for the quality table only up to this size, unless asked.
const LARGEST_QUALITY_SCENE: usize = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scene files, built-in scenes or levels (default: the built-in benchmark scenes)
    scenes: Vec<PathBuf>,
    /// Run RVO2, dodgy_2d and DetourCrowd too; the first use fetches and builds them
    #[arg(long)]
    peers: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// The size of the scenes
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// Ticks in each of the three timed turns (default: 32, or 600 with --against)
    #[arg(long, value_name = "N")]
    ticks: Option<NonZeroU64>,
    /// Take turns with another build of this command, over whole runs from the first tick
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["peers", "quality", "compare", "targets"])]
    against: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArguments,
    /// Only the speed table
    #[arg(long, conflicts_with = "quality")]
    speed: bool,
    /// Only the quality table, whatever the size of the scenes
    #[arg(long)]
    quality: bool,
    /// Write the results as JSON, for --compare
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare with saved results, and fail on a slowdown
    #[arg(long, value_name = "FILE", conflicts_with = "quality")]
    compare: Option<PathBuf>,
    /// The slowdown that --compare lets pass, in percent
    #[arg(long, value_name = "PERCENT", default_value = "10")]
    tolerance: NonNegative,
    /// Measure the performance targets: all, or the named ones
    #[arg(long, value_name = "NAME", num_args = 0.., value_delimiter = ',', value_parser = PossibleValuesParser::new(targets::names()),
        conflicts_with_all = ["scenes", "agents", "ticks", "threads", "speed", "quality", "compare"])]
    targets: Option<Vec<String>>,
    /// A large level for the targets about routes, such as Moving AI's Berlin_0_512.map
    #[arg(long, value_name = "FILE", requires = "targets")]
    level: Option<PathBuf>,
    /// Divide the targets' crowd sizes by this, for a quick look
    #[arg(long, value_name = "N", requires = "targets")]
    shrink: Option<NonZeroUsize>,
}

impl Arguments {
    fn scenes_or(&self, named: &[&str]) -> Vec<PathBuf> {
        if self.scenes.is_empty() { named.iter().map(PathBuf::from).collect() } else { self.scenes.clone() }
    }
}

#[derive(Default, Serialize)]
struct Results {
    processor: String,
    build: &'static str,
    speed: Vec<SpeedRow>,
    quality: Vec<QualityRow>,
    targets: Vec<TargetRow>,
    builds: Vec<BuildRow>,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let mut engine = arguments.engine.settings()?;
    engine.threads.get_or_insert(1);
    let saved = arguments
        .compare
        .as_deref()
        .map(|path| read_saved(path).with_context(|| path.display().to_string()))
        .transpose()?;
    let file = arguments.save.as_deref().map(OutputFile::create).transpose()?;
    let build = if cfg!(debug_assertions) { "debug" } else { "release" };
    let mut results = Results { processor: crate::benchmark::processor(), build, ..Results::default() };
    match (&arguments.targets, &arguments.against) {
        (Some(chosen), _) => {
            let shrink = arguments.shrink.map_or(1, NonZeroUsize::get);
            results.targets =
                targets::measure(&Conditions { engine, level: arguments.level.as_deref(), shrink }, chosen)?;
        }
        (None, Some(other)) => {
            let run = builds::Run {
                agents: arguments.agents,
                ticks: arguments.ticks.map_or(builds::TICKS, NonZeroU64::get),
                engine: &engine,
            };
            results.builds = arguments
                .scenes_or(&SPEED_SCENES)
                .iter()
                .map(|scene| builds::measure(scene, other, &run))
                .collect::<Result<_>>()?;
        }
        (None, None) => measure_scenes(arguments, &engine, &mut results)?,
    }

    let json = serde_json::to_string_pretty(&results)? + "\n";
    if let Some(mut file) = file {
        file.append_bytes(json.as_bytes())?;
        OutputFile::commit([file])?;
    }
    output::print(&if arguments.json { json } else { results.text() })?;
    if let Some(saved) = saved {
        let tolerance = arguments.tolerance.0;
        let (table, slower) = speed::compare(&results.speed, &saved, f64::from(tolerance) / 100.0)?;
        if !arguments.json {
            output::print(&format!("\nAgainst the saved results\n{table}"))?;
        }
        ensure!(slower == 0, "rows over {tolerance}% slower than the saved results: {slower}");
    }
    Ok(())
}

fn read_saved(path: &Path) -> Result<Vec<SpeedRow>> {
    let mut results: serde_json::Value = serde_json::from_slice(&std::fs::read(path)?)?;
    let rows = results.get_mut("speed").context("this is not a file from `throng bench --save`")?;
    Ok(serde_json::from_value(rows.take())?)
}

fn measure_scenes(arguments: &Arguments, engine: &CrowdSettings, results: &mut Results) -> Result<()> {
    let peers = |sampling| {
        if arguments.peers {
            [[Peer::Rvo2, Peer::Dodgy], Peer::detours(sampling)].concat()
        } else {
            Vec::new()
        }
    };
    let open = |named: &[&str]| {
        let inputs = arguments.scenes_or(named);
        inputs.iter().map(|input| Scene::open(input, arguments.agents, None)).collect::<Result<Vec<_>>>()
    };
    for scene in open(&SPEED_SCENES)?.into_iter().filter(|_| !arguments.quality) {
        let (plain, setup) = (Setup::new(scene.clone().with_preset(PresetName::Orca))?, Setup::new(scene)?);
        let ours = [("throng", &setup, engine), ("throng, orca preset", &plain, engine)];
        results.speed.extend(speed::measure(
            &ours,
            &peers(Sampling::Medium),
            arguments.ticks.map_or(speed::TURN_TICKS, NonZeroU64::get),
        )?);
    }
    for scene in open(&QUALITY_SCENES)?
        .into_iter()
        .filter(|_| arguments.quality || (arguments.peers && !arguments.speed))
    {
        if arguments.quality || scene.agent_count() <= LARGEST_QUALITY_SCENE {
            results.quality.extend(quality::measure(&Setup::new(scene)?, engine, &peers(Sampling::High))?);
        } else {
            output::remark(&format!(
                "{} is too large for the quality table unless --quality asks for it",
                scene.name
            ));
        }
    }
    Ok(())
}

impl Results {
    fn text(&self) -> String {
        let sections = [
            Some(format!("{}, {} build\n", self.processor, self.build)),
            (!self.speed.is_empty()).then(|| speed::render(&self.speed)),
            (!self.quality.is_empty()).then(|| quality::render(&self.quality)),
            (!self.targets.is_empty()).then(|| targets::render(&self.targets)),
            (!self.builds.is_empty()).then(|| builds::render(&self.builds)),
        ];
        sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}
