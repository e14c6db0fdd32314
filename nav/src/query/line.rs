//! Where a straight line meets the edges of one polygon.

use glam::{Vec2, Vec4};

use crate::math::{cross, max, min};
use crate::mesh::{Edge, mark_edges};

/// A line as wide as a tile's tolerance.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub start: Vec2,
    /// A unit vector.
    pub direction: Vec2,
    pub tolerance: f32,
}

/// Where a line meets an edge.
pub(super) struct Meeting {
    /// The metres by which the edge's two ends are left of the line.
    pub sides: [f32; 2],
    /// Metres along the line: to where it crosses, and to where it first and last touches.
    pub crossing: f32,
    pub first: f32,
    pub last: f32,
}

impl Line {
    #[inline(always)]
    fn side(&self, edge: &Edge) -> f32 {
        cross(self.direction, edge.a - self.start)
    }

    #[inline(always)]
    pub fn meet(&self, (this, following): (&Edge, &Edge)) -> Meeting {
        let sides @ [side_a, side_b] = [self.side(this), self.side(following)];
        let (at_a, at_b) =
            (self.direction.dot(this.a - self.start), self.direction.dot(following.a - self.start));
        let spread = side_b - side_a;
        let per_side = if spread.abs() > 1e-9 { 1.0 / spread } else { 1e9 };
        let along = |side: f32| at_a + (at_b - at_a) * ((side - side_a) * per_side).clamp(0.0, 1.0);
        let (one, other) = (along(-self.tolerance), along(self.tolerance));
        Meeting { sides, crossing: along(0.0), first: min(one, other), last: max(one, other) }
    }

    /// A bit for each of up to 64 edges that starts left of it, and for each that starts right of it.
    #[inline(always)]
    fn mark(&self, edges: &[Edge]) -> [u64; 2] {
        let Self { start, direction, tolerance } = *self;
        mark_edges(
            edges,
            #[inline(always)]
            |[x, y, ..]| {
                let side = (y - start.y) * direction.x - (x - start.x) * direction.y;
                [side.cmpgt(Vec4::splat(tolerance)).bitmask(), side.cmplt(Vec4::splat(-tolerance)).bitmask()]
            },
        )
    }

    /// The edge by which it enters and the one by which it leaves, each with the next, if it touches no corner.
    #[inline(always)]
    pub fn clean_cut<'a>(&self, edges: &'a [Edge]) -> Option<[(&'a Edge, &'a Edge); 2]> {
        let count = Some(edges.len()).filter(|&count| count < 64)?;
        let [left, right] = self.mark(edges);
        let ends_left = left >> 1 | (left & 1) << (count - 1);
        let (enters, leaves) = (left & !ends_left, right & ends_left);
        let is_clean =
            (left | right == (1 << count) - 1) & (leaves != 0) & (leaves & leaves.wrapping_sub(1) == 0);
        let edge = |bit: u64| {
            let index = bit.trailing_zeros() as usize;
            (&edges[index], &edges[if index + 1 == count { 0 } else { index + 1 }])
        };
        is_clean.then(|| [edge(enters), edge(leaves)])
    }

    /// The edges, each with the next, that do not lie wholly to one side of it. The last edge comes first.
    #[inline(always)]
    pub fn edges_on(self, edges: &[Edge]) -> impl Iterator<Item = (&Edge, &Edge)> {
        let before = move |index: usize| &edges[index.checked_sub(1).unwrap_or(edges.len() - 1)];
        let (mut first, mut end, mut marks) = (0, 0, 0_u64);
        std::iter::from_fn(move || {
            while marks == 0 {
                (first, end) = (end, edges.len().min(end + 63));
                if first == end {
                    return None;
                }
                let ([left, right], side) = (self.mark(&edges[first..end]), self.side(before(first)));
                let (left, right) = (
                    left << 1 | u64::from(side > self.tolerance),
                    right << 1 | u64::from(side < -self.tolerance),
                );
                marks = !(left & left >> 1 | right & right >> 1) & ((1 << (end - first)) - 1);
            }
            let index = first + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            Some((before(index), &edges[index]))
        })
    }
}
