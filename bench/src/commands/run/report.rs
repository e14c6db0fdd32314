//! The results of a run, as text or JSON.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};
use throng::Phase;

use crate::body::STATUS_NAMES;
use crate::quality::{Outcome, Quality};
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::study::{ExitFlow, PeakDensity};
use crate::table;
use crate::timing::{Spread, StepTimes};

#[derive(Serialize)]
pub struct Report {
    scene: String,
    seed: u64,
    agents: usize,
    remaining: usize,
    ticks: u64,
    final_tick: u64,
    threads: usize,
    simd: String,
    planner: &'static str,
    hash: String,
    #[serde(flatten)]
    outcome: Outcome,
    trips: u64,
    exits: Map<String, Value>,
    exit_flows: Map<String, Value>,
    #[serde(flatten)]
    density: Option<PeakDensity>,
    reroutes: u64,
    blocked: usize,
    statuses: BTreeMap<&'static str, usize>,
    #[serde(flatten)]
    quality: Option<Quality>,
    memory_bytes: usize,
    ns_per_agent_tick: f64,
    traffic_ns_per_agent_tick: f64,
    tick_ms: Spread,
    phases: Map<String, Value>,
    #[serde(skip)]
    flows: Vec<(String, ExitFlow)>,
    #[serde(skip)]
    times: StepTimes,
}

impl Report {
    pub fn new(
        setup: &Setup,
        simulation: &Simulation,
        ticks: u64,
        times: StepTimes,
        quality: Option<Quality>,
        density: Option<PeakDensity>,
    ) -> Self {
        let crowd = &simulation.crowd;
        let mut counts = [0; STATUS_NAMES.len()];
        simulation.bodies().for_each(|body| counts[usize::from(body.status)] += 1);
        let statuses: BTreeMap<_, _> = STATUS_NAMES.into_iter().zip(counts).collect();
        let flows: Vec<_> =
            setup.exits.iter().map(|exit| exit.name.clone()).zip(ExitFlow::all(simulation)).collect();
        Self {
            seed: setup.scene.seed,
            exits: flows.iter().map(|(name, flow)| (name.clone(), flow.count.into())).collect(),
            exit_flows: flows.iter().map(|(name, flow)| (name.clone(), json!(flow))).collect(),
            flows,
            density,
            tick_ms: Spread::of(times.ticks().iter().copied()),
            scene: setup.scene.name.clone(),
            agents: setup.agents.len(),
            remaining: crowd.len(),
            ticks,
            final_tick: simulation.tick(),
            threads: crowd.threads(),
            simd: crowd.simd().to_string(),
            planner: crowd.settings().planner.name(),
            hash: format!("{:016x}", crowd.state_hash()),
            outcome: Outcome::new(setup, simulation.arrivals(), simulation.bodies()),
            trips: simulation.trips(),
            reroutes: crowd.stats().reroutes,
            blocked: statuses["blocked"],
            statuses,
            quality,
            memory_bytes: crowd.stats().memory_bytes,
            ns_per_agent_tick: times.whole(),
            traffic_ns_per_agent_tick: times.traffic(),
            phases: times.by_name(),
            times,
        }
    }

    pub fn text(&self) -> String {
        let Self { agents, ticks, threads, simd, hash, outcome, trips, blocked, .. } = self;
        let (name, Spread { median, p99, worst }) = (table::plain(&self.scene), self.tick_ms);
        let row = |name: &str, ns: f64| {
            let share = 100.0 * ns / self.ns_per_agent_tick.max(f64::MIN_POSITIVE);
            vec![name.to_owned(), format!("{ns:.1}"), format!("{share:.0}%")]
        };
        let phases = Phase::ALL.iter().map(|&phase| row(phase.name(), self.times.of(&[phase])));
        let rows: Vec<_> = phases.chain([row("tick", self.ns_per_agent_tick)]).collect();
        let present = self.statuses.iter().filter(|(_, count)| **count > 0);
        let statuses: Vec<String> = present.map(|(name, count)| format!("{count} {name}")).collect();
        let mut lines = vec![
            format!("{name}: agents {agents}, ticks {ticks}, threads {threads}, SIMD {simd}\n"),
            table::render(&["phase", "ns per agent-tick", "share"], &rows, 1),
            format!(
                "tick           {median:.2} ms (median), {p99:.2} (99th percentile), {worst:.2} at worst"
            ),
            format!("arrived        {} of {agents}", outcome.arrived),
        ];
        if *trips != outcome.arrived as u64 {
            lines.push(format!("trips          {trips}"));
        }
        if self.reroutes > 0 {
            lines.push(format!("reroutes       {}", self.reroutes));
        }
        lines.extend([
            format!(
                "time to clear  {}",
                outcome.time_to_clear.map_or("-".to_owned(), |time| format!("{time:.1} s"))
            ),
            format!("blocked        {blocked}"),
            format!(
                "at the end     {}",
                if statuses.is_empty() { "nobody".to_owned() } else { statuses.join(", ") }
            ),
        ]);
        if let Some(quality) = self.quality {
            let (p99, worst) = (100.0 * quality.overlap_p99, 100.0 * quality.overlap_worst);
            lines.extend([
                format!(
                    "overlap        {p99:.1}% of the summed radii (99th percentile), {worst:.1}% at worst"
                ),
                format!("acceleration   {:.2} m/s² on average", quality.mean_acceleration),
                format!("reversals      {:.2} per agent and minute", quality.reversals_per_minute),
            ]);
        }
        if let Some(PeakDensity { peak_density, peak_density_at: [x, y, z], peak_density_time }) =
            self.density
        {
            lines.push(format!("peak density   {peak_density:.2} per m², at [{x}, {y:.1}, {z}] after {peak_density_time:.1} s"));
        }
        lines.push(format!("hash           {hash}\n"));
        if !self.flows.is_empty() {
            let row = |(name, exit): &(String, ExitFlow)| {
                let [first, last] = [exit.first, exit.last].map(|seconds| table::figure(seconds, 1));
                vec![table::plain(name), exit.count.to_string(), first, last, table::figure(exit.flow, 2)]
            };
            let rows: Vec<_> = self.flows.iter().map(row).collect();
            lines.push(table::render(&["exit", "agents", "first, s", "last, s", "a second"], &rows, 1));
        }
        lines.join("\n")
    }
}
