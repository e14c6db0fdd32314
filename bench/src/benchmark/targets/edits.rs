//! Targets about what an edit of the world costs a crowd. Times include the edit, and are in quiet ticks of a copy of
//! the same crowd, which takes turns with it.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use throng::nav::{NavMeshSurface, Pose, Volume};
use throng::{AgentStatus, CarverId, Crowd, Keep, Level, NavMeshData, Obstacle, Outline, Vec3};

use super::Bound::AtMost;
use super::routing::{handles, take_goals};
use super::{Conditions, TargetRow};

const DT: f32 = 1.0 / 30.0;
const TICKS: usize = 150;
const MOST_TICKS: usize = 3000;

/// Seconds for `edit` and the step after it.
fn tick(crowd: &mut Crowd, edit: impl FnOnce(&mut Crowd) -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    edit(crowd)?;
    crowd.step(DT)?;
    Ok(started.elapsed().as_secs_f64())
}

fn quiet_tick(crowd: &mut Crowd) -> Result<f64> {
    tick(crowd, |_| Ok(()))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn copy(crowd: &Crowd, conditions: &Conditions) -> Result<Crowd> {
    let mut copy = Crowd::new(crowd.nav_mesh().clone());
    copy.configure(&conditions.engine)?;
    copy.restore(&crowd.snapshot())?;
    Ok(copy)
}

/// The mean tick with `edit` on each, against the mean quiet one.
fn against_quiet(
    crowd: &Crowd,
    conditions: &Conditions,
    edit: impl Fn(&mut Crowd, usize) -> Result<()>,
) -> Result<f64> {
    Ok(each_against_quiet([copy(crowd, conditions)?], copy(crowd, conditions)?, edit)?[0])
}

/// The same for several crowds, which all take turns.
fn each_against_quiet<const N: usize>(
    mut edited: [Crowd; N],
    mut quiet: Crowd,
    edit: impl Fn(&mut Crowd, usize) -> Result<()>,
) -> Result<[f64; N]> {
    let (mut sums, mut quiet_sum) = ([0.0; N], 0.0);
    for number in 0..TICKS + 10 {
        let weight = f64::from(number >= 10);
        for (crowd, sum) in edited.iter_mut().zip(&mut sums) {
            *sum += tick(crowd, |crowd| edit(crowd, number))? * weight;
            quiet_sum += quiet_tick(&mut quiet)? * weight / N as f64;
        }
    }
    Ok(sums.map(|sum| sum / quiet_sum))
}

/// A box of 1 m that moves to and fro.
#[derive(Clone, Copy)]
struct Crate {
    carver: CarverId,
    place: Vec3,
}

impl Crate {
    /// At the emptiest of some random places.
    fn add(crowd: &mut Crowd) -> Result<Self> {
        let places = (0..200).filter_map(|seed| crowd.nav_mesh().random_point(seed, &Default::default()));
        let place =
            places.map(|place| place.position).min_by_key(|&place| crowd.agents_near(place, 25.0).count());
        let place = place.context("the mesh is empty")?;
        Ok(Self { carver: crowd.nav_mesh_mut().add_carver(Volume::cuboid(place, [1.0, 2.0, 1.0]))?, place })
    }

    fn shift(self, crowd: &mut Crowd, number: usize) -> Result<()> {
        Ok(crowd
            .nav_mesh_mut()
            .move_carver(self.carver, Pose::at(self.place + Vec3::X * (number % 8) as f32 * 0.2))?)
    }
}

/// Steps from `first` on, for a while and until no search is left. Returns the time of each tick, and the most agents
/// that stood waiting for a route.
fn until_routed(
    crowd: &mut Crowd,
    first: impl FnOnce(&mut Crowd) -> Result<()>,
    least: usize,
) -> Result<(Vec<f64>, usize)> {
    let (mut times, mut standing) = (vec![tick(crowd, first)?], 0);
    while times.len() < least || crowd.stats().pending_searches > 0 {
        ensure!(times.len() < MOST_TICKS, "routes are still pending after {MOST_TICKS} ticks");
        standing =
            standing.max(crowd.agents().filter(|agent| agent.status() == AgentStatus::Pending).count());
        times.push(quiet_tick(crowd)?);
    }
    Ok((times, standing))
}

/// The worst tick of a run that is played three times, so that the machine's own hitches do not count. Also returns
/// the most that stood waiting, and the crowd as it ends.
fn worst_tick(
    crowd: &Crowd,
    conditions: &Conditions,
    first: impl Fn(&mut Crowd) -> Result<()>,
    least: usize,
) -> Result<(f64, usize, Crowd)> {
    let play = || {
        let mut crowd = copy(crowd, conditions)?;
        (0..3).try_for_each(|_| quiet_tick(&mut crowd).map(drop))?;
        anyhow::Ok((until_routed(&mut crowd, &first, least)?, crowd))
    };
    let [((one, _), _), ((two, _), _), ((three, standing), crowd)] = [play()?, play()?, play()?];
    let each = one.into_iter().zip(two).zip(three).map(|((a, b), c)| median(vec![a, b, c]));
    Ok((each.fold(0.0, f64::max), standing, crowd))
}

fn usual_tick(crowd: &mut Crowd) -> Result<f64> {
    Ok(median((0..61).map(|_| quiet_tick(crowd)).collect::<Result<_>>()?))
}

/// The crowd is those of a larger one that are nearest to its first, and their goal is the furthest.
pub fn shared_goal(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let mut setup = conditions.on_level(30_000)?;
    take_goals(&mut setup);
    let (mesh, home) = (setup.mesh.clone().context("the level has no mesh")?, setup.agents.get(0).start);
    let filter = Default::default();
    let here = mesh.locate(home, &filter)?;
    let goal = setup.agents.edit(|agents| {
        agents.retain(|agent| {
            mesh.locate(agent.start, &filter).is_ok_and(|start| mesh.is_reachable(start, here, &filter))
        });
        agents.sort_by(|a, b| a.start.distance(home).total_cmp(&b.start.distance(home)));
        let goal = agents.last().map_or(home, |agent| agent.start);
        agents.truncate((3000 / conditions.shrink).max(2));
        goal
    });
    setup.groups[0].agents = 0..setup.agents.len();
    let simulation = conditions.warm(&setup)?;
    let order = |crowd: &mut Crowd| {
        Ok(crowd.set_destinations(handles(&simulation).into_iter().map(|agent| (agent, goal)))?)
    };
    let (of_order, _, mut crowd) = worst_tick(&simulation.crowd, conditions, order, 1)?;
    let quiet = usual_tick(&mut crowd)?;

    let route = mesh.find_path(home, goal, &filter)?;
    let (mut left, mut place) = (route.length().min(600.0) * 0.5, goal);
    for leg in route.corners().windows(2) {
        place = if left > 0.0 { leg[0].position.move_towards(leg[1].position, left) } else { place };
        left -= leg[0].position.distance(leg[1].position);
    }
    let wall = |crowd: &mut Crowd| {
        Ok(crowd.nav_mesh_mut().add_carver(Volume::cuboid(place, [2.0, 2.0, 2.0])).map(drop)?)
    };
    let (of_wall, standing, _) = worst_tick(&crowd, conditions, wall, TICKS)?;
    let row = |what, measured, most| TargetRow::new(what, &setup, measured, AtMost(most), None);
    Ok(vec![
        row("one order to all: worst tick", of_order / quiet, 4.0),
        row("a wall lands on their route: worst tick", of_wall / quiet, 4.0),
        row("agents that stand still meanwhile", standing as f64, 0.0),
    ])
}

pub fn door_after_order(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let mut setup = conditions.on_level(20_000)?;
    let goal = take_goals(&mut setup)[0];
    let mut simulation = conditions.warm(&setup)?;
    let (door, agents) = (Crate::add(&mut simulation.crowd)?, handles(&simulation));
    let crowd = &mut simulation.crowd;
    tick(crowd, |crowd| Ok(crowd.set_destinations(agents.iter().map(|&agent| (agent, goal)))?))?;
    let (plain, ..) = worst_tick(crowd, conditions, |_| Ok(()), 1)?;
    let (shut, ..) = worst_tick(crowd, conditions, |crowd| door.shift(crowd, 7), 1)?;
    Ok(vec![TargetRow::new(
        "worst tick with a far edit after an order, against none",
        &setup,
        shut / plain,
        AtMost(1.1),
        None,
    )])
}

pub fn moving_things(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let setup = conditions.on_level(10_000)?;
    let mut crowd = conditions.warm(&setup)?.crowd;
    let box_ = Crate::add(&mut crowd)?;
    let walking = against_quiet(&crowd, conditions, |crowd, number| box_.shift(crowd, number))?;

    let mut deck = Level::new();
    deck.add_box([-10.0, -1.0, -5.0], [10.0, 0.0, 5.0]);
    let off_map = crowd.nav_mesh().bounds().context("the mesh is empty")?.max + Vec3::new(100.0, 0.0, 100.0);
    let ferry =
        NavMeshSurface::from(NavMeshData::bake(&deck, &Default::default())?).with_pose(Pose::at(off_map));
    let ferry = crowd.nav_mesh_mut().add_surface(ferry)?;
    until_routed(&mut crowd, |_| Ok(()), TICKS)?;
    let sail = |crowd: &mut Crowd, number: usize| {
        Ok(crowd.nav_mesh_mut().set_surface_pose(ferry, Pose::at(off_map + Vec3::X * number as f32 * 0.1))?)
    };
    let sailing = against_quiet(&crowd, conditions, sail)?;

    let mut idle = conditions.on_level(30_000)?;
    take_goals(&mut idle);
    let mut crowd = conditions.warm(&idle)?.crowd;
    let box_ = Crate::add(&mut crowd)?;
    let tile =
        crowd.nav_mesh().surfaces().next().map_or(0.0, |(_, surface)| surface.data.settings().tile_width());
    let mut at_rest = |clear_within: f32| {
        crowd.remove_many(
            crowd.agents_near(box_.place, clear_within).map(|agent| agent.id()).collect::<Vec<_>>(),
        )?;
        let mut bare = Crowd::new(crowd.nav_mesh().clone());
        let carves = (0..TICKS).map(|number| tick(&mut bare, |crowd| box_.shift(crowd, number)));
        let warm = median(carves.collect::<Result<_>>()?) / usual_tick(&mut crowd)?;
        let crowds = [copy(&crowd, conditions)?, bare];
        let [whole, carve] =
            each_against_quiet(crowds, copy(&crowd, conditions)?, |crowd, number| box_.shift(crowd, number))?;
        anyhow::Ok([carve, warm].map(|carve| (whole - carve).max(0.0)))
    };
    let ([among, among_warm], [apart, _]) = (at_rest(5.0)?, at_rest(tile * 2_f32.sqrt())?);
    let row = |what, setup, measured| TargetRow::new(what, setup, measured, AtMost(1.25), None);
    Ok(vec![
        row("a crate moves on every tick", &setup, walking),
        row("an empty ferry moves off the map", &setup, sailing),
        row("the crate among those at rest, less the bare carve", &idle, among),
        row("the same less the bare carve timed alone", &idle, among_warm),
        row("the same with nobody on its tile, less the bare carve", &idle, apart),
    ])
}

pub fn small_budget(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let mut setup = conditions.on_level(200)?;
    let goals = take_goals(&mut setup);
    let mut simulation = conditions.warm(&setup)?;
    let (box_, agents) = (Crate::add(&mut simulation.crowd)?, handles(&simulation));
    let ticks = |moves: bool| {
        let mut crowd = copy(&simulation.crowd, conditions)?;
        crowd.configure(&conditions.engine.clone().with_search_budget(500))?;
        crowd.set_destinations(agents.iter().copied().zip(goals.iter().copied()))?;
        let mut ticks = 0;
        while ticks < MOST_TICKS && crowd.agents().any(|agent| agent.is_pending()) {
            tick(&mut crowd, |crowd| if moves { box_.shift(crowd, ticks) } else { Ok(()) })?;
            ticks += 1;
        }
        anyhow::Ok(ticks.max(1) as f64)
    };
    let what = "ticks to route on a budget of 500, with the crate against without";
    Ok(vec![TargetRow::new(what, &setup, ticks(true)? / ticks(false)?, AtMost(1.1), None)])
}

pub fn outlines(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let setup = conditions.built_in("plaza", 10_000)?;
    let crowd = conditions.warm(&setup)?.crowd;
    let (low, high) =
        crowd.positions().iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let ring = |middle: Vec3, radius: f32, points: usize, keep| {
        let corner = |index: usize| {
            middle + Vec3::X.rotate_y(std::f32::consts::TAU * index as f32 / points as f32) * radius
        };
        anyhow::Ok(Obstacle::outline(Outline::new((0..points).map(corner), 2.0, keep)?))
    };
    let count = (5000 / conditions.shrink).max(1);
    let across = count.isqrt() + 1;
    let place = |index: usize| {
        low + (high - low) * Vec3::new((index % across) as f32, 0.0, (index / across) as f32) / across as f32
    };
    let posts = (0..count).map(|index| ring(place(index), 0.3, 4, Keep::Out)).collect::<Result<Vec<_>>>()?;
    let fence = [ring(low.midpoint(high), low.distance(high) * 2.0, 1000, Keep::In)?];
    let with = |obstacles: &[Obstacle]| {
        against_quiet(&crowd, conditions, |crowd, number| {
            Ok(obstacles
                .iter()
                .filter(|_| number == 0)
                .try_for_each(|obstacle| crowd.add_obstacle(obstacle).map(drop))?)
        })
    };
    Ok(vec![
        TargetRow::new("an outline for every second agent", &setup, with(&posts)?, AtMost(2.5), None),
        TargetRow::new("a far fence of 1,000 points", &setup, with(&fence)?, AtMost(1.25), None),
    ])
}
