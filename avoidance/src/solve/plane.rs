//! Half-planes of allowed velocities.

use crate::lanes::{Column, Lanes, V2};
use crate::records::FAR;

/// Allows the velocities whose component along the unit `normal` is at least `offset`.
#[derive(Clone, Copy)]
pub(super) struct Plane<L> {
    pub normal: V2<L>,
    pub offset: L,
}

impl<L: Lanes> Plane<L> {
    /// How far `velocity` lies outside; negative inside.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn violation(&self, velocity: V2<L>) -> L {
        self.offset - self.normal.dot(velocity)
    }

    /// Outside `lanes` it allows everything, and changes no bit of any result.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn only(self, lanes: L::Mask) -> Self {
        Self {
            normal: V2::select(lanes, self.normal, V2::zero()),
            offset: L::select(lanes, self.offset, L::splat(-FAR)),
        }
    }
}

/// A list of planes for each lane of a batch.
#[derive(Default)]
pub(super) struct Planes {
    columns: Vec<[Column; 3]>,
    len: usize,
}

impl Planes {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn len(&self) -> usize {
        self.len
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn push<L: Lanes>(&mut self, plane: Plane<L>) {
        self.push_if(plane, true);
    }

    /// Without a branch.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn push_if<L: Lanes>(&mut self, plane: Plane<L>, is_wanted: bool) {
        if self.len == self.columns.len() {
            self.grow();
        }
        let [x, y, offset] = &mut self.columns[self.len];
        x.set(0, plane.normal.x);
        y.set(0, plane.normal.y);
        offset.set(0, plane.offset);
        self.len += usize::from(is_wanted);
    }

    #[cold]
    fn grow(&mut self) {
        self.columns.resize((self.len * 2).max(64), [Column::ZERO; 3]);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn get<L: Lanes>(&self, index: usize) -> Plane<L> {
        let [x, y, offset] = &self.columns[index];
        Plane { normal: V2::new(x.get(0), y.get(0)), offset: offset.get(0) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lane(&self, index: usize, lane: usize) -> [f32; 3] {
        let [x, y, offset] = &self.columns[index];
        [x.0[lane], y.0[lane], offset.0[lane]]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn set_lane(&mut self, index: usize, lane: usize, plane: [f32; 3]) {
        let [x, y, offset] = &mut self.columns[index];
        [x.0[lane], y.0[lane], offset.0[lane]] = plane;
    }
}
