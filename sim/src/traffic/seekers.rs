//! The agents who are in for a wait, grouped by where they are bound.

use std::collections::VecDeque;

use glam::Vec3;
use throng_nav::internal::Trace;

use super::scene::Walker;
use crate::base::archive::Archive;
use crate::base::math::{hash32, hash64, max, mix64, salt64};
use crate::base::stored::stored_as_tuple;
use crate::model::AgentId;

/// A zone is at most this share of the distance to it wide, and more than half of that.
pub(super) const ZONE: f32 = 0.7;

/// The most agents that one search serves.
const LARGEST_BATCH: usize = 2048;

/// The low bits of a zone that tell it from others, once the high ones say when it is served.
const ZONE_BITS: u32 = (1 << 21) - 1;

/// An agent that would do well to look for another way.
#[derive(Clone, Copy)]
pub(super) struct Seeker {
    /// Equal for those whom one search can serve.
    zone: u32,
    slot: u32,
}

stored_as_tuple!(Seeker { zone: u32, slot: u32 });

impl Seeker {
    /// A zone is a cube round the end of the trace, the larger the further off. The cubes shift with each `round`.
    pub fn new(agent: AgentId, walker: &Walker<'_>, trace: &Trace, round: u64) -> Self {
        let distance = max(walker.body.foot().distance(trace.end.position), walker.diameter());
        let side = f32::from_bits((distance * ZONE).to_bits() & 0x7f80_0000);
        let salt = hash64(round);
        let shift = Vec3::from_array([56, 48, 40].map(|bits| f32::from((salt >> bits) as u8) / 256.0));
        let storey = walker.profile.settings.height * 2.0;
        let cell = (trace.end.position / Vec3::new(side, storey, side) + shift).floor();
        let words = cell.to_array().map(|part| part as i32 as u32).into_iter().chain([side.to_bits()]);
        let zone = words.fold(salt ^ walker.profile.route_class, |hash, word| {
            salt64(hash ^ hash >> 32 ^ u64::from(word))
        });
        Self { zone: (zone >> 32) as u32, slot: agent.0.slot }
    }
}

/// Those of the last census who have yet to be served, in order, and after them those whom this one has noted. The first
/// make room for the others.
#[derive(Clone, Default)]
pub(super) struct Seekers {
    list: VecDeque<Seeker>,
    backlog: usize,
    /// Those who draw a lot of no more than this are left out.
    least_lot: u32,
    /// How many the last census noted.
    last_count: u32,
}

impl Seekers {
    pub fn has_backlog(&self) -> bool {
        self.backlog > 0
    }

    /// How many the last census or this one has noted, whichever is more.
    pub fn count(&self) -> usize {
        (self.list.len() - self.backlog).max(self.last_count as usize)
    }

    /// Notes seekers, up to a share of the `agents` that is about what can be served before the next census. Beyond
    /// that they draw lots, anew in each `round`, so that every busy zone is served.
    pub fn note(&mut self, seekers: impl Iterator<Item = Seeker>, agents: usize, round: u64) {
        let (most, lot) =
            (agents / 3 + 1024, |seeker: &Seeker| mix64(hash64(round) ^ u64::from(seeker.slot)) as u32);
        for seeker in seekers {
            while self.list.len() - self.backlog >= most && self.least_lot < u32::MAX {
                self.least_lot += (u32::MAX - self.least_lot).div_ceil(8);
                let mut places = 0..;
                self.list.retain(|noted| places.next() < Some(self.backlog) || lot(noted) > self.least_lot);
            }
            if lot(&seeker) > self.least_lot {
                if self.list.len() == self.list.capacity() {
                    self.list
                        .reserve_exact((self.list.len() / 8 + 16).min(self.backlog + most - self.list.len()));
                }
                self.list.push_back(seeker);
            }
        }
    }

    /// Those who were noted take the place of any who are left. A search costs as much for one as for hundreds, so the
    /// more a zone has, the likelier it is to come early.
    pub fn close_census(&mut self) {
        self.list.drain(..std::mem::take(&mut self.backlog));
        let list = self.list.make_contiguous();
        list.sort_unstable_by_key(|seeker| seeker.zone);
        for zone in list.chunk_by_mut(|a, b| a.zone == b.zone) {
            let time = (hash32(zone[0].zone) >> 8) as f32 / zone.len() as f32;
            zone.iter_mut()
                .for_each(|seeker| seeker.zone = time.to_bits() & !ZONE_BITS | seeker.zone & ZONE_BITS);
        }
        list.sort_unstable_by_key(|seeker| (seeker.zone, seeker.slot));
        (self.backlog, self.last_count, self.least_lot) = (self.list.len(), self.list.len() as u32, 0);
    }

    /// Takes the slots of those who are next, which are all of one zone.
    pub fn next_batch(&mut self) -> impl Iterator<Item = u32> {
        let next = self.list.iter().take(self.backlog.min(LARGEST_BATCH));
        let count = next.take_while(|seeker| seeker.zone == self.list[0].zone).count();
        self.backlog -= count;
        self.list.drain(..count).map(|seeker| seeker.slot)
    }

    pub fn memory_bytes(&self) -> usize {
        self.list.capacity() * size_of::<Seeker>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        let (mut list, mut backlog) = (Vec::from(std::mem::take(&mut self.list)), self.backlog as u32);
        archive.value("seekers.list", &mut list);
        archive.value("seekers.backlog", &mut backlog);
        archive.value("seekers.least_lot", &mut self.least_lot);
        archive.value("seekers.last_count", &mut self.last_count);
        (self.list, self.backlog) = (list.into(), backlog as usize);
    }

    pub fn is_sound(&self) -> bool {
        self.backlog <= self.list.len()
    }
}

#[cfg(test)]
mod tests {
    use crate::base::math::mix64;
    use crate::traffic::seekers::{Seeker, Seekers};

    #[test]
    fn too_many_are_thinned_evenly_and_busy_zones_come_early() {
        const AGENTS: u32 = 12_000;
        let mut seekers = Seekers::default();
        for round in 0..4 {
            // Ten zones of a thousand, and two thousand who are alone in theirs.
            let zone = |slot: u32| {
                mix64(u64::from(if slot < 10_000 { slot / 1000 } else { slot }) + (round << 20)) as u32
            };
            seekers.note((0..AGENTS).map(|slot| Seeker { zone: zone(slot), slot }), AGENTS as usize, round);
            assert!((4300..=5024).contains(&seekers.count()), "{}", seekers.count());
            seekers.close_census();
            // The others are left for the next census to drop.
            let batches: Vec<Vec<u32>> = (0..40).map(|_| seekers.next_batch().collect()).collect();
            assert!(seekers.has_backlog());
            assert!(batches.iter().all(|batch| batch.iter().all(|&slot| zone(slot) == zone(batch[0]))));
            assert_eq!(batches.iter().filter(|batch| (300..520).contains(&batch.len())).count(), 10);
        }
    }
}
