//! Where a ray in three dimensions meets the mesh.
//!
//! Distances along the ray are `f64`, so that a camera far away loses no precision at the ground.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::NavMeshHit;
use crate::ids::Place;
use crate::math::{flat, ring};
use crate::mesh::Surface;
use crate::{Bounds, NavMesh, NavMeshQueryFilter};

/// The most heights that are looked up across one uneven polygon.
const MAX_SAMPLES: f64 = 4096.0;
/// Enough to narrow the longest polygon down to the precision of its corners.
const HALVINGS: usize = 32;

/// A ray in a surface's space. `direction` is a unit vector.
struct Ray {
    origin: DVec3,
    direction: DVec3,
}

/// The first and last metre of a stretch of a ray.
type Span = (f64, f64);

impl Ray {
    fn at(&self, distance: f64) -> Vec3 {
        (self.origin + self.direction * distance).as_vec3()
    }

    /// The part of the first `limit` metres that is inside a box.
    fn within(&self, bounds: Bounds, limit: f64) -> Option<Span> {
        let (mut near, mut far) = (0.0, limit);
        for axis in 0..3 {
            let [low, high] = [bounds.min, bounds.max].map(|end| f64::from(end[axis]) - self.origin[axis]);
            (near, far) = narrowed((near, far), (low, high), self.direction[axis])?;
        }
        Some((near, far))
    }
}

/// The part of a span in which a value that starts at 0, and grows by `rate` a metre, is within a range.
fn narrowed((near, far): Span, (low, high): (f64, f64), rate: f64) -> Option<Span> {
    if rate == 0.0 {
        return (low <= 0.0 && high >= 0.0).then_some((near, far));
    }
    let (enters, leaves) = if rate > 0.0 { (low / rate, high / rate) } else { (high / rate, low / rate) };
    Some((near.max(enters), far.min(leaves))).filter(|(near, far)| near <= far)
}

impl NavMesh {
    /// The first point at which a ray in three dimensions, such as a click from a camera, meets the
    /// mesh within `max_distance` metres, which may be infinite. `direction` may have any length.
    ///
    /// The ray meets the mesh from above or below, and at the riser of a step. It passes through
    /// holes, through areas and surfaces that the filter forbids, and through the level's own walls
    /// and roofs. On uneven ground it may miss a crest that it cuts for less than half a voxel.
    /// A zero direction, or an origin or direction that is not finite, finds nothing.
    pub fn pick(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        max_distance: f32,
        filter: &NavMeshQueryFilter,
    ) -> Option<NavMeshHit> {
        let (origin, direction) = (origin.into(), direction.into().as_dvec3().try_normalize()?);
        if !(origin.is_finite() && max_distance >= 0.0) {
            return None;
        }
        let (mut limit, mut found) = (f64::from(max_distance), None);
        for surface in self.surfaces_for(filter) {
            let to_local = surface.frame.axes.as_dmat3().transpose();
            let offset = origin.as_dvec3() - surface.frame.origin.as_dvec3();
            let ray = Ray { origin: to_local * offset, direction: to_local * direction };
            for slot in surface.entries.iter().map(|entry| entry.slot) {
                let tile = &self.tiles[slot as usize];
                let Some(shape) = tile.shape.as_ref().filter(|shape| !shape.faces.is_empty()) else {
                    continue;
                };
                // A riser reaches a step below its polygon.
                let margin = Vec3::Y * surface.settings().step() + tile.tolerance;
                let Some((near, far)) = ray.within(shape.bounds.grown(margin), limit) else { continue };
                let shadow = Bounds::of([ray.at(near), ray.at(far)]).grown(margin);
                for index in shape.cells.within(flat(shadow.min), flat(shadow.max)) {
                    let at = Place { tile: slot, polygon: index as u32 };
                    let span = ray.within(shape.boxes[index].grown(margin), limit);
                    let span = span.filter(|_| filter.allows(self.area(at)));
                    if let Some(distance) = span.and_then(|span| self.meet_polygon(surface, at, &ray, span)) {
                        (limit, found) = (distance, Some((at, flat(ray.at(distance)))));
                    }
                }
            }
        }
        let hit =
            found.map(|(at, point)| self.hit(origin, at, self.tile(at).nearest(at.polygon, point), None));
        hit.filter(|hit| hit.distance <= max_distance)
    }

    /// How far along the ray, within `span`, it first meets a polygon or a riser that leads up to it.
    fn meet_polygon(&self, surface: &Surface, at: Place, ray: &Ray, span: Span) -> Option<f64> {
        let tile = self.tile(at);
        let tolerance = f64::from(tile.tolerance);
        let [start, course] = [ray.origin, ray.direction].map(|vector| DVec2::new(vector.x, vector.z));
        let (heading, rate) = (course.try_normalize().unwrap_or(DVec2::X), course.length());
        let seen = |corner: Vec2| {
            let offset = corner.as_dvec2() - start;
            (heading.dot(offset), heading.perp_dot(offset))
        };
        let clearance = |at: Place, distance: f64| {
            let point = ray.at(distance);
            point.y - self.tile(at).height(at.polygon, flat(point))
        };

        // Where the ray's shadow enters and leaves the outline, in metres along that shadow.
        let (mut enters, mut leaves) = (f64::INFINITY, f64::NEG_INFINITY);
        let mut riser = None;
        for (edge, next) in ring(self.edges(at)) {
            let ((along_a, side_a), (along_b, side_b)) = (seen(edge.a), seen(next.a));
            if side_a.abs() <= tolerance {
                (enters, leaves) = (enters.min(along_a), leaves.max(along_a));
            }
            if (side_a > 0.0) != (side_b > 0.0) {
                let along = along_a + (along_b - along_a) * side_a / (side_a - side_b);
                (enters, leaves) = (enters.min(along), leaves.max(along));
                let distance = along / rate;
                let is_riser = edge.to != Place::NONE
                    && (span.0..=riser.unwrap_or(span.1)).contains(&distance)
                    && clearance(at, distance) <= 0.0
                    && clearance(edge.to, distance) >= 0.0;
                riser = is_riser.then_some(distance).or(riser);
            }
        }
        let span = (span.0, riser.unwrap_or(span.1));
        let meet = |margin: f64| {
            let (near, far) = narrowed(span, (enters - margin, leaves + margin), rate)?;
            let uneven = tile.polygons[at.polygon as usize].uneven;
            let voxels = (far - near) * rate / f64::from(surface.settings().voxel_width());
            let samples = if uneven { (2.0 * voxels).ceil().clamp(1.0, MAX_SAMPLES) } else { 1.0 };
            first_zero((near, far), samples as u32, tile.tolerance, |distance| clearance(at, distance))
        };
        // Just outside its outline, a height mesh can already have the height of the next stair.
        let ground = meet(tolerance).or_else(|| surface.settings().height_mesh.then(|| meet(-tolerance))?);
        ground.or(riser)
    }
}

/// Where `value` first changes its sign, looking at evenly spaced points. At the start of the span,
/// anything within `tolerance` counts as zero.
fn first_zero((near, far): Span, samples: u32, tolerance: f32, value: impl Fn(f64) -> f32) -> Option<f64> {
    let first = value(near);
    if first.abs() <= tolerance {
        return Some(near);
    }
    let is_past = |distance: f64| value(distance) * first.signum() <= 0.0;
    let sample = |index: u32| near + (far - near) * f64::from(index) / f64::from(samples);
    let index = (1..=samples).find(|&index| is_past(sample(index)))?;
    let (mut before, mut past) = (sample(index - 1), sample(index));
    for _ in 0..HALVINGS {
        let middle = (before + past) * 0.5;
        *(if is_past(middle) { &mut past } else { &mut before }) = middle;
    }
    Some(past)
}
