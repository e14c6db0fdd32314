//! What is connected to what, so that reachability needs no search over polygons.
//!
//! A zone is a connected stretch of one area. Zones that touch form a landmass, and landmasses that
//! links join, in either direction, form an island.

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::NavMesh;
use super::connections::{Connection, attach_links};
use crate::NavMeshQueryFilter;
use crate::detour::Mirror;
use crate::ids::Place;
use crate::math::Sets;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Zone {
    pub area: u8,
    pub surface: u32,
    pub landmass: u32,
    pub island: u32,
}

/// One patch of one tile, as a share of the mesh's area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub tile: u32,
    pub patch: u32,
    pub zone: u32,
    /// The square metres of all shares up to and including this one.
    pub total: f64,
}

/// A set of zones, inline for all but the most divided meshes.
pub(crate) struct ZoneSet(SmallVec<[u64; 32]>);

impl ZoneSet {
    pub fn contains(&self, zone: u32) -> bool {
        self.0[zone as usize / 64] >> (zone % 64) & 1 != 0
    }
}

#[derive(Debug)]
pub(crate) struct Topology {
    /// By the mesh-wide number of a patch.
    zone_of: Vec<u32>,
    pub zones: Vec<Zone>,
    /// Sorted steps from a zone to a zone, each over a connection or, with `None`, on foot.
    steps: Vec<(u32, u32, Option<u32>)>,
    /// One bit for each area that some polygon has.
    pub areas: u32,
    /// In order of their entries.
    pub connections: Vec<Connection>,
    /// Connection numbers in order of their exits.
    by_exit: Vec<u32>,
    /// For each tile slot, whether a connection ends in it.
    has_connections: Vec<bool>,
    /// In order of their islands.
    pub shares: Vec<Share>,
    /// The same connections as Detour searches them, made when it is first asked for a route.
    pub detour: OnceLock<Mirror>,
}

impl Topology {
    pub fn new(nav: &NavMesh) -> Self {
        let shapes = || {
            (0u32..).zip(nav.tiles.iter()).filter_map(|(slot, tile)| Some((slot, tile, tile.shape.as_ref()?)))
        };
        let patches: Vec<Zone> = shapes()
            .flat_map(|(_, tile, shape)| {
                shape.patches.iter().map(|patch| Zone {
                    area: patch.area,
                    surface: tile.surface,
                    ..Zone::default()
                })
            })
            .collect();
        let mut sets = Sets::new(patches.len());
        let mut area_borders = Vec::new();
        for (_, tile, _) in shapes() {
            for &(own, slot, other) in tile.borders.iter() {
                let (a, b) = (tile.patches_before + own, nav.tiles[slot as usize].patches_before + other);
                if patches[a as usize].area == patches[b as usize].area {
                    sets.join(a, b);
                } else {
                    area_borders.push((a, b));
                }
            }
        }
        let (zone_of, count) = sets.labels();
        let mut zones = vec![Zone::default(); count];
        zone_of.iter().zip(&patches).for_each(|(&zone, &patch)| zones[zone as usize] = patch);
        let steps =
            area_borders.iter().map(|&(a, b)| (zone_of[a as usize], zone_of[b as usize], None)).collect();
        let areas = zones.iter().fold(0, |areas, zone| areas | 1 << zone.area);

        let connections = attach_links(nav);
        let mut by_exit: Vec<u32> = (0..connections.len() as u32).collect();
        by_exit.sort_by_key(|&connection| connections[connection as usize].ends[1].0);
        let mut has_connections = vec![false; nav.tiles.len()];
        connections
            .iter()
            .flat_map(|connection| connection.ends)
            .for_each(|(at, _)| has_connections[at.tile as usize] = true);
        let mut topology = Self {
            zone_of,
            zones,
            steps,
            areas,
            connections,
            by_exit,
            has_connections,
            shares: Vec::new(),
            detour: OnceLock::new(),
        };
        topology.group_zones(nav);

        let mut shares = Vec::with_capacity(patches.len());
        for (slot, tile, shape) in shapes() {
            shares.extend((0..).zip(&shape.patches).map(|(patch, contents)| {
                let zone = topology.zone_of[(tile.patches_before + patch) as usize];
                Share { tile: slot, patch, zone, total: contents.size().into() }
            }));
        }
        shares.sort_by_key(|share| topology.zones[share.zone as usize].island);
        (1..shares.len()).for_each(|index| shares[index].total += shares[index - 1].total);
        Self { shares, ..topology }
    }

    fn group_zones(&mut self, nav: &NavMesh) {
        let mut sets = Sets::new(self.zones.len());
        self.steps.iter().for_each(|&(a, b, _)| sets.join(a, b));
        self.zones.iter_mut().zip(sets.labels().0).for_each(|(zone, label)| zone.landmass = label);
        for (index, connection) in (0..).zip(&self.connections) {
            let [a, b] = connection.ends.map(|(at, _)| self.zone(nav, at));
            sets.join(a, b);
            self.steps.extend((a != b).then_some((a, b, Some(index))));
        }
        self.zones.iter_mut().zip(sets.labels().0).for_each(|(zone, label)| zone.island = label);
        self.steps.sort_unstable();
        self.steps.dedup();
    }

    #[inline]
    pub fn zone(&self, nav: &NavMesh, at: Place) -> u32 {
        let tile = nav.tile(at);
        let patch = tile.shape.as_ref().map_or(0, |shape| shape.patch_of[at.polygon as usize]);
        self.zone_of_patch(tile.patches_before + patch)
    }

    #[inline]
    pub fn zone_of_patch(&self, patch: u32) -> u32 {
        self.zone_of[patch as usize]
    }

    /// The shares of the island that `zone` is on.
    pub fn island_of(&self, zone: u32) -> Range<usize> {
        let (island, of) =
            (self.zones[zone as usize].island, |share: &Share| self.zones[share.zone as usize].island);
        self.shares.partition_point(|share| of(share) < island)
            ..self.shares.partition_point(|share| of(share) <= island)
    }

    pub fn connects(&self, nav: &NavMesh, from: Place, to: Place, filter: &NavMeshQueryFilter) -> bool {
        let (from, to) = (self.zone(nav, from), self.zone(nav, to));
        let (start, goal) = (&self.zones[from as usize], &self.zones[to as usize]);
        let open = filter.allows(goal.area) && start.island == goal.island;
        let on_foot = from == to || start.landmass == goal.landmass && self.areas & !filter.area_mask == 0;
        open && (on_foot || self.reachable_from(nav, from, filter).contains(to))
    }

    /// The zones that can be reached from one, itself included.
    pub fn reachable_from(&self, nav: &NavMesh, start: u32, filter: &NavMeshQueryFilter) -> ZoneSet {
        let mut reached = ZoneSet(smallvec![0; self.zones.len().div_ceil(64)]);
        let mut open: SmallVec<[u32; 128]> = smallvec![start];
        reached.0[start as usize / 64] |= 1 << (start % 64);
        while let Some(zone) = open.pop() {
            let first = self.steps.partition_point(|step| step.0 < zone);
            for &(_, next, connection) in self.steps[first..].iter().take_while(|step| step.0 == zone) {
                let passable = || {
                    connection.is_none_or(|connection| {
                        self.connections[connection as usize].is_open(nav, filter, 1)
                    })
                };
                if !reached.contains(next) && filter.allows(self.zones[next as usize].area) && passable() {
                    reached.0[next as usize / 64] |= 1 << (next % 64);
                    open.push(next);
                }
            }
        }
        reached
    }

    #[inline]
    pub fn tile_has_connections(&self, slot: u32) -> bool {
        self.has_connections[slot as usize]
    }

    pub fn has_connections(&self, at: Place) -> bool {
        (0..2).any(|end| self.connections_at(at, end).next().is_some())
    }

    /// The numbers of the connections whose entry (`end` 0) or exit (`end` 1) is in a polygon.
    #[inline]
    pub fn connections_at(&self, at: Place, end: usize) -> impl Iterator<Item = u32> {
        let range: Range<usize> = if end == 0 {
            self.connections.partition_point(|connection| connection.ends[0].0 < at)
                ..self.connections.partition_point(|connection| connection.ends[0].0 <= at)
        } else {
            let exit = |connection: &u32| self.connections[*connection as usize].ends[1].0;
            self.by_exit.partition_point(|connection| exit(connection) < at)
                ..self.by_exit.partition_point(|connection| exit(connection) <= at)
        };
        range.map(move |index| if end == 0 { index as u32 } else { self.by_exit[index] })
    }
}

impl NavMesh {
    /// For each tile slot and each of its polygons, the square metres that can be walked from it.
    pub(crate) fn island_areas(&self) -> Vec<Vec<f32>> {
        let topology = self.topology();
        let mut areas = vec![0.0; topology.zones.len()];
        let mut before = 0.0;
        for share in &topology.shares {
            areas[topology.zones[share.zone as usize].landmass as usize] += share.total - before;
            before = share.total;
        }
        let area =
            |at: Place| areas[topology.zones[topology.zone(self, at) as usize].landmass as usize] as f32;
        let of_tile = |(tile, contents): (u32, &super::Tile)| {
            (0..contents.polygons.len() as u32).map(|polygon| area(Place { tile, polygon })).collect()
        };
        (0..).zip(self.tiles.iter()).map(of_tile).collect()
    }
}
