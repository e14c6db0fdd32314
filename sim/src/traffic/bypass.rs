//! Ways past a heap in the open, where no gate divides the ground.
//!
//! A walker prices the next stretch of its route by the grid of flow, and a few bows to each side of it. If one is
//! clearly cheaper and open, the walker sets off along that. It is only steering: the route stays as it is.

use std::array::from_fn;

use glam::Vec3;
use throng_nav::internal::{is_walkable, walk_straight};

use super::bearing::{class_of, grid_seconds};
use super::flow_grid::FlowGrid;
use super::stretch::Stretch;
use super::turn::Turn;
use crate::base::clock::Step;
use crate::base::frame::Frame;
use crate::base::math::{hash32, max, min};
use crate::base::profiler::zone;

/// The cells of the grid that are looked ahead.
const STRETCH: f32 = 18.0;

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
type Bow = [Vec3; LEGS];
const LEGS: usize = BENDS.len() + 1;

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
        let (body, reach) = (self.walker.body, grid.side() * STRETCH);
        // It would be past the whole stretch before it could look again.
        if self.walker.speed() * grid_seconds(self.step) > reach {
            return None;
        }
        let (class, frame) = (class_of(body, self.walker.profile)?, Frame::new(body.up()));
        let local = |from, to| [frame.to_local(from), frame.to_local(to)];
        let (mut length, mut cost, mut in_the_way, mut end) = (0.0, 0.0, 0.0, body.foot());
        for (from, to, metres) in self.legs(reach) {
            let [leg] = Stretch::price_all(grid, class, [local(from, to)]);
            (length, cost, in_the_way, end) =
                (length + metres, cost + leg.cost(), in_the_way + leg.in_the_way(), to);
        }
        // A heap at its goal or its link is what it has come for.
        if length < reach - grid.side() || in_the_way < length * HEAP || !self.is_in_the_open(end, reach) {
            return None;
        }
        zone!("bypass");
        let at = |share: f32| self.legs(length * share).last().map_or(end, |(_, to, _)| to);
        let draw = hash32(self.scene.agents.ids[self.row].0.slot ^ hash32(self.step.tick as u32)) >> 24;
        let scale = length * self.step.hand * (1.0 + SCATTER * (draw as f32 / 128.0 - 1.0));
        let bends = BENDS.map(|[share, depth]| {
            let ahead = at(share + ROUNDING) - at(share - ROUNDING);
            (at(share), ahead.cross(body.up()).normalize_or_zero() * (depth * scale))
        });
        let mut bows: [(f32, Bow); _] = DEPTHS.map(|depth| {
            let bow = from_fn(|index| bends.get(index).map_or(end, |&(on, aside)| on + aside * depth));
            (cost * DEAREST[usize::from(depth < 0.0)], bow)
        });
        let legs: [_; DEPTHS.len() * LEGS] = from_fn(|index| {
            let (bow, leg) = (&bows[index / LEGS].1, index % LEGS);
            local(leg.checked_sub(1).map_or(body.foot(), |last| bow[last]), bow[leg])
        });
        for ((gain, _), legs) in bows.iter_mut().zip(Stretch::price_all(grid, class, legs).chunks(LEGS)) {
            *gain -= legs.iter().map(Stretch::cost).sum::<f32>();
        }
        bows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_open = |(gain, bow): &&(f32, Bow)| self.ground_cost(bow).is_some_and(|more| more < *gain);
        let (_, bow) = bows.iter().take_while(|(gain, _)| *gain > 0.0).find(is_open)?;
        body.flatten(bow[0] - body.foot()).try_normalize()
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
