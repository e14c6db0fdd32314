//! The cost of a route in the making, measured along the string that will be pulled taut.

use glam::Vec2;

use crate::math::{cross, max};

/// The last corner of a route and the wedge that is in view from it, through all the edges crossed
/// since. It is the funnel algorithm's state, with each side's chain cut to its first corner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    pub apex: Vec2,
    /// The cost of reaching the apex.
    pub cost: f32,
    pub left: Vec2,
    pub right: Vec2,
}

/// Points closer than the root of this, in metres, are one corner.
const SAME: f32 = 1e-6;

impl Cone {
    /// A cone that sees all round.
    pub fn at(apex: Vec2, cost: f32) -> Self {
        Self { apex, cost, left: apex, right: apex }
    }

    /// The cone after crossing an edge with these ends, over ground that costs `rate` a metre.
    #[inline(always)]
    pub fn through(&self, left: Vec2, right: Vec2, rate: f32) -> Self {
        let Self { apex, cost, .. } = *self;
        let (to_left, to_right) = (self.left - apex, self.right - apex);
        let (new_left, new_right) = (left - apex, right - apex);
        let (has_left, has_right) = (to_left.length_squared() > SAME, to_right.length_squared() > SAME);
        if !(has_left && has_right) {
            return Self { apex, cost, left, right };
        }
        let (narrows_left, narrows_right) =
            (cross(to_left, new_left) <= 0.0, cross(to_right, new_right) >= 0.0);
        if narrows_left && cross(to_right, new_left) < 0.0 {
            Self { apex: self.right, cost: cost + to_right.length() * rate, left, right }
        } else if narrows_right && cross(to_left, new_right) > 0.0 {
            Self { apex: self.left, cost: cost + to_left.length() * rate, left, right }
        } else {
            let (left, right) =
                (if narrows_left { left } else { self.left }, if narrows_right { right } else { self.right });
            Self { apex, cost, left, right }
        }
    }

    /// The corner from which a point beyond the last edge is seen, and the cost of reaching it.
    #[inline(always)]
    pub fn corner_for(&self, point: Vec2, rate: f32) -> (Vec2, f32) {
        let (to_left, to_right, to_point) =
            (self.left - self.apex, self.right - self.apex, point - self.apex);
        if to_left.length_squared() <= SAME || to_right.length_squared() <= SAME {
            return (self.apex, self.cost);
        }
        let (past_left, past_right) = (cross(to_left, to_point) > 0.0, cross(to_right, to_point) < 0.0);
        if past_left
            && (!past_right || self.left.distance_squared(point) < self.right.distance_squared(point))
        {
            (self.left, self.cost + to_left.length() * rate)
        } else if past_right {
            (self.right, self.cost + to_right.length() * rate)
        } else {
            (self.apex, self.cost)
        }
    }

    #[inline(always)]
    pub fn cost_to(&self, point: Vec2, rate: f32) -> f32 {
        let (corner, cost) = self.corner_for(point, rate);
        cost + corner.distance(point) * rate
    }

    /// Where the shortest way to `goal` crosses the edge just passed.
    #[inline(always)]
    pub fn crossing(&self, left: Vec2, right: Vec2, normal: Vec2, goal: Vec2) -> Vec2 {
        // A goal on the near side is reached by touching the edge and turning back.
        let beyond = normal.dot(goal - right);
        let goal = if beyond < 0.0 { goal - normal * (2.0 * beyond) } else { goal };
        let (corner, _) = self.corner_for(goal, 0.0);
        let before = max(normal.dot(right - corner), 0.0);
        let point = corner + (goal - corner) * (before / max(before + beyond.abs(), 1e-9));
        crate::math::nearest_on_segment(point, right, left)
    }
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
