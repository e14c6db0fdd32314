//! The mesh's area, patch by patch and island by island. This goes through the whole mesh, so it is made only for
//! random points and for measuring islands.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{NavMesh, Tile, Zone};
use crate::ids::Place;

/// One patch of one tile, as a share of the mesh's area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub tile: u32,
    pub patch: u32,
    pub zone: Zone,
    /// The square metres of all shares up to and including this one.
    pub total: f64,
}

#[derive(Debug)]
pub(crate) struct Shares {
    /// Islands come in the order of their first patches, which does not depend on their labels.
    pub all: Vec<Share>,
    islands: BTreeMap<Zone, Range<usize>>,
}

impl Shares {
    pub(super) fn new(nav: &NavMesh) -> Self {
        let (regions, mut firsts, mut placed) = (nav.regions(), BTreeMap::new(), Vec::new());
        for (slot, tile) in (0..).zip(nav.tiles.iter()) {
            let patches = tile.shape.iter().flat_map(|shape| &shape.patches);
            for ((patch, contents), &zone) in (0..).zip(patches).zip(tile.zones.iter()) {
                let island = regions.island(zone);
                let first = *firsts.entry(island).or_insert(placed.len());
                placed.push((
                    first,
                    island,
                    Share { tile: slot, patch, zone, total: contents.size().into() },
                ));
            }
        }
        placed.sort_by_key(|entry| entry.0);
        let mut shares = Self { all: Vec::with_capacity(placed.len()), islands: BTreeMap::new() };
        for island in placed.chunk_by(|a, b| a.0 == b.0) {
            shares.islands.insert(island[0].1, shares.all.len()..shares.all.len() + island.len());
            for &(.., share) in island {
                let total = share.total + shares.all.last().map_or(0.0, |last| last.total);
                shares.all.push(Share { total, ..share });
            }
        }
        shares
    }
}

impl NavMesh {
    /// The shares of the island that `zone` is on.
    pub(crate) fn island_of(&self, zone: Zone) -> Range<usize> {
        self.shares().islands[&self.regions().island(zone)].clone()
    }

    /// For each tile slot and each of its polygons, the square metres that can be walked from it.
    pub(crate) fn island_areas(&self) -> Vec<Vec<f32>> {
        let (regions, mut areas, mut before) = (self.regions(), BTreeMap::new(), 0.0);
        for share in &self.shares().all {
            *areas.entry(regions.landmass(share.zone)).or_insert(0.0) += share.total - before;
            before = share.total;
        }
        let area = |at: Place| areas[&regions.landmass(self.zone(at))] as f32;
        let of_tile = |(tile, contents): (u32, &Tile)| {
            (0..contents.polygons.len() as u32).map(|polygon| area(Place { tile, polygon })).collect()
        };
        (0..).zip(self.tiles.iter()).map(of_tile).collect()
    }
}
