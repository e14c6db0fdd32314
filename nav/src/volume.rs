//! Convex solids that cut or mark a mesh.

use glam::{Vec2, Vec3};

use crate::codec::fields;
use crate::error::{InvalidValue, require, valid_point, valid_pose};
use crate::limits::MAX_OUTLINE_CORNERS;
use crate::math::{convex_hull, cross, flat, raised, ring};
use crate::{Bounds, Pose};

/// A box, cylinder or convex outline with a height: the shape of a carver, a baked obstacle or a
/// modifier volume. Sizes are in metres, and are checked where the volume is used.
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    /// Round the pose's origin, in its plane.
    pub(crate) outline: Vec<Vec2>,
    pub(crate) half_height: f32,
    pub(crate) pose: Pose,
}

fields!(Volume { outline, half_height, pose });

impl Volume {
    /// A box from its centre and its full size.
    pub fn cuboid(center: impl Into<Vec3>, size: impl Into<Vec3>) -> Self {
        let half = size.into() * 0.5;
        let outline = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        let outline = outline.map(|(x, z)| Vec2::new(x * half.x, z * half.z)).to_vec();
        let half_height = if half.x < 0.0 || half.z < 0.0 { -half.y.abs() - 1.0 } else { half.y };
        Self { outline, half_height, pose: Pose::at(center) }
    }

    /// A box from its lowest and highest corners.
    pub fn from_corners(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        let (min, max) = (min.into(), max.into());
        Self::cuboid((min + max) * 0.5, max - min)
    }

    /// An upright cylinder from its centre, halfway up. It stands as the twelve-sided prism round it.
    pub fn cylinder(center: impl Into<Vec3>, radius: f32, height: f32) -> Self {
        const TAN_15: f32 = 0.267_949_2;
        let mut quarter = [Vec2::new(1.0, TAN_15), Vec2::splat(1.0 - TAN_15), Vec2::new(TAN_15, 1.0)];
        let mut outline = Vec::new();
        for _ in 0..4 {
            outline.extend(quarter.map(|corner| corner * radius));
            quarter = quarter.map(Vec2::perp);
        }
        let half_height = if radius < 0.0 { radius } else { height * 0.5 };
        Self { outline, half_height, pose: Pose::at(center) }
    }

    /// A convex outline, in either winding, that rises `height` above its lowest point.
    pub fn outline(points: impl IntoIterator<Item = impl Into<Vec3>>, height: f32) -> Self {
        let points: Vec<Vec3> = points.into_iter().map(Into::into).collect();
        let bounds = Bounds::of(points.iter().copied());
        let center = flat(bounds.min + bounds.max) * 0.5;
        let half_height = if points.iter().all(|point| point.is_finite()) { height * 0.5 } else { f32::NAN };
        let outline = points.iter().map(|&point| flat(point) - center).collect();
        Self { outline, half_height, pose: Pose::at(raised(center, bounds.min.y + half_height)) }
    }

    /// Turns the volume about its centre by a `Quat`, or its `[x, y, z, w]`.
    #[must_use]
    pub fn with_rotation(mut self, rotation: impl Into<[f32; 4]>) -> Self {
        self.pose = self.pose.with_rotation(rotation);
        self
    }

    /// Moves and turns the volume.
    #[must_use]
    pub fn with_pose(mut self, pose: Pose) -> Self {
        self.pose = pose;
        self
    }

    /// The volume's centre and rotation.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// The box round the volume.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners())
    }

    pub(crate) fn scaled(mut self, scale: f32) -> Self {
        self.outline.iter_mut().for_each(|corner| *corner *= scale);
        self.half_height *= scale;
        self.pose.position *= scale;
        self
    }

    pub(crate) fn corners(&self) -> impl Iterator<Item = Vec3> {
        let (frame, half) = (self.pose.frame(), self.half_height);
        self.outline.iter().flat_map(move |&corner| [-half, half].map(|y| frame.world(raised(corner, y))))
    }

    /// A point and the outward normal of each face.
    pub(crate) fn faces(&self) -> Vec<(Vec3, Vec3)> {
        let frame = self.pose.frame();
        let hull = convex_hull(self.outline.clone(), 0.0);
        let sides = ring(&hull).map(|(&a, &b)| (raised(a, 0.0), raised(crate::math::outward(a, b), 0.0)));
        let caps = [Vec3::Y, Vec3::NEG_Y].map(|normal| (normal * self.half_height, normal));
        sides.chain(caps).map(|(point, normal)| (frame.world(point), frame.world_vector(normal))).collect()
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        let count = self.outline.len();
        let allowed = format_args!("from 3 to {MAX_OUTLINE_CORNERS}");
        require((3..=MAX_OUTLINE_CORNERS).contains(&count), "the number of outline corners", count, allowed)?;
        let size = if self.half_height.is_nan() { "not a number" } else { "negative" };
        require(self.half_height >= 0.0, "the volume's size", format_args!("{size}"), "zero or more")?;
        valid_pose(&self.pose)?;
        self.corners().try_for_each(|corner| valid_point("a corner of the volume", corner))?;
        // Concave outlines are refused, since their hull would silently cut more than was asked for.
        let turn = |i: usize| {
            let [a, b, c] = [i, i + 1, i + 2].map(|i| self.outline[i % count]);
            cross((b - a).normalize_or_zero(), (c - b).normalize_or_zero())
        };
        let convex = (0..count).all(|i| turn(i) > -0.01) || (0..count).all(|i| turn(i) < 0.01);
        require(convex, "the outline", format_args!("concave"), "convex: split it into several volumes")
    }
}
