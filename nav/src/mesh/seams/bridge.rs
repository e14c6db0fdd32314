//! The strips of ground between the rims of pieces, which their bakes have left out.

use glam::Vec3;

use crate::Bounds;
use crate::data::{Corners, Face, Floor, Heights, MAX_CORNERS, RimEdge};
use crate::math::{convex_hull, cross, flat, magnitude, max, min, ring, weld_distance};

/// The cosine between the normals of two edges that face each other, at most.
const FACING: f32 = -0.7;

/// Metres by which a way across may lead aside for each that it leads ahead. That closes the wedges where a rim bends.
const SKEW: f32 = 0.3;

/// What two surfaces agree on.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The widest crack and the highest step, in metres.
    pub margin: f32,
    pub step: f32,
}

/// An end of a bridge. Where three or four pieces meet, these are bridged in turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rung {
    pub edge: RimEdge,
    /// The slots of the surfaces that the bridge joins.
    pub between: [u32; 2],
}

/// Convex as seen from above.
pub(super) struct Bridge {
    corners: Vec<Vec3>,
    area: u8,
}

impl Bridge {
    /// Over the stretch along which the ground beyond two edges meets, if it does.
    pub fn between(one: &RimEdge, two: &RimEdge, limits: Limits) -> Option<Self> {
        if one.normal().dot(two.normal()) > FACING {
            return None;
        }
        let rounding = 8.0 * weld_distance(magnitude(flat(one.ends[0])));
        let (reach, mut points, mut widest) =
            (one.depth + two.depth + limits.margin + rounding, Vec::new(), 0.0);
        for (from, to) in [(one, two), (two, one)] {
            for end in from.ends {
                let span = flat(to.ends[1] - to.ends[0]);
                let near = to.at(span.dot(flat(end - to.ends[0])) / span.length_squared());
                let (gap, aside) = (to.normal().dot(flat(end - near)), cross(to.normal(), flat(end - near)));
                let step = end.y - near.y + (from.rise - to.rise) * gap * 0.5;
                let is_across =
                    (-to.depth..=reach).contains(&gap) && aside.abs() <= gap.abs() * SKEW + rounding;
                if is_across && step.abs() <= limits.step {
                    points.extend([end, near]);
                    widest = max(widest, gap);
                }
            }
        }
        Self::round(&points, one.area.max(two.area)).filter(|_| widest > 0.0)
    }

    pub fn round(points: &[Vec3], area: u8) -> Option<Self> {
        let weld = weld_distance(magnitude(flat(*points.first()?)));
        let hull = convex_hull(points.iter().map(|&point| flat(point)).collect(), weld * 0.25);
        let raise = |corner| points.iter().copied().find(|&point| flat(point) == corner);
        (hull.len() >= 3).then(|| Self { corners: hull.into_iter().filter_map(raise).collect(), area })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners.iter().copied())
    }

    /// Each is a plane.
    pub fn faces(&self) -> Vec<Face> {
        let plane = |corners: &[Vec3]| {
            let mut face = Heights::default().face(Corners::from_slice(corners), self.area, &[]);
            (corners.len() <= MAX_CORNERS && matches!(face.floor, Floor::Plane(_)) && face.tidy())
                .then_some(face)
        };
        let fan =
            || self.corners[1..].windows(2).filter_map(|pair| plane(&[self.corners[0], pair[0], pair[1]]));
        plane(&self.corners).map_or_else(|| fan().collect(), |face| vec![face])
    }

    /// The sides that lead across from `one` to `two`, the edges that it is between.
    pub fn ends(&self, [one, two]: [&RimEdge; 2], radius: f32, voxel: f32) -> impl Iterator<Item = RimEdge> {
        // Voxels also round a corner off.
        let depth = max(one.depth, two.depth);
        let depth = depth + min(max(depth - radius, 0.0), voxel) * 2.0;
        let rise = (one.ends[1].y - one.ends[0].y) / one.length();
        let sides =
            ring(&self.corners).map(move |(&a, &b)| RimEdge { ends: [a, b], depth, rise, area: self.area });
        sides.filter_map(|side| {
            let along = side.normal().dot(one.normal().perp());
            (along.abs() > -FACING).then_some(RimEdge { rise: side.rise * along, ..side })
        })
    }
}
