//! The agents who are in for a wait, grouped by where they are bound.

use std::cmp::Reverse;

use glam::Vec3;
use throng_nav::internal::{Trace, make_room, push_tightly};

use super::scene::Walker;
use crate::base::archive::Archive;
use crate::base::math::{hash64, max, min, mix64, salt64};
use crate::base::stored::{are_in_range, stored_as_tuple};
use crate::model::AgentId;

/// A zone is at most this share of the distance to it wide, and more than half of that.
pub(super) const ZONE: f32 = 0.7;

/// The most agents that one search serves.
const LARGEST_BATCH: usize = 2048;

/// One agent in this many can be served from one census to the next, and at least so many.
const SERVED_SHARE: usize = 14;
const LEAST_SERVED: usize = 1024;

/// One for whom a search has looked is this much less in need of another. Most such have no other way.
const SERVED_AGAIN: f32 = 0.1;

/// Seconds. It keeps a lot within the range of a snapshot.
const MOST_NEED: f32 = 1e6;

/// An agent that would do well to look for another way.
#[derive(Clone, Copy)]
pub(super) struct Seeker {
    /// Its need times a draw. Once the census is closed, the sum of that over its zone. The highest goes first.
    lot: f32,
    /// Equal for those whom one search can serve.
    zone: u32,
    slot: u32,
}

stored_as_tuple!(Seeker { lot: f32, zone: u32, slot: u32 });

/// More than 0, and at most 1.
fn draw(hash: u32) -> f32 {
    ((hash >> 8) + 1) as f32 / (1 << 24) as f32
}

impl Seeker {
    /// How much one whose route has a `toll` of so many seconds stands to gain by a search.
    pub fn need(toll: f32, was_served: bool) -> f32 {
        min(toll, MOST_NEED) * if was_served { SERVED_AGAIN } else { 1.0 }
    }

    /// A zone is a cube round the end of the trace, the larger the further off. The cubes shift with each `round`.
    pub fn new(agent: AgentId, walker: &Walker<'_>, trace: &Trace, need: f32, round: u64) -> Self {
        let distance = max(walker.body.foot().distance(trace.end), walker.diameter());
        let side = f32::from_bits((distance * ZONE).to_bits() & 0x7f80_0000);
        let salt = hash64(round);
        let shift = Vec3::from_array([56, 48, 40].map(|bits| f32::from((salt >> bits) as u8) / 256.0));
        let storey = walker.profile.settings.height * 2.0;
        let cell = (trace.end / Vec3::new(side, storey, side) + shift).floor();
        let words = cell.to_array().map(|part| part as i32 as u32).into_iter().chain([side.to_bits()]);
        let zone = words.fold(salt ^ walker.profile.route_class, |hash, word| {
            salt64(hash ^ hash >> 32 ^ u64::from(word))
        });
        let lot = need * draw(mix64(salt ^ u64::from(agent.0.slot)) as u32);
        Self { lot, zone: (zone >> 32) as u32, slot: agent.0.slot }
    }

    fn order(&self) -> impl Ord + use<> {
        (Reverse(self.lot.to_bits()), self.zone, self.slot)
    }
}

#[derive(Clone, Default)]
pub(super) struct Seekers {
    /// By this census.
    noted: Vec<Seeker>,
    /// Those who draw a lot of no more than this are left out.
    least_lot: f32,
    /// The slots of those of the last census who have yet to be served, and how many are in each batch. The next come last.
    backlog: Vec<u32>,
    batches: Vec<u16>,
    /// How many the last census noted.
    last_count: u32,
}

impl Seekers {
    pub fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// How many the last census or this one has noted, whichever is more.
    pub fn count(&self) -> usize {
        self.noted.len().max(self.last_count as usize)
    }

    /// Notes as many seekers as can be served before the next census. Beyond that their lots decide, so that every
    /// busy zone is served.
    pub fn note(&mut self, seekers: impl Iterator<Item = Seeker>, agents: usize) {
        let most = agents / SERVED_SHARE + LEAST_SERVED;
        for seeker in seekers {
            if self.noted.len() >= most {
                let kept = most - most / 8;
                self.noted.sort_unstable_by_key(Seeker::order);
                self.least_lot = self.noted[kept].lot;
                self.noted.truncate(kept);
            }
            if seeker.lot > self.least_lot {
                push_tightly(&mut self.noted, seeker);
            }
        }
    }

    /// Those who were noted take the place of any who are left. A search costs as much for one as for hundreds, so the
    /// zones with the most need in all come first.
    pub fn close_census(&mut self) {
        let is_same_zone = |a: &Seeker, b: &Seeker| a.zone == b.zone;
        self.noted.sort_unstable_by_key(|seeker| (seeker.zone, seeker.slot));
        for zone in self.noted.chunk_by_mut(is_same_zone) {
            let lot = zone.iter().map(|seeker| seeker.lot).sum();
            zone.iter_mut().for_each(|seeker| seeker.lot = lot);
        }
        self.noted.sort_unstable_by_key(Seeker::order);
        self.backlog.clear();
        self.batches.clear();
        make_room(&mut self.backlog, self.noted.len());
        for batch in self.noted.chunk_by(is_same_zone).flat_map(|zone| zone.chunks(LARGEST_BATCH)).rev() {
            self.backlog.extend(batch.iter().map(|seeker| seeker.slot));
            self.batches.push(batch.len() as u16);
        }
        (self.last_count, self.least_lot) = (self.noted.len() as u32, 0.0);
        self.noted.clear();
    }

    /// Takes the slots of those who are next, which are all of one zone.
    pub fn next_batch(&mut self) -> impl Iterator<Item = u32> {
        self.backlog.drain(self.backlog.len() - self.batches.pop().map_or(0, usize::from)..)
    }

    pub fn memory_bytes(&self) -> usize {
        self.noted.capacity() * size_of::<Seeker>()
            + self.backlog.capacity() * size_of::<u32>()
            + self.batches.capacity() * size_of::<u16>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("seekers.noted", &mut self.noted);
        archive.value("seekers.cut", &mut self.least_lot);
        archive.value("seekers.slots", &mut self.backlog);
        archive.value("seekers.batches", &mut self.batches);
        archive.value("seekers.last_count", &mut self.last_count);
    }

    pub fn is_sound(&self) -> bool {
        self.batches.iter().copied().map(usize::from).sum::<usize>() == self.backlog.len()
            && self.noted.iter().all(|seeker| are_in_range([seeker.lot]))
    }
}

#[cfg(test)]
mod tests {
    use crate::base::math::mix64;
    use crate::traffic::seekers::{Seeker, Seekers, draw};

    const AGENTS: u32 = 56_000;

    fn seeker(round: u64, slot: u32, zone: u32, need: f32) -> Seeker {
        let hash = |number: u32| mix64(u64::from(number) + (round << 20));
        Seeker { lot: need * draw((hash(slot) >> 32) as u32), zone: hash(zone) as u32, slot }
    }

    #[test]
    fn too_many_are_thinned_evenly_and_busy_zones_come_early() {
        let mut seekers = Seekers::default();
        for round in 0..4 {
            // Ten zones of a thousand, and two thousand who are alone in theirs.
            let zone = |slot: u32| if slot < 10_000 { slot / 1000 } else { slot };
            seekers.note((0..12_000).map(|slot| seeker(round, slot, zone(slot), 1.0)), AGENTS as usize);
            assert!((4300..=5024).contains(&seekers.count()), "{}", seekers.count());
            seekers.close_census();
            // The others are left for the next census to drop.
            let batches: Vec<Vec<u32>> = (0..40).map(|_| seekers.next_batch().collect()).collect();
            assert!(seekers.has_backlog());
            assert!(batches.iter().all(|batch| batch.iter().all(|&slot| zone(slot) == zone(batch[0]))));
            assert_eq!(batches.iter().filter(|batch| (300..520).contains(&batch.len())).count(), 10);
        }
    }

    #[test]
    fn an_endless_wait_can_be_saved() {
        let mut seekers = Seekers::default();
        seekers.note([seeker(0, 0, 0, Seeker::need(1e20, false))].into_iter(), AGENTS as usize);
        assert!(seekers.count() == 1 && seekers.is_sound());
    }

    #[test]
    fn those_in_more_need_are_kept_and_the_others_keep_a_chance() {
        // A long wait, a short one, and a long one for which a search has looked already.
        let needs = [Seeker::need(200.0, false), Seeker::need(100.0, false), Seeker::need(200.0, true)];
        let (mut seekers, mut kept) = (Seekers::default(), [0; 3]);
        seekers.note((0..7500).map(|slot| seeker(0, slot, 0, needs[slot as usize % 3])), AGENTS as usize);
        seekers.close_census();
        while seekers.has_backlog() {
            seekers.next_batch().for_each(|slot| kept[slot as usize % 3] += 1);
        }
        assert!(kept[0] > kept[1] && kept[1] > kept[2] * 2 && kept[2] > 0, "{kept:?}");
    }
}
