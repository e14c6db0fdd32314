//! Targets about what traffic costs.

use anyhow::{Context, Result};

use super::Bound::AtMost;
use super::{Conditions, TargetRow};
use crate::benchmark::speed;
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::timing::StepTimes;

/// Two minutes of 20,000 wanderers, in which the first jams form and clear.
pub fn cost(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let level = conditions.level.context("this target needs --level")?;
    let setup = Setup::new(conditions.scene(level, 20_000)?)?;
    let mut simulation = Simulation::new(&setup, &conditions.engine)?;
    let (mut times, mut each, mut most_bytes) = (StepTimes::default(), Vec::new(), 0);
    for tick in 0..(3600 / conditions.shrink).max(60) {
        let elapsed = simulation.advance()?;
        times.add(&simulation.crowd, simulation.crowd.len(), elapsed);
        each.push(simulation.crowd.timings().traffic());
        if tick % 30 == 0 {
            most_bytes = most_bytes.max(simulation.crowd.stats().traffic_memory_bytes);
        }
    }
    each.sort_unstable();
    let spread = each[each.len() * 99 / 100].as_secs_f64() / each[each.len() / 2].as_secs_f64();
    let (hash, agents) = (format!("{:016x}", simulation.crowd.state_hash()), setup.agents.len() as f64);
    let row = |what, measured, most| TargetRow::new(what, &setup, measured, AtMost(most), Some(&hash));
    Ok(vec![
        row("traffic's share of the step", times.traffic() / times.whole(), 0.2),
        row("its 99th-percentile tick against its median", spread, 2.0),
        row("its bytes per agent", most_bytes as f64 / agents, 40.0),
    ])
}

/// Both crowds are timed again from this tick, for half as many more. The larger has long had its routes by then.
const SETTLED: usize = 600;

/// The city grows with its crowd, so routes get longer and the mesh larger. It is timed as soon as all have routes,
/// when the larger crowd is further on, and again at one age.
pub fn growth(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let measure = |agents: usize| {
        let setup = conditions.built_in("city", agents)?;
        let mut simulation = conditions.warm(&setup)?;
        let early = speed::time_turn(&mut simulation, 5 * speed::TURN_TICKS)?.traffic();
        while simulation.tick() < (SETTLED / conditions.shrink) as u64 {
            simulation.advance()?;
        }
        let ticks = (SETTLED / 2 / conditions.shrink).max(1) as u64;
        let settled = speed::time_turn(&mut simulation, ticks)?.traffic();
        let bytes = simulation.crowd.stats().traffic_memory_bytes as f64 / setup.agents.len() as f64;
        drop(simulation);
        anyhow::Ok((setup, [early, settled], bytes))
    };
    let ((_, small, _), (setup, large, bytes)) = (measure(100_000)?, measure(1_000_000)?);
    let row = |what, measured, most| TargetRow::new(what, &setup, measured, AtMost(most), None);
    Ok(vec![
        row("traffic's cost per agent against a tenth as many", large[0] / small[0], 1.3),
        row("the same over ticks 600 to 900", large[1] / small[1], 1.3),
        row("traffic's bytes per agent", bytes, 40.0),
    ])
}
