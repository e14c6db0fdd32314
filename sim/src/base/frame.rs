//! The plane that a walker moves in.

use glam::{Vec2, Vec3};

/// Axes in which `up` is Y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    x: Vec3,
    pub up: Vec3,
    z: Vec3,
}

impl Frame {
    #[inline]
    pub fn new(up: Vec3) -> Self {
        if up == Vec3::Y {
            return Self { x: Vec3::X, up, z: Vec3::Z };
        }
        let x = up.cross(if up.z.abs() < 0.9 { Vec3::Z } else { Vec3::NEG_Y }).normalize_or(Vec3::X);
        Self { x, up, z: x.cross(up) }
    }

    #[inline]
    pub fn to_local(self, vector: Vec3) -> Vec3 {
        Vec3::new(vector.dot(self.x), vector.dot(self.up), vector.dot(self.z))
    }

    #[inline]
    pub fn to_ground(self, vector: Vec3) -> Vec2 {
        Vec2::new(vector.dot(self.x), vector.dot(self.z))
    }

    #[inline]
    pub fn to_world(self, vector: Vec3) -> Vec3 {
        self.x * vector.x + self.up * vector.y + self.z * vector.z
    }
}
