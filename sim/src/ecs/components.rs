//! What a game puts on its entities.

use std::sync::Arc;

use glam::Vec3;
use throng_nav::{AgentType, Carver, NavMeshBuildSettings, NavMeshBuildSource, Volume};

use crate::model::{AgentSettings, AgentStatus, Detail, Facing, Obstacle};

/// Makes an entity with a [`Pose`](super::Pose) an agent. Writing the pose moves the agent and keeps its
/// destination. A field whose change is refused goes back to what it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshAgent {
    /// What it is like.
    pub settings: AgentSettings,
    /// Where it should go, in world space. It becomes `None` when the agent gives its destination up, or
    /// takes [`Orders`](super::Orders), or follows another.
    pub destination: Option<Vec3>,
    /// A velocity in place of its route's, in metres per second. A new destination makes it `None`.
    pub desired_velocity: Option<Vec3>,
    /// Whether it takes part at all.
    pub enabled: bool,
    /// What it turns towards.
    pub facing: Facing,
    /// The flags by which [queries](crate::AgentQuery) choose it.
    pub tags: u32,
    /// How often it is steered.
    pub detail: Detail,
    /// As of the last update, and the destination that it was about.
    pub(super) status: (AgentStatus, Option<Vec3>),
    pub(super) velocity: Vec3,
}

impl Default for NavMeshAgent {
    fn default() -> Self {
        Self::new(AgentSettings::default())
    }
}

impl NavMeshAgent {
    /// An enabled agent without orders.
    pub fn new(settings: AgentSettings) -> Self {
        Self {
            settings,
            destination: None,
            desired_velocity: None,
            enabled: true,
            facing: Facing::Travel,
            tags: 0,
            detail: Detail::Full,
            status: (AgentStatus::Idle, None),
            velocity: Vec3::ZERO,
        }
    }

    /// Sets [`destination`](Self::destination).
    #[must_use]
    pub fn with_destination(mut self, destination: impl Into<Vec3>) -> Self {
        self.destination = Some(destination.into());
        self
    }

    /// What it is doing. A destination that no update has seen yet is pending.
    pub fn status(&self) -> AgentStatus {
        match self.destination {
            destination if destination == self.status.1 => self.status.0,
            Some(_) => AgentStatus::Pending,
            None => AgentStatus::Idle,
        }
    }

    /// Whether it is at its destination, or as near as the crowd there allows.
    pub fn has_arrived(&self) -> bool {
        self.status() == AgentStatus::Arrived
    }

    /// The safe velocity of the last update, in metres per second. The host moves its own bodies by it.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }
}

/// Something in the agents' way that moves with its entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NavMeshObstacle {
    /// Agents steer round it. Its velocity, in world space, tells them how the game is moving it.
    Avoid(Obstacle),
    /// It cuts a hole in the mesh, so routes go round it.
    Carve(Carver),
}

impl NavMeshObstacle {
    /// An obstacle that carves a [`Volume`], or as a [`Carver`] says.
    pub fn carving(carver: impl Into<Carver>) -> Self {
        Self::Carve(carver.into())
    }
}

/// Bakes all the world's [`Geometry`] in the space of its entity, when it first appears. After any change to
/// geometry or modifiers, the tiles that differ are baked again: for what moves often, use an obstacle.
///
/// A platform or a joined surface bakes only the geometry of its own entity and of those that are
/// [`PartOf`](super::PartOf) it, which other surfaces leave out. Moving it bakes nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshSurface {
    /// The agent type and the resolution.
    pub settings: NavMeshBuildSettings,
    /// A filter uses the surface if it shares one of these bits; 1.
    pub route_layers: u32,
    /// Whether agents and queries see it.
    pub enabled: bool,
    /// Whether it carries those on it when its pose changes; false.
    pub is_platform: bool,
    /// Whether it is walkable across the edges that it shares with others that have this set; false.
    pub join: bool,
    /// The widest crack that joining closes, in metres; 0.05.
    pub join_margin: f32,
    /// Whether it is baked while updates go on with the mesh that it had; false. The update in which the new one arrives
    /// then depends on the machine, so runs no longer replay.
    pub bakes_in_background: bool,
}

impl Default for NavMeshSurface {
    fn default() -> Self {
        Self::new(NavMeshBuildSettings::default())
    }
}

impl NavMeshSurface {
    /// An enabled surface on the first route layer.
    pub fn new(settings: NavMeshBuildSettings) -> Self {
        let join_margin = throng_nav::NavMeshSurface::DEFAULT_JOIN_MARGIN;
        Self {
            settings,
            route_layers: 1,
            enabled: true,
            is_platform: false,
            join: false,
            join_margin,
            bakes_in_background: false,
        }
    }

    /// Sets [`is_platform`](Self::is_platform).
    #[must_use]
    pub fn with_platform(self, is_platform: bool) -> Self {
        Self { is_platform, ..self }
    }

    /// Sets [`join`](Self::join).
    #[must_use]
    pub fn with_join(self, join: bool) -> Self {
        Self { join, ..self }
    }

    /// Sets [`bakes_in_background`](Self::bakes_in_background).
    #[must_use]
    pub fn with_background_bake(self, bakes_in_background: bool) -> Self {
        Self { bakes_in_background, ..self }
    }

    pub(super) fn has_own_geometry(&self) -> bool {
        self.is_platform || self.join
    }
}

/// What surfaces are baked from. Two are equal only if one is a clone of the other.
#[derive(Clone, Debug)]
pub struct Geometry(pub(super) Arc<[NavMeshBuildSource]>);

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Geometry {
    /// Any number of sources, such as those of a [`Level`](crate::Level).
    pub fn new(sources: impl IntoIterator<Item = NavMeshBuildSource>) -> Self {
        Self(sources.into_iter().collect())
    }

    /// A solid box from its lowest and highest corners, in metres.
    pub fn cuboid(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self::new([NavMeshBuildSource::cuboid(min, max)])
    }
}

/// Ignores the [`Geometry`] of its own entity, or overrides its area.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshModifier {
    /// The [area](crate::nav::area), or `None` to leave the geometry out.
    pub area: Option<u8>,
    /// The agent types that it applies to; `None` for all.
    pub agent_types: Option<Vec<AgentType>>,
}

impl NavMeshModifier {
    /// Leaves the geometry out of every bake.
    pub fn ignore() -> Self {
        Self { area: None, agent_types: None }
    }

    /// Gives the geometry this [area](crate::nav::area).
    pub fn set_area(area: u8) -> Self {
        Self { area: Some(area), agent_types: None }
    }
}

/// Sets the area of the ground inside a volume. Where two overlap, the entity with the higher id wins.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshModifierVolume {
    /// Its shape.
    pub volume: Volume,
    /// The [area](crate::nav::area).
    pub area: u8,
    /// The agent types that it applies to; `None` for all.
    pub agent_types: Option<Vec<AgentType>>,
}

impl NavMeshModifierVolume {
    /// For all agent types.
    pub fn new(volume: Volume, area: u8) -> Self {
        Self { volume, area, agent_types: None }
    }
}
