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
        let edges = |polygon: &Polygon| {
            polygon.first_edge as usize..polygon.first_edge as usize + polygon.edge_count as usize
        };
        for (index, polygon) in (0..).zip(&self.polygons) {
            let known = old.and_then(|old| Some(&old.edges[edges(old.polygons.get(index as usize)?)]));
            for (number, edge) in self.edges[edges(polygon)].iter_mut().enumerate() {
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

/// Joins the tile in `slot` to itself and to the tiles beside it.
pub(super) fn join(slot: u32, shape: &TileShape, neighbours: &[Beside]) -> Joined {
    let mut contacts: Vec<(Contact, u32, &TileShape)> =
        shape.contacts.iter().map(|&inner| (inner, slot, shape)).collect();
    for &Beside { slot: tile, shape: other, step, is_foreign } in neighbours {
        let [own, others] = [(shape, other), (other, shape)].map(|(shape, other)| {
            let reach = other.bounds.grown(glam::Vec3::new(0.1, f32::INFINITY, 0.1));
            let sides = shape.outer.as_ref().filter(|_| is_foreign).unwrap_or(&shape.rim).iter();
            sides.filter(|side| reach.intersects(&crate::Bounds::of([side.a, side.b]))).collect::<Vec<_>>()
        });
        for two in others {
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
    let along = |contact: &Contact, end: usize| {
        let corners = &shape.faces[contact.face as usize].corners;
        let (a, b) =
            (corners[usize::from(contact.edge)], corners[(usize::from(contact.edge) + 1) % corners.len()]);
        flat(b - a).normalize_or_zero().dot(contact.ends[end] - flat(a))
    };
    contacts.sort_by(|(p, ..), (q, ..)| {
        (p.face, p.edge).cmp(&(q.face, q.edge)).then_with(|| along(p, 0).total_cmp(&along(q, 0)))
    });

    let mut joined =
        Joined { polygons: Vec::new(), edges: Vec::new(), borders: Vec::new(), behind: Vec::new() };
    let mut rest = contacts.iter().peekable();
    for (index, face) in (0..).zip(&shape.faces) {
        let first_edge = joined.edges.len();
        for (edge, (&a, &b)) in (0..).zip(ring(&face.corners)) {
            let (a, b) = (flat(a), flat(b));
            let (length, weld) = (a.distance(b), weld_distance(max(magnitude(a), magnitude(b))));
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
            while let Some((contact, tile, other)) = rest.next_if(|(c, ..)| (c.face, c.edge) == (index, edge))
            {
                if along(contact, 1) <= covered {
                    continue;
                }
                if along(contact, 0) - covered > 2.0 * weld {
                    joined.edges.push(Edge { a: start, ..wall });
                    start = contact.ends[0];
                }
                let to = Place { tile: *tile, polygon: contact.other };
                joined.edges.push(Edge {
                    a: start,
                    to,
                    to_area: other.faces[contact.other as usize].area,
                    ..wall
                });
                joined.borders.push((
                    shape.patch_of[index as usize],
                    *tile,
                    other.patch_of[contact.other as usize],
                ));
                (start, covered) = (contact.ends[1], along(contact, 1));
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
    joined.borders.retain(|&(patch, tile, other)| (tile, other) != (slot, patch));
    joined.borders.sort_unstable();
    joined.borders.dedup();
    mark_wall_corners(slot, &mut joined);
    mark_dead_ends(slot, &mut joined);
    joined
}

/// Peels off the polygons that have one neighbour left, again and again.
fn mark_dead_ends(slot: u32, Joined { polygons, edges, behind, .. }: &mut Joined) {
    behind.extend((0..polygons.len() as u32).map(polygon_bit));
    let range = |index: usize| {
        polygons[index].first_edge as usize
            ..(polygons[index].first_edge + polygons[index].edge_count) as usize
    };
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
        let own = &edges[polygon.first_edge as usize..][..polygon.edge_count as usize];
        let bit = |edge: &Edge| u16::from(edge.to != Place::NONE && !edge.to_dead_end);
        polygon.through_edges = own.iter().rev().fold(0, |bits, edge| bits << 1 | bit(edge));
    }
}

/// Starts at each wall's ends and turns round them, polygon by polygon, within the tile.
fn mark_wall_corners(slot: u32, Joined { polygons, edges, .. }: &mut Joined) {
    let range =
        |polygon: &Polygon| polygon.first_edge as usize..(polygon.first_edge + polygon.edge_count) as usize;
    for polygon in polygons.iter() {
        for wall in range(polygon) {
            if edges[wall].to != Place::NONE {
                continue;
            }
            edges[wall].at_wall = true;
            let mut at = if wall + 1 == range(polygon).end { range(polygon).start } else { wall + 1 };
            let corner = edges[at].a;
            while !std::mem::replace(&mut edges[at].at_wall, true) && edges[at].to.tile == slot {
                let next =
                    range(&polygons[edges[at].to.polygon as usize]).find(|&edge| edges[edge].a == corner);
                at = next.unwrap_or(at);
            }
        }
    }
}
