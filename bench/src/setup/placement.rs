//! Where agents start, and where they go.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use throng::nav::{self, RegionSampler};
use throng::{AgentSettings, Movement, NavMesh, NavMeshQueryFilter};

use super::{AgentSetup, Barrier, Draws, GroupSetup, March, Roster, TimedExit, TimedObstacle, exits, place};
use crate::buckets::Buckets;
use crate::random::Random;
use crate::scene::{Bounds, Drawn, Goals, Group, Point, Scene};

/// Draws before a start may overlap another, or a goal may lie outside its box.
const TRIES: usize = 40;

/// A place from which random points are drawn.
#[derive(Clone)]
pub struct Region(Kind);

#[derive(Clone)]
enum Kind {
    WholeMesh,
    MeshWithin(Arc<RegionSampler>),
    Open(Bounds),
}

impl Region {
    fn new(
        mesh: Option<&NavMesh>,
        within: Option<Bounds>,
        fallback: Bounds,
        settings: &AgentSettings,
    ) -> Self {
        Self(match (mesh.filter(|_| settings.movement != Movement::Fly), within) {
            (Some(_), None) => Kind::WholeMesh,
            (Some(mesh), Some(within)) => {
                // The mesh lies a little above the ground, so a box with no height must still find it.
                let Bounds { min, max } = within.grown(Vec3::Y * settings.height / 4.0);
                Kind::MeshWithin(Arc::new(RegionSampler::new(
                    mesh,
                    nav::Bounds::new(min, max),
                    &settings.filter,
                )))
            }
            (None, within) => {
                let mut bounds = within.unwrap_or(fallback);
                if settings.movement != Movement::Fly {
                    bounds.min.y = 0.0_f32.clamp(bounds.min.y, bounds.max.y);
                    bounds.max.y = bounds.min.y;
                }
                Kind::Open(bounds)
            }
        })
    }

    pub(super) fn point(
        &self,
        mesh: &NavMesh,
        filter: &NavMeshQueryFilter,
        random: &mut Random,
    ) -> Option<Vec3> {
        match &self.0 {
            Kind::WholeMesh => mesh.random_point(random.bits(), filter).map(|found| found.position),
            Kind::MeshWithin(sampler) => sampler.point(mesh, random.bits()).map(|found| found.position),
            Kind::Open(_) => self.open_point(random),
        }
    }

    /// A point of a region that is on no mesh.
    pub(super) fn open_point(&self, random: &mut Random) -> Option<Vec3> {
        let Kind::Open(Bounds { min, max }) = self.0 else { return None };
        Some(Vec3::from_array([0, 1, 2].map(|axis| random.between(min[axis], max[axis]))))
    }

    /// A point of the region that can be reached from `from`; failing that, any that can.
    pub fn goal(
        &self,
        mesh: &NavMesh,
        from: Vec3,
        filter: &NavMeshQueryFilter,
        random: &mut Random,
    ) -> Option<Vec3> {
        if let Kind::Open(_) = self.0 {
            return self.point(mesh, filter, random);
        }
        let from = mesh.locate(from, filter).ok()?;
        let mut inside = (0..TRIES)
            .take_while(|_| matches!(self.0, Kind::MeshWithin(_)))
            .filter_map(|_| mesh.locate(self.point(mesh, filter, random)?, filter).ok());
        let found = inside.find(|&to| mesh.is_reachable(from, to, filter));
        Some(found.or_else(|| mesh.random_reachable_point(from, random.bits(), filter))?.position)
    }
}

/// The scene's groups and agents, in its order.
pub fn populate(
    scene: &Scene,
    mesh: Option<&NavMesh>,
    settings: Vec<(AgentSettings, Draws)>,
    obstacles: &[TimedObstacle],
    exits: &[TimedExit],
) -> Result<(Vec<GroupSetup>, Roster)> {
    let mut carved = mesh.cloned().unwrap_or_default();
    for (index, obstacle) in obstacles.iter().enumerate().filter(|(_, obstacle)| obstacle.start == 0) {
        if let Barrier::Carved(volume) = &obstacle.barrier {
            carved.add_carver(volume.clone()).with_context(|| place("obstacle", index))?;
        }
    }
    carved.flush();
    let widest = settings.iter().map(|(settings, _)| settings.radius).fold(0.0, f32::max);
    let half = Vec3::splat((2.0 * widest * (scene.agent_count() as f32).sqrt()).max(5.0));
    let mut placer = Placer {
        mesh,
        carved: &carved,
        open_space: Bounds::new(-half, half),
        scene,
        taken: Taken::default(),
        agents: Roster::default(),
    };
    let mut groups = Vec::new();
    for (index, (keys, (settings, draws))) in scene.groups.iter().zip(settings).enumerate() {
        let mut group = GroupSetup {
            agents: placer.agents.len()..placer.agents.len() + keys.size(),
            draws,
            exits: Vec::new(),
            starts: Region::new(mesh, keys.within, placer.open_space, &settings),
            name: keys.name.clone().unwrap_or_else(|| format!("group {}", index + 1)),
            start: scene.tick_at(keys.start.map_or(0.0, |start| start.0)),
            on_arrival: keys.on_arrival,
            march: March::new(keys).with_context(|| place("group", index))?,
            goals: Region::new(
                mesh.map(|_| &carved),
                keys.to_within.or(keys.within),
                placer.open_space,
                &settings,
            ),
            settings,
        };
        placer.add_group(index as u32, keys, &group).with_context(|| place("group", index))?;
        let some = group.agents.clone().step_by(keys.size().div_ceil(TRIES).max(1));
        let starts: Vec<Vec3> = some.map(|id| placer.agents.get(id).start).collect();
        group.exits = exits::of_group(keys, exits, mesh, &group.settings, &starts)
            .with_context(|| place("group", index))?;
        groups.push(group);
    }
    Ok((groups, placer.agents))
}

struct Placer<'a> {
    mesh: Option<&'a NavMesh>,
    /// The mesh as the first tick finds it; empty if there is none.
    carved: &'a NavMesh,
    /// Where agents are spread when there is neither a mesh nor a box.
    open_space: Bounds,
    scene: &'a Scene,
    taken: Taken,
    agents: Roster,
}

impl Placer<'_> {
    fn add_group(&mut self, index: u32, keys: &Group, group: &GroupSetup) -> Result<()> {
        let settings = &group.settings;
        ensure!(keys.at.is_some() != keys.count.is_some(), "give either `at` or `count`");
        self.check_on_mesh("at", keys.at.as_deref().unwrap_or_default(), settings)?;
        self.check_on_mesh("via", &keys.via, settings)?;
        if let Some(Goals::Points(goals)) = &keys.to {
            let (given, size) = (goals.len(), keys.size());
            ensure!(
                given == 1 || given == size,
                "`to` has {given} points for {size} agents; give one for all, or one each"
            );
            self.check_on_mesh("to", goals, settings)?;
        }
        let region = Region::new(self.mesh.map(|_| self.carved), keys.within, self.open_space, settings);
        // What stands there at first may be gone by the time that a late group appears.
        let is_covered =
            group.start > 0 && region.point(self.carved, &settings.filter, &mut Random::keyed(&[])).is_none();
        let region =
            self.mesh.filter(|_| is_covered).map_or((&region, self.carved), |whole| (&group.starts, whole));
        let mut agents = Vec::with_capacity(keys.size());
        for member in 0..keys.size() {
            let (seed, id) = (self.scene.seed, self.agents.len() + member);
            let mut random = Random::keyed(&[seed, id as u64]);
            let start = match &keys.at {
                Some(points) => points[member].0,
                None => self.free_point(region, settings, keys.rate.is_some(), &mut random)?,
            };
            let goal = match &keys.to {
                Some(Goals::Points(goals)) => Some(goals[member % goals.len()].0),
                Some(Goals::Random) => group.goals.goal(self.carved, start, &settings.filter, &mut random),
                Some(Goals::Exit) | None => None,
            };
            let later = keys.rate.map_or(0.0, |rate| member as f32 / rate.0);
            let due = self.scene.tick_at(keys.start.map_or(0.0, |start| start.0) + later);
            let draw = |delay: Drawn<_>| delay.0.draw(&mut Random::keyed(&[seed, id as u64, u64::MAX, 0]));
            let delay = self.scene.tick_at(keys.delay.map_or(0.0, draw));
            let AgentSettings { radius, height, speed, .. } = group.draws.settings(settings, seed, id);
            agents.push(AgentSetup { group: index, start, goal, due, delay, radius, height, speed });
        }
        let goals = if let Some(Goals::Points(goals)) = &keys.to { Some(goals) } else { None };
        self.agents.append(&agents, [keys.at.as_ref(), goals]);
        Ok(())
    }

    fn check_on_mesh(&self, key: &str, points: &[Point], settings: &AgentSettings) -> Result<()> {
        let Some(mesh) = self.mesh.filter(|_| settings.movement != Movement::Fly) else { return Ok(()) };
        for (number, point) in (1..).zip(points) {
            mesh.locate(point.0, &settings.filter).with_context(|| format!("point {number} of `{key}`"))?;
        }
        Ok(())
    }

    /// A point of `region` clear of the agents drawn so far, unless it is too full for that. Those of an inflow come one
    /// after another, and so claim no place.
    fn free_point(
        &mut self,
        (region, mesh): (&Region, &NavMesh),
        settings: &AgentSettings,
        is_inflow: bool,
        random: &mut Random,
    ) -> Result<Vec3> {
        let mut point = Vec3::ZERO;
        for _ in 0..TRIES {
            let Some(drawn) = region.point(mesh, &settings.filter, random) else {
                bail!(
                    "there is no ground for these agents; check `within`, `route_layers` and `forbidden_areas`"
                );
            };
            point = drawn;
            if is_inflow || self.taken.claim(point, settings.radius) {
                break;
            }
        }
        Ok(point)
    }
}

/// The starts drawn so far: one grid for each radius, with cells four radii wide.
#[derive(Default)]
struct Taken(Vec<(f32, Buckets<Vec3>)>);

impl Taken {
    fn claim(&mut self, point: Vec3, radius: f32) -> bool {
        let cell = |point: Vec3, radius: f32| (point / (4.0 * radius)).floor().as_ivec3();
        let is_taken = self.0.iter().any(|(other, grid)| {
            let reach = radius + other;
            grid.any([cell(point - reach, *other), cell(point + reach, *other)], |start| {
                start.distance(point) < reach
            })
        });
        if !is_taken {
            let class = self.0.iter().position(|(other, _)| *other == radius).unwrap_or_else(|| {
                self.0.push((radius, Buckets::default()));
                self.0.len() - 1
            });
            self.0[class].1.add(cell(point, radius), point);
        }
        !is_taken
    }
}
