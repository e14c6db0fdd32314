//! Where across its stream a walker is, by the grid of flow.
//!
//! A walker with a third of its stream on one side aims a third of the way across the stream's part of the gate. So files
//! do not cross, and the stream fills its part from whichever side and in whatever shape it comes.

use glam::Vec3;
use wide::{f32x4, u32x4};

use super::flow_grid::FlowGrid;
use super::flows::class_of;
use super::turn::Turn;
use crate::base::frame::Frame;
use crate::base::math::max;
use crate::base::simd::sum;

/// From one sample to the next, in widths of the stream at the gate. A queue is up to three times as wide.
const SPACING: f32 = 0.35;

/// With no more walkers than this in all the samples, there is no stream to tell by.
const FEW: f32 = 4.0;

impl Turn<'_> {
    /// Of those abreast of it who go its `way`, the share on the side that agents keep to. `width` is in metres.
    #[inline(never)]
    pub(super) fn rank(&self, grid: &FlowGrid, way: Vec3, width: f32) -> Option<f32> {
        let body = self.walker.body;
        let (class, frame) = (class_of(body, self.walker.profile)?, Frame::new(body.up()));
        let (foot, way) = (frame.to_local(body.foot()), frame.to_local(way));
        let across = Vec3::Y.cross(way) * (self.step.hand * max(grid.side(), width * SPACING));
        let mut abreast = [0.0; 2];
        self.step.simd.run(
            #[inline(always)]
            || {
                for (walkers, side) in abreast.iter_mut().zip([-1.0, 1.0]) {
                    let steps = f32x4::from([0.5, 1.5, 2.5, 3.5]) * side;
                    let along = |axis: usize| steps * across[axis] + foot[axis];
                    let [x, z] = grid.at([along(0), along(1), along(2)], u32x4::splat(class)).direction;
                    *walkers = sum((x * way.x + z * way.z).fast_max(f32x4::ZERO));
                }
            },
        );
        let [kept, other] = abreast;
        (kept + other > FEW).then(|| kept / (kept + other))
    }
}
