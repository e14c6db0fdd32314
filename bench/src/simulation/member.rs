//! What a run keeps of each agent of its scene.

use std::ops::{Index, IndexMut};

use throng::AgentId;

use crate::scene::OnArrival;

/// The last tick that a run can reach.
pub(super) const LAST_TICK: u64 = u32::MAX as u64 - 1;

/// A tick or an index, or none, in a quarter of the room of an `Option`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Mark(u32);

impl Mark {
    /// For a `number` up to [`LAST_TICK`].
    pub fn at(number: u64) -> Self {
        Self(number as u32 + 1)
    }

    pub fn get(self) -> Option<u64> {
        self.0.checked_sub(1).map(u64::from)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    /// The bits of its handle; 0 before it appears and after it is removed.
    handle: u64,
}

impl Member {
    pub fn handle(&self) -> Option<AgentId> {
        (self.handle != 0).then_some(AgentId::from_bits(self.handle))
    }

    pub fn set_handle(&mut self, handle: Option<AgentId>) {
        self.handle = handle.map_or(0, AgentId::to_bits);
    }
}

/// What has happened to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    /// The tick on which it appeared, if it was not due then.
    pub appeared_late: Mark,
    /// The tick on which it was removed, and the exit that it took.
    pub left: Mark,
    pub exit: Mark,
    /// Goals drawn while wandering.
    pub draws: u32,
    /// Those that ended at a goal or an exit. Only a wanderer makes more than one.
    pub trips: u32,
    /// The tick of its first arrival or of its exit.
    pub arrival: Mark,
    /// The tick on which its last trip ended. It matters only within that tick, so it is not saved.
    pub last_arrival: Mark,
}

impl Record {
    /// It is at its goal or in an exit. Both on one tick are the end of one trip.
    pub fn end_trip(&mut self, tick: u64, on_arrival: OnArrival) {
        let has_set_off_again = on_arrival == OnArrival::Wander && self.last_arrival != Mark::at(tick);
        self.trips += u32::from(self.arrival.get().is_none() || has_set_off_again);
        (self.arrival, self.last_arrival) = (Mark::at(self.arrival.get().unwrap_or(tick)), Mark::at(tick));
    }
}

/// Records in one allocation.
const PAGE: usize = 16;

/// By id. They take memory from when one of their page is written.
pub(super) struct Records {
    pages: Vec<Option<Box<[Record; PAGE]>>>,
    len: usize,
    blank: Record,
}

impl Records {
    pub fn new(len: usize) -> Self {
        Self { pages: vec![None; len.div_ceil(PAGE)], len, blank: Record::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Record> + Clone {
        (0..self.len).map(|id| &self[id])
    }
}

impl Index<usize> for Records {
    type Output = Record;

    fn index(&self, id: usize) -> &Record {
        self.pages[id / PAGE].as_ref().map_or(&self.blank, |page| &page[id % PAGE])
    }
}

impl IndexMut<usize> for Records {
    fn index_mut(&mut self, id: usize) -> &mut Record {
        &mut self.pages[id / PAGE].get_or_insert_default()[id % PAGE]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wanderer_that_arrives_in_an_exit_has_made_one_trip() {
        let mut record = Record::default();
        for (tick, trips) in [(5, 1), (9, 2), (9, 2)] {
            record.end_trip(tick, OnArrival::Wander);
            assert_eq!((record.trips, record.arrival.get()), (trips, Some(5)));
        }
    }
}
