//! Checking the routes of those who are far from a change of the mesh, a share of the crowd in each step.

use prefetch_index::prefetch_index;
use throng_nav::NavMesh;

use super::changes::MeshChanges;
use super::table::RouteTable;
use crate::agents::{Agents, Outbox, Traits};
use crate::base::archive::Archive;
use crate::base::profiler::zone;

/// The work of one step: at least this much, or a unit for each so many agents.
const LEAST_WORK: u64 = 4000;
const AGENTS_PER_WORK: usize = 3;

/// How many slots ahead an agent is asked into the cache.
const SLOTS_AHEAD: u32 = 4;

/// A round through the agents' slots.
#[derive(Clone, Default)]
pub(crate) struct Recheck {
    /// Every route holds for this revision, and will for the other when the round is over.
    checked: u64,
    goal: u64,
    next_slot: u32,
    /// How many steps like the last one the round would take.
    steps: u32,
}

impl Recheck {
    /// Every route holds for the mesh as it is.
    pub fn skip_to(&mut self, revision: u64) {
        *self = Self { checked: revision, goal: revision, ..Self::default() };
    }

    /// Whether every route holds for this revision.
    pub fn has_reached(&self, revision: u64) -> bool {
        self.checked == revision
    }

    /// What this step has found is one part in so many of what the round will find.
    pub fn more_to_come(&self) -> u64 {
        if self.next_slot == 0 { 1 } else { u64::from(self.steps).max(2) }
    }

    /// Of `agents`, it changes nothing: whoever drops a route is woken through the outbox.
    pub fn advance(&mut self, routes: &mut RouteTable, agents: &Agents, nav: &NavMesh, outbox: &mut Outbox) {
        if self.has_reached(nav.revision()) {
            return;
        }
        zone!("recheck routes");
        if self.next_slot == 0 {
            self.goal = nav.revision();
        }
        let (changes, first, end) =
            (MeshChanges::since(nav, self.checked), self.next_slot, agents.slots.end());
        let mut left = LEAST_WORK.max((agents.len() / AGENTS_PER_WORK) as u64);
        while left > 0 && self.next_slot < end {
            // Slots lie all over the rows, and each list of corners somewhere else again.
            let ahead = |slots: u32| {
                Some(self.next_slot + slots)
                    .filter(|&slot| slot < end)
                    .and_then(|slot| agents.slots.row_in(slot))
            };
            if let Some(row) = ahead(SLOTS_AHEAD * 2) {
                prefetch_index(&agents.bodies, row);
                prefetch_index(&routes.routes, row);
                prefetch_index(&routes.goals, row);
                prefetch_index(&routes.corner_lists, row);
            }
            if let Some(corners) = ahead(SLOTS_AHEAD).map(|row| &routes.corner_lists[row]) {
                corners.prefetch(usize::MAX);
            }
            let row =
                agents.slots.row_in(self.next_slot).filter(|&row| agents.bodies[row].is(Traits::USES_MESH));
            let work =
                row.map_or(0, |row| routes.router(row, agents, nav, outbox).revalidate(&changes, false));
            (left, self.next_slot) = (left.saturating_sub(1 + work), self.next_slot + 1);
        }
        self.steps = end / (self.next_slot - first).max(1);
        if self.next_slot >= end {
            self.skip_to(self.goal);
        }
    }

    /// For a snapshot that holds no round.
    pub fn assume_revision(&mut self, revision: u64) {
        if self.checked == 0 && self.goal == 0 {
            self.skip_to(revision);
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("recheck.checked", &mut self.checked);
        archive.value("recheck.goal", &mut self.goal);
        archive.value("recheck.next_slot", &mut self.next_slot);
        archive.value("recheck.steps", &mut self.steps);
    }
}
