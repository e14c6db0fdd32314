//! Targets about how even the ticks are, and what an agent's own settings cost.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use throng::{AgentSettings, Detail, NavMeshAgentMut};

use super::Bound::AtMost;
use super::routing::handles;
use super::{Conditions, TargetRow};
use crate::benchmark::builds::TICKS;
use crate::benchmark::speed::{self, TURN_TICKS, TURNS, WARM_UP_TICKS};
use crate::random::Random;
use crate::setup::Setup;
use crate::simulation::Simulation;
use crate::timing::Spread;

/// The ticks after the first 60, in one run, and with each at its quickest of three so that the machine's own hitches
/// do not count.
fn spread_of(setup: &Setup, conditions: &Conditions) -> Result<[TargetRow; 2]> {
    let play = |_| {
        let mut simulation = Simulation::new(setup, &conditions.engine)?;
        let ticks = (0..WARM_UP_TICKS + TICKS).map(|_| simulation.advance()).collect::<Result<Vec<_>>>()?;
        anyhow::Ok(ticks[WARM_UP_TICKS as usize..].to_vec())
    };
    let runs = (0..TURNS).map(play).collect::<Result<Vec<_>>>()?;
    let quickest = (0..TICKS as usize).filter_map(|tick| runs.iter().map(|run| run[tick]).min());
    let row =
        |what, spread: Spread| TargetRow::new(what, setup, spread.p99 / spread.median, AtMost(1.5), None);
    Ok([
        row("99th-percentile tick against the median", Spread::of(runs[0].iter().copied())),
        row("the same, each tick at its quickest of three runs", Spread::of(quickest)),
    ])
}

pub fn spread(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let mut rows = Vec::new();
    for (name, agents) in
        ["plaza", "plaza-dense", "city"].into_iter().flat_map(|name| [(name, 10_000), (name, 100_000)])
    {
        rows.extend(spread_of(&conditions.built_in(name, agents)?, conditions)?);
    }
    Ok(rows)
}

pub fn spread_on_level(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let level = conditions.level.context("this target needs --level")?;
    Ok(spread_of(&Setup::new(conditions.scene(level, 20_000)?)?, conditions)?.into())
}

type Change = fn(&mut NavMeshAgentMut<'_>, &mut Random) -> Result<()>;

/// For each change to every agent, the cost against a crowd without. They take turns at every tick.
fn against_plain(conditions: &Conditions, changes: &[(&'static str, f64, Change)]) -> Result<Vec<TargetRow>> {
    let mut rows = Vec::new();
    for (name, agents) in [("plaza", 10_000), ("city", 100_000)] {
        let setup = conditions.built_in(name, agents)?;
        let start = |change: Change| {
            let (mut simulation, mut random) =
                (Simulation::new(&setup, &conditions.engine)?, Random::keyed(&[1]));
            for agent in handles(&simulation) {
                change(&mut simulation.crowd.agent_mut(agent)?, &mut random)?;
            }
            speed::warm_up(&mut simulation)?;
            anyhow::Ok((simulation, Duration::ZERO))
        };
        let all = changes.iter().map(|change| change.2).chain([(|_, _| Ok(())) as Change]);
        let mut runs = all.map(start).collect::<Result<Vec<_>>>()?;
        for _ in 0..2 * TURNS as u64 * TURN_TICKS {
            for (simulation, total) in &mut runs {
                *total += simulation.advance()?;
            }
        }
        let plain = runs[changes.len()].1;
        rows.extend(changes.iter().zip(&runs).map(|(&(what, most, _), (_, total))| {
            TargetRow::new(what, &setup, total.div_duration_f64(plain), AtMost(most), None)
        }));
    }
    Ok(rows)
}

pub fn own_settings(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    fn set(agent: &mut NavMeshAgentMut<'_>, change: impl FnOnce(&mut AgentSettings)) -> Result<()> {
        Ok(agent.change_settings(change)?)
    }
    against_plain(
        conditions,
        &[
            ("each its own acceleration, against shared settings", 1.2, |agent, random| {
                set(agent, |settings| settings.acceleration *= random.between(0.5, 1.5))
            }),
            ("each its own priority, likewise", 1.2, |agent, random| {
                set(agent, |settings| settings.priority = random.below(100) as u8)
            }),
        ],
    )
}

pub fn detail(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    fn set(agent: &mut NavMeshAgentMut<'_>, detail: Detail) -> Result<()> {
        agent.set_detail(detail);
        Ok(())
    }
    against_plain(
        conditions,
        &[
            ("half detail against full", 1.0, |agent, _| set(agent, Detail::Half)),
            ("a quarter", 1.0, |agent, _| set(agent, Detail::Quarter)),
            ("an eighth", 1.0, |agent, _| set(agent, Detail::Eighth)),
            ("an eighth for three in four, picked at random", 1.0, |agent, random| {
                set(agent, if random.below(4) == 0 { Detail::Full } else { Detail::Eighth })
            }),
        ],
    )
}

/// Everyone in the city is sent to a goal of its own, at once.
pub fn million(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    const MOST_TICKS: usize = 3000;
    let setup = conditions.built_in("city", 1_000_000)?;
    let mut simulation = Simulation::new(&setup, &conditions.engine)?;
    let mut ticks = Vec::new();
    // Some have arrived and ask again before the last is served.
    while simulation.crowd.stats().searches < setup.agents.len() as u64 {
        ensure!(ticks.len() < MOST_TICKS, "routes are still pending after {MOST_TICKS} ticks");
        ticks.push(simulation.advance()?);
    }
    let (count, routing) = (ticks.len() as f64, Spread::of(ticks));
    let steady = speed::time_turn(&mut simulation, 2 * TURN_TICKS)?;
    let median = Spread::of(steady.ticks().iter().copied()).median;
    Ok(vec![
        TargetRow::new("ticks until all have routes", &setup, count, AtMost(150.0), None),
        TargetRow::new(
            "the median of those against a steady one",
            &setup,
            routing.median / median,
            AtMost(4.0),
            None,
        ),
        TargetRow::new("the worst", &setup, routing.worst / median, AtMost(4.0), None),
        TargetRow::new("nanoseconds per agent in a steady tick", &setup, steady.whole(), AtMost(267.0), None),
    ])
}
