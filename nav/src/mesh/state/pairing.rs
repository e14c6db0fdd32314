//! Which of a mesh's surfaces gives its baked data to each surface of a saved state.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::record::LevelRecord;
use super::saved::{SavedState, SavedSurface};
use super::survey::{Likeness, Site};
use crate::limits::MAX_TILES;
use crate::mesh::NavMesh;
use crate::{DataError, NavMeshData, NavMeshSurface, SurfaceId};

/// How a mesh's level relates to the one that a state was saved on, from the nearest to the furthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LevelMatch {
    /// It holds the very baked data.
    Identical,
    /// Its record shows the same ground and walls.
    Rebaked,
    /// It has a surface for each, and there is no record to tell more.
    SameSurfaces,
    /// It has gained or lost surfaces, ground or walls.
    Edited,
}

pub(super) struct Pairing<'a> {
    /// By the slot of the saved surface. One that is missing has gone from the level.
    pub data: BTreeMap<u32, &'a NavMeshData>,
    /// The mesh's surfaces that stand for none of the saved ones, and that the saved game had not removed.
    pub added: Vec<&'a NavMeshSurface>,
    pub level: LevelMatch,
}

/// One of the mesh's surfaces.
struct Candidate<'a> {
    id: SurfaceId,
    surface: &'a NavMeshSurface,
    /// Whether the state names its data, which is then no new bake of anything.
    is_named: bool,
    is_taken: bool,
    site: OnceCell<Site<'a>>,
}

impl Candidate<'_> {
    /// `None` if it cannot stand for `saved`. Without a record, any new data can.
    fn likeness(
        &self,
        saved: &SavedSurface,
        record: Option<&LevelRecord>,
    ) -> Option<(LevelMatch, Option<Likeness>)> {
        if self.is_named {
            return (self.surface.data.identity() == saved.identity).then_some((LevelMatch::Identical, None));
        }
        let Some(record) = record else { return Some((LevelMatch::SameSurfaces, None)) };
        let site = self.site.get_or_init(|| Site::new(&self.surface.data));
        let likeness = site.likeness(record.surveys.get(&saved.identity)?)?;
        Some((if likeness.is_same { LevelMatch::Rebaked } else { LevelMatch::Edited }, Some(likeness)))
    }
}

impl<'a> Pairing<'a> {
    pub fn new(
        current: &'a NavMesh,
        saved: &SavedState,
        record: Option<&LevelRecord>,
    ) -> Result<Self, DataError> {
        let named: BTreeSet<u64> = saved.surfaces.iter().map(|(_, surface)| surface.identity).collect();
        let candidate = |(id, surface): (SurfaceId, &'a NavMeshSurface)| {
            let is_named = named.contains(&surface.data.identity());
            Candidate { id, surface, is_named, is_taken: false, site: OnceCell::new() }
        };
        let mut candidates: Vec<_> = current.surfaces().map(candidate).collect();
        let mut pairs: BTreeMap<u32, (&NavMeshData, LevelMatch)> = BTreeMap::new();
        // A game adds its surfaces in the same order on every run, so each first tries the one in its own slot.
        for is_first_try in [true, false] {
            for (key, surface) in saved.surfaces.iter() {
                // Without a record any data would do, so a copy does not look further than its own slot.
                let is_copy = || {
                    saved
                        .surfaces
                        .iter()
                        .any(|(other, own)| (other as u32) < key as u32 && own.identity == surface.identity)
                };
                if pairs.contains_key(&(key as u32)) || !is_first_try && record.is_none() && is_copy() {
                    continue;
                }
                let may_take = |candidate: &Candidate| {
                    !candidate.is_taken && (!is_first_try || candidate.id.0 as u32 == key as u32)
                };
                let scored =
                    candidates.iter_mut().filter(|candidate| may_take(candidate)).filter_map(|candidate| {
                        let (level, likeness) = candidate.likeness(surface, record)?;
                        Some((candidate, level, likeness))
                    });
                let best =
                    scored.reduce(|best, next| if (best.1, next.2) > (next.1, best.2) { next } else { best });
                if let Some((candidate, level, _)) = best {
                    candidate.is_taken = true;
                    pairs.insert(key as u32, (&candidate.surface.data, level));
                }
            }
        }
        // A copy that the game made shares the data of its original.
        let paired = saved
            .surfaces
            .iter()
            .filter_map(|(key, surface)| Some((surface.identity, *pairs.get(&(key as u32))?)));
        let originals: BTreeMap<u64, _> = paired.collect::<Vec<_>>().into_iter().rev().collect();
        let (mut data, mut level, mut tiles) = (BTreeMap::new(), LevelMatch::Identical, 0);
        let (mut kept_area, mut whole_area) = (0.0, 0.0);
        for (key, surface) in saved.surfaces.iter() {
            let pair = pairs.get(&(key as u32)).or_else(|| originals.get(&surface.identity));
            let area = record
                .and_then(|record| record.surveys.get(&surface.identity))
                .map_or(1.0, |survey| survey.area);
            level = level.max(pair.map_or(LevelMatch::Edited, |pair| pair.1));
            whole_area += area;
            if let Some(&(partner, _)) = pair {
                data.insert(key as u32, partner);
                (kept_area, tiles) = (kept_area + area, tiles + partner.tiles().len());
            }
        }
        if kept_area < whole_area * 0.5 || tiles > MAX_TILES {
            return Err(DataError::OtherMesh);
        }
        candidates.retain(|candidate| !candidate.is_taken && !saved.surfaces.has_removed(candidate.id.0));
        Ok(Self { data, added: candidates.iter().map(|candidate| candidate.surface).collect(), level })
    }
}
