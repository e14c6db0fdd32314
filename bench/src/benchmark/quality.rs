//! Quality rows: whole scenes, with one piece of code judging every contender.

use anyhow::Result;
use serde::Serialize;
use throng::CrowdSettings;

use crate::body::Body;
use crate::peers::{Peer, PeerCrowd};
use crate::quality::{Outcome, Quality, QualityMeter};
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::{progress, table};

/// One contender on one scene.
#[derive(Serialize)]
pub struct QualityRow {
    scene: String,
    contender: String,
    agents: usize,
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(flatten)]
    quality: Quality,
}

impl QualityRow {
    fn new(
        contender: &str,
        setup: &Setup,
        arrivals: impl Iterator<Item = Option<u64>> + Clone,
        bodies: &[Body],
        meter: &QualityMeter,
    ) -> Self {
        Self {
            scene: setup.scene.name.clone(),
            contender: contender.to_owned(),
            agents: setup.agents.len(),
            outcome: Outcome::new(setup, arrivals, bodies.iter().copied()),
            quality: meter.quality(),
        }
    }
}

/// Our row for the scene, and one for each of `peers` that can play it.
pub fn measure(setup: &Setup, engine: &CrowdSettings, peers: &[Peer]) -> Result<Vec<QualityRow>> {
    let mut rows = vec![ours(setup, engine)?];
    for peer in super::able_peers(peers, setup) {
        let (mut crowd, mut meter) = (PeerCrowd::new(peer, setup)?, QualityMeter::new(setup.dt()));
        let bar = progress::bar(&format!("{} on {}", peer.name(), setup.scene.name), setup.ticks());
        meter.observe(&crowd.bodies);
        while bar.position() < setup.ticks() && !crowd.bodies.is_empty() {
            crowd.advance()?;
            meter.observe(&crowd.bodies);
            bar.inc(1);
        }
        rows.push(QualityRow::new(peer.name(), setup, crowd.arrivals.iter().copied(), &crowd.bodies, &meter));
    }
    Ok(rows)
}

fn ours(setup: &Setup, engine: &CrowdSettings) -> Result<QualityRow> {
    let (mut simulation, mut meter) = (Simulation::new(setup, engine)?, QualityMeter::new(setup.dt()));
    let (bar, mut bodies) = (progress::bar(&setup.scene.name, setup.ticks()), Vec::new());
    loop {
        simulation.read_bodies(&mut bodies);
        meter.observe(&bodies);
        if simulation.tick() == setup.ticks() || simulation.is_over() {
            return Ok(QualityRow::new("throng", setup, simulation.arrivals(), &bodies, &meter));
        }
        simulation.advance()?;
        bar.inc(1);
    }
}

/// The rows as a table.
pub fn render(rows: &[QualityRow]) -> String {
    let header = [
        "scene",
        "contender",
        "arrived",
        "95% s",
        "all s",
        "overlap 99% %",
        "worst %",
        "m/s²",
        "reversals/min",
        "end m/s",
        "end m",
    ];
    let cells = |QualityRow { scene, contender, agents, outcome, quality }: &QualityRow| {
        let figures = [
            (outcome.time_to_95_percent, 1),
            (outcome.time_to_clear, 1),
            (Some(100.0 * quality.overlap_p99), 1),
            (Some(100.0 * quality.overlap_worst), 1),
            (Some(quality.mean_acceleration), 2),
            (Some(quality.reversals_per_minute), 1),
            (outcome.final_top_speed, 2),
            (outcome.farthest_from_goal, 1),
        ];
        let names = [scene.clone(), contender.clone(), format!("{}/{agents}", outcome.arrived)];
        names.into_iter().chain(figures.map(|(value, decimals)| table::figure(value, decimals))).collect()
    };
    format!("Quality\n{}", table::render(&header, &rows.iter().map(cells).collect::<Vec<_>>(), 2))
}
