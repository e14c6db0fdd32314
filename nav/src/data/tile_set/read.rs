//! Reads a tile set in Rust, so that none of its bytes reach Detour.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::format::{
    CONTINUES, Header, OWN_TILE, Patch, Polygon, SET_MAGIC, SET_VERSION, TILE_MAGIC, TILE_VERSION,
};
use crate::codec::{Codec, Reader};
use crate::data::check::{check_grid, check_tile};
use crate::data::contents::NavMeshData;
use crate::data::face::{Corners, Face, Heights, MAX_CORNERS};
use crate::data::tile::{BakedTile, TileGrid};
use crate::limits::MAX_TILES;
use crate::math::{convex_hull, flat, magnitude, weld_distance};
use crate::{DataError, NavMeshBuildSettings, Pose, area};

/// The flag with which the demo switches a polygon off.
const DISABLED: u16 = 0x10;

pub(in crate::data) fn is_tile_set(bytes: &[u8]) -> bool {
    bytes.starts_with(&SET_MAGIC.to_le_bytes())
}

pub(in crate::data) fn read(bytes: &[u8]) -> Result<NavMeshData, DataError> {
    let input = &mut Reader::new(bytes);
    let [_, found, count]: [u32; 3] = input.take()?;
    if found != SET_VERSION {
        return Err(DataError::Version { path: None, found, supported: SET_VERSION });
    }
    let (origin, size): (Vec3, Vec2) = input.take()?;
    let grid = TileGrid { origin: flat(origin), size };
    check_grid(input, grid)?;
    let _capacities: [u32; 2] = input.take()?;
    input.check(count as usize <= MAX_TILES, "there are too many tiles")?;
    // Detour can be built with references of 32 or 64 bits; where the first tile starts tells which.
    let wide = bytes.get(input.offset() + 8..input.offset() + 12) != Some(&TILE_MAGIC.to_le_bytes());

    let mut settings = None;
    let mut cells: BTreeMap<[i32; 2], (Vec<Face>, Heights)> = BTreeMap::new();
    for _ in 0..count {
        let length = if wide { input.take::<[u32; 4]>()?[2] } else { input.take::<[u32; 2]>()?[1] };
        let end = input.offset().saturating_add(length as usize);
        let header: Header = input.take()?;
        input.check(header.magic == TILE_MAGIC, "this is not a Detour tile")?;
        if header.version != TILE_VERSION {
            return Err(DataError::Version { path: None, found: header.version, supported: TILE_VERSION });
        }
        if settings.is_none() {
            let derived = NavMeshBuildSettings::default()
                .with_radius(header.radius)
                .with_height(header.height)
                .with_climb(header.climb)
                .with_cell_size(1.0 / header.voxels_per_metre);
            input.accept(derived.validate())?;
            settings = Some(derived);
        }
        let (faces, heights) = cells.entry(header.cell).or_default();
        read_tile(input, &header, wide, grid, faces, heights)?;
        input.check(input.offset() == end, "a tile's counts do not add up to its size")?;
    }
    input.finish()?;

    let settings = settings.ok_or_else(|| input.damaged("there are no tiles"))?;
    let mut tiles = Vec::new();
    for (cell, (faces, mut heights)) in cells {
        check_tile(input, grid, cell, &faces, &heights)?;
        heights.index(&faces, settings.step());
        tiles.push(Arc::new(BakedTile {
            links: Vec::new(),
            cell,
            inputs: 0,
            hidden: vec![false; faces.len()],
            faces,
            heights: Arc::new(heights),
        }));
    }
    let data = NavMeshData::new(settings, Pose::IDENTITY, grid, tiles);
    input.check(data.polygon_count() > 0, "there are no polygons")?;
    Ok(data)
}

fn array<T: Codec>(input: &mut Reader, count: u32) -> Result<Vec<T>, DataError> {
    (0..count).map(|_| input.take()).collect()
}

fn read_tile(
    input: &mut Reader,
    header: &Header,
    wide: bool,
    grid: TileGrid,
    faces: &mut Vec<Face>,
    heights: &mut Heights,
) -> Result<(), DataError> {
    let vertices: Vec<Vec3> = array(input, header.vertices)?;
    let polygons: Vec<Polygon> = array(input, header.polygons)?;
    input.bytes((header.links as usize).saturating_mul(if wide { 16 } else { 12 }))?;
    let patches: Vec<Patch> = array(input, header.patches)?;
    let points: Vec<Vec3> = array(input, header.detail_vertices)?;
    let triangles: Vec<[u8; 4]> = array(input, header.detail_triangles)?;
    input.bytes((header.tree_nodes as usize).saturating_mul(16))?;
    input.bytes((header.connections as usize).saturating_mul(36))?;
    input.check(vertices.iter().chain(&points).all(|point| point.is_finite()), "a vertex is not finite")?;

    // The demo works out each tile's corner on its own, so two tiles may disagree on their seam.
    let [low, high] = grid.corners(header.cell);
    let snap =
        |at: f32, lines: [f32; 2]| lines.into_iter().find(|line| (line - at).abs() < 0.01).unwrap_or(at);
    let snapped =
        |point: Vec3| Vec3::new(snap(point.x, [low.x, high.x]), point.y, snap(point.z, [low.y, high.y]));
    let mut triangles_left = triangles.len();
    let mut parts: Vec<Part> = Vec::new();
    for (index, polygon) in polygons.iter().enumerate() {
        if polygon.kind >> 6 != 0 || polygon.flags == 0 || polygon.flags & DISABLED != 0 {
            continue;
        }
        let indices = polygon.vertices.get(..usize::from(polygon.count)).filter(|indices| indices.len() >= 3);
        let corners = indices.and_then(|indices| {
            indices
                .iter()
                .map(|&i| vertices.get(usize::from(i)).copied().map(snapped))
                .collect::<Option<Corners>>()
        });
        let corners = corners.ok_or_else(|| input.damaged("a polygon names corners that do not exist"))?;
        let detail = patches.get(index).and_then(|patch| {
            triangles_left = triangles_left.checked_sub(patch.triangles.into())?;
            let extra = points.get(patch.first_vertex as usize..)?.get(..patch.vertices.into())?;
            let point = |i: u8| corners.iter().chain(extra).nth(i.into()).copied();
            let own = triangles.get(patch.first_triangle as usize..)?.get(..patch.triangles.into())?;
            own.iter()
                .map(|&[a, b, c, _]| Some([point(a)?, point(b)?, point(c)?]))
                .collect::<Option<Vec<_>>>()
        });
        let detail = detail.ok_or_else(|| input.damaged("a polygon names heights that do not exist"))?;
        // Detour has 64 areas, and calls plain ground 63. Its area 1 is as walkable as any.
        let area =
            Some(polygon.kind).filter(|&kind| usize::from(kind) < area::COUNT).unwrap_or(area::WALKABLE);
        let continues = header.user == OWN_TILE && patches[index].mark == CONTINUES;
        parts.push(Part { corners: corners.into_iter().rev().collect(), area, detail, continues });
    }
    for group in parts.chunk_by(|_, next| next.continues) {
        let whole = joined(group);
        for part in whole.as_ref().map_or(group, std::slice::from_ref) {
            let mut face = heights.face(part.corners.clone(), part.area, &part.detail);
            if face.tidy() {
                faces.push(face);
            }
        }
    }
    Ok(())
}

/// One of Detour's polygons, in our winding.
struct Part {
    corners: Corners,
    area: u8,
    detail: Vec<[Vec3; 3]>,
    /// Whether it was cut from the same polygon as the part before it.
    continues: bool,
}

/// The polygon that several parts were cut from.
fn joined(parts: &[Part]) -> Option<Part> {
    let [first, _, ..] = parts else { return None };
    let corners = || parts.iter().flat_map(|part| part.corners.iter().copied());
    let hull = convex_hull(corners().map(flat).collect(), weld_distance(magnitude(flat(first.corners[0]))));
    (3..=MAX_CORNERS).contains(&hull.len()).then(|| Part {
        corners: hull.iter().filter_map(|&point| corners().find(|&corner| flat(corner) == point)).collect(),
        detail: parts.iter().flat_map(|part| part.detail.iter().copied()).collect(),
        ..*first
    })
}
