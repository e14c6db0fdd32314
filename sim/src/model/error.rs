use glam::Vec3;
use throng_avoidance::{AvoidanceError, MAX_MAGNITUDE};
use throng_nav::QueryError;

use super::ids::{AgentId, GroupId, ObstacleId};
use crate::base::archive::ArchiveError;

/// Why a call was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CrowdError {
    /// The agent was removed, or never existed.
    #[error("{0:?} is not in this crowd")]
    StaleAgent(AgentId),
    /// The obstacle was removed, or never existed.
    #[error("{0:?} is not in this crowd")]
    StaleObstacle(ObstacleId),
    /// A setting or an argument is out of range.
    #[error("`{name}` must be between {min} and {max}, not {value}")]
    OutOfRange {
        /// The setting's or argument's name.
        name: &'static str,
        /// What was given; for a vector, the component at fault.
        value: f32,
        /// The least that is accepted.
        min: f32,
        /// The most that is accepted.
        max: f32,
    },
    /// A point is too far from the mesh.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// An outline or a SIMD level cannot be used.
    #[error(transparent)]
    Avoidance(#[from] AvoidanceError),
    /// A strict route does not exist.
    #[error("no complete route leads to the destination")]
    Unreachable,
    /// A strict route has more corners than allowed.
    #[error("the route has {corners} corners, and the limit is {limit}")]
    TooManyCorners {
        /// How many it has.
        corners: usize,
        /// How many were allowed.
        limit: usize,
    },
    /// The call does not fit what the agent is or is doing.
    #[error("{0}")]
    WrongState(&'static str),
    /// The worker threads could not be started.
    #[error("cannot start the worker threads: {0}")]
    Threads(String),
    /// The bytes are not a whole snapshot.
    #[error("damaged snapshot: {0}")]
    DamagedSnapshot(String),
    /// The snapshot was written by a later release.
    #[error("the snapshot has format version {0}, which is newer than this release reads")]
    NewerSnapshot(u32),
    /// The snapshot was taken on another mesh.
    #[error("the snapshot was taken on another navigation mesh: {0}")]
    SnapshotOfAnotherMesh(&'static str),
    /// The snapshot has a section with this tag, for a setting or a system of a later release.
    #[error("the snapshot was written by a later release: this one does not know its section {0:?}")]
    UnknownSnapshotSection(String),
    /// No surface that the agent may use was baked for a body as large.
    #[error("no surface was baked for a radius of {radius} m and a height of {height} m, or more")]
    NoFittingSurface {
        /// The agent's, in metres.
        radius: f32,
        /// The agent's, in metres.
        height: f32,
    },
    /// The group was removed, or never existed.
    #[error("{0:?} is not in this crowd")]
    StaleGroup(GroupId),
    /// A formation of the host's own has no slots, or fewer than its group has members.
    #[error("the formation has {slots} slots, for {members} members")]
    TooFewSlots {
        /// How many it has.
        slots: usize,
        /// How many need one.
        members: usize,
    },
    /// A point of an order is too far from the mesh.
    #[error("point {index} of the order: {cause}")]
    Waypoint {
        /// Its place in the order, from 0.
        index: usize,
        /// Where it is, and where the nearest ground is.
        cause: QueryError,
    },
}

impl CrowdError {
    pub(crate) fn damaged(cause: &str) -> Self {
        Self::DamagedSnapshot(cause.to_owned())
    }

    pub(crate) fn of_archive(error: ArchiveError) -> Self {
        match error {
            ArchiveError::Damaged(cause) => Self::DamagedSnapshot(cause),
            ArchiveError::UnknownSection(tag) => Self::UnknownSnapshotSection(tag),
        }
    }
}

pub(crate) fn check_range(name: &'static str, value: f32, min: f32, max: f32) -> Result<f32, CrowdError> {
    if (min..=max).contains(&value) {
        Ok(value)
    } else {
        Err(CrowdError::OutOfRange { name, value, min, max })
    }
}

#[inline]
pub(crate) fn check_vector(name: &'static str, vector: impl Into<Vec3>) -> Result<Vec3, CrowdError> {
    let vector = vector.into();
    for component in vector.to_array() {
        check_range(name, component, -MAX_MAGNITUDE, MAX_MAGNITUDE)?;
    }
    Ok(vector)
}

/// Returns it with a length of 1.
pub(crate) fn check_direction(name: &'static str, direction: Vec3) -> Result<Vec3, CrowdError> {
    check_vector(name, direction)?.try_normalize().ok_or(CrowdError::WrongState("a direction cannot be zero"))
}
