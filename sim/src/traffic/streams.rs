//! Where across a gate an agent goes.
//!
//! Shortest routes all touch the same corners. A stream takes as much of the gate beside the corner as it needs, and
//! leaves the other side to a stream that comes against it.

use glam::{Vec2, Vec3};

use super::approach::{Approach, Band};
use super::flow_grid::FlowGrid;
use super::turn::Turn;
use crate::base::math::{hash32, max, min};

/// Within this many of its widths from a gate, an agent keeps the place that it had at the last.
const CARRY: f32 = 2.0;

/// Within this many widths of its stream from the gate, an agent's rank is settled.
const SETTLED: f32 = 0.5;

/// The way out is kept clear for a width of the gate and this share of the queue.
const QUEUE_KEPT_CLEAR: f32 = 0.4;

/// Metres forward for each metre sideways on the way to its own side: at least, how much less in a queue, and at most.
const CROSSING_SLOPE: f32 = 0.5;
const QUEUE_SLOPE: f32 = 0.3;
const MERGING_SLOPE: f32 = 3.0;

impl Turn<'_> {
    /// In a broad stream, its place follows its rank. False if it has yet to take one, as too few are abreast of it.
    #[inline(always)]
    pub(super) fn follow_rank(&mut self, approach: &Approach, band: &Band, grid: Option<&FlowGrid>) -> bool {
        let middle = band.place(self.shortest(approach), 0.5);
        let (ahead, distance) = Vec2::new(middle - approach.aside, approach.before).normalize_and_length();
        let Some(grid) = grid.filter(|_| distance > band.needed * SETTLED) else {
            return self.lane.across != 0;
        };
        let way = self.steering.heading(approach.to_world(ahead), self.walker.body.up());
        let Some(rank) = self.rank(grid, way, band.needed) else { return false };
        // Half of the old place stays, as the cells are coarse.
        self.lane.across = ((rank * 255.0 + f32::from(self.lane.across)) * 0.5) as u8 | 1;
        true
    }

    /// The place at which its route crosses the gate.
    #[inline(always)]
    fn shortest(&self, approach: &Approach) -> f32 {
        approach.place(f32::from(self.lane.along) / 255.0 * approach.width)
    }

    /// One who is in a full stream keeps its place in it, so that files do not cross.
    pub(super) fn take_place(&mut self, approach: &Approach, band: &Band, is_new: bool) {
        let Approach { aside, before, width, .. } = *approach;
        let is_full = band.needed >= band.limit;
        let is_near = before + (aside - width * 0.5).abs() < width * CARRY;
        let share = if is_full && (0.0..=band.limit).contains(&aside) && before > width * 0.5 {
            aside / band.limit
        } else if is_near && self.lane.across != 0 {
            return;
        } else if is_full && band.opposed == 0.0 && !band.is_turning {
            // The lines of a flow through a slit keep the difference of their distances to its ends.
            let [first, last] = [aside, aside - band.limit].map(|aside| Vec2::new(aside, before).length());
            0.5 + (first - last) * 0.5 / band.limit
        } else if is_new || self.lane.across == 0 {
            (hash32(self.scene.agents.ids[self.row].0.slot) >> 24) as f32 / 255.0
        } else {
            return;
        };
        self.lane.across = (share * 255.0) as u8 | 1;
    }

    #[inline(always)]
    pub(super) fn way_to(&self, approach: &Approach, band: &Band) -> Option<Vec3> {
        let (Approach { aside, before, width, .. }, body) = (*approach, self.walker.diameter());
        let share = f32::from(self.lane.across.max(1)) / 255.0;
        let shortest = self.shortest(approach);
        let place = band.place(shortest, share);
        let is_in_the_way = band.opposed > 0.0 && aside > band.limit;
        if (place - shortest).abs() < body * 0.125 && !is_in_the_way {
            return None;
        }
        // It comes in on a tangent to a circle round the edge of its stream, so the stream keeps its width in a turn.
        let radius = band.needed * if aside < place { -share } else { 1.0 - share };
        let to_centre = Vec2::new(place + radius - aside, before);
        let tangent = max(to_centre.length_squared() - radius * radius, 0.0).sqrt();
        let direction = (to_centre * tangent + to_centre.perp() * radius).normalize_or_zero();
        if is_in_the_way {
            // It joins the queue from behind and on its own side, so that the mouth stays clear for those who come out.
            let clear = band.opposed * (width + band.queue * QUEUE_KEPT_CLEAR);
            let sideways = aside - place;
            let least = sideways * (CROSSING_SLOPE - min(band.queue / width, 1.0) * QUEUE_SLOPE);
            let most = if aside <= width {
                sideways * MERGING_SLOPE / (band.opposed * band.opposed)
            } else {
                before
            };
            let to = Vec2::new(-sideways, max(min(before - clear, most), min(least, before)));
            let urgency = min((aside - band.limit) / body, 1.0);
            let joining = (direction + (to.normalize_or_zero() - direction) * urgency).normalize_or_zero();
            if let Some(way) = self.open_way(approach, joining * max(to.length() * 0.5, self.lead())) {
                return Some(way);
            }
        }
        self.open_way(approach, direction * max(tangent, self.lead() + body * 0.5))
            .or_else(|| self.open_way(approach, Vec2::new(place - aside, before)))
    }
}
