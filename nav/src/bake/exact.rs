//! Tiles that hold only level floors and upright boxes are baked from their outlines, without
//! voxels. Doors then keep their width and walls their line, and the bake is far quicker.

use std::collections::BTreeMap;

use glam::{DVec2, Vec2, Vec3};

use super::gather::{Kind, Part, TileInput};
use super::lattice::{self, Outline, Point};
use super::outline::{POCKET_DEPTH, divide, shrink, straighten};
use crate::data::{Face, Floor};
use crate::math::{convex_hull, flat, outward, ring};
use crate::{Bounds, NavMeshBuildSettings, area};

/// Heights closer than this, in metres, are the same.
const LEVEL: f32 = 2e-4;
/// The lattice's step, in metres, is at most this.
const FINEST_STEP: f64 = 5e-5;
/// Solids are compared in pairs, so a tile with more of them is quicker to voxelise.
const MAX_SLABS: usize = 2048;

/// What one source puts into the tile at one height: an upright prism, perhaps of no thickness.
struct Slab {
    outlines: Vec<Outline>,
    /// Convex, and round all the outlines.
    hull: Vec<Vec2>,
    bounds: Bounds,
    area: u8,
    kind: Kind,
}

/// The tile's own whole-number coordinates.
struct Lattice {
    unit: f64,
    /// Of the tile's low corner, in steps from the surface's origin.
    corner: DVec2,
    side: i32,
    /// To a voxel.
    steps: f64,
    /// The agent's, in steps.
    radius: f64,
    /// The tile with the border in which walls are felt.
    padded: Outline,
}

impl Lattice {
    fn new([x, z]: [i32; 2], settings: &NavMeshBuildSettings) -> Self {
        let voxel = f64::from(settings.voxel_width());
        let steps = (voxel / FINEST_STEP).ceil().min(32_768.0);
        let (unit, side) = (voxel / steps, steps * f64::from(settings.tile_voxels()));
        // One step more, so that a gap of exactly the agent's width closes rather than leaves a sliver.
        let radius = f64::from(settings.radius) / unit + 1.0;
        let pad = (radius * 1.1 + steps) as i32;
        let padded = lattice::rectangle([-pad; 2], [side as i32 + pad; 2]);
        Self { unit, corner: DVec2::new(x.into(), z.into()) * side, side: side as i32, steps, radius, padded }
    }

    fn outline(&self, points: impl Iterator<Item = Vec2>) -> Option<Outline> {
        let steps = points.map(|point| (point.as_dvec2() / self.unit).round() - self.corner);
        let fit = |step: DVec2| {
            (step.abs().max_element() < lattice::RANGE).then(|| Point::new(step.x as i32, step.y as i32))
        };
        steps.map(fit).collect::<Option<_>>().map(lattice::anticlockwise)
    }

    fn point(&self, point: Point, y: f32) -> Vec3 {
        let metres = (self.corner + DVec2::new(point.x.into(), point.y.into())) * self.unit;
        Vec3::new(metres.x as f32, y, metres.y as f32)
    }
}

/// Whether the tile is baked without voxels.
pub(super) fn suits(input: &TileInput, settings: &NavMeshBuildSettings) -> bool {
    slabs(input, &Lattice::new(input.cell, settings), settings).is_some()
}

/// `None` if the tile's geometry needs voxels.
fn slabs(input: &TileInput, lattice: &Lattice, settings: &NavMeshBuildSettings) -> Option<Vec<Slab>> {
    let mut slabs = Vec::new();
    for run in input.triangles.chunk_by(|a, b| a.0 == b.0) {
        let part = &input.parts[run[0].0 as usize];
        slabs.extend(slab(part, run.iter().map(|&(_, triangle)| triangle), lattice)?);
    }
    (slabs.len() <= MAX_SLABS && !has_step_or_crack(&slabs, settings)).then_some(slabs)
}

/// The tile's polygons, or `None` if its geometry needs voxels.
pub(super) fn bake(input: &TileInput, settings: &NavMeshBuildSettings) -> Option<Vec<Face>> {
    let lattice = Lattice::new(input.cell, settings);
    let Lattice { steps, radius, ref padded, .. } = lattice;
    let tile = lattice::rectangle([0, 0], [lattice.side; 2]);
    let mut slabs = slabs(input, &lattice, settings)?;
    slabs.sort_by(|a, b| a.bounds.max.y.total_cmp(&b.bounds.max.y));

    let on_rim = |point: Point| [point.x, point.y].iter().any(|&at| at == 0 || at == lattice.side);
    let mut faces = Vec::new();
    for floors in slabs.chunk_by(|a, b| b.bounds.max.y - a.bounds.max.y <= LEVEL) {
        let y = floors[floors.len() - 1].bounds.max.y;
        let blocks = |slab: &&Slab| slab.bounds.max.y > y && slab.bounds.min.y < y + settings.height - LEVEL;
        let unwalkable = floors.iter().filter(|slab| slab.area == area::NOT_WALKABLE);
        let walls = slabs.iter().filter(blocks).chain(unwalkable).flat_map(|slab| &slab.outlines);
        let open = lattice::difference(floors.iter().flat_map(|slab| &slab.outlines), walls);
        let open = lattice::intersection(open.iter().flatten(), [padded]);
        let mut left = lattice::intersection(shrink(&open, radius).iter().flatten(), [&tile]);
        straighten(&mut left, on_rim);

        let mut by_area: BTreeMap<u8, Vec<&Outline>> = BTreeMap::new();
        for slab in floors.iter().filter(|slab| slab.area != area::NOT_WALKABLE) {
            by_area.entry(slab.area).or_default().extend(&slab.outlines);
        }
        // Where areas overlap the higher number wins, as it does in voxels.
        while let Some((area, outlines)) = by_area.pop_last() {
            let region = if by_area.is_empty() {
                std::mem::take(&mut left)
            } else {
                let region = lattice::intersection(left.iter().flatten(), outlines.iter().copied());
                left = lattice::difference(left.iter().flatten(), outlines);
                region
            };
            faces.extend(divide(region, POCKET_DEPTH * steps, on_rim).into_iter().map(|outline| Face {
                corners: outline.into_iter().map(|point| lattice.point(point, y + settings.lift())).collect(),
                area,
                floor: Floor::Plane(Vec2::ZERO),
            }));
        }
    }
    Some(faces)
}

/// The outer `None` means that voxels are needed; the inner, that the part misses the tile.
fn slab(part: &Part, triangles: impl Iterator<Item = u32>, lattice: &Lattice) -> Option<Option<Slab>> {
    let (area, kind, padded) = (part.area, part.kind, &lattice.padded);
    if kind == Kind::Solid {
        let bounds = part.bounds;
        let ring_at = |y: f32| {
            let corners = part.vertices.iter().filter(|vertex| (vertex.y - y).abs() <= LEVEL);
            convex_hull(corners.map(|&vertex| flat(vertex)).collect(), 0.0)
        };
        let (hull, base) = (ring_at(bounds.max.y), ring_at(bounds.min.y));
        let upright = part.vertices.len() == 8
            && hull.len() >= 4
            && base.len() >= 4
            && hull.iter().all(|top| base.iter().any(|bottom| top.distance(*bottom) <= LEVEL));
        let outlines = vec![lattice.outline(hull.iter().copied()).filter(|_| upright)?];
        return Some(Some(Slab { outlines, hull, bounds, area, kind }));
    }
    let triangles: Vec<[Vec3; 3]> = triangles.map(|triangle| part.triangle(triangle)).collect();
    let bounds = Bounds::of(triangles.iter().flatten().copied());
    let faces_down = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).y < 0.0;
    if bounds.max.y - bounds.min.y > LEVEL {
        return None;
    }
    // Rounding can turn a sliver of a plan over, so there the majority decides.
    let downward = triangles.iter().filter(|triangle| faces_down(triangle)).count();
    if downward > 0 && (kind == Kind::Sheet || 2 * downward > triangles.len()) {
        return None;
    }
    let outlines =
        triangles.iter().map(|triangle| lattice.outline(triangle.iter().map(|&corner| flat(corner))));
    let region = lattice::intersection(&outlines.collect::<Option<Vec<_>>>()?, [padded]);
    let outlines: Vec<Outline> = region.into_iter().flatten().collect();
    if outlines.is_empty() {
        return Some(None);
    }
    // A modelled floor may have hairline cracks, which voxels close and outlines would widen.
    let covers_tile =
        matches!(&outlines[..], [only] if only.len() == 4 && only.iter().all(|p| padded.contains(p)));
    if kind == Kind::Sheet && !covers_tile {
        return None;
    }
    let corners: Vec<Vec3> =
        outlines.iter().flatten().map(|&point| lattice.point(point, bounds.max.y)).collect();
    let hull = convex_hull(corners.iter().map(|&corner| flat(corner)).collect(), 0.0);
    Some(Some(Slab { outlines, hull, bounds: Bounds::of(corners), area, kind }))
}

/// Whether two slabs form a step that can be climbed, or a gap that voxels would close.
fn has_step_or_crack(slabs: &[Slab], settings: &NavMeshBuildSettings) -> bool {
    let voxel = settings.voxel_width();
    let square = |slab: &Slab| ring(&slab.hull).all(|(a, b)| a.x == b.x || a.y == b.y);
    slabs.iter().enumerate().any(|(i, a)| {
        let near = a.bounds.grown(Vec3::new(voxel, f32::INFINITY, voxel));
        slabs[..i].iter().filter(|b| near.intersects(&b.bounds)).any(|b| {
            let rise = (a.bounds.max.y - b.bounds.max.y).abs();
            if rise > settings.step() || a.area == area::NOT_WALKABLE && b.area == area::NOT_WALKABLE {
                return false;
            }
            let gap = separation(&a.hull, &b.hull).max(separation(&b.hull, &a.hull));
            let sealed = gap < -LEVEL || gap <= 0.0 && square(a) && square(b);
            // The tops of two walls are not worth voxels: neither is wide enough to stand on.
            let thin = |slab: &Slab| slab.kind == Kind::Solid && width(&slab.hull) <= 2.0 * settings.radius;
            let on_floor = |slab: &Slab| {
                slabs.iter().any(|floor| {
                    let (top, below) = (floor.bounds.max.y, slab.bounds.max.y - settings.step());
                    top < below && top >= slab.bounds.min.y - settings.step() && !thin(floor)
                })
            };
            gap < voxel
                && (rise > LEVEL || !sealed)
                && !(rise <= LEVEL && thin(a) && thin(b) && on_floor(a) && on_floor(b))
        })
    })
}

/// How far `other` lies outside the edge of `hull` that best keeps it out. Negative if none does.
fn separation(hull: &[Vec2], other: &[Vec2]) -> f32 {
    let beyond =
        |(&a, &b)| other.iter().map(|&point| outward(a, b).dot(point - a)).fold(f32::INFINITY, f32::min);
    ring(hull).map(beyond).fold(f32::NEG_INFINITY, f32::max)
}

fn width(hull: &[Vec2]) -> f32 {
    let depth = |(&a, &b)| hull.iter().map(|&point| outward(a, b).dot(a - point)).fold(0.0, f32::max);
    ring(hull).map(depth).fold(f32::INFINITY, f32::min)
}
