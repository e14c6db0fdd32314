//! A scene made ready to run: its mesh baked, and every agent given a place and a goal.

mod march;
mod mesh;
mod obstacles;
mod placement;
mod settings;
mod travel;

pub use march::March;
pub use travel::Travel;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use throng::{AgentSettings, NavMesh};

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
    /// An agent's id is its index here.
    pub agents: Vec<AgentSetup>,
    /// In the order of the scene.
    pub obstacles: Vec<TimedObstacle>,
    /// The surfaces that move.
    pub travels: Vec<Travel>,
}

/// What a group's agents share.
#[derive(Clone)]
pub struct GroupSetup {
    /// For legends.
    pub name: String,
    /// How they move.
    pub settings: AgentSettings,
    /// The tick on which they appear.
    pub start: u64,
    /// What they do at their goal.
    pub on_arrival: OnArrival,
    /// How they get there.
    pub march: March,
    /// Where their random goals lie.
    pub goals: Region,
}

/// One agent's errand.
#[derive(Clone, Copy)]
pub struct AgentSetup {
    /// An index into [`Setup::groups`].
    pub group: u32,
    /// Where it appears.
    pub start: Vec3,
    /// Its first goal.
    pub goal: Option<Vec3>,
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
        let mut settings = each("group", &scene.groups, |group| {
            settings::agent_settings(&group.agent_keys(&scene.agent), &areas)
        })?;
        let obstacles = each("obstacle", &scene.obstacles, |keys| TimedObstacle::new(keys, &scene))?;
        let mut travels = Vec::new();
        let mesh = mesh::build(&scene, &areas, &mut settings, &mut travels)?;
        ensure!(mesh.is_some() || scene.links.is_empty(), "[[link]] needs a [level]");
        ensure!(mesh.is_some() || scene.volumes.is_empty(), "[[volume]] needs a [level]");
        let (groups, agents) = placement::populate(&scene, mesh.as_ref(), settings, &obstacles)?;
        Ok(Self { scene, mesh, groups, agents, obstacles, travels })
    }

    /// Seconds in a tick.
    pub fn dt(&self) -> f32 {
        self.scene.dt.0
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
        backdrop
            .fixtures
            .extend(self.scene.exits.iter().map(|&exit| fixture(FixtureKind::Exit, exit, 0, None)));
        backdrop.fixtures.extend(self.obstacles.iter().map(|obstacle| {
            let kind = if obstacle.is_round { FixtureKind::Disc } else { FixtureKind::Box };
            fixture(kind, obstacle.bounds, obstacle.start, obstacle.end)
        }));
        backdrop
    }
}

/// Maps the entries of the list `[[table]]`, naming the one that fails.
fn each<T, U>(table: &str, entries: &[T], mut make: impl FnMut(&T) -> Result<U>) -> Result<Vec<U>> {
    entries
        .iter()
        .enumerate()
        .map(|(index, entry)| make(entry).with_context(|| place(table, index)))
        .collect()
}

fn place(table: &str, index: usize) -> String {
    format!("[[{table}]] number {}", index + 1)
}
