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

mod agent;
mod crowd;
#[cfg(feature = "hecs")]
pub mod ecs;
mod engine;
mod error;
mod event;
mod frame;
mod hand_off;
mod obstacle;
mod profiler;
mod selection;
mod settings;
mod snapshot;
mod state;
mod stats;
mod status;
mod tick;

pub use agent::{NavMeshAgent, NavMeshAgentMut, StrictRoute};
pub use crowd::Crowd;
pub use engine::CrowdSettings;
pub use error::CrowdError;
pub use event::{Event, EventKind};
pub use glam::{Quat, Vec3};
pub use hand_off::{Boundary, HandOff, Withheld};
pub use obstacle::{Obstacle, ObstacleId, ObstacleShape};
pub use settings::{AgentSettings, Body, Movement, Preset};
pub use snapshot::Snapshot;
pub use state::AgentId;
pub use stats::{Phase, Stats, Timings};
pub use status::{AgentStatus, LinkCrossing};
pub use throng_avoidance::{self as avoidance, AvoidanceLayers, Keep, Outline, Simd};
pub use throng_nav::{
    self as nav, AgentType, BakeError, Bounds, Carver, CarverId, EditError, Level, LinkId, Location, NavMesh,
    NavMeshBuildSettings, NavMeshData, NavMeshHit, NavMeshLink, NavMeshPath, NavMeshQueryFilter, PathStatus,
    Pose, QueryError, SurfaceId, Volume,
};
