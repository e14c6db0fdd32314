//! Boxes and rigid placements.

use glam::{DAffine3, Mat3, Quat, Vec2, Vec3};

use crate::limits::MAX_COORDINATE;
use crate::math::{max, min};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box with these opposite corners.
    pub fn new(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// Whether the point is inside or on the box.
    #[inline]
    pub fn contains(&self, point: impl Into<Vec3>) -> bool {
        let point = point.into();
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// Whether the two boxes touch.
    #[inline]
    pub fn intersects(&self, other: &Bounds) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub(crate) fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self::new(point, point)))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let pick =
            |a: Vec3, b: Vec3, f: fn(f32, f32) -> f32| Vec3::new(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z));
        Self { min: pick(self.min, other.min, min), max: pick(self.max, other.max, max) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub(crate) fn grown(self, by: Vec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// How far outside the box the point is, along each axis.
    #[inline]
    pub(crate) fn gap(&self, point: Vec3) -> Vec3 {
        let axis = |i: usize| max(max(self.min[i] - point[i], point[i] - self.max[i]), 0.0);
        Vec3::new(axis(0), axis(1), axis(2))
    }

    /// Corner `i` has the high x if bit 0 is set, the high y if bit 1 and the high z if bit 2.
    pub(crate) fn corners(&self) -> [Vec3; 8] {
        let ends = [self.min, self.max];
        std::array::from_fn(|i| Vec3::new(ends[i & 1].x, ends[i >> 1 & 1].y, ends[i >> 2].z))
    }
}

/// A position in metres and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Where the local origin lies in the world.
    pub position: Vec3,
    /// From local to world axes. It need not be normalised.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, unrotated.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// Unrotated, at `position`.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), rotation: Quat::IDENTITY }
    }

    /// Sets the rotation: a `Quat`, or its `[x, y, z, w]`.
    #[must_use]
    pub fn with_rotation(mut self, rotation: impl Into<[f32; 4]>) -> Self {
        self.rotation = Quat::from_array(rotation.into());
        self
    }

    fn rotation_length(&self) -> f32 {
        self.rotation.to_array().iter().map(|part| part * part).sum::<f32>().sqrt()
    }

    pub(crate) fn is_valid(&self) -> bool {
        in_range(self.position) && (1e-3..1e3).contains(&self.rotation_length())
    }

    pub(crate) fn frame(&self) -> Frame {
        let length = self.rotation_length();
        let [x, y, z, w] = self.rotation.to_array().map(|part| part / length);
        let axes = Mat3::from_cols(
            Vec3::new(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)),
            Vec3::new(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)),
            Vec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)),
        );
        Frame { origin: self.position, axes, rotated: axes != Mat3::IDENTITY }
    }

    pub(crate) fn affine(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.frame().axes.as_dmat3(), self.position.as_dvec3())
    }
}

/// False also for NaN.
#[inline]
pub(crate) fn in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

/// A pose made ready for converting points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub origin: Vec3,
    pub axes: Mat3,
    pub rotated: bool,
}

impl Frame {
    #[inline]
    pub fn local_vector(&self, vector: Vec3) -> Vec3 {
        if !self.rotated {
            return vector;
        }
        Vec3::new(self.axes.x_axis.dot(vector), self.axes.y_axis.dot(vector), self.axes.z_axis.dot(vector))
    }

    #[inline]
    pub fn world_vector(&self, vector: Vec3) -> Vec3 {
        if !self.rotated {
            return vector;
        }
        self.axes.x_axis * vector.x + self.axes.y_axis * vector.y + self.axes.z_axis * vector.z
    }

    #[inline]
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.local_vector(point - self.origin)
    }

    #[inline]
    pub fn plan(&self, point: Vec3) -> Vec2 {
        crate::math::flat(self.local(point))
    }

    #[inline]
    pub fn world(&self, point: Vec3) -> Vec3 {
        self.world_vector(point) + self.origin
    }

    #[inline]
    pub fn local_bounds(&self, bounds: Bounds) -> Bounds {
        if self.rotated {
            Bounds::of(bounds.corners().map(|corner| self.local(corner)))
        } else {
            Bounds { min: bounds.min - self.origin, max: bounds.max - self.origin }
        }
    }

    pub fn world_bounds(&self, bounds: Bounds) -> Bounds {
        if bounds.is_empty() { bounds } else { Bounds::of(bounds.corners().map(|corner| self.world(corner))) }
    }
}
