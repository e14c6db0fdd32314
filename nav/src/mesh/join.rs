//! Turning a tile's faces and their contacts into polygons that know their neighbours.

use glam::Vec2;

use super::stitch::{Contact, TileShape, touching};
use super::tile::polygon_bit;
use super::{Edge, Polygon, Tile};
use crate::data::Floor;
use crate::ids::Place;
use crate::math::{flat, magnitude, max, outward, ring, weld_distance};

/// The parts of a [`Tile`](super::Tile) that depend on its neighbours.
pub(super) struct Joined {
    pub polygons: Vec<Polygon>,
    pub edges: Vec<Edge>,
    pub borders: Vec<(u32, u32, u32)>,
    pub behind: Vec<u64>,
}

impl Joined {
    /// `old` is the same shape as it was last joined, if its rows are of these landmarks.
    pub fn look_up_landmarks(
        &mut self,
        shape: &TileShape,
        landmarks: &crate::route::Landmarks,
        old: Option<&Tile>,
    ) {
        for (index, polygon) in (0..).zip(&self.polygons) {
            let known = old.and_then(|old| Some(&old.edges[old.polygons.get(index as usize)?.edges()]));
            for (number, edge) in self.edges[polygon.edges()].iter_mut().enumerate() {
                edge.landmark_row = match known.and_then(|known| known.get(number)) {
                    Some(known) if known.a == edge.a => known.landmark_row,
                    _ => landmarks.row(shape, index, edge.a),
                };
            }
        }
    }
}

/// A tile that another may touch.
pub(super) struct Beside<'a> {
    pub slot: u32,
    pub shape: &'a TileShape,
    /// The highest step between the two.
    pub step: f32,
    /// Whether it is of another surface, and so may touch anywhere.
    pub is_foreign: bool,
}

/// A contact, and the slot and shape of the tile that it leads to.
type Way<'a> = (Contact, u32, &'a TileShape);

/// The contacts of a tile with those beside it, in the [order](TileShape::contact_order) of its own.
fn ways_out<'a>(shape: &TileShape, neighbours: &[Beside<'a>]) -> Vec<Way<'a>> {
    let (mut contacts, mut own) =
        (Vec::with_capacity(shape.rim.len() * 2), Vec::with_capacity(shape.rim.len()));
    for &Beside { slot: tile, shape: other, step, is_foreign } in neighbours {
        own.clear();
        own.extend(shape.sides_towards(other, is_foreign));
        for two in other.sides_towards(shape, is_foreign) {
            for &one in &own {
                if let Some(ends) = touching((shape, one), (other, two), step) {
                    contacts.push((
                        Contact { face: one.face, edge: one.edge, ends, other: two.face },
                        tile,
                        other,
                    ));
                }
            }
        }
    }
    contacts.sort_by(|p, q| shape.contact_order(&p.0, &q.0));
    contacts
}

/// Joins the tile in `slot` to itself and to the tiles beside it.
pub(super) fn join(slot: u32, shape: &TileShape, neighbours: &[Beside]) -> Joined {
    let ways_out = ways_out(shape, neighbours);
    let (mut inner, mut outer) = (&shape.contacts[..], &ways_out[..]);
    let mut next_on = |side: (u32, u8)| -> Option<Way> {
        let is_on_side = |contact: &Contact| (contact.face, contact.edge) == side;
        let own = inner.first().filter(|own| is_on_side(own));
        let is_first =
            |way: &&Way| is_on_side(&way.0) && own.is_none_or(|own| shape.contact_order(&way.0, own).is_lt());
        match outer.first().filter(is_first) {
            Some(_) => outer.split_off_first().copied(),
            None => own.and_then(|_| inner.split_off_first()).map(|&own| (own, slot, shape)),
        }
    };
    let corners: usize = shape.faces.iter().map(|face| face.corners.len()).sum();
    let mut joined = Joined {
        polygons: Vec::with_capacity(shape.faces.len()),
        edges: Vec::with_capacity(corners + ways_out.len()),
        borders: Vec::with_capacity(ways_out.len()),
        behind: Vec::new(),
    };
    for (index, face) in (0..).zip(&shape.faces) {
        let first_edge = joined.edges.len();
        for (edge, (&a, &b)) in (0..).zip(ring(&face.corners)) {
            let (a, b) = (flat(a), flat(b));
            let (length, weld) = (a.distance(b), weld_distance(max(magnitude(a), magnitude(b))));
            let axis = (b - a).normalize_or_zero();
            let wall = Edge {
                a,
                normal: outward(a, b),
                to: Place::NONE,
                landmark_row: u32::MAX,
                to_area: 0,
                to_leaf: false,
                to_dead_end: false,
                at_wall: false,
            };
            // Where the next piece of this edge starts, and how far along that is.
            let (mut start, mut covered, pieces) = (a, 0.0, joined.edges.len());
            while let Some((contact, tile, other)) = next_on((index, edge)) {
                let [from, until] = contact.ends.map(|end| axis.dot(end - a));
                if until <= covered {
                    continue;
                }
                if from - covered > 2.0 * weld {
                    joined.edges.push(Edge { a: start, ..wall });
                    start = contact.ends[0];
                }
                let to = Place { tile, polygon: contact.other };
                joined.edges.push(Edge {
                    a: start,
                    to,
                    to_area: other.faces[contact.other as usize].area,
                    ..wall
                });
                let (patch, theirs) =
                    (shape.patch_of[index as usize], other.patch_of[contact.other as usize]);
                if (tile, theirs) != (slot, patch) {
                    joined.borders.push((patch, tile, theirs));
                }
                (start, covered) = (contact.ends[1], until);
            }
            if length - covered > 2.0 * weld || joined.edges.len() == pieces {
                joined.edges.push(Edge { a: start, ..wall });
            }
        }
        let edges = &joined.edges[first_edge..];
        joined.polygons.push(Polygon {
            y: face.corners[0].y,
            slope: if let Floor::Plane(slope) = face.floor { slope } else { Vec2::ZERO },
            first_edge: first_edge as u32,
            edge_count: edges.len() as u32,
            area: face.area,
            through_edges: 0,
            uneven: matches!(face.floor, Floor::Patch(_)) || !shape.baked.heights.ground.is_empty(),
        });
    }
    joined.borders.sort_unstable();
    joined.borders.dedup();
    mark_wall_corners(slot, &mut joined);
    mark_dead_ends(slot, &mut joined);
    joined
}

/// Peels off the polygons that have one neighbour left, again and again.
fn mark_dead_ends(slot: u32, Joined { polygons, edges, behind, .. }: &mut Joined) {
    behind.extend((0..polygons.len() as u32).map(polygon_bit));
    let range = |index: usize| polygons[index].edges();
    let count = |index| edges[range(index)].iter().filter(|edge| edge.to != Place::NONE).count();
    let ways: Vec<usize> = (0..polygons.len()).map(count).collect();
    let mut ways_left = ways.clone();
    let mut leaves: Vec<usize> = (0..polygons.len()).filter(|&index| ways[index] == 1).collect();
    while let Some(leaf) = leaves.pop() {
        let way_out = edges[range(leaf)].iter().find(|edge| edge.to.tile == slot && !edge.to_dead_end);
        let Some(parent) = way_out.filter(|_| ways_left[leaf] == 1).map(|edge| edge.to.polygon as usize)
        else {
            continue;
        };
        let place = Place { tile: slot, polygon: leaf as u32 };
        if let Some(way_in) =
            edges[range(parent)].iter_mut().find(|edge| edge.to == place && !edge.to_dead_end)
        {
            (way_in.to_dead_end, way_in.to_leaf) = (true, ways[leaf] == 1);
            ways_left[parent] -= 1;
            behind[parent] |= behind[leaf];
            leaves.extend((ways_left[parent] == 1).then_some(parent));
        }
    }
    for polygon in polygons.iter_mut().filter(|polygon| polygon.edge_count <= u16::BITS) {
        let own = &edges[polygon.edges()];
        let bit = |edge: &Edge| u16::from(edge.to != Place::NONE && !edge.to_dead_end);
        polygon.through_edges = own.iter().rev().fold(0, |bits, edge| bits << 1 | bit(edge));
    }
}

/// Starts at each wall's ends and turns round them, polygon by polygon, within the tile.
fn mark_wall_corners(slot: u32, Joined { polygons, edges, .. }: &mut Joined) {
    for polygon in polygons.iter() {
        for wall in polygon.edges() {
            if edges[wall].to != Place::NONE {
                continue;
            }
            edges[wall].at_wall = true;
            let mut at = if wall + 1 == polygon.edges().end { polygon.edges().start } else { wall + 1 };
            let corner = edges[at].a;
            while !std::mem::replace(&mut edges[at].at_wall, true) && edges[at].to.tile == slot {
                let next =
                    polygons[edges[at].to.polygon as usize].edges().find(|&edge| edges[edge].a == corner);
                at = next.unwrap_or(at);
            }
        }
    }
}
