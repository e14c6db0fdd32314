//! What a run keeps of each agent of its scene.

use throng::AgentId;

use crate::scene::OnArrival;

/// A number or none, in half the room of an `Option`. A saved run holds it as it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Word(pub u64);

impl Default for Word {
    fn default() -> Self {
        Self(u64::MAX)
    }
}

impl Word {
    pub fn new(number: Option<u64>) -> Self {
        number.map_or_else(Self::default, Self)
    }

    pub fn get(self) -> Option<u64> {
        (self != Self::default()).then_some(self.0)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    /// Absent before it appears and after it is removed.
    pub handle: Word,
    /// The ticks on which it did those, and the exit that it took.
    pub appeared: Word,
    pub left: Word,
    pub exit: Word,
    /// Goals drawn while wandering.
    pub draws: u32,
    /// Those that ended at a goal or an exit. Only a wanderer makes more than one.
    pub trips: u32,
    /// The tick of its first arrival or of its exit.
    pub arrival: Word,
    /// The tick on which its last trip ended. It matters only within that tick, so it is not saved.
    pub last_arrival: Word,
}

impl Member {
    pub fn handle(&self) -> Option<AgentId> {
        self.handle.get().map(AgentId::from_bits)
    }

    /// It is at its goal or in an exit. Both on one tick are the end of one trip.
    pub fn end_trip(&mut self, tick: u64, on_arrival: OnArrival) {
        let has_set_off_again = on_arrival == OnArrival::Wander && self.last_arrival != Word(tick);
        self.trips += u32::from(self.arrival.get().is_none() || has_set_off_again);
        (self.arrival, self.last_arrival) = (Word(self.arrival.get().unwrap_or(tick)), Word(tick));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wanderer_that_arrives_in_an_exit_has_made_one_trip() {
        let mut member = Member::default();
        for (tick, trips) in [(5, 1), (9, 2), (9, 2)] {
            member.end_trip(tick, OnArrival::Wander);
            assert_eq!((member.trips, member.arrival.get()), (trips, Some(5)));
        }
    }
}
