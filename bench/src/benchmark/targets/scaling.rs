//! Targets about the cost of a tick.

use anyhow::{Result, anyhow};
use throng::CrowdSettings;

use super::Bound::{AtLeast, AtMost};
use super::{Conditions, TargetRow};
use crate::benchmark::speed::{self, SpeedRow, TURN_TICKS, TURNS, WARM_UP_TICKS};
use crate::peers::Peer;
use crate::random::Random;
use crate::scene::PresetName;
use crate::setup::Setup;
use crate::simulation::Simulation;

/// Two of our crowds, timed in turns.
fn pair(
    first: (&Setup, &CrowdSettings),
    second: (&Setup, &CrowdSettings),
    ticks: u64,
) -> Result<Vec<SpeedRow>> {
    speed::measure(&[("", first.0, first.1), ("", second.0, second.1)], &[], ticks)
}

pub fn against_rvo2(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let mut targets = Vec::new();
    for (name, agents) in
        [("plaza", 10_000), ("plaza-dense", 10_000), ("plaza", 100_000), ("plaza-dense", 100_000)]
    {
        let setup = conditions.built_in(name, agents)?;
        let plain = Setup::new(conditions.scene(name, agents)?.with_preset(PresetName::Orca))?;
        let both = [("", &setup, &conditions.engine), ("", &plain, &conditions.engine)];
        let rows = speed::measure(&both, &[Peer::Rvo2], TURN_TICKS)?;
        let (ours, orca, theirs) = (&rows[0], &rows[1], rows[2].ns_per_agent_tick);
        let avoidance = theirs / ours.avoidance.unwrap_or(f64::NAN);
        targets.extend([
            TargetRow::new(
                "neighbours + avoid, times RVO2",
                &setup,
                avoidance,
                AtLeast(10.0),
                ours.hash.as_ref(),
            ),
            TargetRow::new(
                "whole tick, times RVO2",
                &setup,
                theirs / ours.ns_per_agent_tick,
                AtLeast(7.0),
                ours.hash.as_ref(),
            ),
            TargetRow::new(
                "the same with the ORCA preset",
                &setup,
                theirs / orca.ns_per_agent_tick,
                AtLeast(7.0),
                orca.hash.as_ref(),
            ),
        ]);
    }
    Ok(targets)
}

pub fn two_threads(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let setup = conditions.built_in("city", 100_000)?;
    let mut shared = Simulation::new(&setup, &conditions.engine.clone().with_threads(2))?;
    (0..WARM_UP_TICKS).try_for_each(|_| shared.advance().map(drop))?;
    let routed = 1.0 - shared.crowd.stats().pending_searches as f64 / setup.agents.len() as f64;
    speed::warm_up(&mut shared)?;
    let (mut left, mut right) =
        (Simulation::new(&setup, &conditions.engine)?, Simulation::new(&setup, &conditions.engine)?);
    let saved = shared.save();
    left.resume(&saved)?;
    right.resume(&saved)?;
    let throughput =
        |simulation: &mut Simulation| anyhow::Ok(1.0 / speed::time_turn(simulation, TURN_TICKS)?.whole());
    let (mut together, mut apart) = (0.0, 0.0);
    // Both cores are seldom quiet at once, so this sums the turns and does not take the best.
    for _ in 0..3 * TURNS {
        together += throughput(&mut shared)?;
        apart += std::thread::scope(|scope| {
            let other = scope.spawn(|| throughput(&mut right));
            anyhow::Ok(throughput(&mut left)? + other.join().map_err(|_| anyhow!("the second run failed"))??)
        })?;
    }
    let hash = format!("{:016x}", shared.crowd.state_hash());
    Ok(vec![
        TargetRow::new(
            "two threads, share of two separate runs",
            &setup,
            together / apart,
            AtLeast(0.85),
            Some(&hash),
        ),
        TargetRow::new("share with a route after 60 ticks", &setup, routed, AtLeast(0.95), None),
    ])
}

pub fn growth(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let shuffled = |agents| {
        let mut setup = conditions.built_in("plaza", agents)?;
        setup.agents.edit(|agents| Random::keyed(&[1]).shuffle(agents));
        anyhow::Ok(setup)
    };
    let (large, small) = (shuffled(1_000_000)?, shuffled(100_000)?);
    let rows = pair((&large, &conditions.engine), (&small, &conditions.engine), TURN_TICKS)?;
    let without_searches =
        |row: &SpeedRow| row.ns_per_agent_tick - row.phases["plan"].as_f64().unwrap_or(0.0);
    let (growth, hash) = (without_searches(&rows[0]) / without_searches(&rows[1]), rows[0].hash.as_ref());
    let bytes = rows[0].memory_bytes.map_or(f64::NAN, |bytes| bytes as f64 / large.agents.len() as f64);
    Ok(vec![
        TargetRow::new("cost per agent against a tenth as many", &large, growth, AtMost(1.3), hash),
        TargetRow::new("bytes per agent", &large, bytes, AtMost(700.0), hash),
    ])
}

pub fn resting(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let walking = conditions.built_in("plaza", 100_000)?;
    let mut idle = walking.clone();
    idle.agents.edit(|agents| agents.iter_mut().for_each(|agent| agent.goal = None));
    let rows = pair((&idle, &conditions.engine), (&walking, &conditions.engine), TURN_TICKS)?;
    let share = rows[0].ns_per_agent_tick / rows[1].ns_per_agent_tick;
    Ok(vec![TargetRow::new("cost at rest against walking", &idle, share, AtMost(0.1), rows[0].hash.as_ref())])
}

pub fn small_crowd(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let setup = conditions.built_in("city", 100)?;
    let rows = pair((&setup, &conditions.engine.clone().with_threads(2)), (&setup, &conditions.engine), 500)?;
    let share = rows[0].ns_per_agent_tick / rows[1].ns_per_agent_tick;
    Ok(vec![TargetRow::new(
        "cost on two threads against one",
        &setup,
        share,
        AtMost(1.0),
        rows[0].hash.as_ref(),
    )])
}
