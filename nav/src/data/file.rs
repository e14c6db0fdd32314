//! The `.navmesh` format. The manual's page on formats gives its layout.

use std::path::Path;
use std::sync::Arc;

use super::check::{check_grid, check_links, check_tile};
use super::contents::NavMeshData;
use super::face::{Face, Floor, Heights};
use super::rim::RimEdge;
use super::tile::{BakedLink, BakedTile, TileGrid};
use super::tile_set;
use crate::codec::{Codec, Reader, fields};
use crate::envelope::{Envelope, read_file, write_file};
use crate::error::{DataError, valid_pose};
use crate::limits::MAX_TILES;
use crate::{NavMeshBuildSettings, Pose};

/// Version 2 adds drops and jumps, and version 3 the rim.
const MESH_FILE: Envelope =
    Envelope { magic: *b"THRONGNM", version: 3, name: "a Throng mesh file or a Recast demo tile set" };

fn link_settings(settings: &NavMeshBuildSettings) -> ([f32; 2], [u8; 2]) {
    ([settings.drop_height, settings.jump_distance], [settings.drop_area, settings.jump_area])
}

/// The oldest that can hold a mesh with these settings, so that its bytes and identity stay.
fn version_for(settings: &NavMeshBuildSettings) -> u32 {
    let has_links = link_settings(settings) != link_settings(&NavMeshBuildSettings::default());
    if settings.joinable { 3 } else { 1 + u32::from(has_links) }
}

fields!(TileGrid { origin, size });
fields!(BakedLink { from, to, width, is_jump });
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
        let envelope = Envelope { version: version_for(self.settings()), ..MESH_FILE };
        let has_links = envelope.version > 1;
        envelope.seal(&mut bytes, |out| {
            self.settings().put(out);
            if has_links {
                link_settings(self.settings()).put(out);
            }
            (self.pose(), self.grid()).put(out);
            (self.tiles().len() as u32).put(out);
            for tile in self.tiles() {
                (tile.cell, tile.inputs).put(out);
                tile.faces.put(out);
                tile.hidden.put(out);
                tile.heights.detail.put(out);
                tile.heights.ground.put(out);
                if has_links {
                    tile.links.put(out);
                }
            }
            if self.settings().joinable {
                self.rim().to_vec().put(out);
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
        let (mut input, version) = MESH_FILE.open_since(1, bytes)?;
        let (mut settings, has_links): (NavMeshBuildSettings, _) = (input.take()?, version > 1);
        settings.joinable = version > 2;
        if has_links {
            ([settings.drop_height, settings.jump_distance], [settings.drop_area, settings.jump_area]) =
                input.take()?;
        }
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
            let links: Vec<BakedLink> = if has_links { input.take()? } else { Vec::new() };
            check_links(&input, &settings, &links)?;
            heights.index(&faces, settings.step());
            tiles.push(Arc::new(BakedTile {
                cell,
                inputs,
                faces,
                hidden,
                links,
                heights: Arc::new(heights),
            }));
        }
        let rim: Vec<RimEdge> = if settings.joinable { input.take()? } else { Vec::new() };
        input.check(rim.iter().all(RimEdge::is_valid), "an edge of the rim is out of range")?;
        input.finish()?;
        let data = Self::new(settings, pose, grid, tiles).with_rim(rim);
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
