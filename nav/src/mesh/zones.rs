//! Zones: the connected stretches of one area. An edit relabels what it has touched, and the smaller side of what it
//! has split or joined. Labels depend on the order of edits, so results may depend only on whether two are equal.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use hashbrown::HashMap;

use super::{NavMesh, Tile};
use crate::ids::Place;
use crate::math::{Sets, mix};

pub(crate) type Zone = u64;

/// A tile's slot, and the number of a patch in it.
type PatchId = (u32, u32);

#[derive(Clone, Copy, Default)]
struct Mixer(u64);

impl std::hash::Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.0 = mix(self.0 ^ u64::from(word));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The patches that touch this one and have its area.
fn alike(tiles: &[Tile], (slot, patch): PatchId) -> impl Iterator<Item = PatchId> {
    let tile = &tiles[slot as usize];
    let first = tile.borders.partition_point(|border| border.0 < patch);
    let own = tile.borders[first..].iter().take_while(move |border| border.0 == patch);
    own.map(|&(_, slot, other)| (slot, other))
        .filter(move |&(slot, other)| tiles[slot as usize].patch_area(other) == tile.patch_area(patch))
}

/// A search through the patches that had one label before the edit.
struct Flood {
    zone: Zone,
    /// Some node of the group that it started from.
    group: u32,
    open: VecDeque<PatchId>,
}

/// The nodes are the new patches, and the old ones that have been looked at.
#[derive(Default)]
struct Relabelling {
    nodes: Vec<PatchId>,
    /// Each patch's node, and the flood that reached it if it is an old one.
    numbers: HashMap<PatchId, (u32, usize), std::hash::BuildHasherDefault<Mixer>>,
    groups: Sets,
    floods: Vec<Flood>,
    /// Floods that have met are one, which the lowest of them carries on.
    met: Sets,
}

const NO_FLOOD: usize = usize::MAX;

impl Relabelling {
    fn add(&mut self, patch: PatchId, flood: usize) -> u32 {
        let node = self.groups.add();
        self.nodes.push(patch);
        self.numbers.insert(patch, (node, flood));
        node
    }

    /// An old patch starts a flood when it is first met.
    fn node(&mut self, tiles: &[Tile], patch: PatchId) -> u32 {
        if let Some(&(node, _)) = self.numbers.get(&patch) {
            return node;
        }
        let Some(&zone) = tiles[patch.0 as usize].zones.get(patch.1 as usize) else {
            return self.add(patch, NO_FLOOD);
        };
        let group = self.add(patch, self.floods.len());
        self.met.add();
        self.floods.push(Flood { zone, group, open: VecDeque::from([patch]) });
        group
    }

    fn spread(&mut self, tiles: &[Tile], flood: usize) {
        let Some(patch) = self.floods[flood].open.pop_front() else { return };
        for next in alike(tiles, patch).filter(|next| !tiles[next.0 as usize].zones.is_empty()) {
            let flood = self.met.find(flood as u32) as usize;
            let (node, other) = self.numbers.get(&next).copied().unwrap_or_else(|| {
                self.floods[flood].open.push_back(next);
                (self.add(next, flood), flood)
            });
            self.groups.join(self.floods[flood].group, node);
            let other = self.met.find(other as u32) as usize;
            if other != flood {
                self.met.join(flood as u32, other as u32);
                let open = std::mem::take(&mut self.floods[flood.max(other)].open);
                self.floods[flood.min(other)].open.extend(open);
            }
        }
    }

    /// Spreads the floods in turns, until each label and each group has at most one label or group that goes on.
    /// Returns the label that each such group keeps.
    fn settle(&mut self, tiles: &[Tile]) -> BTreeMap<u32, Zone> {
        let (mut active, mut stride): (Vec<usize>, usize) = ((0..self.floods.len()).collect(), 1);
        loop {
            active.retain(|&flood| !self.floods[flood].open.is_empty());
            let pairs: Vec<_> = active
                .iter()
                .map(|&flood| (self.groups.find(self.floods[flood].group), self.floods[flood].zone))
                .collect();
            let (mut by_group, mut by_zone) = (BTreeMap::new(), BTreeMap::new());
            for &(group, zone) in &pairs {
                by_group
                    .entry(group)
                    .and_modify(|sole: &mut Option<Zone>| *sole = sole.filter(|&own| own == zone))
                    .or_insert(Some(zone));
                by_zone
                    .entry(zone)
                    .and_modify(|sole: &mut Option<u32>| *sole = sole.filter(|&own| own == group))
                    .or_insert(Some(group));
            }
            let is_in_doubt =
                |(group, zone): &(u32, Zone)| by_group[group].is_none() || by_zone[zone].is_none();
            if !pairs.iter().any(is_in_doubt) {
                return pairs.into_iter().collect();
            }
            for (&flood, _) in active.iter().zip(&pairs).filter(|(_, pair)| is_in_doubt(pair)) {
                (0..stride).for_each(|_| self.spread(tiles, flood));
            }
            stride += stride.div_ceil(2);
        }
    }
}

impl NavMesh {
    #[inline]
    pub(crate) fn zone(&self, at: Place) -> Zone {
        let tile = self.tile(at);
        tile.zones[tile.shape.as_ref().map_or(0, |shape| shape.patch_of[at.polygon as usize] as usize)]
    }

    /// Labels the patches of those `slots` that have none. The others must include all that touched what those held
    /// before. Returns whether two zones have become one, or one two.
    pub(super) fn label_zones(&mut self, slots: &BTreeSet<u32>) -> bool {
        let (tiles, mut work) = (&self.tiles[..], Relabelling::default());
        for &slot in slots {
            let tile = &tiles[slot as usize];
            for patch in (0..tile.patch_count()).map(|patch| (slot, patch)) {
                let node = work.node(tiles, patch);
                for other in alike(tiles, patch).filter(|_| tile.zones.is_empty()) {
                    let other = work.node(tiles, other);
                    work.groups.join(node, other);
                }
            }
        }
        let mut labels = work.settle(tiles);
        let ends: BTreeSet<_> =
            work.floods.iter().map(|flood| (flood.zone, work.groups.find(flood.group))).collect();
        let zones: BTreeSet<_> = ends.iter().map(|end| end.0).collect();
        let groups: BTreeSet<_> = ends.iter().map(|end| end.1).collect();

        let tiles = Arc::make_mut(&mut self.tiles);
        for (node, &(slot, patch)) in (0..).zip(&work.nodes) {
            let zone = *labels.entry(work.groups.find(node)).or_insert_with(|| {
                self.last_zone += 1;
                self.last_zone
            });
            let tile = &mut tiles[slot as usize];
            if tile.zones.is_empty() {
                tile.zones = vec![0; tile.patch_count() as usize].into();
            }
            if tile.zones[patch as usize] != zone {
                Arc::make_mut(&mut tile.zones)[patch as usize] = zone;
            }
        }
        ends.len() != zones.len() || ends.len() != groups.len()
    }
}
