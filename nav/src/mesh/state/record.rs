//! What a saved game keeps of its level besides the hashes of the baked data.

use std::collections::BTreeMap;

use glam::Vec2;

use super::survey::{Site, Survey};
use crate::DataError;
use crate::codec::Codec;
use crate::envelope::Envelope;
use crate::mesh::NavMesh;

const RECORD: Envelope = Envelope { magic: *b"THRONGNL", version: 1, name: "the record of a level" };

pub(super) struct LevelRecord {
    /// By the identity of the baked data.
    pub surveys: BTreeMap<u64, Survey>,
    /// The slot of a surface, and the corners of one of its tiles.
    pub unloaded: Vec<(u32, [Vec2; 2])>,
}

impl NavMesh {
    /// For [`carry_state`](Self::carry_state).
    #[doc(hidden)]
    pub fn level_record(&self) -> Vec<u8> {
        let distinct: BTreeMap<_, _> =
            self.surfaces().map(|(_, surface)| (surface.data.identity(), &surface.data)).collect();
        let mut unloaded = Vec::new();
        for (key, surface) in self.surfaces.iter() {
            let (grid, entries) =
                (surface.public.data.grid(), surface.entries.iter().filter(|entry| !entry.loaded));
            unloaded.extend(entries.map(|entry| (key as u32, grid.corners(entry.cell))));
        }
        let mut bytes = Vec::new();
        RECORD.seal(&mut bytes, |out| {
            (distinct.len() as u32).put(out);
            for (identity, data) in distinct {
                // Made outside the lock: a thread that waits for rayon may be handed a task that asks again.
                let survey = data.survey_cache().get().unwrap_or_else(|| {
                    let mut survey = Vec::new();
                    Site::new(data).survey().put(&mut survey);
                    data.survey_cache().get_or_init(|| survey)
                });
                identity.put(out);
                out.extend(survey);
            }
            unloaded.put(out);
        });
        bytes
    }
}

impl LevelRecord {
    pub fn read(bytes: &[u8]) -> Result<Self, DataError> {
        let mut input = RECORD.open(bytes)?;
        let (surveys, unloaded): (Vec<(u64, Survey)>, _) = input.take()?;
        input.finish()?;
        Ok(Self { surveys: surveys.into_iter().collect(), unloaded })
    }
}
