//! Who left by which exit, and when.

use serde::Serialize;

use crate::simulation::Simulation;

/// For each exit, the ticks on which agents left by it, in order.
pub(super) fn departures(simulation: &Simulation) -> Vec<Vec<u64>> {
    let mut ticks = vec![Vec::new(); simulation.setup().exits.len()];
    for journey in (0..simulation.setup().agents.len()).map(|id| simulation.journey(id)) {
        journey.exit.zip(journey.left).into_iter().for_each(|(exit, tick)| ticks[exit].push(tick));
    }
    ticks.iter_mut().for_each(|ticks| ticks.sort_unstable());
    ticks
}

/// The use of one exit.
#[derive(Clone, Copy, Serialize)]
pub struct ExitFlow {
    /// Agents that left by it.
    #[serde(skip)]
    pub count: usize,
    /// Seconds from the start of the scene until the first of them did.
    pub first: Option<f64>,
    /// The same for the last.
    pub last: Option<f64>,
    /// Agents a second between those two.
    pub flow: Option<f64>,
}

impl ExitFlow {
    /// For each exit of the scene.
    pub fn all(simulation: &Simulation) -> Vec<Self> {
        let of = |ticks: Vec<u64>| {
            let [first, last] =
                [ticks.first(), ticks.last()].map(|tick| Some(simulation.setup().seconds(*tick?)));
            let span = last.zip(first).map(|(last, first)| last - first).filter(|&span| span > 0.0);
            Self { count: ticks.len(), first, last, flow: span.map(|span| (ticks.len() - 1) as f64 / span) }
        };
        departures(simulation).into_iter().map(of).collect()
    }
}
