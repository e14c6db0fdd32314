//! Plane geometry that gives the same bits on every platform.
//!
//! A point of the plane is `(x, z)` of its surface's space. Outlines have positive signed area, so
//! their inside is to the left of each edge.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3};

/// Unlike `f32::min`, this treats -0 and NaN alike on every CPU.
#[inline]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn flat(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

#[inline]
pub(crate) fn raised(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// Positive when `b` points to the left of `a`.
#[inline]
pub(crate) fn cross(a: Vec2, b: Vec2) -> f32 {
    a.x * b.y - a.y * b.x
}

/// Unit normal of the edge from `a` to `b` that points out of its outline.
#[inline]
pub(crate) fn outward(a: Vec2, b: Vec2) -> Vec2 {
    Vec2::new(b.y - a.y, a.x - b.x).normalize_or_zero()
}

/// How far apart, in metres, two points this far from the origin may be and still count as one.
#[inline]
pub(crate) fn weld_distance(magnitude: f32) -> f32 {
    2.5e-4 + magnitude * 2.4e-7
}

#[inline]
pub(crate) fn magnitude(point: Vec2) -> f32 {
    max(point.x.abs(), point.y.abs())
}

#[inline]
pub(crate) fn nearest_on_segment(point: Vec2, a: Vec2, b: Vec2) -> Vec2 {
    let span = b - a;
    let along = (point - a).dot(span);
    let length_squared = span.length_squared();
    // Which it is cannot be foretold.
    let between = a + span * (along / length_squared);
    select_unpredictable(along <= 0.0, a, select_unpredictable(along >= length_squared, b, between))
}

#[inline]
pub(crate) fn segment_distance_squared(point: Vec2, a: Vec2, b: Vec2) -> f32 {
    nearest_on_segment(point, a, b).distance_squared(point)
}

/// Each item with its successor, the last with the first.
#[inline]
pub(crate) fn ring<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    (0..items.len()).map(|i| (&items[i], &items[if i + 1 == items.len() { 0 } else { i + 1 }]))
}

/// Signed area of an outline seen from above, in square metres.
pub(crate) fn plan_area(corners: &[Vec3]) -> f32 {
    let Some(&first) = corners.first() else { return 0.0 };
    ring(corners).map(|(&a, &b)| cross(flat(a - first), flat(b - first))).sum::<f32>() * 0.5
}

/// The part of a convex outline where `distance` is not positive.
pub(crate) fn clip<C: Default + Extend<Vec3>>(corners: &[Vec3], distance: impl Fn(Vec3) -> f32) -> C {
    let mut kept = C::default();
    for (&a, &b) in ring(corners) {
        let (at_a, at_b) = (distance(a), distance(b));
        if at_a <= 0.0 {
            kept.extend([a]);
        }
        // Always from the inner end, so that both outlines on a shared edge get the same point.
        if at_a < 0.0 && at_b > 0.0 {
            kept.extend([a + (b - a) * (at_a / (at_a - at_b))]);
        } else if at_a > 0.0 && at_b < 0.0 {
            kept.extend([b + (a - b) * (at_b / (at_b - at_a))]);
        }
    }
    kept
}

/// Convex hull by Andrew's monotone chain. Points within `weld` of a hull edge are left out.
pub(crate) fn convex_hull(mut points: Vec<Vec2>, weld: f32) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let mut hull: Vec<Vec2> = Vec::new();
    for _ in 0..2 {
        let floor = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[floor..]
                && cross(b - a, point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    let mut i = 0;
    while i < hull.len() && hull.len() > 2 {
        let (before, after) = (hull[(i + hull.len() - 1) % hull.len()], hull[(i + 1) % hull.len()]);
        if segment_distance_squared(hull[i], before, after) <= weld * weld {
            hull.remove(i);
        } else {
            i += 1;
        }
    }
    hull
}

/// Corners of a polygon drawn round the unit arc from normal `from` to normal `to`, each turning by
/// at most 45 degrees. `halfway` is the arc's middle, needed where the normals are opposite.
pub(crate) fn round_corner(from: Vec2, to: Vec2, halfway: Vec2, emit: &mut impl FnMut(Vec2)) {
    let cosine = from.dot(to);
    if cosine > 0.69 {
        emit((from + to) / (1.0 + cosine));
    } else {
        let middle = if cosine > -0.99 { (from + to).normalize() } else { halfway };
        round_corner(from, middle, middle, emit);
        round_corner(middle, to, middle, emit);
    }
}

/// 2^64 over the golden ratio: the step of SplitMix64, whose output function is [`mix`].
pub(crate) const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64: the seeded numbers behind random points.
pub(crate) struct Random(pub u64);

impl Random {
    /// Uniform in `0..1`.
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(GOLDEN_STEP);
        (mix(self.0) >> 11) as f64 / (1u64 << 53) as f64
    }
}

pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Disjoint sets whose representative is always their lowest member.
#[derive(Default)]
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// Adds an item in a set of its own, and returns its number.
    pub fn add(&mut self) -> u32 {
        self.0.push(self.0.len() as u32);
        self.0.len() as u32 - 1
    }

    pub fn find(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Each item's set, numbered from 0 in order of first appearance, and the number of sets.
    pub fn labels(&mut self) -> (Vec<u32>, usize) {
        let mut labels = Vec::with_capacity(self.0.len());
        let mut count = 0;
        for item in 0..self.0.len() as u32 {
            let root = self.find(item);
            labels.push(if root == item { count } else { labels[root as usize] });
            count += u32::from(root == item);
        }
        (labels, count as usize)
    }
}
