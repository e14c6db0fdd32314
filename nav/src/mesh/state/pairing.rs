//! Which of a mesh's baked data stands for each that a saved state names.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::record::LevelRecord;
use super::saved::SavedState;
use super::survey::Site;
use crate::limits::MAX_TILES;
use crate::mesh::NavMesh;
use crate::{DataError, NavMeshData, NavMeshSurface};

/// How a mesh's level relates to the one that a state was saved on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// By the saved identity. One that is missing has gone from the level.
    pub data: BTreeMap<u64, &'a NavMeshData>,
    /// Surfaces that the level has gained.
    pub added: Vec<&'a NavMeshSurface>,
    pub level: LevelMatch,
}

/// A surface whose data the state does not name.
struct Candidate<'a> {
    slot: u32,
    data: &'a NavMeshData,
    site: OnceCell<Site<'a>>,
}

impl<'a> Pairing<'a> {
    pub fn new(
        current: &'a NavMesh,
        saved: &SavedState,
        record: Option<&LevelRecord>,
    ) -> Result<Self, DataError> {
        let named: BTreeSet<u64> = saved.surfaces.iter().map(|(_, surface)| surface.identity).collect();
        let mut data: BTreeMap<_, _> =
            named.iter().filter_map(|&identity| Some((identity, current.data_with(identity)?))).collect();
        let mut candidates: Vec<Candidate> = (current.surfaces())
            .filter(|(_, surface)| !named.contains(&surface.data.identity()))
            .map(|(id, surface)| Candidate { slot: id.0 as u32, data: &surface.data, site: OnceCell::new() })
            .collect();
        let mut level = match record {
            _ if data.len() == named.len() => LevelMatch::Identical,
            Some(_) => LevelMatch::Rebaked,
            None => LevelMatch::SameSurfaces,
        };
        for (key, surface) in saved.surfaces.iter() {
            if data.contains_key(&surface.identity) {
                continue;
            }
            // A game adds its surfaces in the same order on every run.
            candidates.sort_by_key(|candidate| (candidate.slot != key as u32, candidate.slot));
            let found = match record {
                Some(record) => most_alike(&candidates, record, surface.identity),
                None => candidates.first().map(|candidate| (candidate.data, true)),
            };
            if let Some((partner, _)) = found {
                data.insert(surface.identity, partner);
                candidates.retain(|candidate| candidate.data.identity() != partner.identity());
            }
            if !found.is_some_and(|(_, is_same)| is_same) {
                level = LevelMatch::Edited;
            }
        }

        let size = |identity: &u64| {
            record.and_then(|record| record.surveys.get(identity)).map_or(1.0, |survey| survey.area)
        };
        let tiles =
            saved.surfaces.iter().filter_map(|(_, surface)| Some(data.get(&surface.identity)?.tiles().len()));
        if data.keys().map(size).sum::<f32>() < named.iter().map(size).sum::<f32>() * 0.5
            || tiles.sum::<usize>() > MAX_TILES
        {
            return Err(DataError::OtherMesh);
        }
        let is_left_over = |slot: u32| candidates.iter().any(|candidate| candidate.slot == slot);
        let added = current
            .surfaces()
            .filter(|(id, _)| is_left_over(id.0 as u32) && !saved.surfaces.has_removed(id.0));
        Ok(Self { added: added.map(|(_, surface)| surface).collect(), data, level })
    }
}

/// The first that is the same as the surface with this identity, or else the nearest edit, and which of the two it is.
fn most_alike<'a>(
    candidates: &[Candidate<'a>],
    record: &LevelRecord,
    identity: u64,
) -> Option<(&'a NavMeshData, bool)> {
    let (survey, mut best) = (record.surveys.get(&identity)?, None);
    for Candidate { data, site, .. } in candidates {
        let Some(likeness) = site.get_or_init(|| Site::new(data)).likeness(survey) else { continue };
        if likeness.is_same {
            return Some((data, true));
        }
        if best.is_none_or(|(_, most)| likeness > most) {
            best = Some((*data, likeness));
        }
    }
    best.map(|(data, _)| (data, false))
}
