//! The cost of a route in the making, measured along the string as it will be pulled.

use glam::Vec2;

use crate::math::{cross, max, nearest_on_segment};

/// A corner that routes turn round, in a tree of the shortest ways back to where they start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pivot {
    pub point: Vec2,
    /// The cost of getting here, less tolls.
    pub cost: f32,
    parent: u32,
}

/// The funnel at the last edge that a route has crossed: the pivots at that edge's ends, and the
/// last one that the ways to both share. Routes that branch share their pivots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    apex: u32,
    left: u32,
    right: u32,
    /// What jams have added.
    pub toll: f32,
}

/// A point this close to a line, in metres, is on it.
const ON_LINE: f32 = 5e-4;

impl Cone {
    /// A cone that sees all round.
    pub fn at(pivots: &mut Vec<Pivot>, point: Vec2, cost: f32) -> Self {
        let apex = pivots.len() as u32;
        pivots.push(Pivot { point, cost, parent: apex });
        Self { apex, left: apex, right: apex, toll: 0.0 }
    }

    /// The cone after crossing an edge with these ends, over ground that costs `rate` a metre.
    #[inline(always)]
    pub fn through(mut self, pivots: &mut Vec<Pivot>, left: Vec2, right: Vec2, rate: f32) -> Self {
        if pivots[self.left as usize].point.distance_squared(left) > 4.0 * ON_LINE * ON_LINE {
            let own = self.hidden_by(pivots, self.left, 1.0, left);
            if own.is_none() {
                self.apex = self.hidden_by(pivots, self.right, -1.0, left).unwrap_or(self.apex);
            }
            self.left = grow(pivots, own.unwrap_or(self.apex), left, rate);
        }
        if pivots[self.right as usize].point.distance_squared(right) > 4.0 * ON_LINE * ON_LINE {
            let own = self.hidden_by(pivots, self.right, -1.0, right);
            if own.is_none() {
                self.apex = self.hidden_by(pivots, self.left, 1.0, right).unwrap_or(self.apex);
            }
            self.right = grow(pivots, own.unwrap_or(self.apex), right, rate);
        }
        self
    }

    /// The last pivot of one side that the way to a point must turn round. `sign` is 1 on the left.
    #[inline(always)]
    fn hidden_by(&self, pivots: &[Pivot], mut index: u32, sign: f32, point: Vec2) -> Option<u32> {
        while index > self.apex {
            let pivot = &pivots[index as usize];
            let heading = pivot.point - pivots[pivot.parent as usize].point;
            if sign * cross(heading, point - pivot.point) > ON_LINE * (heading.x.abs() + heading.y.abs()) {
                return Some(index);
            }
            index = pivot.parent;
        }
        None
    }

    /// The pivot from which a point on or beyond the last edge is seen.
    #[inline(always)]
    pub fn pivot_for<'a>(&self, pivots: &'a [Pivot], point: Vec2) -> &'a Pivot {
        let (left, right) =
            (self.hidden_by(pivots, self.left, 1.0, point), self.hidden_by(pivots, self.right, -1.0, point));
        let distance = |index: u32| pivots[index as usize].point.distance_squared(point);
        let index = match (left, right) {
            (Some(left), Some(right)) if distance(right) < distance(left) => right,
            _ => left.or(right).unwrap_or(self.apex),
        };
        &pivots[index as usize]
    }

    pub fn apex(&self, pivots: &[Pivot]) -> Vec2 {
        pivots[self.apex as usize].point
    }

    /// The right and the left end of the last edge. Both are the apex until an edge has been crossed.
    #[inline(always)]
    pub fn ends(&self, pivots: &[Pivot]) -> [Vec2; 2] {
        [pivots[self.right as usize].point, pivots[self.left as usize].point]
    }

    /// The costs of the right and the left end of the last edge.
    #[inline(always)]
    pub fn end_costs(&self, pivots: &[Pivot]) -> [f32; 2] {
        [pivots[self.right as usize].cost + self.toll, pivots[self.left as usize].cost + self.toll]
    }

    #[inline(always)]
    pub fn cost_to(&self, pivots: &[Pivot], point: Vec2, rate: f32) -> f32 {
        let pivot = self.pivot_for(pivots, point);
        pivot.cost + self.toll + pivot.point.distance(point) * rate
    }

    /// Where the shortest way to `goal` crosses the last edge.
    #[inline(always)]
    pub fn crossing(&self, pivots: &[Pivot], [left, right]: [Vec2; 2], normal: Vec2, goal: Vec2) -> Vec2 {
        // A goal on the near side is reached by touching the edge and turning back.
        let beyond = normal.dot(goal - right);
        let goal = if beyond < 0.0 { goal - normal * (2.0 * beyond) } else { goal };
        let corner = self.pivot_for(pivots, goal).point;
        let before = max(normal.dot(right - corner), 0.0);
        nearest_on_segment(
            corner + (goal - corner) * (before / max(before + beyond.abs(), 1e-9)),
            right,
            left,
        )
    }
}

#[inline(always)]
fn grow(pivots: &mut Vec<Pivot>, parent: u32, point: Vec2, rate: f32) -> u32 {
    let from = &pivots[parent as usize];
    pivots.push(Pivot { point, cost: from.cost + from.point.distance(point) * rate, parent });
    pivots.len() as u32 - 1
}

/// The point of a segment that makes `rates[0]` × the distance from `from` plus `rates[1]` × the
/// distance to `to` least: where light would cross it.
pub(super) fn refraction(a: Vec2, b: Vec2, from: Vec2, to: Vec2, rates: [f32; 2]) -> Vec2 {
    let span = b - a;
    let slope = |share: f32| {
        let point = a + span * share;
        span.dot((point - from).normalize_or_zero() * rates[0] + (point - to).normalize_or_zero() * rates[1])
    };
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..16 {
        let middle = (low + high) * 0.5;
        *(if slope(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    match (low, high) {
        (0.0, _) => a,
        (_, 1.0) => b,
        _ => a + span * ((low + high) * 0.5),
    }
}
