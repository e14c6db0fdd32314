//! The bytes of a mesh's state, which can be read without its baked data.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use crate::codec::{Codec, Reader};
use crate::envelope::Envelope;
use crate::error::{valid_pose, within};
use crate::ids::{MAX_SALT, Slots};
use crate::limits::MAX_TILES;
use crate::math::mix;
use crate::mesh::surface::valid_placing;
use crate::mesh::{Carving, ChangeLog, Cutter, NavMesh, platforms};
use crate::{DataError, NavMeshData, NavMeshLink, NavMeshSurface, Pose, SurfaceId, area};

/// Version 2 adds platforms, and version 3 joined surfaces, the surfaces of baked links and the earlier identities.
const STATE: Envelope = Envelope { magic: *b"THRONGNS", version: 3, name: "the saved state of a mesh" };

/// What follows a surface's tiles can look like this many more of them, at the very most.
const MOST_FALSE_TILES: usize = 64;

pub(super) struct SavedState {
    /// By tile slot.
    pub salts: Vec<u32>,
    pub surfaces: Slots<SavedSurface>,
    pub rest: SavedRest,
}

pub(super) struct SavedSurface {
    pub identity: u64,
    pub pose: Pose,
    pub route_layers: u32,
    pub enabled: bool,
    pub is_platform: bool,
    pub join: bool,
    pub join_margin: f32,
    /// In the order of its tiles.
    pub tiles: Vec<SavedTile>,
}

pub(super) struct SavedTile {
    pub slot: u32,
    pub loaded: bool,
    /// `None` if queries cannot see it.
    pub cuts: Option<Vec<Cutter>>,
}

/// What follows the surfaces.
pub(super) struct SavedRest {
    links: Slots<NavMeshLink>,
    carvers: Slots<Carving>,
    dirty: VecDeque<(u32, bool)>,
    rebuild_budget: u32,
    area_costs: [f32; area::COUNT],
    log: Arc<ChangeLog>,
    /// Only version 2 lists them here.
    platforms: Vec<SurfaceId>,
}

impl NavMesh {
    /// A hash of the baked data of all surfaces, which saving and loading them keeps.
    pub fn identity(&self) -> u64 {
        self.surfaces.iter().fold(0, |hash, (_, surface)| mix(hash) ^ surface.public.data.identity())
    }

    /// Appends everything but the baked data to `out`: the surfaces' poses and switches, links,
    /// carvers, waiting tiles, costs, revisions and the generations of all handles.
    pub fn write_state(&self, out: &mut Vec<u8>) {
        let is_plain =
            |own: &NavMeshSurface| !own.join && own.join_margin == NavMeshSurface::DEFAULT_JOIN_MARGIN;
        // What version 2 can hold keeps its bytes, and so its hash.
        let fits_2 = !self.log.has_identities()
            && self.surfaces().all(|(_, surface)| is_plain(surface))
            && self.links().all(|(_, link)| link.surface.is_none());
        let version = if fits_2 { 2 } else { STATE.version };
        Envelope { version, ..STATE }.seal(out, |out| {
            (self.tiles.len() as u32).put(out);
            self.tiles.iter().for_each(|tile| tile.salt.put(out));
            self.surfaces.put_with(out, |surface, out| {
                let NavMeshSurface { data, pose, route_layers, enabled, is_platform, join, join_margin } =
                    &surface.public;
                ((data.identity(), *pose), (*route_layers, *enabled)).put(out);
                if version > 2 {
                    (([*is_platform, *join], *join_margin), surface.entries.len() as u32).put(out);
                }
                for entry in surface.entries.iter() {
                    (entry.slot, entry.loaded).put(out);
                    if let Some(shape) = &self.tiles[entry.slot as usize].shape {
                        shape.cuts.put(out);
                    }
                }
            });
            self.links.put_with(out, Codec::put);
            self.carvers.put_with(out, Codec::put);
            self.dirty.put(out);
            (self.rebuild_budget, self.area_costs).put(out);
            self.log.put(out, version);
            for (_, link) in self.links.iter() {
                ([link.from_platform, link.to_platform], link.max_length).put(out);
                if version > 2 {
                    link.surface.put(out);
                }
            }
            self.carvers.iter().for_each(|(_, carving)| carving.carver.platform.put(out));
            if version == 2 {
                platforms(self).map(|(id, _)| id).collect::<Vec<_>>().put(out);
            }
        });
    }

    pub(super) fn data_with(&self, identity: u64) -> Option<&NavMeshData> {
        self.surfaces().map(|(_, surface)| &surface.data).find(|data| data.identity() == identity)
    }
}

impl SavedState {
    /// `current` tells how many tiles its surfaces have, or are likely to.
    pub fn read(bytes: &[u8], current: &NavMesh) -> Result<Self, DataError> {
        let (mut input, version) = STATE.open_since(1, bytes)?;
        let input = &mut input;
        let salts: Vec<u32> = input.take()?;
        input.check(
            salts.len() <= MAX_TILES && salts.iter().all(|&salt| salt <= MAX_SALT),
            "a tile is out of range",
        )?;
        let mut used = vec![false; salts.len()];
        let mut surfaces = Slots::take_with(input, |input, slots| {
            let mut surface = SavedSurface::take_head(input)?;
            let likely = current.surfaces.at(slots.start).map(|surface| surface.entries.len());
            let count = match current.data_with(surface.identity) {
                _ if version > 2 => {
                    ([surface.is_platform, surface.join], surface.join_margin) = input.take()?;
                    input.count(5)?
                }
                Some(data) => data.tiles().len(),
                None => count_tiles((input, version), surface.enabled, slots, likely, &mut used)?,
            };
            input.accept(valid_placing(
                surface.pose,
                surface.is_platform,
                surface.join,
                surface.join_margin,
            ))?;
            for _ in 0..count {
                let tile = SavedTile::take(input, surface.enabled, &used)?;
                used[tile.slot as usize] = true;
                surface.tiles.push(tile);
            }
            Ok(surface)
        })?;
        let rest = SavedRest::take(input, version, salts.len())?;
        for id in &rest.platforms {
            surfaces.get_mut(id.0).ok_or_else(|| input.damaged("a platform is unknown"))?.is_platform = true;
        }
        Ok(Self { salts, surfaces, rest })
    }
}

/// Versions 1 and 2 do not say how many tiles a surface has. They end where the next surface, or the rest, can be read.
fn count_tiles(
    (input, version): (&Reader, u32),
    enabled: bool,
    slots: Range<u32>,
    likely: Option<usize>,
    used: &mut [bool],
) -> Result<usize, DataError> {
    let (mut ahead, mut ends) = (input.clone(), Vec::new());
    while let Ok(tile) = SavedTile::take(&mut ahead, enabled, used) {
        used[tile.slot as usize] = true;
        ends.push((tile.slot, ahead.clone()));
    }
    ends.iter().for_each(|&(slot, _)| used[slot as usize] = false);
    let goes_on = |mut input: Reader| -> Result<(), DataError> {
        for _ in slots.clone().skip(1) {
            if let (_, true) = input.take::<(u32, bool)>()? {
                let enabled = SavedSurface::take_head(&mut input)?.enabled;
                return SavedTile::take(&mut input, enabled, used).map(drop);
            }
        }
        SavedRest::take(&mut input, version, used.len()).map(drop)
    };
    let counts = (1..=ends.len()).rev().take(MOST_FALSE_TILES);
    let likely = likely.filter(|&likely| counts.clone().any(|count| count == likely));
    let count = likely.into_iter().chain(counts).find(|&count| goes_on(ends[count - 1].1.clone()).is_ok());
    count.ok_or_else(|| input.damaged("a surface's tiles have no end"))
}

impl SavedSurface {
    fn take_head(input: &mut Reader) -> Result<Self, DataError> {
        let ((identity, pose), (route_layers, enabled)): ((u64, Pose), _) = input.take()?;
        input.accept(valid_pose(&pose))?;
        let (is_platform, join, join_margin) = (false, false, NavMeshSurface::DEFAULT_JOIN_MARGIN);
        Ok(Self { identity, pose, route_layers, enabled, is_platform, join, join_margin, tiles: Vec::new() })
    }

    pub fn with_data(&self, data: &NavMeshData) -> NavMeshSurface {
        NavMeshSurface {
            data: data.clone(),
            pose: self.pose,
            route_layers: self.route_layers,
            enabled: self.enabled,
            is_platform: self.is_platform,
            join: self.join,
            join_margin: self.join_margin,
        }
    }
}

impl SavedTile {
    fn take(input: &mut Reader, enabled: bool, used: &[bool]) -> Result<Self, DataError> {
        let (slot, loaded): (u32, bool) = input.take()?;
        input.check(used.get(slot as usize) == Some(&false), "a tile is unknown or used twice")?;
        let cuts: Option<Vec<Cutter>> = (loaded && enabled).then(|| input.take()).transpose()?;
        input.check(cuts.iter().flatten().all(Cutter::is_valid_hole), "a hole is malformed")?;
        Ok(Self { slot, loaded, cuts })
    }
}

impl SavedRest {
    fn take(input: &mut Reader, version: u32, tiles: usize) -> Result<Self, DataError> {
        let mut links = Slots::take_with(input, |input, _| {
            let link: NavMeshLink = input.take()?;
            input.accept(link.validate()).map(|()| link)
        })?;
        let mut carvers = Slots::take_with(input, |input, _| {
            let carving: Carving = input.take()?;
            input.accept(carving.validate()).map(|()| carving)
        })?;
        let dirty: VecDeque<(u32, bool)> = input.take()?;
        let distinct: BTreeSet<usize> = dirty.iter().map(|entry| entry.0 as usize).collect();
        input.check(
            distinct.len() == dirty.len() && distinct.last() < Some(&tiles),
            "a waiting tile is unknown",
        )?;
        let (rebuild_budget, area_costs): (u32, [f32; area::COUNT]) = input.take()?;
        input
            .accept(area_costs.iter().try_for_each(|&cost| within("area cost", cost, 1.0, area::MAX_COST)))?;
        let log = Arc::new(ChangeLog::take(input, version)?);
        input.check(log.is_valid(), "the change log is out of order")?;
        if version > 1 {
            for link in links.values_mut() {
                ([link.from_platform, link.to_platform], link.max_length) = input.take()?;
                link.surface = if version > 2 { input.take()? } else { None };
                input.accept(link.validate())?;
            }
            for carving in carvers.values_mut() {
                carving.carver.platform = input.take()?;
            }
        }
        let platforms = if version == 2 { input.take()? } else { Vec::new() };
        input.finish()?;
        Ok(Self { links, carvers, dirty, rebuild_budget, area_costs, log, platforms })
    }

    /// A mesh with all of this, and no surfaces yet.
    pub fn into_mesh(self) -> NavMesh {
        let Self { links, carvers, dirty, rebuild_budget, area_costs, log, .. } = self;
        let carvers_waiting = carvers.iter().any(|(_, carving)| carving.is_waiting());
        let (links, carvers) = (Arc::new(links), Arc::new(carvers));
        NavMesh {
            links,
            carvers,
            carvers_waiting,
            dirty,
            rebuild_budget,
            area_costs,
            log,
            ..NavMesh::default()
        }
    }

    pub fn log(&self) -> &ChangeLog {
        &self.log
    }
}
