//! The `.navmesh` format. The manual's page on formats gives its layout.

use std::path::Path;
use std::sync::Arc;

use super::{BakedTile, Face, Floor, Heights, MAX_CORNERS, NavMeshData, TileGrid, tile_set};
use crate::codec::{Codec, Reader, fields};
use crate::envelope::{Envelope, read_file, write_file};
use crate::error::{DataError, valid_area, valid_pose};
use crate::limits::{MAX_COORDINATE, MAX_TILE_POLYGONS, MAX_TILES};
use crate::math::{flat, magnitude, plan_area, weld_distance};
use crate::space::in_range;
use crate::{NavMeshBuildSettings, Pose};

const MESH_FILE: Envelope =
    Envelope { magic: *b"THRONGNM", version: 1, name: "a Throng mesh file or a Recast demo tile set" };

fields!(TileGrid { origin, size });
fields!(Face { corners, area, floor });

impl Codec for Floor {
    fn put(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Plane(slope) => (false, slope).put(out),
            Self::Patch(patch) => (true, patch).put(out),
        }
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        if input.take()? { input.take().map(Self::Patch) } else { input.take().map(Self::Plane) }
    }
}

impl NavMeshData {
    /// The contents of a `.navmesh` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        MESH_FILE.seal(&mut bytes, |out| {
            self.settings().put(out);
            (self.pose(), self.grid()).put(out);
            (self.tiles().len() as u32).put(out);
            for tile in self.tiles() {
                (tile.cell, tile.inputs).put(out);
                tile.faces.put(out);
                tile.hidden.put(out);
                tile.heights.detail.put(out);
                tile.heights.ground.put(out);
            }
        });
        bytes
    }

    /// Reads a `.navmesh` file's contents, or a tile set (`MSET`) saved by Recast's demo.
    ///
    /// # Errors
    /// If the bytes are damaged, of another kind or of an unknown version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DataError> {
        if tile_set::is_tile_set(bytes) {
            return tile_set::read(bytes);
        }
        let mut input = MESH_FILE.open(bytes)?;
        let settings: NavMeshBuildSettings = input.take()?;
        input.accept(settings.validate())?;
        let (pose, grid): (Pose, TileGrid) = input.take()?;
        input.accept(valid_pose(&pose))?;
        check_grid(&input, grid)?;
        let count = input.count(32)?;
        input.check(count <= MAX_TILES, "there are too many tiles")?;
        let mut tiles: Vec<Arc<BakedTile>> = Vec::new();
        for _ in 0..count {
            let (cell, inputs) = input.take()?;
            input.check(tiles.last().is_none_or(|last| last.cell < cell), "the tiles are out of order")?;
            let (faces, hidden): (Vec<Face>, Vec<bool>) = input.take()?;
            input.check(faces.len() == hidden.len(), "the counts of polygons disagree")?;
            let mut heights = Heights::default();
            (heights.detail, heights.ground) = input.take()?;
            check_tile(&input, grid, cell, &faces, &heights)?;
            heights.index(&faces, settings.step());
            tiles.push(Arc::new(BakedTile { cell, inputs, faces, hidden, heights: Arc::new(heights) }));
        }
        input.finish()?;
        let data = Self::new(settings, pose, grid, tiles);
        input.check(data.polygon_count() > 0, "there are no polygons")?;
        Ok(data)
    }

    /// Writes a `.navmesh` file, whole or not at all.
    ///
    /// # Errors
    /// If the system refuses. Any earlier file is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), DataError> {
        let path = path.as_ref();
        write_file(path, &self.to_bytes()).map_err(|cause| DataError::Io { path: path.to_owned(), cause })
    }

    /// Reads a file as [`from_bytes`](Self::from_bytes) does.
    ///
    /// # Errors
    /// If it is missing, damaged, of another kind or of an unknown version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, DataError> {
        let path = path.as_ref();
        let bytes = read_file(path).map_err(|cause| DataError::Io { path: path.to_owned(), cause })?;
        Self::from_bytes(&bytes).map_err(|error| error.in_file(path))
    }
}

pub(super) fn check_grid(input: &Reader, grid: TileGrid) -> Result<(), DataError> {
    let sized = grid.size.to_array().iter().all(|side| (0.01..=2.0 * MAX_COORDINATE).contains(side));
    input.check(sized && in_range(grid.origin.extend(0.0)), "the tile grid is out of range")
}

/// Everything that queries rely on without looking.
pub(super) fn check_tile(
    input: &Reader,
    grid: TileGrid,
    cell: [i32; 2],
    faces: &[Face],
    heights: &Heights,
) -> Result<(), DataError> {
    // Ground may rise a little past the limit on the geometry that it was baked from.
    let near = |point: &glam::Vec3| in_range(point * 0.99);
    input.check(faces.len() <= MAX_TILE_POLYGONS, "a tile has too many polygons")?;
    input.check(cell.iter().all(|at| at.unsigned_abs() < 1 << 24), "a tile is out of range")?;
    let triangles = heights.detail.iter().map(|entry| &entry.0).chain(&heights.ground);
    input.check(triangles.flatten().all(near), "a height triangle is out of range")?;
    input.check(heights.detail.is_sorted_by_key(|entry| entry.1), "the height triangles are out of order")?;
    let [low, high] = grid.corners(cell);
    let slack = 0.02 + 4.0 * weld_distance(magnitude(low) + magnitude(high));
    for face in faces {
        input.accept(valid_area(face.area))?;
        input.check(
            (3..=MAX_CORNERS).contains(&face.corners.len()),
            "a polygon has the wrong number of corners",
        )?;
        let inside =
            |&corner| flat(corner).cmpge(low - slack).all() && flat(corner).cmple(high + slack).all();
        input.check(
            face.corners.iter().all(|corner| near(corner) && inside(corner)),
            "a polygon lies outside its tile",
        )?;
        input.check(plan_area(&face.corners) > 0.0, "a polygon is empty or inside out")?;
        let has_floor = match face.floor {
            Floor::Plane(slope) => slope.abs().cmple(glam::Vec2::splat(1e6)).all(),
            Floor::Patch(patch) => heights.patch(patch).next().is_some(),
        };
        input.check(has_floor, "a polygon has no heights")?;
    }
    Ok(())
}
