//! One run: orders and changes to the mesh for a while, and then peace until all are there and at rest.

use glam::Quat;
use throng::nav::{Location, Volume};
use throng::{AgentId, AgentStatus, CarverId, Crowd, NavMesh, NavMeshAgent, SurfaceId, Vec3};

use super::mix::Mix;
use super::referee::{Landing, Referee};
use super::sites::Site;
use crate::trial::{Random, flat_distance};

/// Seconds: of orders and changes, until all are there, and then until they have stood for [`STILL`] seconds.
const UNREST: f32 = 25.0;
const DEADLINE: f32 = 600.0;
const SETTLING: f32 = 60.0;
const STILL: f32 = 5.0;

/// A step of more seconds is taken in parts.
const LONGEST_WHOLE: f32 = 0.1;

/// At rest, an agent moves less than this share of its radius in those seconds.
const CREEP: f32 = 0.1;

/// Sums and worst cases over runs.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    runs: u64,
    agent_steps: u64,
    worst_overlap: f32,
    excepted_overlaps: u64,
    sent: usize,
    stopped_short: usize,
    slowest_seconds: f32,
}

impl Outcome {
    pub fn and(self, other: &Self) -> Self {
        Self {
            runs: self.runs + other.runs,
            agent_steps: self.agent_steps + other.agent_steps,
            worst_overlap: self.worst_overlap.max(other.worst_overlap),
            excepted_overlaps: self.excepted_overlaps + other.excepted_overlaps,
            sent: self.sent + other.sent,
            stopped_short: self.stopped_short + other.stopped_short,
            slowest_seconds: self.slowest_seconds.max(other.slowest_seconds),
        }
    }
}

enum Change {
    Carver(CarverId),
    Unloaded(SurfaceId, [i32; 2]),
}

struct Run<'a> {
    mix: &'a Mix,
    crowd: Crowd,
    referee: Referee,
    random: Random,
    /// With its links, and never changed.
    whole: NavMesh,
    middle: Location,
    /// Each with the second at which it is undone.
    changes: Vec<(f32, Change)>,
    sent: Vec<AgentId>,
    /// One for each order.
    goals: Vec<Vec3>,
}

pub fn play(mix: &Mix, site: Site) -> Result<Outcome, String> {
    let mut whole = site.ground.clone();
    site.links.into_iter().for_each(|link| _ = whole.add_link(link).unwrap());
    let (crowd, referee) = (Crowd::new(whole.clone()), Referee::new(site.ground));
    let (random, middle) = (Random(mix.seed << 32 | 2), site.middle);
    let mut run = Run {
        mix,
        crowd,
        referee,
        random,
        whole,
        middle,
        changes: Vec::new(),
        sent: Vec::new(),
        goals: Vec::new(),
    };
    run.play().map_err(|breach| format!("at {:.2} s, {breach}", run.referee.seconds))
}

impl Run<'_> {
    fn play(&mut self) -> Result<Outcome, String> {
        for _ in 0..self.mix.count {
            let (place, settings) =
                (self.place_apart_from(self.crowd.positions().to_vec()), self.mix.agent(&mut self.random));
            self.crowd.spawn(place, &settings).unwrap();
        }
        self.give_orders(0.85);
        for second in 1..UNREST as u32 {
            self.step_until(second as f32)?;
            self.change_mesh();
        }
        self.step_until(UNREST)?;
        self.undo_changes(f32::MAX);
        self.step_until(UNREST + 2.0)?;
        self.give_orders(0.3);

        let is_under_way = |agent: &NavMeshAgent<'_>| {
            !matches!(agent.status(), AgentStatus::Idle | AgentStatus::Arrived | AgentStatus::Partial)
        };
        while let Some(late) = { self.crowd.agents().find(is_under_way) } {
            if self.referee.seconds > DEADLINE {
                return Err(format!(
                    "{} are late: {late:?}",
                    self.crowd.agents().filter(is_under_way).count()
                ));
            }
            self.step_until(self.referee.seconds + 0.5)?;
        }
        let through = self.referee.seconds;
        self.settle(through + SETTLING)?;
        let stopped_short = self.judge_ends()?;
        let Referee { agent_steps, worst_overlap, excepted, .. } = self.referee;
        let (sent, excepted_overlaps) = (self.sent.len(), excepted);
        Ok(Outcome {
            runs: 1,
            agent_steps,
            worst_overlap,
            excepted_overlaps,
            sent,
            stopped_short,
            slowest_seconds: through,
        })
    }

    fn step_until(&mut self, second: f32) -> Result<(), String> {
        while self.referee.seconds < second {
            let dt = self.mix.step(&mut self.random);
            if dt > LONGEST_WHOLE {
                self.referee.judge_landings(&self.crowd)?;
            }
            self.crowd.step(dt).unwrap();
            self.referee.judge(&self.crowd, dt)?;
        }
        Ok(())
    }

    fn place_apart_from(&mut self, taken: Vec<Vec3>) -> Vec3 {
        let is_free = |place: &Vec3| {
            place.distance(self.middle.position) < self.mix.radius * 100.0
                && taken.iter().all(|other| flat_distance(*other, *place) > self.mix.radius * 2.2)
        };
        let first = (self.random.below(1 << 24) as u64) << 16;
        let places = (first..first + 10_000)
            .filter_map(|draw| self.whole.random_reachable_point(self.middle, draw, &Default::default()));
        places.map(|place| place.position).find(is_free).expect("the level is full")
    }

    /// To about that share of the crowd.
    fn give_orders(&mut self, share: f32) {
        let meeting = self.place_apart_from(Vec::new());
        for agent in self.crowd.ids().to_vec() {
            if self.random.chance(share) {
                let taken = self
                    .crowd
                    .agents()
                    .map(|other| other.destination().unwrap_or(other.position()))
                    .collect();
                let is_shared = self.mix.has_shared_goals && self.random.chance(0.5);
                let goal = if is_shared { meeting } else { self.place_apart_from(taken) };
                self.crowd.agent_mut(agent).unwrap().set_destination(goal).unwrap();
                self.goals.push(goal);
                self.sent.extend((!self.sent.contains(&agent)).then_some(agent));
            }
        }
    }

    /// Changes land on agents, as that is the hard case.
    fn change_mesh(&mut self) {
        self.undo_changes(self.referee.seconds);
        let (random, radius) = (&mut self.random, self.mix.radius);
        let (middle, until) =
            (random.pick(self.crowd.positions()), self.referee.seconds + random.between(1.0, 8.0));
        let mesh = self.crowd.nav_mesh_mut();
        if self.mix.has_carvers && random.chance(0.4) {
            let size = Vec3::new(random.between(0.5, 6.0), 3.0, random.between(2.0, 14.0)) * radius;
            let turn = Quat::from_rotation_y(random.between(0.0, 3.0));
            let carver =
                mesh.add_carver(Volume::cuboid(middle + Vec3::Y * radius, size).with_rotation(turn)).unwrap();
            self.referee.landings.insert(
                carver,
                Landing { is_new: true, middle, reach: size.with_y(0.0).length() / 2.0 + radius * 2.0 },
            );
            self.changes.push((until, Change::Carver(carver)));
        } else if self.mix.has_streaming && random.chance(0.2) {
            let surface = mesh.surfaces().next().unwrap().0;
            let cell = mesh.tile_cell(surface, middle).unwrap();
            if mesh.set_tile_loaded(surface, cell, false).is_ok() {
                self.changes.push((until, Change::Unloaded(surface, cell)));
            }
        }
    }

    fn undo_changes(&mut self, second: f32) {
        let mesh = self.crowd.nav_mesh_mut();
        for (_, change) in self.changes.extract_if(.., |(until, _)| *until <= second) {
            match change {
                Change::Carver(carver) => {
                    mesh.remove_carver(carver).unwrap();
                    self.referee.landings.remove(&carver);
                }
                Change::Unloaded(surface, cell) => mesh.set_tile_loaded(surface, cell, true).unwrap(),
            }
        }
    }

    fn settle(&mut self, deadline: f32) -> Result<(), String> {
        loop {
            let before: Vec<_> = self.crowd.agents().map(|agent| (agent.id(), agent.position())).collect();
            let (until, mut restless) = (self.referee.seconds + STILL, None);
            while self.referee.seconds < until {
                self.step_until(self.referee.seconds + 0.1)?;
                let has_moved = |&&(agent, position): &&(AgentId, Vec3)| {
                    self.crowd.agent(agent).unwrap().position().distance(position) > self.mix.radius * CREEP
                };
                restless = restless.or(before.iter().find(has_moved));
            }
            match restless {
                None => return Ok(()),
                Some(&(agent, _)) if until > deadline => {
                    return Err(format!("restless: {:?}", self.crowd.agent(agent).unwrap()));
                }
                Some(_) => {}
            }
        }
    }

    /// Returns how many say that they have stopped short. Each of those must have somebody in its way.
    fn judge_ends(&self) -> Result<usize, String> {
        let mut stopped_short = 0;
        for agent in self.sent.iter().map(|&agent| self.crowd.agent(agent).unwrap()) {
            let has_company = self.crowd.agents_near(agent.position(), self.mix.radius * 12.0).count() > 1;
            let goal =
                agent.destination().ok_or_else(|| format!("it has lost its destination: {agent:?}"))?;
            let others = self
                .goals
                .iter()
                .filter(|other| other.distance(goal) < self.mix.radius)
                .count()
                .saturating_sub(1);
            // Two need three radii, and may be pushed four more. The partial route of another can make two of one.
            let is_near =
                agent.position().distance(goal) <= self.mix.radius * (7.0 + 4.0 * (others as f32).sqrt());
            match agent.status() {
                AgentStatus::Arrived if is_near => {}
                AgentStatus::Partial if has_company => stopped_short += 1,
                _ => return Err(format!("at rest, and not there: {agent:?}")),
            }
        }
        Ok(stopped_short)
    }
}
