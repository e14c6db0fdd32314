//! The files that a run writes.

use std::io::Write;
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::json;
use throng::Phase;

use crate::body::{Body, STATUS_NAMES};
use crate::commands::floor::{self, Floor};
use crate::output::OutputFile;
use crate::progress;
use crate::scene::Positive;
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::study::{DensityMeter, Tracks};
use crate::view::{self, Backdrop, Colouring, FixtureKind, Frame, Recording, Replay};

/// The most frames in a trail, and in a GIF.
const TRAIL_FRAMES: usize = 400;
const GIF_FRAMES: usize = 240;
/// The most bodies that a picture's recording holds over all its frames.
const RECORDED_BODIES: usize = 8_000_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Output files")]
pub struct OutputArguments {
    /// Every agent's position, velocity and status
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Tracks in JuPedSim's SQLite layout, which PedPy opens
    #[arg(long, value_name = "FILE")]
    sqlite: Option<PathBuf>,
    /// Write every K-th tick to the CSV and to SQLite
    #[arg(long, value_name = "K", default_value = "1")]
    every: NonZeroU64,
    /// The last tick, over the agents' trails
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// The run as a looping animation
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
    /// A picture of the highest density that each place had
    #[arg(long, value_name = "FILE")]
    density_png: Option<PathBuf>,
    /// Keep the pictures and the SQLite tracks to the floor at this height, or between two heights
    #[arg(long, value_name = "Y|LOW,HIGH", allow_hyphen_values = true)]
    floor: Option<Floor>,
    /// What an agent's colour shows (default: status in the PNG, group in the GIF)
    #[arg(long, alias = "color")]
    colour: Option<Colouring>,
    /// A self-contained page that replays the run
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The page's largest size in megabytes; longer runs are thinned
    #[arg(long, value_name = "MB", default_value = "20")]
    html_size: Positive,
    /// Agents whose route, neighbours and hand-off the page records (default: all of up to 200, else 50)
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    watch: Vec<u32>,
    /// The phases of every tick, in Chrome's trace format
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The final state, for --resume
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

pub struct Outputs<'a> {
    arguments: &'a OutputArguments,
    csv: Option<OutputFile>,
    png: Option<(OutputFile, Recording)>,
    gif: Option<(OutputFile, Recording)>,
    html: Option<OutputFile>,
    trace: Option<OutputFile>,
    save: Option<OutputFile>,
    density_png: Option<OutputFile>,
    /// It is closed before its file is dropped.
    tracks: Option<Tracks>,
    sqlite: Option<OutputFile>,
    backdrop: Backdrop,
    /// The heights that the pictures show, and their ground if that is not all of it.
    heights: RangeInclusive<f32>,
    floor: Option<Backdrop>,
    replay: Option<Replay>,
    started: Instant,
}

impl OutputArguments {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.csv, &self.sqlite, &self.png, &self.gif, &self.density_png, &self.html, &self.trace]
            .into_iter()
            .flatten()
    }

    /// Refuses any output but `--save` in the place of the file that a run resumes.
    pub fn spare(&self, resumed: &Path, tables: [&Option<PathBuf>; 2]) -> Result<()> {
        let Ok(file) = resumed.canonicalize() else { return Ok(()) };
        let others = self.paths().chain(tables.into_iter().flatten());
        if others.filter_map(|path| path.canonicalize().ok()).any(|path| path == file) {
            bail!(
                "cannot write {}: the run is resumed from it, so only --save may replace it",
                resumed.display()
            );
        }
        Ok(())
    }
}

impl<'a> Outputs<'a> {
    /// Opens every file, so that a bad path fails before the work begins.
    pub fn create(arguments: &'a OutputArguments, agents: usize) -> Result<Self> {
        let OutputArguments { csv, png, gif, html, trace, save, .. } = arguments;
        let paths: Vec<&PathBuf> = arguments.paths().chain(save).collect();
        if let Some(twice) = (1..paths.len()).find(|&index| paths[..index].contains(&paths[index])) {
            bail!("{} is given for two outputs", paths[twice].display());
        }
        let open = |path: &Option<PathBuf>| path.as_deref().map(OutputFile::create).transpose();
        let recording = |frames: usize| Recording::new(frames.min(RECORDED_BODIES / agents.max(1)));
        Ok(Self {
            arguments,
            csv: open(csv)?,
            png: open(png)?.map(|file| (file, recording(TRAIL_FRAMES))),
            gif: open(gif)?.map(|file| (file, recording(GIF_FRAMES))),
            html: open(html)?,
            trace: open(trace)?,
            save: open(save)?,
            density_png: open(&arguments.density_png)?,
            tracks: None,
            sqlite: open(&arguments.sqlite)?,
            backdrop: Backdrop::default(),
            heights: f32::NEG_INFINITY..=f32::INFINITY,
            floor: None,
            replay: None,
            started: Instant::now(),
        })
    }

    /// Writes the headers and takes in the scenery.
    pub fn prepare(&mut self, setup: &Setup) -> Result<()> {
        if let Some(csv) = &mut self.csv {
            csv.append_bytes(b"tick,id,x,y,z,vx,vy,vz,status\n")?;
        }
        if let Some(trace) = &mut self.trace {
            let process = json!({"name": "process_name", "ph": "M", "pid": 1, "tid": 1, "ts": 0, "args": {"name": setup.scene.name}});
            trace.append_bytes(format!("{{\"traceEvents\":[\n{process}").as_bytes())?;
        }
        if self.png.is_some() || self.gif.is_some() || self.html.is_some() || self.density_png.is_some() {
            self.backdrop = setup.backdrop();
        }
        if let Some(floor) = self.arguments.floor {
            self.keep_to(floor, setup)?;
        }
        if let Some(file) = &self.sqlite {
            let (every, heights) = (self.arguments.every.get(), self.heights.clone());
            self.tracks = Some(file.write_by_path(|path| Tracks::create(path, setup, every, heights))?);
        }
        if self.html.is_some() {
            let bytes = (f64::from(self.arguments.html_size.0) * 1e6) as usize;
            self.replay = Some(Replay::new(setup, &self.backdrop, &self.arguments.watch, bytes)?);
        }
        self.started = Instant::now();
        Ok(())
    }

    fn keep_to(&mut self, floor: Floor, setup: &Setup) -> Result<()> {
        let tallest = setup.groups.iter().map(|group| group.settings.height).reduce(f32::max);
        self.heights = floor.heights(tallest.unwrap_or(throng::AgentSettings::default().height));
        let ground = setup.mesh.as_ref().map(|mesh| floor::ground(mesh, self.heights.clone()));
        let (mut part, (low, high)) =
            (ground.transpose()?.unwrap_or_default(), self.heights.clone().into_inner());
        let standing =
            self.backdrop.fixtures.iter().filter(|fixture| !matches!(fixture.kind, FixtureKind::Link));
        part.fixtures.extend(standing.filter(|fixture| fixture.from[1] <= high && fixture.to[1] >= low));
        self.floor = Some(part);
        Ok(())
    }

    /// The heights of which a map of density is wanted.
    pub fn density_map(&self) -> Option<RangeInclusive<f32>> {
        self.density_png.as_ref().map(|_| self.heights.clone())
    }

    pub fn need_bodies(&self) -> bool {
        self.csv.is_some()
            || self.sqlite.is_some()
            || self.png.is_some()
            || self.gif.is_some()
            || self.html.is_some()
    }

    /// Takes in the state between two steps.
    pub fn record(&mut self, simulation: &mut Simulation, bodies: &[Body], is_last: bool) -> Result<()> {
        let tick = simulation.tick();
        if let Some(csv) = self.csv.as_mut().filter(|_| tick % self.arguments.every == 0) {
            csv.append(|writer| {
                for Body { id, position: p, velocity: v, status, .. } in bodies {
                    let status = STATUS_NAMES[usize::from(*status)];
                    writeln!(writer, "{tick},{id},{},{},{},{},{},{},{status}", p.x, p.y, p.z, v.x, v.y, v.z)?;
                }
                Ok(())
            })?;
        }
        if let Some((file, tracks)) = self.sqlite.as_ref().zip(self.tracks.as_mut()) {
            file.write_by_path(|_| tracks.record(simulation, bodies))?;
        }
        for (_, recording) in self.png.iter_mut().chain(&mut self.gif) {
            if is_last || recording.wants(tick) {
                let bodies =
                    bodies.iter().filter(|body| self.heights.contains(&body.position.y)).copied().collect();
                recording.push(Frame { tick, bodies, extra: () }, 1);
            }
        }
        self.replay.as_mut().map_or(Ok(()), |replay| replay.record(simulation, bodies, is_last))
    }

    /// Adds the step just taken to the trace. Its phases run one after another.
    pub fn trace_step(&mut self, simulation: &Simulation, elapsed: Duration) -> Result<()> {
        let Some(trace) = &mut self.trace else { return Ok(()) };
        let mut start = self.started.elapsed().saturating_sub(elapsed);
        let event = |name: &str, start: Duration, length: Duration| {
            let [ts, dur] = [start, length].map(|time| time.as_nanos() as f64 / 1e3);
            json!({"name": name, "ph": "X", "pid": 1, "tid": 1, "ts": ts, "dur": dur, "args": {"tick": simulation.tick()}})
        };
        trace.append(|writer| {
            write!(writer, ",\n{}", event("tick", start, elapsed))?;
            for &phase in Phase::ALL {
                let length = simulation.crowd.timings().get(phase);
                write!(writer, ",\n{}", event(phase.name(), start, length))?;
                start += length;
            }
            Ok(())
        })
    }

    /// Draws the pictures and hands over every file, to be put in place.
    pub fn finish(
        mut self,
        simulation: &Simulation,
        density: Option<&DensityMeter>,
    ) -> Result<Vec<OutputFile>> {
        let _spinner = progress::spinner("writing");
        let (colour, backdrop) = (self.arguments.colour, self.floor.as_ref().unwrap_or(&self.backdrop));
        if let Some((file, density)) = self.density_png.as_mut().zip(density) {
            file.append_bytes(&view::density_png(backdrop, &density.map)?)?;
        }
        if let Some((file, tracks)) = self.sqlite.as_ref().zip(self.tracks) {
            file.write_by_path(|_| tracks.finish(simulation.setup()))?;
        }
        if let Some((file, recording)) = &mut self.png {
            file.append_bytes(&view::run_png(backdrop, recording, colour.unwrap_or(Colouring::Status))?)?;
        }
        if let Some((file, recording)) = &mut self.gif {
            file.append_bytes(&view::run_gif(backdrop, recording, colour.unwrap_or(Colouring::Group))?)?;
        }
        if let (Some(file), Some(replay)) = (&mut self.html, self.replay) {
            file.append_bytes(replay.page(&self.backdrop)?.as_bytes())?;
        }
        if let Some(trace) = &mut self.trace {
            trace.append_bytes(b"\n]}\n")?;
        }
        if let Some(save) = &mut self.save {
            save.append_bytes(&simulation.save())?;
        }
        let pictures = [self.png, self.gif].map(|picture| picture.map(|(file, _)| file));
        let files = [self.csv, self.sqlite, self.density_png, self.html, self.trace, self.save];
        Ok(files.into_iter().chain(pictures).flatten().collect())
    }
}
