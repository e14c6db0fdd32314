//! Plays a scene on a peer: its goals, arrivals and exits.

use std::time::Duration;

use anyhow::{Context, Result};
use glam::{Vec3, Vec3Swizzles};
use throng::{Level, Movement, NavMeshBuildSettings, NavMeshData};

use super::process::{Driver, Order};
use super::{Peer, walls};
use crate::body::Body;
use crate::random::Random;
use crate::scene::{Bounds, OnArrival};
use crate::setup::Setup;

/// Peers report no arrival, so being within this many metres of the goal counts as one.
const ARRIVAL_DISTANCE: f32 = 0.5;
/// DetourCrowd's proximity grid has 16-bit indices for up to four cells an agent, and hangs beyond.
const DETOUR_MOST_AGENTS: usize = 16_000;

/// A scene in progress on a peer.
pub struct PeerCrowd<'a> {
    setup: &'a Setup,
    peer: Peer,
    driver: Driver,
    /// Whether walls can hide a goal from a peer that only avoids.
    needs_routes: bool,
    tick: u64,
    goals: Vec<Option<Vec3>>,
    orders: Vec<Order>,
    /// The agents that are still in the scene.
    pub bodies: Vec<Body>,
    /// For each agent, the tick of its first arrival or of its exit.
    pub arrivals: Vec<Option<u64>>,
}

impl<'a> PeerCrowd<'a> {
    /// Why `peer` cannot play the scene on equal terms, if it cannot.
    pub fn objection(peer: Peer, setup: &Setup) -> Option<&'static str> {
        let scene = &setup.scene;
        let surfaces = setup.mesh.as_ref().map_or(0, |mesh| mesh.surfaces().count());
        let is_plain = scene.links.is_empty() && scene.obstacles.is_empty() && scene.volumes.is_empty();
        let is_study = setup.groups.iter().any(|group| !group.exits.is_empty() || !group.draws.is_empty())
            || setup.agents.iter().any(|agent| agent.delay > 0 || agent.due > setup.group_of(&agent).start)
            || setup.exits.iter().any(|exit| exit.start > 0 || exit.end.is_some())
            || !setup.area_speeds.is_empty();
        let objections = [
            (setup.agents.is_empty(), "there are no agents"),
            (setup.groups.iter().any(|group| group.settings.movement == Movement::Fly), "it has no flyers"),
            (
                !is_plain || setup.groups.iter().any(|group| group.start > 0),
                "its driver has no links, obstacles, areas or late starts",
            ),
            (
                is_study,
                "its driver has no drawn settings, delays, inflows, area speeds, or exits that are chosen or close",
            ),
            (peer.navigates() && surfaces > 1, "it takes one mesh"),
            (peer.navigates() && setup.agents.len() > DETOUR_MOST_AGENTS, "it can hang above 16,000 agents"),
            (!peer.navigates() && walls::of_scene(scene).is_none(), "it needs open ground or a WKT floor"),
        ];
        objections.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }

    /// The scene at tick 0. Fetches and builds the peer if it is not in the cache.
    pub fn new(peer: Peer, setup: &'a Setup) -> Result<Self> {
        let (walls, tile_set) = if peer.navigates() {
            (Vec::new(), surface(setup)?.to_detour_tile_set()?)
        } else {
            (walls::of_scene(&setup.scene).context("the level has no flat outline")?, Vec::new())
        };
        let bodies = (0..).zip(setup.agents.iter()).map(|(id, agent)| {
            let settings = &setup.group_of(&agent).settings;
            Body {
                id,
                position: agent.start,
                radius: settings.radius,
                height: settings.height,
                ..Body::default()
            }
        });
        let goals: Vec<_> = setup.agents.iter().map(|agent| agent.goal).collect();
        Ok(Self {
            setup,
            peer,
            driver: Driver::start(peer, setup, &walls, &tile_set)?,
            needs_routes: !walls::are_convex(&walls),
            tick: 0,
            orders: goals.iter().map(|goal| goal.map_or(Order::Keep, Order::GoTo)).collect(),
            goals,
            bodies: bodies.collect(),
            arrivals: vec![None; setup.agents.len()],
        })
    }

    /// Takes one tick, and returns the time of the peer's step alone.
    pub fn advance(&mut self) -> Result<Duration> {
        for body in self.bodies.iter().filter(|_| !self.peer.navigates()) {
            self.orders[body.id as usize] = Order::Steer(self.wish(body));
        }
        let (elapsed, states) = self.driver.step(&self.orders)?;
        self.orders.fill(Order::Keep);
        self.tick += 1;
        let mut bodies = std::mem::take(&mut self.bodies);
        bodies.retain_mut(|body| {
            [body.position, body.velocity] = states[body.id as usize].map(Vec3::from);
            self.settle(body)
        });
        self.bodies = bodies;
        Ok(elapsed)
    }

    /// Full speed towards the goal, or towards the next corner of our route to it.
    fn wish(&self, body: &Body) -> Vec3 {
        let Some(goal) = self.goals[body.id as usize] else { return Vec3::ZERO };
        let settings = &self.setup.group_of(&self.setup.agents.get(body.id as usize)).settings;
        let corner = self.setup.mesh.as_ref().filter(|_| self.needs_routes).and_then(|mesh| {
            let path = mesh.find_path(body.position, goal, &settings.filter).ok()?;
            let mut corners = path.corners().iter().skip(1).map(|corner| corner.position);
            corners.find(|corner| corner.xz().distance(body.position.xz()) > body.radius / 2.0)
        });
        ((corner.unwrap_or(goal) - body.position).with_y(0.0) / self.setup.dt())
            .clamp_length_max(settings.speed)
    }

    /// Notes an arrival or an exit, and returns whether the agent stays.
    fn settle(&mut self, body: &Body) -> bool {
        let id = body.id as usize;
        let group = self.setup.group_of(&self.setup.agents.get(id));
        let reach = group.settings.stopping_distance.max(ARRIVAL_DISTANCE);
        let has_arrived = self.goals[id].is_some_and(|goal| goal.distance(body.position) <= reach);
        let leaves = self.setup.exits.iter().any(|exit| exit.bounds.contains(body.position))
            || (has_arrived && group.on_arrival == OnArrival::Remove);
        if has_arrived || leaves {
            self.arrivals[id].get_or_insert(self.tick);
        }
        if leaves {
            self.orders[id] = Order::Remove;
        } else if has_arrived && group.on_arrival == OnArrival::Wander {
            let mut random = Random::keyed(&[self.setup.scene.seed, id as u64, self.tick]);
            let no_mesh = throng::NavMesh::new();
            let mesh = self.setup.mesh.as_ref().unwrap_or(&no_mesh);
            self.goals[id] = group.goals.goal(mesh, body.position, &group.settings.filter, &mut random);
            self.orders[id] = self.goals[id].map_or(Order::Keep, Order::GoTo);
        }
        !leaves
    }
}

/// The scene's one surface; on an endless plane, a floor wide enough to stand for it.
fn surface(setup: &Setup) -> Result<NavMeshData> {
    if let Some((_, surface)) = setup.mesh.iter().flat_map(|mesh| mesh.surfaces()).next() {
        return Ok(surface.data.clone());
    }
    let points = setup.agents.iter().flat_map(|agent| [agent.start, agent.goal.unwrap_or(agent.start)]);
    let Bounds { min, max } =
        Bounds::around(points).context("there are no agents")?.grown(Vec3::new(20.0, 0.0, 20.0));
    let mut settings = NavMeshBuildSettings::default();
    (settings.cell_size, settings.cell_height, settings.tile_size) = (Some(0.5), Some(0.05), Some(64));
    Ok(NavMeshData::bake(Level::new().add_box(min - Vec3::Y, max.with_y(min.y)), &settings)?)
}
