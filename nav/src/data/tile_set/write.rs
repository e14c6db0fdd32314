//! Writes a surface's polygons as Detour's tiles.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::{Header, ON_RIM, Patch, Polygon, SET_MAGIC, SET_VERSION, TILE_MAGIC, TILE_VERSION};
use crate::codec::Codec;
use crate::data::{Corners, Floor, MAX_CORNERS};
use crate::math::{flat, raised, ring};
use crate::mesh::{Tile, TileShape};
use crate::{Bounds, DataError, NavMesh, NavMeshData};

impl NavMeshData {
    /// The same polygons as a tile set (`MSET`) of Recast's demo, in the surface's own space, for a
    /// Detour that is built with 64-bit references (`DT_POLYREF64`). Every polygon has the flag 1.
    ///
    /// # Errors
    /// If a tile has more vertices or polygons than Detour can number.
    pub fn to_detour_tile_set(&self) -> Result<Vec<u8>, DataError> {
        let tiles = tiles(self)?;
        let mut out = Vec::new();
        [SET_MAGIC, SET_VERSION, tiles.len() as u32].put(&mut out);
        (raised(self.grid().origin, 0.0), self.grid().size).put(&mut out);
        [tiles.len() as u32, 1 << 16].put(&mut out);
        for (index, tile) in (0u64..).zip(tiles) {
            // A reference holds a salt of 1 above 28 bits of tile and 20 of polygon.
            (1 << 48 | index << 20, [tile.len() as u32, 0]).put(&mut out);
            out.extend(tile);
        }
        Ok(out)
    }
}

/// Each tile that has polygons, as `dtNavMesh::addTile` takes it.
pub(in crate::data) fn tiles(data: &NavMeshData) -> Result<Vec<Vec<u8>>, DataError> {
    let nav = NavMesh::unplaced(data);
    let filled = (0..).zip(nav.tiles.iter()).filter(|(_, tile)| !tile.polygons.is_empty());
    filled.filter_map(|(slot, tile)| Some(write_tile(data, slot, tile, tile.shape.as_ref()?))).collect()
}

/// A polygon in Detour's winding, and the face that it is all or part of.
struct Piece {
    corners: Corners,
    face: usize,
    whole: bool,
}

/// Detour joins a tile's polygons corner to corner, so an edge with several neighbours is split.
fn pieces(slot: u32, tile: &Tile, shape: &TileShape) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (index, (polygon, face)) in tile.polygons.iter().zip(&shape.faces).enumerate() {
        let edges = tile.edges_of(polygon);
        let mut corners: Corners = ring(edges)
            .filter_map(|(before, edge)| {
                let own = face.corners.iter().copied().find(|&corner| flat(corner) == edge.a);
                let inner = before.to.tile == slot || edge.to.tile == slot;
                own.or_else(|| inner.then(|| raised(edge.a, shape.height(index as u32, edge.a))))
            })
            .collect();
        corners.reverse();
        if corners.len() <= MAX_CORNERS {
            pieces.push(Piece { whole: corners.len() == face.corners.len(), corners, face: index });
        } else {
            let middle = tile.middle(index as u32);
            let middle = raised(middle, shape.height(index as u32, middle));
            let fan = ring(&corners).map(|(&a, &b)| Corners::from_slice(&[a, b, middle]));
            pieces.extend(fan.map(|corners| Piece { corners, face: index, whole: false }));
        }
    }
    pieces
}

fn write_tile(data: &NavMeshData, slot: u32, tile: &Tile, shape: &TileShape) -> Result<Vec<u8>, DataError> {
    let pieces = pieces(slot, tile, shape);
    let mut vertices: Vec<Vec3> = Vec::new();
    let mut columns: BTreeMap<[i32; 2], Vec<usize>> = BTreeMap::new();
    let mut number = |corner: Vec3| {
        let [x, z] = (flat(corner) / tile.tolerance).floor().to_array().map(|at| at as i32);
        let same = |&&known: &&usize| {
            let offset = vertices[known] - corner;
            flat(offset).length() <= tile.tolerance * 0.7 && offset.y.abs() <= data.settings().step()
        };
        let around = (x - 1..=x + 1).flat_map(|x| columns.range([x, z - 1]..=[x, z + 1]));
        let known = around.flat_map(|(_, known)| known).find(same).copied();
        known.unwrap_or_else(|| {
            columns.entry([x, z]).or_default().push(vertices.len());
            vertices.push(corner);
            vertices.len() - 1
        })
    };
    let outlines: Vec<Vec<usize>> =
        pieces.iter().map(|piece| piece.corners.iter().map(|&c| number(c)).collect()).collect();
    let cell = shape.baked.cell;
    if vertices.len() >= usize::from(u16::MAX) || pieces.len() >= usize::from(ON_RIM) {
        return Err(DataError::Unrepresentable(format!(
            "tile {cell:?} has too many polygons; lower tile_size"
        )));
    }

    let sides =
        (1..).zip(&outlines).flat_map(|(id, outline)| ring(outline).map(move |(&a, &b)| ((a, b), id)));
    let owners: BTreeMap<(usize, usize), u16> = sides.collect();
    let [low, high] = data.grid().corners(cell);
    let rim = |a: Vec2, b: Vec2| {
        let lines = [(0, high.x, 0), (1, high.y, 2), (0, low.x, 4), (1, low.y, 6)];
        let on = |&(axis, line, _): &(usize, f32, u16)| {
            [a, b].iter().all(|end| (end[axis] - line).abs() <= tile.tolerance)
        };
        lines.into_iter().find(on).map_or(0, |(.., side)| ON_RIM | side)
    };
    let (mut polygons, mut patches, mut points, mut triangles) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (piece, outline) in pieces.iter().zip(&outlines) {
        let kind = shape.faces[piece.face].area;
        let mut polygon = Polygon { flags: 1, count: outline.len() as u8, kind, ..Polygon::default() };
        for (corner, (&a, &b)) in ring(outline).enumerate() {
            polygon.vertices[corner] = a as u16;
            let inner = owners.get(&(b, a)).copied();
            polygon.neighbours[corner] = inner.unwrap_or_else(|| rim(flat(vertices[a]), flat(vertices[b])));
        }
        polygons.push(polygon);
        patches.push(write_detail(piece, shape, tile.tolerance, &mut points, &mut triangles));
    }

    let bounds = Bounds::new(raised(low, shape.bounds.min.y), raised(high, shape.bounds.max.y));
    let voxels_per_metre =
        (1.0 / data.settings().voxel_width()).min(65_000.0 / (bounds.max - bounds.min).max_element());
    let quantize = |point: Vec3| ((point - bounds.min) * voxels_per_metre).to_array().map(|at| at as u16);
    let boxes = (0..)
        .zip(&pieces)
        .map(|(i, piece)| ([shape.boxes[piece.face].min, shape.boxes[piece.face].max].map(quantize), i));
    let mut tree = Vec::new();
    build_tree(&mut boxes.collect::<Vec<_>>(), &mut tree);
    // A rim edge gets a link to each polygon beside it.
    let links = outlines.iter().map(Vec::len).sum::<usize>()
        + 2 * tile.edges.iter().filter(|e| e.to.tile != slot).count();

    let mut out = Vec::new();
    Header {
        magic: TILE_MAGIC,
        version: TILE_VERSION,
        cell,
        polygons: polygons.len() as u32,
        vertices: vertices.len() as u32,
        links: links as u32,
        patches: patches.len() as u32,
        detail_vertices: points.len() as u32,
        detail_triangles: triangles.len() as u32,
        tree_nodes: tree.len() as u32,
        first_connection: polygons.len() as u32,
        height: data.settings().height,
        radius: data.settings().radius,
        climb: data.settings().climb,
        corners: [bounds.min, bounds.max],
        voxels_per_metre,
        ..Header::default()
    }
    .put(&mut out);
    vertices.iter().for_each(|vertex| vertex.put(&mut out));
    polygons.iter().for_each(|polygon| polygon.put(&mut out));
    out.resize(out.len() + 16 * links, 0);
    patches.iter().for_each(|patch| patch.put(&mut out));
    points.iter().for_each(|point| point.put(&mut out));
    triangles.iter().for_each(|triangle| triangle.put(&mut out));
    tree.iter().for_each(|node| node.put(&mut out));
    Ok(out)
}

fn write_detail(
    piece: &Piece,
    shape: &TileShape,
    tolerance: f32,
    points: &mut Vec<Vec3>,
    out: &mut Vec<[u8; 4]>,
) -> Patch {
    let (face, corners) = (&shape.faces[piece.face], &piece.corners);
    let uneven = (piece.whole && matches!(face.floor, Floor::Patch(_))).then(|| shape.triangles(face));
    let index = |triangles: Vec<[Vec3; 3]>| {
        let mut known: Vec<Vec3> = corners.to_vec();
        let mut number = |point: Vec3| {
            known.iter().position(|&other| flat(other).distance(flat(point)) <= tolerance).unwrap_or_else(
                || {
                    known.push(point);
                    known.len() - 1
                },
            )
        };
        let numbered: Vec<[usize; 3]> =
            triangles.into_iter().map(|[a, b, c]| [a, c, b].map(&mut number)).collect();
        (known.len() <= 255 && (1..=255).contains(&numbered.len())).then_some((known, numbered))
    };
    let fan = || (corners.to_vec(), (2..corners.len()).map(|i| [0, i - 1, i]).collect());
    let (known, numbered) = uneven.and_then(index).unwrap_or_else(fan);
    let patch = Patch {
        first_vertex: points.len() as u32,
        first_triangle: out.len() as u32,
        vertices: (known.len() - corners.len()) as u8,
        triangles: numbered.len() as u8,
        padding: 0,
    };
    points.extend(&known[corners.len()..]);
    let is_outer =
        |a: usize, b: usize| !numbered.iter().any(|other| ring(other).any(|side| side == (&b, &a)));
    out.extend(numbered.iter().map(|&[a, b, c]| {
        let outer = u8::from(is_outer(a, b)) | u8::from(is_outer(b, c)) << 2 | u8::from(is_outer(c, a)) << 4;
        [a as u8, b as u8, c as u8, outer]
    }));
    patch
}

/// `dtBVNode`: a box, and a polygon or, negated, the number of nodes in this branch.
type TreeNode = ([[u16; 3]; 2], i32);

fn build_tree(leaves: &mut [TreeNode], tree: &mut Vec<TreeNode>) {
    if leaves.len() <= 1 {
        return tree.extend(&*leaves);
    }
    let low = [0, 1, 2].map(|axis| leaves.iter().map(|leaf| leaf.0[0][axis]).min().unwrap_or(0));
    let high = [0, 1, 2].map(|axis| leaves.iter().map(|leaf| leaf.0[1][axis]).max().unwrap_or(0));
    let longest = (0..3).max_by_key(|&axis| high[axis] - low[axis]).unwrap_or(0);
    leaves.sort_by_key(|leaf| leaf.0[0][longest]);
    tree.push(([low, high], 1 - 2 * leaves.len() as i32));
    let (first, second) = leaves.split_at_mut(leaves.len() / 2);
    build_tree(first, tree);
    build_tree(second, tree);
}
