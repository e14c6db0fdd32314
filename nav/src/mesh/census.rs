//! Counts over all tiles, and each tile's place in the tables of a search. Both are kept up one tile at a time.

use super::Tile;
use crate::area;

#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    /// Of polygons and of edges: how many there are, and how long the tables are.
    pub counts: [u32; 2],
    pub ends: [u32; 2],
    /// How many patches each area has.
    patches: [u32; area::COUNT],
}

fn sizes(tile: &Tile) -> [u32; 2] {
    [tile.polygons.len() as u32, tile.edges.len() as u32]
}

impl Census {
    /// Gives the tiles their places anew, with no gaps.
    pub fn of(tiles: &mut [Tile]) -> Self {
        let mut census = Self::default();
        for tile in tiles {
            tile.room = [0; 2];
            census.add(tile);
        }
        census
    }

    pub fn remove(&mut self, tile: &Tile) {
        self.counts = [0, 1].map(|kind| self.counts[kind] - sizes(tile)[kind]);
        for patch in (0..tile.patch_count()).filter(|_| !tile.polygons.is_empty()) {
            self.patches[usize::from(tile.patch_area(patch))] -= 1;
        }
    }

    /// A tile that has outgrown its room moves to the end of the tables.
    pub fn add(&mut self, tile: &mut Tile) {
        let sizes = sizes(tile);
        self.counts = [0, 1].map(|kind| self.counts[kind] + sizes[kind]);
        for patch in (0..tile.patch_count()).filter(|_| !tile.polygons.is_empty()) {
            self.patches[usize::from(tile.patch_area(patch))] += 1;
        }
        if sizes[0] > tile.room[0] || sizes[1] > tile.room[1] {
            tile.room = if tile.room == [0; 2] { sizes } else { sizes.map(|size| size + size / 2) };
            [tile.polygons_before, tile.edges_before] = self.ends;
            self.ends = [0, 1].map(|kind| self.ends[kind] + tile.room[kind]);
        }
    }

    pub fn is_sparse(&self) -> bool {
        self.ends[1] / 4 > self.counts[1] + 1024
    }

    /// One bit for each area that some polygon has.
    pub fn areas(&self) -> u32 {
        self.patches.iter().rev().fold(0, |areas, &count| areas << 1 | u32::from(count > 0))
    }
}
