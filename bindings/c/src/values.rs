//! Handles and small values.

use throng::Vec3;
use throng::nav::Pose;

use crate::error::{Outcome, invalid};

/// Geometry to bake.
pub type ThrongLevel = u64;
/// A baked mesh, which any number of crowds can use as a surface.
pub type ThrongMeshData = u64;
/// Agents with their mesh and obstacles.
pub type ThrongCrowd = u64;
/// A crowd at one moment.
pub type ThrongSnapshot = u64;
/// An agent of one crowd.
pub type ThrongAgentId = u64;
/// An obstacle of one crowd.
pub type ThrongObstacleId = u64;
/// A carver of one crowd.
pub type ThrongCarverId = u64;
/// A link of one crowd.
pub type ThrongLinkId = u64;
/// A surface of one crowd.
pub type ThrongSurfaceId = u64;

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
