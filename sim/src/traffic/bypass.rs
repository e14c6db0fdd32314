//! Ways past a heap in the open, where no gate divides the ground.
//!
//! A walker prices the next stretch of its route by the grid of flow, and a few bows to each side of it. If one is
//! clearly cheaper and open, the walker sets off along that. It is only steering: the route stays as it is.

use glam::Vec3;
use throng_nav::internal::{is_walkable, walk_straight};
use wide::{f32x4, u32x4};

use super::flow_grid::FlowGrid;
use super::flows::{class_of, grid_seconds};
use super::stretch::{Crush, STRETCH, cost_of_legs};
use super::turn::Turn;
use crate::base::clock::Step;
use crate::base::frame::Frame;
use crate::base::math::{hash32, max, min};
use crate::base::profiler::zone;
use crate::base::simd::{gather_four, sum};

/// A stretch is sampled at so many times four places.
const FOURS: usize = 3;

/// The places at which a bow bends: a share of the stretch, and a share of the bow's depth.
const BENDS: [[f32; 2]; 3] = [[0.2, 0.7], [0.45, 1.0], [0.7, 0.7]];

/// A bend lies square to this share of the stretch on each side of it, so that a bow goes round a corner too.
const ROUNDING: f32 = 0.12;

/// The depths of the bows, as shares of the stretch and to the side that agents keep to.
const DEPTHS: [f32; 6] = [0.08, 0.18, 0.38, -0.08, -0.18, -0.38];

/// Each walker varies them by up to this share, so that a stream fans out.
const SCATTER: f32 = 0.3;

/// There is a heap on a stretch whose cells have this many who cross it, on average. Those who go the walker's way do
/// not count, however slowly, or a marching block would try to get past itself.
const HEAP: f32 = 0.4;

/// The most that a bow may cost, as a share of the route: on the side that agents keep to, and on the other.
const DEAREST: [f32; 2] = [0.9, 0.85];

/// The bends of a bow, and where it joins the route again.
type Bow = [Vec3; BENDS.len() + 1];

/// The next stretch of a route.
struct Stretch {
    length: f32,
    end: Vec3,
    /// The metres of empty ground that are as bad.
    cost: f32,
    /// Those who cross it, on average.
    in_the_way: f32,
}

/// The grids from one look for a bypass to the next: about two seconds, or fewer if the walker would pass the first bend
/// by then, as it keeps its direction meanwhile. It is a power of two.
#[inline(always)]
pub(super) fn grids_per_look(grid: &FlowGrid, speed: f32, step: Step) -> u32 {
    let (first_leg, walk) = (grid.side() * STRETCH * BENDS[0][0], speed * grid_seconds(step));
    [4, 2].into_iter().find(|&grids| walk * grids as f32 <= first_leg).unwrap_or(1)
}

impl Turn<'_> {
    /// The direction in which it sets off, if there is a heap ahead and a better way past.
    #[inline(never)]
    pub(super) fn bypass(&self, grid: &FlowGrid) -> Option<Vec3> {
        let mut way = None;
        self.step.simd.run(
            #[inline(always)]
            || way = self.find_bypass(grid),
        );
        way
    }

    #[inline(always)]
    fn find_bypass(&self, grid: &FlowGrid) -> Option<Vec3> {
        let (body, reach) = (self.walker.body, grid.side() * STRETCH);
        // It would be past the whole stretch before it could look again.
        if self.walker.speed() * grid_seconds(self.step) > reach {
            return None;
        }
        let (class, frame) = (u32x4::splat(class_of(body, self.walker.profile)?), Frame::new(body.up()));
        let Stretch { length, end, cost, in_the_way } = self.stretch(grid, class, &frame, reach)?;
        if in_the_way < HEAP {
            return None;
        }
        zone!("bypass");
        let draw = hash32(self.scene.agents.ids[self.row].0.slot ^ hash32(self.step.tick as u32)) >> 24;
        let scale = length * self.step.hand * (1.0 + SCATTER * (draw as f32 / 128.0 - 1.0));
        // Where each leg begins and the last ends: on the route, and how far aside in a bow as deep as the stretch is long.
        let (mut on, mut aside) = ([end; BENDS.len() + 2], [Vec3::ZERO; BENDS.len() + 2]);
        on[0] = body.foot();
        for (bend, [share, depth]) in (1..).zip(BENDS) {
            let at = |share: f32| self.legs(length * share).last().map_or(end, |(_, to, _)| to);
            let ahead = at(share + ROUNDING) - at(share - ROUNDING);
            (on[bend], aside[bend]) =
                (at(share), ahead.cross(body.up()).normalize_or_zero() * (depth * scale));
        }
        let four = |points: &[Vec3]| gather_four(|lane| frame.to_local(points[lane]).extend(0.0).into());
        let ends = [[four(&on), four(&aside)], [four(&on[1..]), four(&aside[1..])]];
        let mut bows = DEPTHS.map(|depth| (0.0, depth));
        for &mut (ref mut gain, depth) in &mut bows {
            let bent = |[on, aside]: &[[f32x4; 4]; 2]| {
                [on[0] + aside[0] * depth, on[1] + aside[1] * depth, on[2] + aside[2] * depth]
            };
            *gain = cost * DEAREST[usize::from(depth < 0.0)]
                - cost_of_legs(grid, class, bent(&ends[0]), bent(&ends[1]));
        }
        if bows.iter().all(|&(gain, _)| gain <= 0.0) || !self.is_in_the_open(end, reach) {
            return None;
        }
        bows.sort_by(|a, b| b.0.total_cmp(&a.0));
        bows.into_iter().take_while(|&(gain, _)| gain > 0.0).find_map(|(gain, depth)| {
            let bow: Bow = std::array::from_fn(|leg| on[leg + 1] + aside[leg + 1] * depth);
            let is_open = self.ground_cost(&bow).is_some_and(|more| more < gain);
            is_open.then(|| body.flatten(bow[0] - body.foot()).try_normalize())?
        })
    }

    /// `None` if its goal or a link comes before `reach`: a heap there is what it has come for.
    #[inline(always)]
    fn stretch(&self, grid: &FlowGrid, class: u32x4, frame: &Frame, reach: f32) -> Option<Stretch> {
        let (body, step) = (self.walker.body, reach / (FOURS * 4) as f32);
        if self.walker.route.remaining(body.foot()) < reach - grid.side() {
            return None;
        }
        // For each sample, its place and the x and z of the way there.
        let (mut samples, mut length, mut end) = ([[f32x4::ZERO; 5]; FOURS], 0.0, body.foot());
        for (from, to, metres) in self.legs(reach) {
            let (start, way) = (frame.to_local(from), frame.to_local(to - from) / max(metres, 1e-6));
            for (four, samples) in samples.iter_mut().enumerate() {
                let along = (f32x4::from([0.5, 1.5, 2.5, 3.5]) + (four * 4) as f32) * step - length;
                let place = |axis: usize| along * way[axis] + start[axis];
                let here = [place(0), place(1), place(2), f32x4::splat(way.x), f32x4::splat(way.z)];
                for (sample, here) in samples.iter_mut().zip(here) {
                    *sample = along.simd_ge(f32x4::ZERO).select(here, *sample);
                }
            }
            (length, end) = (length + metres, to);
        }
        if length < reach - grid.side() {
            return None;
        }
        let (mut price, mut in_the_way) = (f32x4::ZERO, f32x4::ZERO);
        for [x, y, z, way_x, way_z] in samples {
            let crush = Crush::at(grid, class, [x, y, z], [way_x, way_z]);
            (price, in_the_way) = (price + crush.price, in_the_way + crush.in_the_way);
        }
        let mean = |sums: f32x4| sum(sums) * (1.0 / (FOURS * 4) as f32);
        Some(Stretch { length, end, cost: length * (1.0 + mean(price)), in_the_way: mean(in_the_way) })
    }

    /// Whether the deepest bow would fit to one side of it. In a narrower way, keeping to one side does better.
    fn is_in_the_open(&self, end: Vec3, reach: f32) -> bool {
        let (body, nav, filter) = (self.walker.body, self.scene.nav, self.walker.filter());
        let aside = (end - body.foot()).cross(body.up()).normalize_or_zero() * (reach * DEPTHS[2]);
        [aside, -aside]
            .into_iter()
            .any(|aside| is_walkable(nav, body.location(), body.foot() + aside, filter))
    }

    /// The ends and lengths of the route's legs, for `reach` metres or up to a link.
    #[inline(always)]
    fn legs(&self, reach: f32) -> impl Iterator<Item = (Vec3, Vec3, f32)> {
        self.walker.ahead().scan((self.walker.body.foot(), reach), |(last, left), corner| {
            (*left > 0.0).then(|| {
                let (from, whole) = (*last, last.distance(corner.position));
                let metres = min(whole, *left);
                *last = from.lerp(corner.position, metres / max(whole, f32::MIN_POSITIVE));
                *left = if corner.link.is_some() { 0.0 } else { *left - metres };
                (from, *last, metres)
            })
        })
    }

    /// The metres that area costs add to a bow. `None` if it meets a wall or ends on another floor.
    fn ground_cost(&self, bow: &Bow) -> Option<f32> {
        let (body, nav, filter) = (self.walker.body, self.scene.nav, self.walker.filter());
        let (mut at, mut more) = (body.location(), 0.0);
        for (index, &to) in bow.iter().enumerate() {
            // Beside the route, the height of the ground is not known.
            let sight = if index < BENDS.len() {
                walk_straight(nav, at, to, filter)
            } else {
                nav.sight(at, to, filter)
            }?;
            more += sight.cost - body.flatten(to - at.position).length();
            at = sight.end;
        }
        Some(more)
    }
}
