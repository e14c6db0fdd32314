//! What must hold after every step. It judges by a mesh of its own, which has no links and never changes.

use std::collections::HashMap;

use throng::nav::Location;
use throng::{AgentId, AgentStatus, CarverId, Crowd, EventKind, NavMesh, NavMeshAgent, PathStatus, Vec3};

use crate::trial::flat_distance;

/// The README's bound, as a share of the summed radii. A millimetre comes on top, or the rounding of a position if that is more.
const OVERLAP: f32 = 0.05;
const MILLIMETRE: f32 = 0.001;

/// A carver that leaves no room makes a crush round it, which may outlast it by this many seconds.
const PARTING: f32 = 5.0;

/// The seconds of a short step.
const GLIMPSE: f32 = 0.004;

/// An agent lands within this many of its radii of where it was bound.
const BESIDE_LANDING: f32 = 4.0;

/// A carver puts an agent at most this many of its radii further than round its hole.
const PUT_ASIDE: f32 = 14.0;

/// A carver. It lands on agents until its tiles are rebuilt, and when their ground comes back under it.
#[derive(Clone, Copy)]
pub struct Landing {
    pub is_new: bool,
    pub middle: Vec3,
    /// To the furthest corner of its hole, in metres.
    pub reach: f32,
}

#[derive(Clone, Copy)]
struct Seen {
    position: Vec3,
    is_on_mesh: bool,
    /// Where it is to land, while it is on a link.
    bound_for: Option<Vec3>,
    put_aside_by: Option<CarverId>,
}

impl Seen {
    fn of(agent: NavMeshAgent<'_>) -> Self {
        let bound_for = agent.link().map(|way| way.to);
        Self { position: agent.position(), is_on_mesh: agent.is_on_mesh(), bound_for, put_aside_by: None }
    }
}

#[derive(Clone)]
pub struct Referee {
    ground: NavMesh,
    seen: HashMap<AgentId, Seen>,
    pub landings: HashMap<CarverId, Landing>,
    /// Each with the second at which it has to be over.
    crushes: HashMap<CarverId, (Landing, f32)>,
    pub seconds: f32,
    pub worst_overlap: f32,
    /// Steps in which an agent was excepted from the bound and was over it.
    pub excepted: u64,
    pub agent_steps: u64,
}

/// The metres that rounding is worth at a point.
fn rounding(point: Vec3) -> f32 {
    point.abs().max_element() * f32::EPSILON * 2.0
}

/// The metres within which the mesh takes two points for one.
fn resolution(point: Vec3) -> f32 {
    0.002_f32.max(point.abs().max_element() * 1e-6)
}

impl Referee {
    pub fn new(ground: NavMesh) -> Self {
        let (seen, landings, crushes) = Default::default();
        Self {
            ground,
            seen,
            landings,
            crushes,
            seconds: 0.0,
            worst_overlap: 0.0,
            excepted: 0,
            agent_steps: 0,
        }
    }

    /// Before a step of several parts. Whoever a carver leaves no room for may have pushed its way in by the end of that,
    /// so a copy of the crowd takes a short step, which shows it.
    pub fn judge_landings(&mut self, crowd: &Crowd) -> Result<(), String> {
        if self.landings.values().any(|landing| landing.is_new) {
            let (mut copy, mut referee) =
                (Crowd::from_snapshot(crowd.nav_mesh().clone(), &crowd.snapshot()).unwrap(), self.clone());
            copy.step(GLIMPSE).unwrap();
            referee.judge(&copy, GLIMPSE)?;
            self.crushes = referee.crushes;
        }
        Ok(())
    }

    pub fn judge(&mut self, crowd: &Crowd, dt: f32) -> Result<(), String> {
        self.seconds += dt;
        self.agent_steps += crowd.len() as u64;
        for agent in crowd.agents() {
            let mut now = Seen::of(agent);
            if let Some(&before) = self.seen.get(&agent.id()) {
                let walk = agent.settings().speed * dt;
                let is_under =
                    |landing: &Landing, point| flat_distance(landing.middle, point) <= landing.reach;
                let shove = |landing: &Landing| landing.reach * 4.0 + agent.radius() * PUT_ASIDE;
                let landings =
                    self.landings.iter().filter(|(_, landing)| landing.is_new || !before.is_on_mesh);
                let over_it = landings.filter(|(_, landing)| is_under(landing, before.position));
                now.put_aside_by =
                    over_it.max_by(|a, b| a.1.reach.total_cmp(&b.1.reach)).map(|(&carver, _)| carver);
                let shoved = now.put_aside_by.map_or(0.0, |carver| shove(&self.landings[&carver]));
                let mut events = crowd.events().iter().filter(|event| event.agent == agent.id());
                let entered = events.find_map(|event| {
                    if let EventKind::LinkEntered(way) = event.kind { Some(way.to) } else { None }
                });
                match before.bound_for.or(entered) {
                    _ if agent.is_on_link() => {}
                    Some(to) => {
                        let over_it = self.landings.values().filter(|landing| is_under(landing, to));
                        let beside = over_it.map(shove).fold(agent.radius() * BESIDE_LANDING, f32::max);
                        self.judge_move(agent, to, walk + beside)?;
                    }
                    None => self.judge_move(agent, before.position, walk + shoved)?,
                }
            }
            judge_status(crowd, agent)?;
            self.seen.insert(agent.id(), now);
        }
        for (carver, (_, until)) in &mut self.crushes {
            if self.landings.contains_key(carver) {
                *until = self.seconds + PARTING;
            }
        }
        self.crushes.retain(|_, (_, until)| *until >= self.seconds);
        self.landings.values_mut().for_each(|landing| landing.is_new &= crowd.nav_mesh().pending_tiles() > 0);
        self.judge_overlap(crowd)
    }

    fn locate(&self, point: Vec3) -> Option<Location> {
        self.ground.locate(point, &Default::default()).ok()
    }

    /// It is on the ground, at the end of a walk of at most `longest` metres from where it was.
    fn judge_move(&self, agent: NavMeshAgent<'_>, before: Vec3, longest: f32) -> Result<(), String> {
        let (now, filter) = (agent.position(), Default::default());
        if now == before {
            return Ok(());
        }
        let slack = resolution(now) + rounding(now) * (1.0 + longest / agent.radius());
        let is_under = |ground: &Location| {
            flat_distance(ground.position, now) <= slack
                && (ground.position.y - now.y).abs() <= agent.settings().height * 0.5
        };
        let (Some(from), Some(to)) = (self.locate(before), self.locate(now).filter(is_under)) else {
            return Err(format!("off the ground: {:?} for {agent:?}", self.locate(now)));
        };
        let walk = if self.ground.sight(from, to.position, &filter).is_some() {
            flat_distance(before, now)
        } else {
            let path = self.ground.find_path(before, now, &filter).unwrap();
            let legs = path.corners().windows(2).map(|leg| flat_distance(leg[0].position, leg[1].position));
            if path.status() == PathStatus::Complete { legs.sum() } else { f32::INFINITY }
        };
        if walk > longest * 1.001 + slack {
            return Err(format!("a walk of {walk} m from {before}, with {longest} m allowed: {agent:?}"));
        }
        Ok(())
    }

    fn judge_overlap(&mut self, crowd: &Crowd) -> Result<(), String> {
        let on_ground = crowd.agents().filter(|agent| !agent.is_on_link());
        let mut bodies: Vec<_> = on_ground.map(|agent| (agent.position(), agent.radius(), agent)).collect();
        bodies.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let bake = self.ground.surfaces().next().unwrap().1.data.settings();
        for (index, &(position, radius, agent)) in bodies.iter().enumerate() {
            let near =
                bodies[index + 1..].iter().take_while(|other| other.0.x - position.x < radius + bake.radius);
            for &(other, other_radius, neighbour) in
                near.filter(|other| (other.0.y - position.y).abs() < bake.height * 0.75)
            {
                let share = 1.0
                    - (flat_distance(position, other) + rounding(position).max(MILLIMETRE))
                        / (radius + other_radius);
                let is_over = share > OVERLAP;
                let carvers = [agent, neighbour].map(|agent| self.seen[&agent.id()].put_aside_by);
                for carver in carvers.into_iter().flatten().filter(|_| is_over) {
                    self.crushes.insert(carver, (self.landings[&carver], self.seconds + PARTING));
                }
                let is_in_it = |(landing, _): &(Landing, f32)| {
                    flat_distance(landing.middle, position) <= landing.reach + bake.radius * PUT_ASIDE
                };
                if self.crushes.values().any(is_in_it) {
                    self.excepted += u64::from(is_over);
                } else if !is_over {
                    self.worst_overlap = self.worst_overlap.max(share);
                } else {
                    return Err(format!("an overlap of {share}: {agent:?} {neighbour:?}"));
                }
            }
        }
        Ok(())
    }
}

/// Whoever says that it has arrived could walk to its destination.
fn judge_status(crowd: &Crowd, agent: NavMeshAgent<'_>) -> Result<(), String> {
    if !(agent.position().is_finite() && agent.velocity().is_finite()) {
        return Err(format!("not finite: {agent:?}"));
    }
    let is_due = (crowd.tick() as usize + agent.id().index()).is_multiple_of(8);
    if agent.status() != AgentStatus::Arrived || !agent.is_on_mesh() || !is_due {
        return Ok(());
    }
    let path =
        crowd.nav_mesh().find_path(agent.position(), agent.destination().unwrap(), &Default::default());
    if path.is_ok_and(|path| path.status() == PathStatus::Complete) {
        Ok(())
    } else {
        Err(format!("arrived, and cut off from its destination: {agent:?}"))
    }
}
