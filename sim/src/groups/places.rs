//! Putting a formation's slots on the ground. Those in walls, or cut off from the rest, move to free ground near the middle.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use glam::{Vec2, Vec3};
use throng_nav::{Location, PathStatus, Planner};

use crate::agents::{AgentBody, NavQuery};
use crate::base::math::{length_through, max};
use crate::routing::with_search;

/// A slot that is out of view counts as cut off if the way there takes more search work than this, or is longer than
/// this many times the straight line and this many pitches.
const WAY_ROUND: (u32, f32, f32) = (300, 1.3, 3.0);

/// The points of free ground that are tried for each slot of a formation.
const MOST_TRIES: usize = 64;

/// Where a formation is to stand. The maps are only ever looked up, so their order cannot matter.
pub(super) struct Site<'a> {
    pub query: NavQuery<'a>,
    pub body: &'a AgentBody,
    pub middle: Location,
    /// To the right and ahead.
    pub axes: [Vec3; 2],
    /// Metres between the centres of the smallest, and between any two bodies.
    pub pitch: f32,
    pub gap: f32,
}

/// The places that are taken, by square cell, with their radii.
struct Taken(f32, HashMap<[i32; 2], Vec<(Vec2, f32)>>);

impl Taken {
    fn cell(&self, slot: Vec2) -> [i32; 2] {
        (slot / self.0).floor().to_array().map(|part| part as i32)
    }

    /// Takes `slot` if that leaves `gap` metres to all others.
    fn take(&mut self, slot: Vec2, radius: f32, gap: f32) -> bool {
        let [x, y] = self.cell(slot);
        let cells = (0..9)
            .filter_map(|cell| self.1.get(&[x.saturating_add(cell % 3 - 1), y.saturating_add(cell / 3 - 1)]));
        let is_free =
            cells.flatten().all(|&(other, theirs)| other.distance(slot) >= (radius + theirs + gap) * 0.97);
        if is_free {
            self.1.entry([x, y]).or_default().push((slot, radius));
        }
        is_free
    }
}

impl Site<'_> {
    fn point(&self, slot: Vec2) -> Vec3 {
        self.middle.position + self.axes[0] * slot.x + self.axes[1] * slot.y
    }

    pub fn slot(&self, point: Vec3) -> Vec2 {
        self.axes.map(|axis| axis.dot(point - self.middle.position)).into()
    }

    fn ground(&self, slot: Vec2) -> Option<Vec3> {
        let (query, point) = (self.query, self.point(slot));
        if let Some(ground) = query.reach(self.body, self.middle, point) {
            return Some(ground.position);
        }
        let is_there =
            |ground: &Location| self.slot(ground.position).distance(slot) <= self.body.radius() * 0.1;
        let ground = query.locate(self.body, point).ok().filter(is_there)?;
        with_search(Planner::Throng, |search| {
            search.begin(query.nav, self.middle, ground, query.filter(), &[]);
            (search.advance(query.nav, WAY_ROUND.0).status == Some(PathStatus::Complete)).then_some(())?;
            let ends = search.corners().iter().map(|corner| corner.position);
            let length = length_through(self.middle.position, ends);
            (length <= slot.length() * WAY_ROUND.1 + self.pitch * WAY_ROUND.2).then_some(ground.position)
        })
    }

    /// Points of the ground round the middle, on a lattice through `anchor`, in the order of their distance as far as
    /// walls allow.
    fn free_ground(&self, anchor: Vec2) -> impl Iterator<Item = Vec3> {
        let step = self.pitch * 0.5;
        let origin = anchor - (anchor / step).round() * step;
        let (mut found, mut seen) = (vec![(self.middle, [0, 0])], HashSet::from([[0, 0]]));
        let mut open = BinaryHeap::from([Reverse((0_i64, 0))]);
        std::iter::from_fn(move || {
            let (from, [x, y]) = found[open.pop()?.0.1];
            for cell in [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1_i32]] {
                let slot = origin + Vec2::new(cell[0] as f32, cell[1] as f32) * step;
                let end =
                    || self.query.slide(self.body, from, self.body.flatten(self.point(slot) - from.position));
                if !seen.contains(&cell)
                    && let Some(end) =
                        end().filter(|end| self.slot(end.position).distance(slot) <= step * 0.75)
                {
                    seen.insert(cell);
                    open.push(Reverse((cell.iter().map(|&part| i64::from(part).pow(2)).sum(), found.len())));
                    found.push((end, cell));
                }
            }
            Some(from.position)
        })
    }

    /// The ground for each of `slots`. Those for whom there is no room at all get the middle, and gather round that.
    pub fn places(&self, slots: &[Vec2], radii: &[f32]) -> Vec<Vec3> {
        let mut taken = Taken(radii.iter().copied().fold(0.0, max) * 2.0 + self.gap, HashMap::new());
        let mut order: Vec<_> = (0..slots.len()).collect();
        order.sort_by(|&a, &b| {
            radii[b]
                .total_cmp(&radii[a])
                .then(slots[a].length_squared().total_cmp(&slots[b].length_squared()))
        });
        let (mut places, anchor) = (vec![self.middle.position; slots.len()], slots[order[order.len() - 1]]);
        order.retain(|&index| {
            let ground = self.ground(slots[index]).filter(|_| taken.take(slots[index], radii[index], 0.0));
            ground.map(|ground| places[index] = ground).is_none()
        });
        let (mut source, mut tried) = (self.free_ground(anchor).take(slots.len() * MOST_TRIES), Vec::new());
        let (mut next, mut size) = (0, f32::MAX);
        for index in order {
            // What was too small for the last may do for a much smaller one.
            if radii[index] < size * 0.8 {
                (next, size) = (0, radii[index]);
            }
            while let Some(point) =
                tried.get(next).copied().or_else(|| source.next().inspect(|&point| tried.push(point)))
            {
                next += 1;
                if taken.take(self.slot(point), radii[index], self.gap) {
                    places[index] = point;
                    break;
                }
            }
        }
        places
    }
}
