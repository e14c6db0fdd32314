//! Brings a level into the surface's space and sorts its triangles into tiles.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use crate::codec::{Codec, digest};
use crate::error::{valid_area, valid_point};
use crate::level::Shape;
use crate::limits::{MAX_TILE_TRIANGLES, MAX_TILES, MAX_TRIANGLES};
use crate::math::{clip, mix};
use crate::mesh::Cutter;
use crate::{BakeError, Bounds, Level, NavMeshBuildSettings, Pose};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Sheet,
    Plan,
    /// Closed and convex.
    Solid,
}

/// A source in the surface's space.
pub(super) struct Part {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub bounds: Bounds,
    pub area: u8,
    pub kind: Kind,
}

impl Part {
    pub fn triangle(&self, index: u32) -> [Vec3; 3] {
        self.triangles[index as usize].map(|corner| self.vertices[corner as usize])
    }
}

/// Everything that one tile is baked from.
pub(super) struct TileInput<'a> {
    pub cell: [i32; 2],
    pub parts: &'a [Part],
    /// Part and triangle, in order, of all that touch the tile or its border.
    pub triangles: Vec<(u32, u32)>,
    pub cutters: Vec<&'a Cutter>,
}

impl TileInput<'_> {
    /// Equal for two bakes with the same settings if they give the same tile.
    pub fn digest(&self) -> u64 {
        let mut bytes = Vec::new();
        self.cutters.iter().for_each(|cutter| cutter.put(&mut bytes));
        self.triangles.iter().fold(digest(&bytes), |hash, &(part, triangle)| {
            let part = &self.parts[part as usize];
            bytes.clear();
            (part.triangle(triangle), [part.area, part.kind as u8]).put(&mut bytes);
            mix(hash) ^ digest(&bytes)
        })
    }
}

pub(super) fn parts(
    level: &Level,
    settings: &NavMeshBuildSettings,
    pose: Pose,
) -> Result<Vec<Part>, BakeError> {
    let count = level.triangle_count();
    if count > MAX_TRIANGLES {
        return Err(BakeError::TooLarge(format!(
            "it has {count} triangles, and the limit is {MAX_TRIANGLES}"
        )));
    }
    let mut overrides = BTreeMap::new();
    for modifier in level.modifiers.iter().filter(|modifier| modifier.scope.covers(settings.agent_type)) {
        modifier.area.map_or(Ok(()), valid_area)?;
        overrides.insert(modifier.tag, modifier.area);
    }
    let space = pose.affine().inverse();
    let mut parts = Vec::new();
    for (index, source) in level.sources.iter().enumerate() {
        let Some(area) = overrides.get(&source.tag).copied().unwrap_or(Some(source.area)) else { continue };
        source.validate().map_err(|cause| BakeError::Source { index, cause })?;
        let mesh = source.placed(&space);
        let used = || mesh.triangles.iter().flatten().map(|&corner| mesh.vertices[corner as usize]);
        used().try_for_each(|vertex| valid_point("a vertex", vertex)).map_err(|mut cause| {
            cause.allowed += "; if the level is not in metres, scale it (--scale 0.01 for centimetres)";
            BakeError::Source { index, cause }
        })?;
        let kind = match source.shape {
            Shape::Mesh(_) | Shape::HeightField { .. } => Kind::Sheet,
            Shape::Plan(_) => Kind::Plan,
            Shape::Box(_) | Shape::Capsule { .. } => Kind::Solid,
        };
        let bounds = Bounds::of(used());
        parts.push(Part { vertices: mesh.vertices, triangles: mesh.triangles, bounds, area, kind });
    }
    Ok(parts)
}

pub(super) fn cutters(
    level: &Level,
    settings: &NavMeshBuildSettings,
    pose: Pose,
) -> Result<Vec<Cutter>, BakeError> {
    let mut cutters = Vec::new();
    for modifier in level.volumes.iter().filter(|modifier| modifier.scope.covers(settings.agent_type)) {
        modifier.volume.validate()?;
        if let crate::level::Effect::SetArea(area) = modifier.effect {
            valid_area(area)?;
        }
        cutters.extend(Cutter::new(&modifier.volume, modifier.effect, &pose.frame(), settings));
    }
    Ok(cutters)
}

/// The voxels round a tile that are baked with it, so that walls just outside are felt.
pub(super) fn border_voxels(settings: &NavMeshBuildSettings) -> i32 {
    (settings.radius * 1.1 / settings.voxel_width()).ceil() as i32 + 3
}

pub(super) fn tiles<'a>(
    parts: &'a [Part],
    cutters: &'a [Cutter],
    settings: &NavMeshBuildSettings,
) -> Result<Vec<TileInput<'a>>, BakeError> {
    let width = settings.tile_width();
    let border = border_voxels(settings) as f32 * settings.voxel_width();
    let span = |low: f32, high: f32| {
        ((low - border) / width).floor() as i32..=((high + border) / width).floor() as i32
    };
    let too_large = |what: String| {
        BakeError::TooLarge(format!(
            "{what}; if it is not in metres, scale it (--scale 0.01 for centimetres), or else raise \
             cell_size or tile_size"
        ))
    };
    let too_many_tiles = || too_large(format!("it covers more than {MAX_TILES} tiles of {width} m"));
    let triangles = || {
        (0u32..).zip(parts).flat_map(|(index, part)| {
            (0..part.triangles.len() as u32).map(move |i| (index, i, part.triangle(i)))
        })
    };
    // Areas tell at once what listing the tiles would take seconds to find.
    let (mut total, mut largest) = (0.0, 0.0f64);
    for (_, _, corners) in triangles() {
        let tiles = f64::from(crate::math::plan_area(&corners).abs() / (width * width));
        total += tiles;
        largest = largest.max(tiles);
    }
    if largest > MAX_TILES as f64 {
        return Err(too_many_tiles());
    }
    let too_many_pairs =
        || too_large(format!("its triangles touch tiles more than {MAX_TILE_TRIANGLES} times"));
    if total > MAX_TILE_TRIANGLES as f64 {
        return Err(too_many_pairs());
    }

    let mut bins: BTreeMap<[i32; 2], TileInput> = BTreeMap::new();
    let mut pairs = 0;
    for (part, triangle, corners) in triangles() {
        let bounds = Bounds::of(corners);
        for row in span(bounds.min.z, bounds.max.z) {
            let band = Vec2::new(row as f32 * width - border, (row + 1) as f32 * width + border);
            let above: SmallVec<[Vec3; 6]> = clip(&corners, |point| band.x - point.z);
            let inside = Bounds::of(clip::<SmallVec<[Vec3; 6]>>(&above, |point| point.z - band.y));
            for column in span(inside.min.x, inside.max.x) {
                let cell = [column, row];
                let empty = || TileInput { cell, parts, triangles: Vec::new(), cutters: Vec::new() };
                bins.entry(cell).or_insert_with(empty).triangles.push((part, triangle));
                pairs += 1;
            }
            if bins.len() > MAX_TILES {
                return Err(too_many_tiles());
            }
            if pairs > MAX_TILE_TRIANGLES {
                return Err(too_many_pairs());
            }
        }
    }
    for cutter in cutters {
        let Bounds { min, max } = cutter.bounds;
        let rows = span(min.z, max.z);
        for column in span(min.x, max.x) {
            let cells = [column, *rows.start()]..=[column, *rows.end()];
            bins.range_mut(cells).for_each(|(_, input)| input.cutters.push(cutter));
        }
    }
    Ok(bins.into_values().collect())
}
