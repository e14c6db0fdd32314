//! Very large crowds of NavMeshAgents that get there, replay bit for bit and tell the truth about their state.
//!
//! ```
//! use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings};
//!
//! let mut level = Level::new();
//! level.add_box([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]);
//! let mut crowd = Crowd::new(NavMesh::bake(&level, &NavMeshBuildSettings::default())?);
//!
//! let agent = crowd.spawn([-10.0, 0.0, 0.0], &AgentSettings::default())?;
//! crowd.agent_mut(agent)?.set_destination([10.0, 0.0, 0.0])?;
//! while !crowd.agent(agent)?.has_arrived() {
//!     crowd.step(1.0 / 30.0)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Units are metres, seconds and, in settings, degrees. Y is up.

// Each folder imports only from those above it in this list.
mod base;

mod model;

mod agents;

mod spatial;

mod obstacles;

mod avoid;

mod routing;

mod pacing;

mod traffic;

mod choosing;

mod yielding;

mod resting;

mod turning;

mod orders;

mod groups;

mod links;

mod watch;

mod world;

mod step;

mod save;

mod api;

#[cfg(feature = "hecs")]
pub mod ecs;

pub use api::{AgentLists, Crowd, Group, GroupMut, NavMeshAgent, NavMeshAgentMut, RenderFrame, StrictRoute};
pub use glam::{Quat, Vec3};
pub use model::{
    AgentId, AgentQuery, AgentSettings, AgentStatus, AreaSpeed, Body, Boundary, CrowdError, CrowdSettings,
    Detail, Event, EventKind, Facing, Formation, GroupEvent, GroupEventKind, GroupId, GroupSettings,
    GroupStatus, HandOff, LinkCrossing, Movement, Obstacle, ObstacleId, ObstacleShape, Order, Phase, Preset,
    Stats, Timings, Traffic, Withheld,
};
pub use save::{RestoreReport, Snapshot};
pub use throng_avoidance::{self as avoidance, AvoidanceLayers, Keep, Outline, Simd};
pub use throng_nav::{
    self as nav, AgentType, BakeError, Bounds, Carver, CarverId, EditError, Level, LinkId, Location, NavMesh,
    NavMeshBuildSettings, NavMeshData, NavMeshHit, NavMeshLink, NavMeshPath, NavMeshQueryFilter, PathStatus,
    Planner, PlannerLimit, Pose, QueryError, SurfaceId, Volume,
};
