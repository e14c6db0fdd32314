//! Speed rows. The contenders take turns, so that a change in the machine's load hits them alike.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use throng::{CrowdSettings, Phase};

use crate::peers::{Peer, PeerCrowd};
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::timing::{Spread, StepTimes};
use crate::{progress, table};

/// Untimed ticks at the start; more follow while over 1% of the routes are pending.
pub const WARM_UP_TICKS: u64 = 60;
const LONGEST_WARM_UP: u64 = 3000;
/// Each contender's figure is its best of this many turns.
pub const TURNS: usize = 3;
/// Ticks in a turn: enough that each holds its share of the work that is not done on every tick.
pub const TURN_TICKS: u64 = 32;

/// One contender on one scene. Times are nanoseconds for each agent and tick.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SpeedRow {
    /// The scene's name.
    pub scene: String,
    /// Agents in it.
    pub agents: usize,
    /// Who ran it.
    pub contender: String,
    /// Threads used.
    pub threads: usize,
    /// Our SIMD level; absent for a peer.
    pub simd: Option<String>,
    /// The whole step.
    pub ns_per_agent_tick: f64,
    /// `neighbours` and `avoid` together, which is all that an ORCA peer does.
    pub avoidance: Option<f64>,
    /// The median, 99th-percentile and worst tick of all turns, in milliseconds.
    #[serde(default)]
    pub tick_ms: Spread,
    /// By phase name.
    pub phases: Map<String, Value>,
    /// The crowd's own count of its memory; absent for a peer.
    pub memory_bytes: Option<usize>,
    /// Of our final state; absent for a peer.
    pub hash: Option<String>,
}

/// Steps until the crowd is under way.
pub fn warm_up(simulation: &mut Simulation) -> Result<()> {
    let is_waiting =
        |simulation: &Simulation| simulation.crowd.stats().pending_searches * 100 > simulation.crowd.len();
    while simulation.tick() < WARM_UP_TICKS || is_waiting(simulation) {
        ensure!(
            simulation.tick() < LONGEST_WARM_UP,
            "routes are still pending after {LONGEST_WARM_UP} ticks"
        );
        simulation.advance()?;
    }
    Ok(())
}

/// Times `ticks` steps.
pub fn time_turn(simulation: &mut Simulation, ticks: u64) -> Result<StepTimes> {
    let mut times = StepTimes::default();
    for _ in 0..ticks {
        let agents = simulation.crowd.len();
        let elapsed = simulation.advance()?;
        times.add(&simulation.crowd, agents, elapsed);
    }
    Ok(times)
}

/// A row for each of `ours`, and then for each of `peers` that can play the first of them.
pub fn measure(
    ours: &[(&str, &Setup, &CrowdSettings)],
    peers: &[Peer],
    turn_ticks: u64,
) -> Result<Vec<SpeedRow>> {
    let Some(&(_, shared, _)) = ours.first() else { return Ok(Vec::new()) };
    let peers = super::able_peers(peers, shared);
    let mut theirs = peers.iter().map(|&peer| PeerCrowd::new(peer, shared)).collect::<Result<Vec<_>>>()?;
    let _spinner = progress::spinner(&format!("timing {}", shared.scene.name));
    let mut simulations =
        ours.iter().map(|(_, setup, engine)| Simulation::new(setup, engine)).collect::<Result<Vec<_>>>()?;
    simulations.iter_mut().try_for_each(warm_up)?;
    for peer in &mut theirs {
        (0..simulations[0].tick()).try_for_each(|_| peer.advance().map(drop))?;
    }
    let mut their_ticks = vec![Vec::new(); peers.len()];
    let (mut our_turns, mut their_best) = (vec![Vec::new(); ours.len()], vec![f64::INFINITY; peers.len()]);
    for _ in 0..TURNS {
        for (simulation, turns) in simulations.iter_mut().zip(&mut our_turns) {
            ensure!(!simulation.crowd.is_empty(), "{}: no agents are left to time", shared.scene.source);
            turns.push(time_turn(simulation, turn_ticks)?);
        }
        for ((peer, best), ticks) in theirs.iter_mut().zip(&mut their_best).zip(&mut their_ticks) {
            let (mut agent_ticks, mut nanoseconds) = (0, 0);
            for _ in 0..turn_ticks {
                agent_ticks += peer.bodies.len();
                let elapsed = peer.advance()?;
                nanoseconds += elapsed.as_nanos();
                ticks.push(elapsed);
            }
            *best = best.min(nanoseconds as f64 / agent_ticks as f64);
        }
    }
    let row = |contender: &str, setup: &Setup, ns_per_agent_tick: f64| SpeedRow {
        scene: setup.scene.name.clone(),
        agents: setup.agents.len(),
        contender: contender.to_owned(),
        threads: 1,
        ns_per_agent_tick,
        ..SpeedRow::default()
    };
    let our_rows =
        ours.iter().zip(simulations).zip(our_turns).map(|((&(name, setup, _), simulation), turns)| {
            let tick_ms = Spread::of(turns.iter().flat_map(StepTimes::ticks).copied());
            let best = turns.into_iter().min_by(|a, b| a.whole().total_cmp(&b.whole())).unwrap_or_default();
            SpeedRow {
                threads: simulation.crowd.threads(),
                simd: Some(simulation.crowd.simd().to_string()),
                avoidance: Some(best.of(&[Phase::Neighbours, Phase::Avoid])),
                tick_ms,
                phases: best.by_name(),
                memory_bytes: Some(simulation.crowd.stats().memory_bytes),
                hash: Some(format!("{:016x}", simulation.crowd.state_hash())),
                ..row(name, setup, best.whole())
            }
        });
    let their_rows = peers.iter().zip(their_best).zip(their_ticks).map(|((peer, best), ticks)| SpeedRow {
        tick_ms: Spread::of(ticks),
        avoidance: (!peer.navigates()).then_some(best),
        ..row(peer.name(), shared, best)
    });
    Ok(our_rows.chain(their_rows).collect())
}

/// The rows as a table, and then how many times as fast as each peer we are.
pub fn render(rows: &[SpeedRow]) -> String {
    let phases = || Phase::ALL.iter().map(|phase| phase.name());
    let header: Vec<&str> = ["scene", "contender", "agents", "threads", "simd"]
        .into_iter()
        .chain(phases())
        .chain(["tick", "median ms", "p99 ms", "worst ms", "hash"])
        .collect();
    let cells = |row: &SpeedRow| {
        let dash = |text: &Option<String>| text.clone().unwrap_or("-".to_owned());
        let names = [
            row.scene.clone(),
            row.contender.clone(),
            row.agents.to_string(),
            row.threads.to_string(),
            dash(&row.simd),
        ];
        let Spread { median, p99, worst } = row.tick_ms;
        let spread = [median, p99, worst].map(|time| format!("{time:.2}"));
        let times = phases()
            .map(|name| row.phases.get(name).and_then(Value::as_f64))
            .chain([Some(row.ns_per_agent_tick)]);
        names
            .into_iter()
            .chain(times.map(|time| table::figure(time, 1)))
            .chain(spread)
            .chain([dash(&row.hash)])
            .collect()
    };
    let mut text = format!(
        "Nanoseconds per agent-tick\n{}",
        table::render(&header, &rows.iter().map(cells).collect::<Vec<_>>(), 2)
    );
    let mut ratios = Vec::new();
    for ours in rows.iter().filter(|row| row.hash.is_some()) {
        for peer in rows.iter().filter(|row| row.hash.is_none() && row.scene == ours.scene) {
            let avoidance =
                table::figure(peer.avoidance.zip(ours.avoidance).map(|(theirs, ours)| theirs / ours), 1);
            let whole = format!("{:.1}", peer.ns_per_agent_tick / ours.ns_per_agent_tick);
            ratios.push(vec![
                ours.scene.clone(),
                ours.contender.clone(),
                peer.contender.clone(),
                avoidance,
                whole,
            ]);
        }
    }
    if !ratios.is_empty() {
        text += "\nTimes as fast as the peer\n";
        text +=
            &table::render(&["scene", "contender", "peer", "neighbours + avoid", "whole tick"], &ratios, 3);
    }
    text
}

/// Compares our rows with the same rows of `saved`. Returns the table, and how many are slower by
/// more than `tolerance`, a share of the saved time.
pub fn compare(rows: &[SpeedRow], saved: &[SpeedRow], tolerance: f64) -> Result<(String, usize)> {
    let key = |row: &SpeedRow| {
        (row.scene.clone(), row.contender.clone(), row.agents, row.threads, row.simd.clone())
    };
    let (mut lines, mut slower) = (Vec::new(), 0);
    for row in rows.iter().filter(|row| row.hash.is_some()) {
        let before = saved.iter().find(|before| key(before) == key(row));
        let change = before.map(|before| row.ns_per_agent_tick / before.ns_per_agent_tick - 1.0);
        let is_slower = change.is_some_and(|change| change > tolerance);
        slower += usize::from(is_slower);
        let state =
            before.map_or("not saved", |before| if before.hash == row.hash { "same" } else { "changed" });
        let (change, flag) =
            (table::figure(change.map(|change| 100.0 * change), 1), if is_slower { "SLOWER" } else { "" });
        lines.push(vec![row.scene.clone(), row.contender.clone(), change, state.to_owned(), flag.to_owned()]);
    }
    let any_match =
        rows.iter().any(|row| row.hash.is_some() && saved.iter().any(|before| key(before) == key(row)));
    ensure!(any_match, "no saved row has the same scene, agents, threads and SIMD level");
    Ok((table::render(&["scene", "contender", "change in time, %", "hash", ""], &lines, 2), slower))
}
