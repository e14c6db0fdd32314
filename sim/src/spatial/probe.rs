//! The shapes that are looked for, each tested against eight boxes or points at a time.

use glam::Vec3;
use wide::f32x8;

pub(crate) type Eight = [f32x8; 3];

pub(crate) trait Probe {
    /// A bit for each box that it may touch.
    fn touches(&self, low: &Eight, high: &Eight) -> u32;

    /// A bit for each point that it holds.
    #[inline(always)]
    fn holds(&self, points: &Eight) -> u32 {
        self.touches(points, points)
    }
}

fn splat(point: Vec3) -> Eight {
    point.to_array().map(f32x8::splat)
}

#[inline(always)]
fn length_squared([x, y, z]: Eight) -> f32x8 {
    x * x + y * y + z * z
}

/// All within a distance of a box, which is a point unless it is [widened](Self::round).
#[derive(Clone, Copy)]
pub(crate) struct Ball {
    low: Eight,
    high: Eight,
    /// The largest square whose root is within the distance, or below zero if there is none.
    pub squared: f32,
}

impl Ball {
    pub fn new(centre: Vec3, distance: f32) -> Self {
        let mut squared =
            if distance >= 0.0 && centre.is_finite() { (distance * distance).min(f32::MAX) } else { -1.0 };
        while squared.sqrt() > distance {
            squared = squared.next_down();
        }
        while squared < f32::MAX && squared.next_up().sqrt() <= distance {
            squared = squared.next_up();
        }
        Self { low: splat(centre), high: splat(centre), squared }
    }

    /// The same distance round another box.
    #[inline(always)]
    pub fn round(self, low: Vec3, high: Vec3) -> Self {
        Self { low: splat(low), high: splat(high), ..self }
    }

    /// The squares of the distances to eight boxes.
    #[inline(always)]
    pub fn squares_to_boxes(&self, low: &Eight, high: &Eight) -> f32x8 {
        let gap = |axis: usize| {
            (low[axis] - self.high[axis]).fast_max(self.low[axis] - high[axis]).fast_max(f32x8::ZERO)
        };
        length_squared([gap(0), gap(1), gap(2)])
    }

    /// The squares of the distances from its centre to eight points.
    #[inline(always)]
    pub fn squares_to_points(&self, points: &Eight) -> f32x8 {
        length_squared([points[0] - self.low[0], points[1] - self.low[1], points[2] - self.low[2]])
    }
}

impl Probe for Ball {
    #[inline(always)]
    fn touches(&self, low: &Eight, high: &Eight) -> u32 {
        self.squares_to_boxes(low, high).simd_le(f32x8::splat(self.squared)).to_bitmask()
    }

    #[inline(always)]
    fn holds(&self, points: &Eight) -> u32 {
        self.squares_to_points(points).simd_le(f32x8::splat(self.squared)).to_bitmask()
    }
}

pub(crate) struct Cuboid(Eight, Eight);

impl Cuboid {
    pub fn new(low: Vec3, high: Vec3) -> Self {
        Self(splat(low), splat(high))
    }
}

impl Probe for Cuboid {
    #[inline(always)]
    fn touches(&self, low: &Eight, high: &Eight) -> u32 {
        let overlaps = |axis: usize| low[axis].simd_le(self.1[axis]) & high[axis].simd_ge(self.0[axis]);
        (overlaps(0) & overlaps(1) & overlaps(2)).to_bitmask()
    }
}

/// All that a segment may come within a margin of, along each axis.
pub(crate) struct Ray {
    origin: Eight,
    /// One over each part of its unit direction.
    rates: Eight,
    length: f32x8,
    margin: f32x8,
}

impl Ray {
    pub fn new(origin: Vec3, direction: Vec3, length: f32, margin: f32) -> Self {
        let rates = direction.map(|part| 1.0 / part.abs().max(1e-20).copysign(part));
        // Far from the origin, rounding is more than the margin.
        let margin = margin * 1.001 + origin.abs().max_element() * 1e-6;
        Self { origin: splat(origin), rates: splat(rates), length: length.into(), margin: margin.into() }
    }
}

impl Probe for Ray {
    #[inline(always)]
    fn touches(&self, low: &Eight, high: &Eight) -> u32 {
        let (mut enters, mut leaves) = (f32x8::ZERO, self.length);
        for axis in 0..3 {
            let near = (low[axis] - self.margin - self.origin[axis]) * self.rates[axis];
            let far = (high[axis] + self.margin - self.origin[axis]) * self.rates[axis];
            (enters, leaves) = (enters.fast_max(near.fast_min(far)), leaves.fast_min(near.fast_max(far)));
        }
        enters.simd_le(leaves * 1.000_01).to_bitmask()
    }
}
