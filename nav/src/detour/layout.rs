//! A tile's polygons as pieces that Detour can hold, with their vertices and neighbours.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::divide::divide;
use super::outline::{Behind, Opening, Outline, Strips, outline};
use crate::NavMesh;
use crate::data::tile_set::format::ON_RIM;
use crate::data::{Corners, MAX_CORNERS};
use crate::ids::Place;
use crate::math::{flat, max, nearest_on_segment, outward, ring};

#[derive(Clone, Debug)]
pub(super) struct Side {
    /// Where it starts.
    pub vertex: u16,
    pub behind: Behind,
}

/// One of Detour's polygons: all or part of one of ours. It winds the other way.
#[derive(Debug)]
pub(super) struct Piece {
    pub face: u32,
    pub sides: SmallVec<[Side; MAX_CORNERS]>,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    /// In the surface's space.
    pub vertices: Vec<Vec3>,
    pub pieces: Vec<Piece>,
    /// The first piece of each face, and then the number of pieces.
    first_pieces: Vec<u32>,
    /// The slots of the tiles that its rim leads to.
    pub neighbours: SmallVec<[u32; 4]>,
}

impl Layout {
    /// `None` if the tile has more vertices or polygons than Detour can number.
    pub fn new(nav: &NavMesh, slot: u32) -> Option<Self> {
        let (tile, mut layout) = (&nav.tiles[slot as usize], Self::default());
        let Some(shape) = &tile.shape else { return Some(layout) };
        let step = nav.surface_at(tile).settings().step();
        let mut welder = Welder { tolerance: tile.tolerance, step, ..Welder::default() };
        let grid = nav.surface_at(tile).data.grid();
        for edge in tile.edges.iter().filter(|edge| edge.to != Place::NONE && edge.to.tile != slot) {
            if !layout.neighbours.contains(&edge.to.tile) {
                layout.neighbours.push(edge.to.tile);
            }
        }
        let strips_of =
            |slot: u32| Some((slot, Strips::of(nav.tiles[slot as usize].shape.as_ref()?, grid, step)?));
        let strips: Vec<_> = layout.neighbours.iter().copied().chain([slot]).filter_map(strips_of).collect();
        let own_strips = strips.last().filter(|last| last.0 == slot).map(|last| last.1);
        for face in 0..tile.polygons.len() as u32 {
            let first = layout.pieces.len() as u32;
            layout.first_pieces.push(first);
            let whole = outline(nav, shape, Place { tile: slot, polygon: face }, &strips);
            let whole = without_specks(whole, tile.tolerance * Welder::REACH);
            for part in divide(whole, own_strips, first, tile.tolerance) {
                let mut sides: SmallVec<[Side; MAX_CORNERS]> = ring(&part)
                    .map(|(side, next)| Side { vertex: welder.number(next.0) as u16, behind: side.1.clone() })
                    .collect();
                sides.rotate_right(1);
                sides.reverse();
                layout.pieces.push(Piece { face, sides });
            }
        }
        layout.first_pieces.push(layout.pieces.len() as u32);
        layout.vertices = welder.vertices;
        if layout.vertices.len() >= usize::from(u16::MAX) || layout.pieces.len() >= usize::from(ON_RIM) {
            return None;
        }
        Some(layout)
    }

    pub fn corners(&self, piece: &Piece) -> Corners {
        piece.sides.iter().map(|side| self.vertices[usize::from(side.vertex)]).collect()
    }

    /// The piece of a face that a point is in, or is least outside of.
    pub fn piece_at(&self, face: u32, point: Vec2) -> u32 {
        let pieces = self.first_pieces[face as usize]..self.first_pieces[face as usize + 1];
        if pieces.len() == 1 {
            return pieces.start;
        }
        let gaps = pieces.clone().map(|piece| (self.outside(piece, point), piece));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(pieces.start, |(_, piece)| piece)
    }

    /// The piece of this tile that an opening, of any tile, leads into.
    pub fn piece_behind(&self, opening: &Opening) -> u32 {
        self.piece_at(opening.to.polygon, (opening.ends[0] + opening.ends[1]) * 0.5)
    }

    /// The point itself if it is inside the piece, or else the nearest point of its outline.
    pub fn nearest(&self, piece: u32, point: Vec2) -> Vec2 {
        if self.outside(piece, point) <= 0.0 {
            return point;
        }
        let corners = self.corners(&self.pieces[piece as usize]);
        let on_sides = ring(&corners).map(|(&a, &b)| nearest_on_segment(point, flat(a), flat(b)));
        on_sides
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
            .unwrap_or(point)
    }

    /// How far a point is beyond the farthest side of a piece. It is negative inside.
    fn outside(&self, piece: u32, point: Vec2) -> f32 {
        let corners = self.corners(&self.pieces[piece as usize]);
        ring(&corners).map(|(&a, &b)| outward(flat(b), flat(a)).dot(point - flat(a))).fold(f32::MIN, max)
    }
}

/// A side whose ends become one vertex could end up in a piece without area, which Detour's `raycast` cannot cross.
/// So such a wall is left out, and such an opening loses its length before the outline is divided.
fn without_specks(mut outline: Outline, length: f32) -> Outline {
    for side in 0..outline.len() {
        let (start, next) = (outline[side].0, (side + 1) % outline.len());
        if !matches!(outline[side].1, Behind::Wall) && flat(outline[next].0 - start).length() <= length {
            outline[next].0 = start;
        }
    }
    let stays = |&(side, next): &(&(Vec3, Behind), &(Vec3, Behind))| {
        !matches!(side.1, Behind::Wall) || flat(next.0 - side.0).length() > length
    };
    let kept: Outline = ring(&outline).filter(stays).map(|(side, _)| side.clone()).collect();
    if kept.len() >= 3 { kept } else { outline }
}

/// Numbers vertices so that two neighbours agree exactly on their common side. Otherwise a ray along
/// it can leave each for the other, and Detour's `raycast` never returns.
#[derive(Default)]
struct Welder {
    vertices: Vec<Vec3>,
    columns: BTreeMap<[i32; 2], Vec<usize>>,
    tolerance: f32,
    /// The difference in height up to which two corners are one vertex.
    step: f32,
}

impl Welder {
    /// Corners within this share of the tolerance are one vertex.
    const REACH: f32 = 0.7;

    fn number(&mut self, mut corner: Vec3) -> usize {
        let [x, z] = (flat(corner) / self.tolerance).floor().to_array().map(|at| at as i32);
        let around = (x - 1..=x + 1).flat_map(|x| self.columns.range([x, z - 1]..=[x, z + 1]));
        for &known in around.flat_map(|(_, known)| known) {
            let vertex = self.vertices[known];
            if flat(vertex - corner).length() <= self.tolerance * Self::REACH {
                if (vertex.y - corner.y).abs() <= self.step {
                    return known;
                }
                corner = vertex.with_y(corner.y);
            }
        }
        self.columns.entry([x, z]).or_default().push(self.vertices.len());
        self.vertices.push(corner);
        self.vertices.len() - 1
    }
}
