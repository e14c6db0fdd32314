//! Baked tiles, and the grid that they lie on.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::face::{Face, Heights};

/// Raise it whenever the same level and settings come to bake into other bytes. Until then, older voxel tiles are
/// reused, and a save takes a difference in both the geometry and the polygons for an edit.
pub(crate) const BAKER_REVISION: u32 = 2;

/// The bits of [`BakedTile::inputs`] that depend on the geometry alone.
const GEOMETRY_BITS: u32 = 56;

#[derive(Clone, Debug)]
pub(crate) struct BakedTile {
    pub cell: [i32; 2],
    /// A digest of the geometry that the tile was baked from, [stamped](Self::stamped) if it was baked in voxels.
    pub inputs: u64,
    pub faces: Vec<Face>,
    /// For each face, whether it is on an island that is left out.
    pub hidden: Vec<bool>,
    pub heights: Arc<Heights>,
    /// Those that start in the tile.
    pub links: Vec<BakedLink>,
}

/// A drop or a jump, in its surface's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BakedLink {
    pub from: Vec3,
    pub to: Vec3,
    pub width: f32,
    pub is_jump: bool,
}

impl BakedTile {
    /// A digest that also tells which baker made the tile. The first left it as it was.
    pub fn stamped(digest: u64) -> u64 {
        digest ^ u64::from(BAKER_REVISION - 1) << GEOMETRY_BITS
    }

    /// The same for the same geometry, whichever baker made the tile.
    pub fn geometry(&self) -> u64 {
        self.inputs & ((1 << GEOMETRY_BITS) - 1)
    }

    pub fn visible_faces(&self) -> impl Iterator<Item = &Face> {
        self.faces.iter().zip(&self.hidden).filter(|(_, hidden)| !**hidden).map(|(face, _)| face)
    }

    pub fn same_as(&self, other: &Self) -> bool {
        let (own, others) = (&self.heights, &other.heights);
        std::ptr::eq(self, other)
            || self.visible_faces().eq(other.visible_faces())
                && own.detail == others.detail
                && own.ground == others.ground
    }
}

/// Where a surface's tiles lie in its own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TileGrid {
    pub origin: Vec2,
    pub size: Vec2,
}

impl TileGrid {
    pub fn cell(&self, point: Vec2) -> [i32; 2] {
        ((point - self.origin) / self.size)
            .to_array()
            .map(|at| (at as i32).saturating_sub(i32::from(at < (at as i32) as f32)))
    }

    /// The cells that a line passes, in its order.
    #[inline(always)]
    pub fn cells_along(&self, [from, to]: [Vec2; 2]) -> impl Iterator<Item = [i32; 2]> + use<> {
        let ([first, last], span) = ([self.cell(from), self.cell(to)], to - from);
        let [low, high] = self.corners(first);
        // Shares of the line: to where it next leaves a column and a row, and from one to the next.
        let mut exits =
            (Vec2::select(span.cmplt(Vec2::ZERO), from - low, high - from) / span.abs()).to_array();
        let strides = (self.size / span.abs()).to_array();
        std::iter::successors(Some(first), move |&(mut cell)| {
            (cell != last).then(|| {
                let axis = usize::from(cell[0] == last[0] || cell[1] != last[1] && exits[1] < exits[0]);
                cell[axis] += if cell[axis] < last[axis] { 1 } else { -1 };
                exits[axis] += strides[axis];
                cell
            })
        })
    }

    /// The low and high corners of a tile.
    pub fn corners(&self, [x, z]: [i32; 2]) -> [Vec2; 2] {
        [0.0, 1.0].map(|end| self.origin + (Vec2::new(x as f32, z as f32) + end) * self.size)
    }
}
