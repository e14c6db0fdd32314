//! Targets about routes and orders.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use throng::nav::{DetourBaseline, RouteSearch};
use throng::{AgentId, Crowd, PathStatus, Vec3};

use super::Bound::{AtLeast, AtMost};
use super::{Conditions, TargetRow};
use crate::benchmark::speed::{self, SpeedRow, TURN_TICKS, TURNS};
use crate::peers::{Peer, Sampling};
use crate::scene::OnArrival;
use crate::setup::Setup;
use crate::simulation::Simulation;

pub fn against_detour(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let setup = conditions.on_level(10_000)?;
    let rows =
        speed::measure(&[("", &setup, &conditions.engine)], &Peer::detours(Sampling::Medium), TURN_TICKS)?;
    let [ours, demo, short] = &rows[..] else { bail!("DetourCrowd cannot run here") };
    let row = |what, theirs: &SpeedRow| {
        TargetRow::new(
            what,
            &setup,
            theirs.ns_per_agent_tick / ours.ns_per_agent_tick,
            AtLeast(15.0),
            ours.hash.as_ref(),
        )
    };
    Ok(vec![
        row("whole tick, times DetourCrowd medium", demo),
        row("the same with its range at 5 radii", short),
    ])
}

pub fn separate_goals(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let setup = conditions.on_level(10_000)?;
    let mesh = setup.mesh.as_ref().context("the level has no mesh")?;
    let mut detour = DetourBaseline::new(&mesh.surfaces().next().context("the mesh is empty")?.1.data)?;
    let (mut our_time, mut their_time, mut our_length, mut their_length) = (0.0, 0.0, 0.0, 0.0);
    let mut search = RouteSearch::new();
    for turn in setup.agents.iter().collect::<Vec<_>>().chunks(500) {
        let pairs = || {
            turn.iter()
                .filter_map(|agent| Some((agent.start, agent.goal?, &setup.group_of(agent).settings.filter)))
        };
        let mut lengths = Vec::new();
        for (from, to, filter) in pairs() {
            // Both sides are timed from ends that are on the mesh already. Only ours includes straightening.
            let (from, to) = (mesh.locate(from, filter)?, mesh.locate(to, filter)?);
            let started = Instant::now();
            search.begin(mesh, from, to, filter, &[]);
            let status = search.advance(mesh, u32::MAX).status;
            our_time += started.elapsed().as_secs_f64();
            ensure!(status == Some(PathStatus::Complete), "a reachable goal got no complete route");
            let ends = || search.corners().iter().map(|corner| corner.position);
            lengths.push(
                [from.position]
                    .into_iter()
                    .chain(ends())
                    .zip(ends())
                    .map(|(a, b)| a.distance(b))
                    .sum::<f32>(),
            );
        }
        for ((from, to, _), ours) in pairs().zip(lengths) {
            let theirs = detour.find_path(from, to);
            their_time += theirs.search_time.as_secs_f64();
            if theirs.status == PathStatus::Complete {
                our_length += f64::from(ours);
                their_length += f64::from(theirs.length());
            }
        }
    }
    Ok(vec![
        TargetRow::new("separate goals, times findPath", &setup, their_time / our_time, AtLeast(5.0), None),
        TargetRow::new(
            "their length against findPath's",
            &setup,
            our_length / their_length,
            AtMost(1.0),
            None,
        ),
    ])
}

/// Seconds for `order` and the step after it.
fn ordered_tick(simulation: &mut Simulation, order: impl FnOnce(&mut Crowd) -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    order(&mut simulation.crowd)?;
    Ok((started.elapsed() + simulation.advance()?).as_secs_f64())
}

pub(super) fn handles(simulation: &Simulation) -> Vec<AgentId> {
    (0..).map_while(|id| simulation.handle(id)).collect()
}

/// Takes the goals away, so that the only orders are the benchmark's own.
pub(super) fn take_goals(setup: &mut Setup) -> Vec<Vec3> {
    setup.groups.iter_mut().for_each(|group| group.on_arrival = OnArrival::Stay);
    setup
        .agents
        .edit(|agents| agents.iter_mut().map(|agent| agent.goal.take().unwrap_or(agent.start)).collect())
}

pub fn army(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    const GOALS: usize = 8;
    const MOST_TICKS: usize = 3000;
    let mut setup = conditions.on_level(100_000)?;
    let goals = take_goals(&mut setup);
    let mut simulation = conditions.warm(&setup)?;
    let orders = handles(&simulation).into_iter().zip(goals.iter().copied().take(GOALS).cycle());
    let mut ticks = vec![ordered_tick(&mut simulation, |crowd| Ok(crowd.set_destinations(orders)?))?];
    while simulation.crowd.stats().pending_searches > 0 {
        ensure!(ticks.len() < MOST_TICKS, "routes are still pending after {MOST_TICKS} ticks");
        ticks.push(simulation.advance()?.as_secs_f64());
    }
    let steady = speed::time_turn(&mut simulation, 3 * TURN_TICKS)?.whole() * setup.agents.len() as f64 / 1e9;
    let worst = ticks.iter().copied().fold(0.0, f64::max);
    let hash = format!("{:016x}", simulation.crowd.state_hash());
    Ok(vec![
        TargetRow::new(
            "ticks to route an army to 8 goals",
            &setup,
            ticks.len() as f64,
            AtMost(30.0),
            Some(&hash),
        ),
        TargetRow::new(
            "its worst tick against a steady one",
            &setup,
            worst / steady,
            AtMost(3.0),
            Some(&hash),
        ),
    ])
}

pub fn repeated_orders(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let mut setup = conditions.built_in("city", 10_000)?;
    let goals = take_goals(&mut setup);
    let send = |crowd: &mut Crowd, agents: &[AgentId]| {
        anyhow::Ok(crowd.set_destinations(agents.iter().copied().zip(goals.iter().copied()))?)
    };
    let start = |chases: bool| {
        let mut simulation = Simulation::new(&setup, &conditions.engine)?;
        let agents = handles(&simulation);
        send(&mut simulation.crowd, &agents)?;
        // One agent in a hundred keeps its own goal, and the rest chase it.
        for pack in agents.chunks(100).filter(|_| chases) {
            pack[1..].iter().try_for_each(|&chaser| simulation.crowd.agent_mut(chaser)?.follow(pack[0]))?;
        }
        speed::warm_up(&mut simulation)?;
        anyhow::Ok((simulation, agents, 0.0))
    };
    let mut runs = [start(false)?, start(false)?, start(true)?];
    // The differences are small beside the machine's noise, so the runs take turns at every tick.
    for _ in 0..TURNS as u64 * 3 * TURN_TICKS {
        for ((simulation, agents, total), resends) in runs.iter_mut().zip([false, true, false]) {
            *total += ordered_tick(simulation, |crowd| if resends { send(crowd, agents) } else { Ok(()) })?;
        }
    }
    let [once, resent, chased] =
        runs.map(|(simulation, _, total)| (total, format!("{:016x}", simulation.crowd.state_hash())));
    Ok(vec![
        TargetRow::new(
            "same destination every tick against once",
            &setup,
            resent.0 / once.0,
            AtMost(1.05),
            Some(&resent.1),
        ),
        TargetRow::new(
            "chasing against fixed goals",
            &setup,
            chased.0 / once.0,
            AtMost(1.5),
            Some(&chased.1),
        ),
    ])
}
