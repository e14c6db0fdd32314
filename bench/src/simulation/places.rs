//! Finds free ground for the agents that appear on one tick.

use glam::Vec3;
use throng::{Movement, NavMesh};

use super::room::{Room, Shape};
use crate::random::Random;
use crate::scene::Goals;
use crate::setup::{AgentSetup, Setup};

/// Draws for one agent: of a group that appears at once, and of an inflow, which tries again on the next tick.
const TRIES: [usize; 2] = [300, 20];

/// After so many in a row have found no room, the rest of their group only keep out of obstacles.
const FULL_AFTER: usize = 20;

/// Metres by which a point may miss the mesh.
const ON_MESH: f32 = 0.02;

pub struct Places<'a> {
    setup: &'a Setup,
    tick: u64,
    room: Room,
    /// On a tilted surface, bodies are not upright.
    is_upright: bool,
    /// The last group that lacked room, and for how many in a row.
    misses: (u32, usize),
}

impl<'a> Places<'a> {
    pub fn new(setup: &'a Setup, tick: u64) -> Self {
        let mut surfaces = setup.scene.level.iter().chain(&setup.scene.surfaces);
        let is_upright = surfaces.all(|surface| surface.rotation.0.with_y(0.0) == Vec3::ZERO);
        Self { setup, tick, room: Room::default(), is_upright, misses: (0, 0) }
    }

    fn shape(&self, agent: &AgentSetup, position: Vec3) -> Shape {
        let stands = self.is_upright && self.setup.group_of(agent).settings.movement != Movement::Fly;
        Shape { position, radius: agent.radius, height: stands.then_some(agent.height) }
    }

    /// Notes that `agent` is at `position`.
    pub fn take(&mut self, agent: &AgentSetup, position: Vec3) {
        self.room.take(self.shape(agent, position));
    }

    /// Where agent `id` can appear on the mesh as it is now, and whether that is clear of the others. It is its planned
    /// start if that will do. `None` if no ground was found outside the obstacles.
    pub fn find(&mut self, id: usize, mesh: &NavMesh) -> Option<(Vec3, bool)> {
        let (setup, tick, agent) = (self.setup, self.tick, &self.setup.agents.get(id));
        let (group, keys) = (setup.group_of(agent), &setup.scene.groups[agent.group as usize]);
        let mut random = Random::keyed(&[setup.scene.seed, id as u64, u64::MAX, u64::MAX, tick]);
        let tries = if keys.at.is_some() { 0 } else { TRIES[usize::from(keys.rate.is_some())] };
        let goal = agent.goal.filter(|_| keys.to == Some(Goals::Random));
        let others = (0..tries).filter_map(|_| setup.another_start(group, goal, &mut random));
        let candidates = std::iter::once(agent.start)
            .chain(others)
            .map(|point| setup.place_at(point, &group.settings, tick));
        let misses = if self.misses.0 == agent.group { self.misses.1 } else { 0 };
        let mut crowded = None;
        for point in candidates {
            if keys.at.is_none() && !self.is_open_ground(agent, point, mesh) {
                continue;
            }
            if self.room.is_free(&self.shape(agent, point)) {
                self.take(agent, point);
                self.misses = (agent.group, 0);
                return Some((point, true));
            }
            crowded.get_or_insert(point);
            if misses >= FULL_AFTER {
                break;
            }
        }
        self.misses = (agent.group, misses + 1);
        crowded.map(|point| (point, false))
    }

    fn is_open_ground(&self, agent: &AgentSetup, point: Vec3, mesh: &NavMesh) -> bool {
        let settings = &self.setup.group_of(agent).settings;
        let mut standing = self.setup.obstacles.iter().filter(|obstacle| obstacle.stands(self.tick));
        let needs_mesh = self.tick > 0 && self.setup.mesh.is_some() && settings.movement != Movement::Fly;
        let is_on_mesh = || {
            let ground = mesh.locate(point, &settings.filter);
            ground.is_ok_and(|ground| (ground.position - point).with_y(0.0).length() <= ON_MESH)
        };
        !standing.any(|obstacle| obstacle.touches(point, agent.radius, agent.height))
            && (!needs_mesh || is_on_mesh())
    }
}
