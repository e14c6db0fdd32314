//! Writes a surface's polygons as Detour's tiles.

use glam::Vec3;

use super::layout::{Layout, Piece};
use super::outline::{Behind, MAX_RIM_NEIGHBOURS};
use crate::codec::Codec;
use crate::data::tile_set::format::{
    CONTINUES, Header, ON_RIM, OWN_TILE, Patch, Polygon, SET_MAGIC, SET_VERSION, TILE_MAGIC, TILE_VERSION,
};
use crate::data::{Corners, Face, Floor};
use crate::math::{flat, raised, ring};
use crate::mesh::{Surface, TileShape};
use crate::{Bounds, DataError, NavMesh, NavMeshData};

impl NavMeshData {
    /// The same polygons as a tile set (`MSET`) of Recast's demo, in the surface's own space, for a
    /// Detour that is built with 64-bit references (`DT_POLYREF64`). Every polygon has the flag 1.
    /// Those that Detour could not use whole are cut into pieces, which [`from_bytes`](Self::from_bytes)
    /// puts together again.
    ///
    /// # Errors
    /// If a tile has more vertices or polygons than Detour can number.
    pub fn to_detour_tile_set(&self) -> Result<Vec<u8>, DataError> {
        let tiles = baked_tiles(self)?;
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

/// Each baked tile that has polygons, as `dtNavMesh::addTile` takes it.
pub(super) fn baked_tiles(data: &NavMeshData) -> Result<Vec<Vec<u8>>, DataError> {
    let nav = NavMesh::unplaced(data);
    nav.surfaces.at(0).map_or(Ok(Vec::new()), |surface| tiles(&nav, surface, u32::MAX))
}

/// The same for a surface as it is now. Polygons of areas outside the mask get no flag.
pub(super) fn tiles(nav: &NavMesh, surface: &Surface, area_mask: u32) -> Result<Vec<Vec<u8>>, DataError> {
    let write = |slot: u32| {
        let tile = &nav.tiles[slot as usize];
        let shape = tile.shape.as_ref().filter(|_| !tile.polygons.is_empty())?;
        let too_large = || {
            let cell = shape.baked.cell;
            DataError::Unrepresentable(format!("tile {cell:?} has too many polygons; lower tile_size"))
        };
        let layout = Layout::new(nav, slot).ok_or_else(too_large);
        Some(layout.map(|layout| write_tile(&surface.data, &layout, shape, tile.tolerance, area_mask)))
    };
    surface.entries.iter().filter_map(|entry| write(entry.slot)).collect()
}

fn polygon(layout: &Layout, piece: &Piece, area: u8, area_mask: u32) -> Polygon {
    let (flags, count) = ((area_mask >> area & 1) as u16, piece.sides.len() as u8);
    let mut polygon = Polygon { flags, count, kind: area, ..Polygon::default() };
    for (index, side) in piece.sides.iter().enumerate() {
        polygon.vertices[index] = side.vertex;
        polygon.neighbours[index] = match &side.behind {
            Behind::Wall => 0,
            Behind::Chord { piece, .. } => *piece as u16 + 1,
            Behind::Inner(opening) => layout.piece_behind(opening) as u16 + 1,
            Behind::Rim { direction, .. } => ON_RIM | u16::from(*direction),
        };
    }
    polygon
}

fn write_tile(
    data: &NavMeshData,
    layout: &Layout,
    shape: &TileShape,
    tolerance: f32,
    area_mask: u32,
) -> Vec<u8> {
    let Layout { vertices, pieces, .. } = layout;
    let (mut polygons, mut patches, mut points, mut triangles) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for piece in pieces {
        let face = &shape.faces[piece.face as usize];
        polygons.push(polygon(layout, piece, face.area, area_mask));
        patches.push(write_detail(
            &layout.corners(piece),
            face,
            shape,
            tolerance,
            &mut points,
            &mut triangles,
        ));
    }
    for (patch, pair) in patches.iter_mut().skip(1).zip(pieces.windows(2)) {
        patch.mark = if pair[0].face == pair[1].face { CONTINUES } else { 0 };
    }

    let cell = shape.baked.cell;
    let [low, high] = data.grid().corners(cell);
    let bounds = Bounds::new(raised(low, shape.bounds.min.y), raised(high, shape.bounds.max.y));
    let voxels_per_metre =
        (1.0 / data.settings().voxel_width()).min(65_000.0 / (bounds.max - bounds.min).max_element());
    let quantize = |point: Vec3| ((point - bounds.min) * voxels_per_metre).to_array().map(|at| at as u16);
    let boxes = (0..).zip(pieces).map(|(index, piece)| {
        let (outline, face) = (Bounds::of(layout.corners(piece)), shape.boxes[piece.face as usize]);
        ([outline.min.with_y(face.min.y), outline.max.with_y(face.max.y)].map(quantize), index)
    });
    let mut tree = Vec::new();
    build_tree(&mut boxes.collect::<Vec<_>>(), &mut tree);
    let sides = pieces.iter().flat_map(|piece| &piece.sides);
    let links: usize = sides
        .map(|side| if matches!(side.behind, Behind::Rim { .. }) { MAX_RIM_NEIGHBOURS } else { 1 })
        .sum();

    let mut out = Vec::new();
    Header {
        magic: TILE_MAGIC,
        version: TILE_VERSION,
        cell,
        user: OWN_TILE,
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
    out
}

fn write_detail(
    corners: &Corners,
    face: &Face,
    shape: &TileShape,
    tolerance: f32,
    points: &mut Vec<Vec3>,
    out: &mut Vec<[u8; 4]>,
) -> Patch {
    let uneven = matches!(face.floor, Floor::Patch(_))
        .then(|| shape.triangles(&Face { corners: corners.iter().rev().copied().collect(), ..*face }));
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
        // Detour follows a null pointer if it finds no outer edge.
        let has_outline =
            || numbered.iter().flat_map(|own| ring(own)).any(|(&a, &b)| is_outer(&numbered, a, b));
        (known.len() <= 255 && numbered.len() <= 255 && has_outline()).then_some((known, numbered))
    };
    let fan = || (corners.to_vec(), (2..corners.len()).map(|i| [0, i - 1, i]).collect());
    let (known, numbered) = uneven.and_then(index).unwrap_or_else(fan);
    let patch = Patch {
        first_vertex: points.len() as u32,
        first_triangle: out.len() as u32,
        vertices: (known.len() - corners.len()) as u8,
        triangles: numbered.len() as u8,
        mark: 0,
    };
    points.extend(&known[corners.len()..]);
    let is_outer = |a: usize, b: usize| is_outer(&numbered, a, b);
    out.extend(numbered.iter().map(|&[a, b, c]| {
        let outer = u8::from(is_outer(a, b)) | u8::from(is_outer(b, c)) << 2 | u8::from(is_outer(c, a)) << 4;
        [a as u8, b as u8, c as u8, outer]
    }));
    patch
}

fn is_outer(triangles: &[[usize; 3]], a: usize, b: usize) -> bool {
    !triangles.iter().any(|other| ring(other).any(|side| side == (&b, &a)))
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
