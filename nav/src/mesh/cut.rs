//! Cutting convex volumes out of polygons, for carvers, baked obstacles and modifier volumes.

use glam::{Vec2, Vec3};

use crate::codec::fields;
use crate::data::{Corners, Face, Floor, Heights, MAX_CORNERS};
use crate::level::Effect;
use crate::math::{clip, convex_hull, flat, magnitude, outward, raised, ring, round_corner, weld_distance};
use crate::space::Frame;
use crate::{Bounds, NavMeshBuildSettings, Volume, area};

/// A volume as it affects one surface, in that surface's space.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cutter {
    outline: Vec<Vec2>,
    /// Its heights are those between which the mesh is affected.
    pub bounds: Bounds,
    /// A point and the outward normal of further sides, which need not be upright.
    slants: Vec<(Vec3, Vec3)>,
    /// What the inside becomes; `None` for a hole.
    area: Option<u8>,
}

fields!(Cutter { outline, bounds, slants, area });

impl Cutter {
    /// `None` if the volume covers no area.
    pub fn new(
        volume: &Volume,
        effect: Effect,
        surface: &Frame,
        settings: &NavMeshBuildSettings,
    ) -> Option<Self> {
        let corners: Vec<Vec3> = volume.corners().map(|corner| surface.local(corner)).collect();
        let solid = Bounds::of(corners.iter().copied());
        let weld = weld_distance(magnitude(flat(solid.min)));
        let mut outline = convex_hull(corners.into_iter().map(flat).collect(), weld);
        let area = match effect {
            Effect::SetArea(area) if area != area::NOT_WALKABLE => Some(area),
            _ => None,
        };
        if area.is_none() && effect != Effect::Cutout && settings.radius > 0.0 {
            outline = grown(&outline, settings.radius, weld);
        }
        // The mesh floats up to a voxel above the ground that the volume was placed on.
        let (lift, slack) = (settings.lift(), settings.voxel_height() * 1.01);
        let marks = matches!(effect, Effect::SetArea(_));
        let low =
            if marks { solid.min.y + lift - slack } else { solid.min.y + lift - settings.height + 1e-3 };
        let high = solid.max.y + if marks { slack } else { lift + slack };
        let bounds =
            Bounds::of(outline.iter().flat_map(|&corner| [raised(corner, low), raised(corner, high)]));
        let faces = if area.is_some() { volume.faces() } else { Vec::new() };
        let slants = faces.into_iter().filter_map(|(point, normal)| {
            let normal = surface.local_vector(normal);
            let rise = if normal.y > 0.0 { slack } else { lift - slack };
            (normal.y.abs() > 1e-3).then(|| (surface.local(point) + Vec3::Y * rise, normal))
        });
        (outline.len() >= 3).then(|| Self { outline, bounds, slants: slants.collect(), area })
    }

    /// Cuts exactly a face's outline, at any height.
    pub(super) fn of_face(face: &Face) -> Self {
        let outline = face.corners.iter().map(|&corner| flat(corner)).collect();
        Self { outline, bounds: face.bounds().grown(Vec3::Y * 1e6), slants: Vec::new(), area: None }
    }

    /// Whether a saved carver's cut is one that [`new`](Self::new) could have made.
    pub fn is_valid_hole(&self) -> bool {
        let near = |point: Vec3| crate::space::in_range(point * 0.2);
        let corners_fit = self.outline.iter().all(|&corner| near(raised(corner, 0.0)));
        let plain = self.slants.is_empty() && self.area.is_none();
        plain && self.outline.len() >= 3 && corners_fit && near(self.bounds.min) && near(self.bounds.max)
    }

    /// Whether a point of the mesh is in the hole.
    pub fn covers(&self, point: Vec3) -> bool {
        self.bounds.contains(point)
            && ring(&self.outline).all(|(&a, &b)| outward(a, b).dot(flat(point) - a) <= 0.0)
    }

    pub fn apply(&self, faces: &mut Vec<Face>, heights: &Heights) {
        let mut added = Vec::new();
        let column = self.bounds.grown(Vec3::Y * 1e6);
        faces.retain(|face| {
            let affected = self.area != Some(face.area) && column.intersects(&face.bounds());
            let pieces = affected.then(|| self.split(face, heights)).flatten();
            pieces.map(|pieces| added.extend(pieces)).is_none()
        });
        faces.append(&mut added);
    }

    /// What replaces the face, or `None` if it is untouched.
    pub(super) fn split(&self, face: &Face, heights: &Heights) -> Option<Vec<Face>> {
        let weld = weld_distance(magnitude(flat(face.corners[0])));
        let mut sides: Vec<(Vec3, Vec3)> =
            ring(&self.outline).map(|(&a, &b)| (raised(a, 0.0), raised(outward(a, b), 0.0))).collect();
        // Long sides first leaves fewer and fatter pieces.
        let lengths: Vec<f32> = ring(&self.outline).map(|(a, b)| a.distance_squared(*b)).collect();
        let mut order: Vec<usize> = (0..sides.len()).collect();
        order.sort_by(|&a, &b| lengths[b].total_cmp(&lengths[a]));
        sides = order.into_iter().map(|side| sides[side]).collect();
        if matches!(face.floor, Floor::Plane(slope) if slope != Vec2::ZERO || !self.slants.is_empty()) {
            sides.extend([(self.bounds.min, Vec3::NEG_Y), (self.bounds.max, Vec3::Y)]);
            sides.extend(&self.slants);
        }

        let mut inside = face.corners.clone();
        let mut outside: Vec<Corners> = Vec::new();
        for (point, normal) in sides {
            // Corners that all but lie on the side count as on it, so that no sliver is cut off.
            let distance =
                |corner: Vec3| Some(normal.dot(corner - point)).filter(|d| d.abs() > weld).unwrap_or(0.0);
            if inside.iter().all(|&corner| distance(corner) >= 0.0) {
                return None;
            }
            if inside.iter().any(|&corner| distance(corner) > 0.0) {
                outside.push(clip(&inside, |corner| -distance(corner)));
                inside = clip(&inside, distance);
            }
        }
        let middle = inside.iter().map(|&corner| flat(corner)).sum::<Vec2>() / inside.len() as f32;
        let samples = inside.iter().map(|&corner| flat(corner)).chain([middle]);
        let reach = Bounds::of(samples.map(|point| raised(point, face.height(heights, point))));
        if reach.max.y < self.bounds.min.y || reach.min.y > self.bounds.max.y {
            return None;
        }

        let kept = outside
            .into_iter()
            .map(|corners| (corners, face.area))
            .chain(self.area.map(|area| (inside, area)));
        let mut pieces = Vec::new();
        kept.for_each(|(corners, area)| add_pieces(face, heights, corners, area, &mut pieces));
        Some(pieces)
    }
}

/// Adds the part of `face` that has these corners to `pieces`, as one face or several.
pub(super) fn add_pieces(
    face: &Face,
    heights: &Heights,
    mut corners: Corners,
    area: u8,
    pieces: &mut Vec<Face>,
) {
    for corner in corners.iter_mut().filter(|corner| !face.corners.contains(corner)) {
        corner.y = face.height(heights, flat(*corner));
    }
    let mut keep = |corners: Corners| {
        let mut piece = Face { corners, area, floor: face.floor };
        if piece.tidy() {
            pieces.push(piece);
        }
    };
    while corners.len() > MAX_CORNERS {
        keep(Corners::from_slice(&corners[..MAX_CORNERS - 1]));
        corners.drain(1..MAX_CORNERS - 2);
    }
    keep(corners);
}

/// A convex outline, a segment or a point, grown by `radius` all round.
fn grown(outline: &[Vec2], radius: f32, weld: f32) -> Vec<Vec2> {
    let (corners, normals): (Vec<Vec2>, Vec<Vec2>) = match *outline {
        [a] | [a, _] if a.distance(outline[outline.len() - 1]) <= weld => {
            (vec![a, a], vec![Vec2::X, Vec2::NEG_X])
        }
        _ => ring(outline).map(|(&a, &b)| (b, outward(a, b))).unzip(),
    };
    let mut points = Vec::new();
    for (corner, (&from, &to)) in corners.into_iter().zip(ring(&normals)) {
        round_corner(from, to, from.perp(), &mut |offset| points.push(corner + offset * radius));
    }
    convex_hull(points, weld)
}
