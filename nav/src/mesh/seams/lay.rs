//! Fitting a piece to those beside it: what they cover is cut out of it, and the gaps to them are bridged.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::bridge::{Bridge, Limits, Rung};
use super::piece::{Piece, baked_tile, divided};
use crate::data::{BakedTile, Cells, Corners, Face, Heights, RimEdge};
use crate::math::{clip, flat, max, outward, raised, ring};
use crate::mesh::Cutter;
use crate::{Bounds, NavMeshBuildSettings, NavMeshData};

/// A surface that has been laid before.
pub(super) struct Neighbour<'a> {
    pub slot: u32,
    pub piece: &'a Piece,
    pub rungs: &'a [Rung],
    /// With its bridges.
    pub data: &'a NavMeshData,
    pub limits: Limits,
}

/// Faces that are there already.
struct Cover<'a> {
    faces: Vec<(&'a Face, &'a Heights)>,
    boxes: Vec<Bounds>,
    cells: Cells,
    step: f32,
}

impl<'a> Cover<'a> {
    fn new(faces: impl Iterator<Item = (&'a Face, &'a Heights)>, step: f32) -> Self {
        let faces: Vec<_> = faces.collect();
        let boxes: Vec<_> = faces.iter().map(|(face, _)| column(face.bounds())).collect();
        let cells = Cells::new(boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union), &boxes);
        Self { faces, boxes, cells, step }
    }

    fn near(&self, bounds: Bounds) -> impl Iterator<Item = (&'a Face, &'a Heights)> {
        let near = self.cells.within(flat(bounds.min), flat(bounds.max));
        let mut near: Vec<_> = near.filter(|&index| self.boxes[index].intersects(&bounds)).collect();
        near.sort_unstable();
        near.dedup();
        near.into_iter().map(|index| self.faces[index])
    }

    fn holds(&self, point: Vec3) -> bool {
        self.near(Bounds::new(point, point)).any(|(face, heights)| {
            ring(&face.corners).all(|(&a, &b)| outward(flat(a), flat(b)).dot(flat(point - a)) <= 0.0)
                && (face.height(heights, flat(point)) - point.y).abs() <= self.step
        })
    }

    /// What is left of a face.
    fn beside(&self, face: &Face, heights: &Heights) -> Vec<Face> {
        let mut left = vec![face.clone()];
        self.near(face.bounds()).for_each(|other| subtract(&mut left, heights, other, self.step));
        left
    }
}

fn column(bounds: Bounds) -> Bounds {
    bounds.grown(Vec3::Y * 1e6)
}

/// Cuts out of `faces` what lies within a step above or below `other`.
fn subtract(faces: &mut Vec<Face>, heights: &Heights, (other, its_heights): (&Face, &Heights), step: f32) {
    for face in std::mem::take(faces) {
        let shared = ring(&other.corners).fold(face.corners.clone(), |shared: Corners, (&a, &b)| {
            clip(&shared, |corner| outward(flat(a), flat(b)).dot(flat(corner - a)))
        });
        let is_level = shared.len() >= 3 && {
            let middle = shared.iter().map(|&corner| flat(corner)).sum::<Vec2>() / shared.len() as f32;
            (face.height(heights, middle) - other.height(its_heights, middle)).abs() <= step
        };
        let left = is_level.then(|| Cutter::of_face(other).split(&face, heights)).flatten();
        faces.extend(left.unwrap_or_else(|| vec![face]));
    }
}

/// The faces of `data` that may touch one of `places`.
fn faces_near<'a>(
    data: &'a NavMeshData,
    places: &'a [Bounds],
) -> impl Iterator<Item = (&'a Face, &'a Heights)> {
    let is_near = move |bounds: Bounds| places.iter().any(|place| place.intersects(&column(bounds)));
    let tiles = data.tiles().iter().filter(move |tile| {
        is_near(Bounds::of(data.grid().corners(tile.cell).map(|corner| raised(corner, 0.0))))
    });
    tiles
        .flat_map(|tile| tile.faces.iter().map(|face| (face, &*tile.heights)))
        .filter(move |own| is_near(own.0.bounds()))
}

/// The tiles of the piece in `slot`, and the ends of its bridges that nothing adjoins.
pub(super) fn lay(slot: u32, piece: &Piece, neighbours: &[Neighbour]) -> (NavMeshData, Vec<Rung>) {
    let settings = piece.data.settings();
    let margin = neighbours.iter().map(|other| other.limits.margin).fold(0.0, max);
    let grown = |bounds: Bounds| bounds.grown(Vec3::splat(margin + settings.radius * 2.0));
    let (own_place, places) =
        ([grown(piece.bounds)], neighbours.iter().map(|other| grown(other.piece.bounds)).collect::<Vec<_>>());
    let others = || neighbours.iter().flat_map(|other| faces_near(other.data, &own_place));
    let (theirs, plain) = (Cover::new(others(), settings.step()), Heights::default());
    let ground = || others().chain(faces_near(&piece.data, &places));

    let (cover, mut added) = (Cover::new(ground(), settings.step()), Vec::<Face>::new());
    let add = |bridge: &Bridge, added: &mut Vec<Face>| {
        let mut left: Vec<_> = bridge.faces().iter().flat_map(|face| cover.beside(face, &plain)).collect();
        let place = column(bridge.bounds());
        for earlier in added.iter().filter(|earlier| earlier.bounds().intersects(&place)) {
            subtract(&mut left, &plain, (earlier, &plain), settings.step());
        }
        added.append(&mut left);
    };
    let (bridges, mut rungs) = along_seams(slot, piece, neighbours, settings);
    bridges.iter().for_each(|bridge| add(bridge, &mut added));
    let bridged = Cover::new(added.iter().map(|face| (face, &plain)), settings.step());
    rungs.retain(|rung| {
        let beyond = rung.edge.at(0.5) + raised(rung.edge.normal() * settings.voxel_width() * 0.1, 0.0);
        !cover.holds(beyond) && !bridged.holds(beyond)
    });
    let limits = Limits { margin, step: settings.step() };
    at_junctions((slot, piece, &rungs), neighbours, limits).iter().for_each(|bridge| add(bridge, &mut added));

    let mut tiles: BTreeMap<_, _> =
        piece.data.tiles().iter().map(|tile| (tile.cell, trimmed(tile, &theirs))).collect();
    for (cell, face) in added.iter().flat_map(|face| divided(face, &plain, piece.data.grid())) {
        let tile =
            Arc::make_mut(tiles.entry(cell).or_insert_with(|| baked_tile(cell, Vec::new(), Arc::default())));
        tile.faces.push(face);
        tile.hidden.push(false);
    }
    (NavMeshData::of_piece(settings.clone(), piece.data.grid(), tiles.into_values().collect()), rungs)
}

fn trimmed(tile: &Arc<BakedTile>, theirs: &Cover) -> Arc<BakedTile> {
    if theirs.near(tile.faces.iter().map(Face::bounds).fold(Bounds::EMPTY, Bounds::union)).next().is_none() {
        return tile.clone();
    }
    let faces = tile.faces.iter().flat_map(|face| theirs.beside(face, &tile.heights)).collect();
    baked_tile(tile.cell, faces, tile.heights.clone())
}

fn reach(edge: &RimEdge, limits: Limits) -> Bounds {
    let metres = edge.depth + limits.margin;
    Bounds::of(edge.ends).grown(Vec3::new(metres, limits.step + edge.rise.abs() * metres, metres) + 0.1)
}

fn along_seams(
    slot: u32,
    piece: &Piece,
    neighbours: &[Neighbour],
    settings: &NavMeshBuildSettings,
) -> (Vec<Bridge>, Vec<Rung>) {
    let (mut bridges, mut rungs) = (Vec::new(), Vec::new());
    for other in neighbours {
        for one in piece.rim_near(other.piece.bounds.grown(Vec3::splat(other.limits.margin + 0.1))) {
            for two in other.piece.rim_near(reach(one, other.limits)) {
                let Some(bridge) = Bridge::between(one, two, other.limits) else { continue };
                let ends = bridge.ends([one, two], settings.radius, settings.voxel_width());
                rungs.extend(ends.map(|edge| Rung { edge, between: [other.slot, slot] }));
                bridges.push(bridge);
            }
        }
    }
    (bridges, rungs)
}

/// Bridges along seams stop a radius short of where three or four pieces meet. The last of those closes that hole.
fn at_junctions(own: (u32, &Piece, &[Rung]), neighbours: &[Neighbour], limits: Limits) -> Vec<Bridge> {
    let all = || neighbours.iter().map(|other| (other.slot, other.piece, other.rungs)).chain([own]);
    let rungs = all().flat_map(|(.., rungs)| rungs);
    let rungs: Vec<_> = rungs.filter(|rung| reach(&rung.edge, limits).intersects(&own.1.bounds)).collect();
    let mut bridges = Vec::new();
    for rung in &rungs {
        let (place, is_own) = (reach(&rung.edge, limits), rung.between[1] == own.0);
        // A seam ends on the side of a third piece.
        for (_, third, _) in
            all().filter(|(slot, ..)| !rung.between.contains(slot) && (is_own || *slot == own.0))
        {
            bridges
                .extend(third.rim_near(place).filter_map(|edge| Bridge::between(&rung.edge, edge, limits)));
        }
        let meets =
            |other: &&&Rung| other.between != rung.between && reach(&other.edge, limits).intersects(&place);
        let near: Vec<_> = rungs.iter().filter(|_| is_own).filter(meets).collect();
        for other in &near {
            // It goes on between two others.
            bridges.extend(Bridge::between(&rung.edge, &other.edge, limits));
            // It forks.
            let closes = |last: &&&&Rung| {
                other.between[1] == own.0 && last.between == [rung.between[0], other.between[0]]
            };
            for last in near.iter().filter(closes) {
                let sides = [rung, **other, **last].map(|rung| rung.edge);
                let middle = sides.iter().map(|side| side.at(0.5)).sum::<Vec3>() / 3.0;
                let is_before = |side: &RimEdge| {
                    (0.0..side.depth).contains(&side.normal().dot(flat(middle - side.ends[0])))
                };
                let corners = sides.map(|side| side.ends);
                bridges.extend(
                    Bridge::round(corners.as_flattened(), rung.edge.area)
                        .filter(|_| sides.iter().all(is_before)),
                );
            }
        }
    }
    bridges
}
