//! The order in which a census comes to the agents.
//!
//! It is that of the slots, which mixes all parts of the map. A large crowd is taken by row, so that each route leads over
//! ground that the last has left in the cache. Agents change rows meanwhile, so it then notes whom it has called, and goes
//! through the rows twice.

use crate::agents::Agents;
use crate::base::archive::Archive;

/// With fewer agents than these, the order of the rows is no quicker.
const BY_ROW_FROM: usize = 1 << 15;

/// Passing over so many rows is one unit of work.
const SKIPS_PER_WORK: u64 = 32;

#[derive(Clone, Default)]
pub(super) struct Roll {
    /// The slot or row that is next.
    next: u32,
    /// A bit for each slot, if it goes by row.
    called: Option<Vec<u64>>,
    is_second_pass: bool,
    /// Slots that were called and not counted. They come first.
    put_back: Vec<u32>,
}

impl Roll {
    /// The slots that a roll by row has not come to.
    pub fn left_over(&self) -> impl Iterator<Item = u32> {
        let words =
            (0..).step_by(64).zip(self.called.iter().flatten()).filter(|(_, word)| **word != u64::MAX);
        words.flat_map(|(first, _)| first..first + 64).filter(|&slot| !self.has_called(slot))
    }

    pub fn restart(&mut self, agents: &Agents) {
        self.called = (agents.len() >= BY_ROW_FROM).then(|| self.called.take().unwrap_or_default());
        self.called.iter_mut().for_each(|called| called.fill(0));
        (self.next, self.is_second_pass) = (0, false);
        self.put_back.clear();
    }

    pub fn has_begun(&self) -> bool {
        self.next > 0 || self.is_second_pass
    }

    pub fn has_called(&self, slot: u32) -> bool {
        let was_called = match &self.called {
            Some(called) => called.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1),
            None => slot < self.next,
        };
        was_called && !self.put_back.contains(&slot)
    }

    pub fn put_back(&mut self, slots: &[u32]) {
        self.put_back.extend(slots);
    }

    /// Whether it has come through a `share` of the crowd.
    pub fn is_through(&self, agents: &Agents, share: f32) -> bool {
        self.put_back.is_empty()
            && self.next >= self.end(agents, share)
            && (share < 1.0 || self.called.is_none() || self.is_second_pass)
    }

    fn end(&self, agents: &Agents, share: f32) -> u32 {
        let all = if self.called.is_some() { agents.len() as u32 } else { agents.slots.end() };
        if share < 1.0 { (all as f32 * share) as u32 } else { all }
    }

    /// Fills `slots` with up to `most` from the first `share` of the crowd. Returns the work of that, up to `budget`.
    pub fn call(
        &mut self,
        agents: &Agents,
        share: f32,
        [most, budget]: [u64; 2],
        slots: &mut Vec<u32>,
    ) -> u64 {
        let (end, mut skips) = (self.end(agents, share), 0);
        slots.clear();
        if !self.put_back.is_empty() {
            slots.extend(self.put_back.drain(..self.put_back.len().min(most as usize)));
            return 0;
        }
        let Some(called) = &mut self.called else {
            slots.extend((self.next..end).take(most as usize));
            self.next += slots.len() as u32;
            return 0;
        };
        called.resize(called.len().max((agents.slots.end() as usize).div_ceil(64)), 0);
        while self.next < end && (slots.len() as u64) < most && skips < budget * SKIPS_PER_WORK {
            let slot = agents.ids[self.next as usize].0.slot;
            let (word, bit) = (&mut called[slot as usize / 64], 1 << (slot % 64));
            if *word & bit == 0 {
                slots.push(slot)
            } else {
                skips += 1
            }
            (*word, self.next) = (*word | bit, self.next + 1);
        }
        if self.next >= end && share >= 1.0 && !self.is_second_pass {
            (self.next, self.is_second_pass) = (0, true);
        }
        skips / SKIPS_PER_WORK
    }

    pub fn memory_bytes(&self) -> usize {
        self.called.as_ref().map_or(0, Vec::capacity) * size_of::<u64>()
            + self.put_back.capacity() * size_of::<u32>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("census.next", &mut self.next);
        archive.value("census.called", &mut self.called);
        archive.value("census.second_pass", &mut self.is_second_pass);
        archive.value_unless("census.put_back", self.put_back.is_empty(), &mut self.put_back);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::agents::Agents;
    use crate::base::math::hash32;
    use crate::model::AgentSettings;
    use crate::traffic::roll::{BY_ROW_FROM, Roll};

    #[test]
    fn everybody_is_called_once_while_rows_are_removed_and_sorted() {
        for count in [1000, BY_ROW_FROM] {
            let (mut agents, mut roll) = (Agents::default(), Roll::default());
            agents.table.grow_to(count);
            (0..count).for_each(|row| _ = agents.create(row, Vec3::ZERO, &AgentSettings::default(), false));
            roll.restart(&agents);
            let (mut calls, mut slots) = (vec![0; count], Vec::new());
            for turn in 1..=20 {
                let share = turn as f32 / 20.0;
                let row = hash32(turn) as usize % agents.len();
                agents.release(row);
                agents.table.columns().for_each(|column| column.swap_remove(row));
                if turn == 7 {
                    agents.table.ids.reverse();
                    agents.relink();
                }
                while !roll.is_through(&agents, share) {
                    assert!(roll.call(&agents, share, [100, 10], &mut slots) <= 10 && slots.len() <= 100);
                    let late = slots.split_off(slots.len() - slots.len() / 3);
                    roll.put_back(&late);
                    assert!(!late.iter().any(|&slot| roll.has_called(slot)));
                    slots.iter().for_each(|&slot| calls[slot as usize] += 1);
                }
            }
            assert!(agents.ids.iter().all(|id| calls[id.index()] == 1 && roll.has_called(id.0.slot)));
            let left_over: Vec<_> = roll.left_over().collect();
            assert!((0..count).all(|slot| calls[slot] == u32::from(!left_over.contains(&(slot as u32)))));
            assert_eq!(left_over.is_empty(), count < BY_ROW_FROM);
        }
    }
}
