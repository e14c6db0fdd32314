//! The edges at which a piece of a world can be joined to another.

use glam::{Vec2, Vec3};

use crate::codec::fields;
use crate::error::valid_area;
use crate::math::{flat, outward};
use crate::space::in_range;

/// A straight stretch of the mesh's edge, with the mesh to its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RimEdge {
    pub ends: [Vec3; 2],
    /// The most metres by which the ground goes on beyond it, and how much that rises in each.
    pub depth: f32,
    pub rise: f32,
    pub area: u8,
}

fields!(RimEdge { ends, depth, rise, area });

impl RimEdge {
    /// Away from the mesh.
    pub fn normal(&self) -> Vec2 {
        outward(flat(self.ends[0]), flat(self.ends[1]))
    }

    pub fn length(&self) -> f32 {
        flat(self.ends[1] - self.ends[0]).length()
    }

    /// The point at this share of its length.
    pub fn at(&self, share: f32) -> Vec3 {
        let [a, b] = self.ends;
        if share >= 1.0 { b } else { a + (b - a) * crate::math::max(share, 0.0) }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.ends.iter().all(|end| in_range(end * 0.99))
            && (0.0..=1000.0).contains(&self.depth)
            && self.rise.abs() <= 1e6
            && valid_area(self.area).is_ok()
    }
}
