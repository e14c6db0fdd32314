//! Everything that can go wrong.

use std::path::{Path, PathBuf};

use glam::Vec3;
use thiserror::Error;

/// A number or shape outside what is allowed.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{name} is {value}, but must be {allowed}")]
#[non_exhaustive]
pub struct InvalidValue {
    /// What was set.
    pub name: &'static str,
    /// What it was set to.
    pub value: String,
    /// What it may be.
    pub allowed: String,
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: impl std::fmt::Debug,
    allowed: impl std::fmt::Display,
) -> Result<(), InvalidValue> {
    if holds {
        return Ok(());
    }
    Err(InvalidValue { name, value: format!("{value:?}"), allowed: allowed.to_string() })
}

pub(crate) fn within(name: &'static str, value: f32, low: f32, high: f32) -> Result<(), InvalidValue> {
    require((low..=high).contains(&value), name, value, format_args!("from {low} to {high}"))
}

pub(crate) fn valid_area(area: u8) -> Result<(), InvalidValue> {
    require(usize::from(area) < crate::area::COUNT, "area", area, "from 0 to 31")
}

pub(crate) fn valid_point(name: &'static str, point: Vec3) -> Result<(), InvalidValue> {
    let limit = crate::limits::MAX_COORDINATE;
    let allowed = format_args!("finite and within {limit} m of the origin on each axis");
    require(crate::space::in_range(point), name, point.to_array(), allowed)
}

pub(crate) fn valid_pose(pose: &crate::Pose) -> Result<(), InvalidValue> {
    valid_point("position", pose.position)?;
    require(pose.is_valid(), "rotation", pose.rotation.to_array(), "a finite quaternion other than zero")
}

fn prefix(path: &Option<PathBuf>) -> String {
    path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default()
}

/// A level file or text that cannot be read.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum LevelError {
    /// The file is missing, unreadable or too large.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The ending is not that of a level format which this build reads.
    #[error("{}: {cause}", path.display())]
    UnknownFormat {
        /// The file.
        path: PathBuf,
        /// What would be read.
        cause: String,
    },
    /// The contents are wrong, unsupported or over a limit.
    #[error("{}{}{cause}", prefix(path), place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
    Malformed {
        /// The file, if the level came from one.
        path: Option<PathBuf>,
        /// The line, node or mesh at fault.
        place: Option<String>,
        /// What is wrong there.
        cause: String,
    },
}

/// Why a bake gave no mesh.
#[derive(Clone, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum BakeError {
    /// A build setting, modifier or volume is out of range.
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    /// A source is malformed.
    #[error("source {index}: {cause}")]
    Source {
        /// Its place in [`Level::sources`](crate::Level::sources).
        index: usize,
        /// What is wrong with it.
        cause: InvalidValue,
    },
    /// No ground is left for this agent.
    #[error("nothing in the level is walkable: {likely_cause}")]
    NothingWalkable {
        /// The likely cause, and its fix.
        likely_cause: String,
    },
    /// The level is over one of the [`limits`](crate::limits).
    #[error("the level is too large: {0}")]
    TooLarge(String),
    /// One tile could not be built.
    #[error("tile ({}, {}): {cause}", tile[0], tile[1])]
    Tile {
        /// Its column and row.
        tile: [i32; 2],
        /// What happened, and the fix.
        cause: String,
    },
    /// The progress callback asked to stop.
    #[error("the bake was cancelled")]
    Cancelled,
    /// The system has refused the threads of a [`BakeTask`](crate::BakeTask).
    #[error("cannot start the bake's threads: {0}")]
    Threads(String),
}

/// A mesh file, saved state or saved filter that cannot be read or written.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum DataError {
    /// The system refused.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The bytes are cut, altered or of another kind.
    #[error("{}at byte {offset}: {cause}", prefix(path))]
    Damaged {
        /// The file, if the bytes came from one.
        path: Option<PathBuf>,
        /// Where reading stopped.
        offset: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The bytes are in a version of the format that this release does not read.
    #[error(
        "{}format version {found} is not supported; this release reads version {supported}",
        prefix(path)
    )]
    Version {
        /// The file, if the bytes came from one.
        path: Option<PathBuf>,
        /// The version in the bytes.
        found: u32,
        /// The newest version that is read.
        supported: u32,
    },
    /// The state has a surface whose baked data this mesh does not hold.
    #[error("the state was saved from another mesh")]
    OtherMesh,
    /// The mesh does not fit into Detour's format.
    #[error("the mesh does not fit Detour's format: {0}")]
    Unrepresentable(String),
}

impl DataError {
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        if let Self::Damaged { path, .. } | Self::Version { path, .. } = &mut self {
            *path = Some(file.to_owned());
        }
        self
    }
}

/// A refused change to a [`NavMesh`](crate::NavMesh). The mesh is as it was.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum EditError {
    /// A value is out of range.
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    /// The surface, link or carver has been removed.
    #[error("the handle is stale: what it named has been removed")]
    Stale,
    /// The surface has no tile there.
    #[error("the surface has no tile ({}, {})", .0[0], .0[1])]
    NoSuchTile([i32; 2]),
    /// The mesh would hold more than [`MAX_TILES`](crate::limits::MAX_TILES).
    #[error("the mesh would have more than {} tiles", crate::limits::MAX_TILES)]
    TooManyTiles,
}

/// A refused query.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum QueryError {
    /// A coordinate or distance is NaN, infinite or, for a distance, negative.
    #[error("a coordinate or distance is not a usable number")]
    NotFinite,
    /// No polygon that the filter allows is near enough to this point.
    #[error("({}, {}, {}) is too far from the mesh: {}", .point.x, .point.y, .point.z, off_mesh_advice(.snap_distance, .nearest))]
    #[non_exhaustive]
    OffMesh {
        /// What was asked about, in world space.
        point: Vec3,
        /// How far from the mesh a point may be, in metres along and across a surface: the filter's
        /// distances, or else the widest of its surfaces. `None` if no enabled surface suits the filter.
        snap_distance: Option<(f32, f32)>,
        /// The nearest ground within 50 m that the filter allows, if it was looked for: see
        /// [`NavMesh::explain`](crate::NavMesh::explain).
        nearest: Option<Vec3>,
    },
    /// A strict path was asked for, and the target cannot be reached.
    #[error("the target cannot be reached")]
    Unreachable,
    /// A strict path has more corners than were allowed.
    #[error("the path has {needed} corners, but at most {limit} are allowed")]
    TooManyCorners {
        /// Corners in the path, both ends included.
        needed: usize,
        /// The caller's limit.
        limit: usize,
    },
    /// A strict path was asked for, and the planner stopped short of a target that can be reached.
    #[error("the search stopped short: {0}")]
    Limit(crate::planner::PlannerLimit),
}

/// Why [`NavMesh::would_cut_off`](crate::NavMesh::would_cut_off) has no answer.
#[derive(Clone, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum CutOffError {
    /// The volume is malformed.
    #[error(transparent)]
    Volume(#[from] InvalidValue),
    /// A point is not on the mesh.
    #[error(transparent)]
    Point(#[from] QueryError),
}

fn off_mesh_advice(snap_distance: &Option<(f32, f32)>, nearest: &Option<Vec3>) -> String {
    let Some((along, across)) = snap_distance else {
        return "no enabled surface has the filter's agent type and route layers".into();
    };
    let nearest =
        nearest.map(|Vec3 { x, y, z }| format!("; the nearest ground is at ({x:.2}, {y:.2}, {z:.2})"));
    format!(
        "the snap distance is {along:.2} m beside it and {across:.2} m above or below{}",
        nearest.unwrap_or_default()
    )
}
