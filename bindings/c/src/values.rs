//! Handles and small values. Each kind of handle is a struct of its own, so that C cannot mix them up.

use throng::nav::Pose;
use throng::{AgentId, CarverId, GroupId, LinkId, ObstacleId, SurfaceId, Vec3};

use crate::error::{Outcome, invalid};

/// Geometry to bake.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongLevel {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// A baked mesh, which any number of crowds can use as a surface.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongMeshData {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// Agents with their mesh and obstacles.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongCrowd {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// A crowd at one moment.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongSnapshot {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// A route that was found ahead of its use.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongPath {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// An agent of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongAgentId {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// A group of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongGroupId {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// An obstacle of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongObstacleId {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// A carver of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongCarverId {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// A link of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongLinkId {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// A surface of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongSurfaceId {
    /// Opaque; 0 for none.
    pub bits: u64,
}

/// Converts each handle to and from what it stands for, given with the two ways between that and bits.
macro_rules! handles {
    ($from_bits:ident, $to_bits:ident: $($handle:ident as $id:ident),+) => {$(
        impl From<$id> for $handle {
            fn from(id: $id) -> Self {
                Self { bits: $id::$to_bits(id) }
            }
        }

        impl From<$handle> for $id {
            fn from(handle: $handle) -> Self {
                Self::$from_bits(handle.bits)
            }
        }
    )+};
}
handles!(from, from: ThrongLevel as u64, ThrongMeshData as u64, ThrongCrowd as u64, ThrongSnapshot as u64,
    ThrongPath as u64);
handles!(from_bits, to_bits: ThrongAgentId as AgentId, ThrongObstacleId as ObstacleId, ThrongCarverId as CarverId,
    ThrongLinkId as LinkId, ThrongSurfaceId as SurfaceId, ThrongGroupId as GroupId);

/// A point or a direction. Y is up.
#[derive(Default)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongVec3 {
    /// Along the ground.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// Along the ground.
    pub z: f32,
}

/// A rotation as a quaternion; (0, 0, 0, 1) is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongQuat {
    /// The vector part's x.
    pub x: f32,
    /// The vector part's y.
    pub y: f32,
    /// The vector part's z.
    pub z: f32,
    /// The scalar part.
    pub w: f32,
}

impl From<ThrongVec3> for Vec3 {
    fn from(ThrongVec3 { x, y, z }: ThrongVec3) -> Self {
        Self::new(x, y, z)
    }
}

impl From<Vec3> for ThrongVec3 {
    fn from(vector: Vec3) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z }
    }
}

pub fn pose(position: ThrongVec3, ThrongQuat { x, y, z, w }: ThrongQuat) -> Pose {
    Pose::at(position).with_rotation([x, y, z, w])
}

/// Narrows a number without wrapping it.
pub fn narrow<T: TryFrom<u32>>(name: &str, value: u32) -> Outcome<T> {
    T::try_from(value).map_err(|_| invalid(name, value, "within its documented range"))
}

/// The option that a constant of the header stands for.
pub fn choose<T: Copy>(name: &str, value: u32, options: &[(u32, T)]) -> Outcome<T> {
    let option = options.iter().find(|option| option.0 == value);
    option.map(|option| option.1).ok_or_else(|| invalid(name, value, "one of its constants"))
}

/// The constant that stands for an option.
pub fn constant<T: PartialEq>(value: T, options: &[(u32, T)]) -> u32 {
    options.iter().find(|option| option.1 == value).map_or(u32::MAX, |option| option.0)
}

/// `None` for zero, which C uses for "not set".
pub fn unless_zero<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}
