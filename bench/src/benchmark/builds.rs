//! This build against another, which take turns at whole runs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use throng::CrowdSettings;

use super::speed::TURNS;
use crate::{progress, table};

/// Twenty seconds, in which a crowd is routed, gets under way and meets itself.
pub const TICKS: u64 = 600;

/// What both builds are told.
pub struct Run<'a> {
    /// The size of the scene, unless it keeps its own.
    pub agents: Option<usize>,
    /// Steps, from the first.
    pub ticks: u64,
    /// Threads and SIMD level.
    pub engine: &'a CrowdSettings,
}

/// Both builds on one scene. Times are nanoseconds for each agent and tick, over all turns.
#[derive(Serialize)]
pub struct BuildRow {
    scene: String,
    agents: usize,
    ns_per_agent_tick: f64,
    other_ns_per_agent_tick: f64,
    /// The other's time divided by ours, in each turn.
    speedups: Vec<f64>,
    same_hash: bool,
}

/// What every release prints for `run --json`.
#[derive(Deserialize)]
struct Report {
    scene: String,
    agents: usize,
    ns_per_agent_tick: f64,
    hash: String,
}

fn play(program: &Path, scene: &Path, run: &Run<'_>) -> Result<Report> {
    let options = [
        ("--ticks", Some(run.ticks.to_string())),
        ("--agents", run.agents.map(|agents| agents.to_string())),
        ("--threads", run.engine.threads.map(|threads| threads.to_string())),
        ("--simd", run.engine.simd.map(|simd| simd.to_string())),
    ];
    let options = options.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
    let output = Command::new(program)
        .args(["run", "--json", "--no-quality"])
        .args(options)
        .arg("--")
        .arg(scene)
        .output();
    let output = output.with_context(|| format!("cannot start {}", program.display()))?;
    ensure!(
        output.status.success(),
        "{} failed: {}",
        program.display(),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("{} printed no report of a run", program.display()))
}

/// Plays `scene` with this program and with `other`.
pub fn measure(scene: &Path, other: &Path, run: &Run<'_>) -> Result<BuildRow> {
    let _spinner = progress::spinner(&format!("timing {}", scene.display()));
    let own = std::env::current_exe()?;
    let turns = (0..TURNS)
        .map(|_| Ok([play(&own, scene, run)?, play(other, scene, run)?]))
        .collect::<Result<Vec<_>>>()?;
    let mean =
        |side: usize| turns.iter().map(|turn| turn[side].ns_per_agent_tick).sum::<f64>() / TURNS as f64;
    let [ours, theirs] = &turns[0];
    Ok(BuildRow {
        scene: ours.scene.clone(),
        agents: ours.agents,
        ns_per_agent_tick: mean(0),
        other_ns_per_agent_tick: mean(1),
        speedups: turns
            .iter()
            .map(|[ours, theirs]| theirs.ns_per_agent_tick / ours.ns_per_agent_tick)
            .collect(),
        same_hash: ours.hash == theirs.hash,
    })
}

/// The rows as a table.
pub fn render(rows: &[BuildRow]) -> String {
    let cells = |row: &BuildRow| {
        let (ours, theirs) = (row.ns_per_agent_tick, row.other_ns_per_agent_tick);
        let turns: Vec<_> = row.speedups.iter().map(|speedup| format!("{speedup:.2}")).collect();
        vec![
            table::plain(&row.scene),
            row.agents.to_string(),
            format!("{ours:.1}"),
            format!("{theirs:.1}"),
            format!("{:.2}", theirs / ours),
            turns.join(" "),
            if row.same_hash { "same" } else { "changed" }.to_owned(),
        ]
    };
    let header = ["scene", "agents", "this build", "the other", "times as fast", "by turn", "hash"];
    format!(
        "Nanoseconds per agent-tick\n{}",
        table::render(&header, &rows.iter().map(cells).collect::<Vec<_>>(), 1)
    )
}
