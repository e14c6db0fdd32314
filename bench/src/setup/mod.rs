//! A scene made ready to run: its mesh baked, and every agent given a place and a goal.

mod exits;
mod march;
mod mesh;
mod obstacles;
mod placement;
mod roster;
mod settings;
mod travel;

pub use exits::TimedExit;
pub use march::March;
pub use roster::{AgentSetup, Roster};
pub use settings::Draws;
pub use travel::Travel;

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use throng::{AgentSettings, AreaSpeed, NavMesh};

use crate::random::Random;
use crate::scene::{self, Bounds, OnArrival, Scene};
use crate::view::{Backdrop, Fixture, FixtureKind};
pub use obstacles::{Barrier, TimedObstacle};
pub use placement::Region;
use settings::Areas;

/// Everything that a run starts from. Many runs can share one.
#[derive(Clone)]
pub struct Setup {
    /// The scene that it was made from.
    pub scene: Scene,
    /// Absent on an endless plane.
    pub mesh: Option<NavMesh>,
    /// In the order of the scene.
    pub groups: Vec<GroupSetup>,
    /// By id.
    pub agents: Roster,
    /// In the order of the scene.
    pub obstacles: Vec<TimedObstacle>,
    /// In the order of the scene.
    pub exits: Vec<TimedExit>,
    /// The areas that have a speed, by number.
    pub area_speeds: Vec<(u8, AreaSpeed)>,
    /// The surfaces that move.
    pub travels: Vec<Travel>,
}

/// What a group's agents share.
#[derive(Clone)]
pub struct GroupSetup {
    /// For legends.
    pub name: String,
    /// Their ids.
    pub agents: Range<usize>,
    /// How they move. Where they differ, it has the largest size and the mean of the rest.
    pub settings: AgentSettings,
    /// How they differ.
    pub draws: Draws,
    /// The exits that they choose among, each with the point to make for.
    pub exits: Vec<(usize, Vec3)>,
    /// Where they appear, on the mesh without its obstacles.
    pub starts: Region,
    /// The tick on which the first appears.
    pub start: u64,
    /// What they do at their goal.
    pub on_arrival: OnArrival,
    /// How they get there.
    pub march: March,
    /// Where their random goals lie.
    pub goals: Region,
}

impl Setup {
    /// Where a point of the scene is on a later tick. One that is on a platform at the start moves with that.
    pub fn place_at(&self, point: Vec3, settings: &AgentSettings, tick: u64) -> Vec3 {
        let mesh = self
            .mesh
            .as_ref()
            .filter(|_| !self.travels.is_empty() && settings.movement == throng::Movement::Walk);
        let surface =
            mesh.and_then(|mesh| mesh.surface_of(mesh.locate(point, &settings.filter).ok()?.polygon));
        let travel = self.travels.iter().find(|travel| Some(travel.surface) == surface);
        travel.map_or(point, |travel| travel.carry(point, tick as f64 * f64::from(self.dt())))
    }

    /// Checks, bakes and populates `scene`.
    pub fn new(scene: Scene) -> Result<Self> {
        let source = scene.source.clone();
        Self::build(scene).map_err(|error| {
            // A bare level is its own scene, and its errors name it already.
            if format!("{error:#}").starts_with(&source) { error } else { error.context(source) }
        })
    }

    fn build(scene: Scene) -> Result<Self> {
        scene::check_size(scene.agent_count())?;
        let areas = Areas::new(&scene)?;
        let settings = each("group", &scene.groups, |group| {
            settings::agent_settings(&group.agent_keys(&scene.agent), &areas)
        })?;
        let (mut settings, draws): (Vec<_>, Vec<_>) = settings.into_iter().unzip();
        let exits = TimedExit::all(&scene)?;
        let speeds = scene.areas.iter().filter_map(|area| Some((&area.name, area.speed?.0)));
        let area_speeds =
            speeds.map(|(name, speed)| Ok((areas.number(name)?, speed))).collect::<Result<_>>()?;
        let obstacles = each("obstacle", &scene.obstacles, |keys| TimedObstacle::new(keys, &scene))?;
        let mut travels = Vec::new();
        let mesh = mesh::build(&scene, &areas, &mut settings, &mut travels)?;
        ensure!(mesh.is_some() || scene.links.is_empty(), "[[link]] needs a [level]");
        ensure!(mesh.is_some() || scene.volumes.is_empty(), "[[volume]] needs a [level]");
        let (groups, agents) = placement::populate(
            &scene,
            mesh.as_ref(),
            settings.into_iter().zip(draws).collect(),
            &obstacles,
            &exits,
        )?;
        Ok(Self { scene, mesh, groups, agents, obstacles, exits, area_speeds, travels })
    }

    /// Seconds in a tick.
    pub fn dt(&self) -> f32 {
        self.scene.dt.0
    }

    /// The time that so many ticks take.
    pub fn seconds(&self, ticks: u64) -> f64 {
        ticks as f64 * f64::from(self.dt())
    }

    /// The settings of the agent with this id.
    pub fn settings_of(&self, id: usize) -> AgentSettings {
        let group = self.group_of(&self.agents.get(id));
        group.draws.settings(&group.settings, self.scene.seed, id)
    }

    /// A place for an agent of `group` whose planned start is taken, if one draw gives one that leads to its `goal`.
    pub fn another_start(&self, group: &GroupSetup, goal: Option<Vec3>, random: &mut Random) -> Option<Vec3> {
        let filter = &group.settings.filter;
        let Some(mesh) = self.mesh.as_ref().filter(|_| group.settings.movement != throng::Movement::Fly)
        else {
            return group.starts.open_point(random);
        };
        let start = group.starts.point(mesh, filter, random)?;
        let ends = goal.and_then(|goal| mesh.locate(start, filter).ok().zip(mesh.locate(goal, filter).ok()));
        ends.is_none_or(|(from, to)| mesh.is_reachable(from, to, filter)).then_some(start)
    }

    /// Ticks in the scene's own duration.
    pub fn ticks(&self) -> u64 {
        self.scene.tick_at(self.scene.duration.0)
    }

    /// The group that `agent` belongs to.
    pub fn group_of(&self, agent: &AgentSetup) -> &GroupSetup {
        &self.groups[agent.group as usize]
    }

    /// The mesh, links, obstacles and exits, for pictures.
    pub fn backdrop(&self) -> Backdrop {
        let mut backdrop = self.mesh.as_ref().map(Backdrop::of_mesh).unwrap_or_default();
        let fixture = |kind, bounds: Bounds, start, end| Fixture {
            kind,
            from: bounds.min.into(),
            to: bounds.max.into(),
            start,
            end,
        };
        backdrop.fixtures.extend(
            self.exits.iter().map(|exit| fixture(FixtureKind::Exit, exit.bounds, exit.start, exit.end)),
        );
        backdrop.fixtures.extend(self.obstacles.iter().map(|obstacle| {
            let kind = if obstacle.is_round { FixtureKind::Disc } else { FixtureKind::Box };
            fixture(kind, obstacle.bounds, obstacle.start, obstacle.end)
        }));
        backdrop
    }
}

/// Maps the entries of the list `[[table]]`, naming the one that fails.
fn each<'a, T, U>(table: &str, entries: &'a [T], mut make: impl FnMut(&'a T) -> Result<U>) -> Result<Vec<U>> {
    entries
        .iter()
        .enumerate()
        .map(|(index, entry)| make(entry).with_context(|| place(table, index)))
        .collect()
}

fn place(table: &str, index: usize) -> String {
    format!("[[{table}]] number {}", index + 1)
}
