//! How zones hang together, so that reachability needs no search over polygons.
//!
//! Zones that touch form a landmass, and landmasses that links join, in either direction, form an island. Each goes by
//! one of its zones.

use std::cell::RefCell;

use smallvec::{SmallVec, smallvec};

use super::{NavMesh, Zone};
use crate::NavMeshQueryFilter;
use crate::ids::Place;
use crate::math::Sets;

/// Only the zones that touch another or have a link are listed.
#[derive(Debug)]
pub(crate) struct Regions {
    /// Sorted, each with its area.
    zones: Vec<(Zone, u8)>,
    /// For each of those, the number of its landmass and of its island.
    groups: Vec<[u32; 2]>,
    /// Sorted steps from one of those to another, each over a connection or, with `None`, on foot.
    steps: Vec<(u32, u32, Option<u32>)>,
    /// The steps from zone `n` are those from `first_steps[n]` to `first_steps[n + 1]`.
    first_steps: Vec<u32>,
}

/// The zones that can be reached from one. They are found nearest first, and only as far as is asked.
pub(crate) struct Reach<'a> {
    regions: &'a Regions,
    nav: &'a NavMesh,
    filter: &'a NavMeshQueryFilter,
    start: Zone,
    flood: RefCell<Flood>,
}

struct Flood {
    /// A bit for each zone in `found`.
    bits: SmallVec<[u64; 32]>,
    found: SmallVec<[u32; 128]>,
    /// So many of those have had their steps tried.
    done: usize,
}

impl Flood {
    fn has(&self, number: u32) -> bool {
        self.bits[number as usize / 64] >> (number % 64) & 1 != 0
    }

    fn add(&mut self, number: u32) {
        self.bits[number as usize / 64] |= 1 << (number % 64);
        self.found.push(number);
    }
}

impl Reach<'_> {
    pub fn contains(&self, zone: Zone) -> bool {
        zone == self.start || self.regions.number(zone).is_some_and(|number| self.floods(number))
    }

    fn floods(&self, wanted: u32) -> bool {
        let (Self { regions, nav, filter, .. }, mut flood) = (self, self.flood.borrow_mut());
        while !flood.has(wanted) {
            let Some(&zone) = flood.found.get(flood.done) else { return false };
            flood.done += 1;
            for &(_, next, connection) in regions.steps_from(zone) {
                let is_open = |index: u32| nav.topology().connections[index as usize].is_open(nav, filter, 1);
                if !flood.has(next)
                    && filter.allows(regions.zones[next as usize].1)
                    && connection.is_none_or(is_open)
                {
                    flood.add(next);
                }
            }
        }
        true
    }
}

impl Regions {
    pub(super) fn new(nav: &NavMesh) -> Self {
        let of_patch = |slot: u32, patch: u32| {
            let tile = &nav.tiles[slot as usize];
            (tile.zones[patch as usize], tile.patch_area(patch))
        };
        let on_foot = nav.mixed_tiles.iter().flat_map(|&slot| {
            let borders = nav.tiles[slot as usize].borders.iter();
            borders.map(move |&(own, beside, other)| (of_patch(slot, own), of_patch(beside, other), None))
        });
        let over_links = (0..).zip(nav.topology().connections.iter()).map(|(index, connection)| {
            let [from, to] = connection.ends.map(|(at, _)| (nav.zone(at), nav.area(at)));
            (from, to, Some(index))
        });
        let steps: Vec<_> = on_foot.chain(over_links).filter(|(from, to, _)| from != to).collect();
        let mut zones: Vec<_> = steps.iter().flat_map(|&(from, to, _)| [from, to]).collect();
        zones.sort_unstable();
        zones.dedup();
        let number = |zone| zones.partition_point(|&other| other < zone) as u32;
        let mut steps: Vec<_> =
            steps.into_iter().map(|(from, to, via)| (number(from), number(to), via)).collect();
        steps.sort_unstable();
        steps.dedup();
        let (mut sets, mut groups) = (Sets::new(zones.len()), vec![[0; 2]; zones.len()]);
        for (level, takes_links) in [false, true].into_iter().enumerate() {
            steps
                .iter()
                .filter(|step| step.2.is_some() == takes_links)
                .for_each(|&(from, to, _)| sets.join(from, to));
            (0..).zip(&mut groups).for_each(|(number, groups)| groups[level] = sets.find(number));
        }
        let first_step = |zone| steps.partition_point(|step| step.0 < zone) as u32;
        let first_steps = (0..=zones.len() as u32).map(first_step).collect();
        Self { zones, groups, steps, first_steps }
    }

    fn steps_from(&self, number: u32) -> &[(u32, u32, Option<u32>)] {
        &self.steps
            [self.first_steps[number as usize] as usize..self.first_steps[number as usize + 1] as usize]
    }

    fn number(&self, zone: Zone) -> Option<u32> {
        self.zones.binary_search_by_key(&zone, |listed| listed.0).ok().map(|number| number as u32)
    }

    fn group(&self, zone: Zone, level: usize) -> Zone {
        self.number(zone).map_or(zone, |number| self.zones[self.groups[number as usize][level] as usize].0)
    }

    pub fn landmass(&self, zone: Zone) -> Zone {
        self.group(zone, 0)
    }

    pub fn island(&self, zone: Zone) -> Zone {
        self.group(zone, 1)
    }

    pub fn reachable_from<'a>(
        &'a self,
        nav: &'a NavMesh,
        start: Zone,
        filter: &'a NavMeshQueryFilter,
    ) -> Reach<'a> {
        let mut flood =
            Flood { bits: smallvec![0; self.zones.len().div_ceil(64)], found: SmallVec::new(), done: 0 };
        self.number(start).into_iter().for_each(|number| flood.add(number));
        Reach { regions: self, nav, filter, start, flood: RefCell::new(flood) }
    }
}

impl NavMesh {
    /// The tile and number of each patch of a polygon's island, unless there are more than `most`.
    pub(crate) fn small_island(&self, at: Place, most: usize) -> Option<Vec<(u32, u32)>> {
        let patch_of =
            |at: Place| Some((at.tile, self.tile(at).shape.as_ref()?.patch_of[at.polygon as usize]));
        let (topology, mut open) = (self.topology(), vec![patch_of(at)?]);
        let mut found = open.clone();
        while let Some((slot, patch)) = open.pop() {
            let borders = self.tiles[slot as usize].borders.iter().filter(|border| border.0 == patch);
            let linked = (0..2).flat_map(|end| {
                let ends = topology
                    .connections_in(slot, end)
                    .map(|number| topology.connections[number as usize].ends);
                ends.filter(move |ends| patch_of(ends[end].0) == Some((slot, patch)))
                    .filter_map(move |ends| patch_of(ends[1 - end].0))
            });
            for next in borders.map(|&(_, slot, patch)| (slot, patch)).chain(linked) {
                if let Err(place) = found.binary_search(&next) {
                    found.insert(place, next);
                    open.push(next);
                }
            }
            if found.len() > most {
                return None;
            }
        }
        Some(found)
    }

    pub(crate) fn connects(&self, from: Place, to: Place, filter: &NavMeshQueryFilter) -> bool {
        let (start, goal) = (self.zone(from), self.zone(to));
        let is_joined = || {
            let regions = self.regions();
            let on_foot =
                regions.landmass(start) == regions.landmass(goal) && self.areas() & !filter.area_mask == 0;
            on_foot
                || regions.island(start) == regions.island(goal)
                    && regions.reachable_from(self, start, filter).contains(goal)
        };
        filter.allows(self.area(to)) && (start == goal || is_joined())
    }
}
