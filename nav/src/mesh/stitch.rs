//! Finds where polygons touch, within a tile and across its rim.
//!
//! Edges are matched by overlap rather than by shared corners, since cuts and tile seams leave
//! corners in the middle of a neighbour's edge.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Cutter;
use crate::data::{BakedTile, Cells, Face, Floor, TileGrid};
use crate::ids::POLYGONS_PER_TILE;
use crate::math::{Sets, cross, flat, magnitude, max, min, plan_area, ring, weld_distance};
use crate::{Bounds, NavMeshData};

/// One edge of a face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub a: Vec3,
    pub b: Vec3,
    pub face: u32,
    pub edge: u8,
}

/// The stretch of a side that leads to another face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub face: u32,
    pub edge: u8,
    pub ends: [Vec2; 2],
    pub other: u32,
}

/// Connected faces of one area within a tile.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub area: u8,
    /// Its faces, each with the square metres of the patch up to and including it.
    pub faces: Vec<(u32, f32)>,
}

impl Patch {
    pub fn size(&self) -> f32 {
        self.faces.last().map_or(0.0, |last| last.1)
    }
}

/// A tile's polygons after carving. It follows from the baked tile and the cuts alone.
#[derive(Debug)]
pub(crate) struct TileShape {
    pub baked: Arc<BakedTile>,
    pub cuts: Vec<Cutter>,
    pub faces: Vec<Face>,
    /// Round each face, with the hills inside it.
    pub boxes: Vec<Bounds>,
    pub bounds: Bounds,
    pub cells: Cells,
    /// In [order](Self::contact_order).
    pub contacts: Vec<Contact>,
    /// The sides on the tile's edge.
    pub rim: Vec<Side>,
    /// On a joined surface, all the sides that another may touch.
    pub outer: Option<Vec<Side>>,
    pub patches: Vec<Patch>,
    pub patch_of: Vec<u32>,
}

impl TileShape {
    pub fn new(baked: Arc<BakedTile>, cuts: Vec<Cutter>, data: &NavMeshData, is_joined: bool) -> Self {
        let (grid, step) = (data.grid(), data.settings().step());
        let mut faces: Vec<Face> = baked.visible_faces().cloned().collect();
        cuts.iter().for_each(|cut| cut.apply(&mut faces, &baked.heights));
        faces.truncate(POLYGONS_PER_TILE);
        let slack = Vec3::Y * if baked.heights.ground.is_empty() { 0.0 } else { step };
        let with_hills = |face: &Face| match face.floor {
            Floor::Plane(_) => face.bounds().grown(slack),
            Floor::Patch(patch) => {
                let hills = baked.heights.patch(patch).flatten().map(|point| face.corners[0].with_y(point.y));
                face.bounds().union(Bounds::of(hills)).grown(slack)
            }
        };
        let boxes: Vec<Bounds> = faces.iter().map(with_hills).collect();
        let bounds = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let cells = Cells::new(bounds, &boxes);
        let (contacts, rim, outer, patches, patch_of) = Default::default();
        let mut shape =
            Self { baked, cuts, faces, boxes, bounds, cells, contacts, rim, outer, patches, patch_of };
        let loose = shape.join_equal_sides();
        shape.outer = is_joined.then(|| loose.clone());
        shape.join_overlapping_sides(loose, grid, step);
        shape.find_patches();
        let mut contacts = std::mem::take(&mut shape.contacts);
        contacts.sort_by(|p, q| shape.contact_order(p, q));
        contacts.shrink_to_fit();
        Self { contacts, ..shape }
    }

    /// Face by face, side by side, and then along the side.
    #[inline]
    pub fn contact_order(&self, p: &Contact, q: &Contact) -> Ordering {
        (p.face, p.edge).cmp(&(q.face, q.edge)).then_with(|| {
            let (corners, edge) = (&self.faces[p.face as usize].corners, usize::from(p.edge));
            let (a, b) = (flat(corners[edge]), flat(corners[(edge + 1) % corners.len()]));
            let along = |contact: &Contact| (b - a).normalize_or_zero().dot(contact.ends[0] - a);
            along(p).total_cmp(&along(q))
        })
    }

    /// The sides that could touch another tile, which `is_foreign` if it is of another surface.
    pub fn sides_towards(&self, other: &Self, is_foreign: bool) -> impl Iterator<Item = &Side> {
        let (low, high) = (flat(other.bounds.min) - 0.1, flat(other.bounds.max) + 0.1);
        let sides = self.outer.as_ref().filter(|_| is_foreign).unwrap_or(&self.rim).iter();
        sides.filter(move |side| {
            let (a, b) = (flat(side.a), flat(side.b));
            (a.min(b).cmple(high) & a.max(b).cmpge(low)).all()
        })
    }

    /// Joins the sides that share both corners, and returns the others.
    fn join_equal_sides(&mut self) -> Vec<Side> {
        let bits = |point: Vec3| point.to_array().map(f32::to_bits);
        let mut sides = Vec::with_capacity(self.faces.iter().map(|face| face.corners.len()).sum());
        for (face, polygon) in (0..).zip(&self.faces) {
            for (edge, (&a, &b)) in (0..).zip(ring(&polygon.corners)) {
                sides.push(((bits(a).min(bits(b)), bits(a).max(bits(b))), Side { a, b, face, edge }));
            }
        }
        sides.sort_unstable_by_key(|(key, side)| (*key, side.face, side.edge));
        let mut loose = Vec::with_capacity(sides.len());
        self.contacts.reserve(sides.len());
        for group in sides.chunk_by(|a, b| a.0 == b.0) {
            match *group {
                [(_, one), (_, two)] if one.a == two.b && one.face != two.face => {
                    self.add_contact(&one, &two, [flat(one.a), flat(one.b)]);
                }
                _ => loose.extend(group.iter().map(|entry| entry.1)),
            }
        }
        loose
    }

    fn join_overlapping_sides(&mut self, mut loose: Vec<Side>, grid: TileGrid, step: f32) {
        let [low, high] = grid.corners(self.baked.cell);
        let weld = weld_distance(max(magnitude(low), magnitude(high)));
        let on_line = |a: f32, b: f32, line: f32| max((a - line).abs(), (b - line).abs()) <= 4.0 * weld;
        let on_rim = |side: &&Side| {
            [low, high]
                .iter()
                .any(|line| on_line(side.a.x, side.b.x, line.x) || on_line(side.a.z, side.b.z, line.y))
        };
        loose.sort_by(|p, q| min(p.a.x, p.b.x).total_cmp(&min(q.a.x, q.b.x)));
        self.rim = loose.iter().filter(on_rim).copied().collect();
        for (index, one) in loose.iter().enumerate() {
            let end = max(one.a.x, one.b.x) + weld;
            for two in loose[index + 1..].iter().take_while(|two| min(two.a.x, two.b.x) <= end) {
                if let Some(ends) = touching((self, one), (self, two), step).filter(|_| one.face != two.face)
                {
                    self.add_contact(one, two, ends);
                }
            }
        }
    }

    fn add_contact(&mut self, one: &Side, two: &Side, [a, b]: [Vec2; 2]) {
        self.contacts.push(Contact { face: one.face, edge: one.edge, ends: [a, b], other: two.face });
        self.contacts.push(Contact { face: two.face, edge: two.edge, ends: [b, a], other: one.face });
    }

    fn find_patches(&mut self) {
        let mut sets = Sets::new(self.faces.len());
        let area = |face: u32| self.faces[face as usize].area;
        for contact in self.contacts.iter().filter(|contact| area(contact.face) == area(contact.other)) {
            sets.join(contact.face, contact.other);
        }
        let (patch_of, count) = sets.labels();
        self.patches = vec![Patch { area: 0, faces: Vec::new() }; count];
        for ((index, face), &patch) in (0..).zip(&self.faces).zip(&patch_of) {
            let patch = &mut self.patches[patch as usize];
            patch.area = face.area;
            patch.faces.push((index, patch.size() + plan_area(&face.corners)));
        }
        self.patch_of = patch_of;
    }

    pub fn height(&self, face: u32, point: Vec2) -> f32 {
        self.faces[face as usize].height(&self.baked.heights, point)
    }
}

/// The stretch, in the direction of the first side, along which two sides face each other within a
/// step of height. Swapping the sides gives the same stretch, so that two tiles agree on their seam.
pub(crate) fn touching(one: (&TileShape, &Side), two: (&TileShape, &Side), step: f32) -> Option<[Vec2; 2]> {
    let ends = |side: &Side| [flat(side.a), flat(side.b)];
    let (first, second) = (ends(one.1), ends(two.1));
    if (first[1] - first[0]).dot(second[1] - second[0]) >= 0.0 {
        return None;
    }
    let rank = |[a, b]: [Vec2; 2]| [a.distance_squared(b), a.x, a.y];
    let swapped = rank(first) < rank(second);
    let ([a, b], [d, c]) = if swapped { (second, first) } else { (first, second) };
    let weld = weld_distance([a, b, c, d].map(magnitude).into_iter().fold(0.0, max));
    let length = a.distance(b);
    let axis = (b - a) / length;
    let (at_c, at_d) = (axis.dot(c - a), axis.dot(d - a));
    let (start, end) = (max(at_c, 0.0), min(at_d, length));
    if end - start <= weld {
        return None;
    }
    let (off_c, off_d) = (cross(axis, c - a), cross(axis, d - a));
    let offset = |at: f32| (off_c + (off_d - off_c) * ((at - at_c) / (at_d - at_c))).abs();
    if !(offset(start) <= 1.5 * weld && offset(end) <= 1.5 * weld) {
        return None;
    }
    let (from, to) = (if at_c > 0.0 { c } else { a }, if at_d < length { d } else { b });
    let level =
        |point: Vec2| (one.0.height(one.1.face, point) - two.0.height(two.1.face, point)).abs() <= step;
    (level((from + to) * 0.5) || level(from) && level(to)).then_some(if swapped {
        [to, from]
    } else {
        [from, to]
    })
}
