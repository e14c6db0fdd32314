//! All that traffic keeps from step to step.

use throng_avoidance::Simd;
use throng_nav::NavMesh;
use throng_nav::internal::{GateMap, Passage};

use super::census::Census;
use super::flows::Flows;
use super::ledger::{Book, Ledger, Visit};
use super::reroute::Batch;
use super::scene::Scene;
use super::seekers::Seekers;
use super::signals::Signals;
use super::standers::Standers;
use super::table::TrafficTable;
use crate::agents::Agents;
use crate::base::archive::Archive;
use crate::base::stored::are_in_range;
use crate::routing::RouteTable;

/// What is known of the crowd as a whole. It can be forgotten at any time, and is then learnt again.
#[derive(Clone, Default)]
pub(super) struct Knowledge {
    pub gates: GateMap,
    /// The revision of the mesh that the gates are for.
    pub revision: u64,
    pub ledger: Ledger,
    pub standers: Standers,
    pub signals: Signals,
    pub census: Census,
    pub seekers: Seekers,
    pub batches: Vec<Batch>,
    /// Seconds for which traffic goes on although nobody has been seen to heed it.
    pub awake: f32,
    /// Work that was done beyond the budget.
    pub debt: u64,
}

impl Knowledge {
    pub fn scene<'a>(
        &'a self,
        nav: &'a NavMesh,
        agents: &'a Agents,
        routes: &'a RouteTable,
        simd: Simd,
    ) -> Scene<'a> {
        Scene {
            nav,
            agents,
            routes,
            gates: &self.gates,
            ledger: &self.ledger,
            standers: &self.standers,
            is_counted: self.census.round > 0,
            simd,
        }
    }

    pub fn forget_removed_gates(&mut self) {
        for number in self.gates.take_removed() {
            self.ledger.forget_gate(number);
            self.signals.forget_gate(number);
        }
    }

    /// Takes back and enters the `visits` of an agent that changes its way, each with its sign.
    pub fn rebook(&mut self, slot: u32, visits: &[(Visit, f32)]) {
        for (visit, sign) in visits {
            self.enter(Book::Counted, visit, *sign);
            if self.census.roll.has_called(slot) {
                self.enter(Book::Counting, visit, *sign);
            }
        }
    }

    /// Enters a visit at its passage, and at the same place on the surfaces of other agent types.
    pub fn enter(&mut self, book: Book, visit: &Visit, sign: f32) {
        self.ledger.enter(book, visit, sign);
        let Passage::Gate(number) = visit.passage else { return };
        for twin in self.gates.twins(number) {
            let Some((gate, other)) = self.gates.get(number).zip(self.gates.get(twin)) else { continue };
            let is_alike = other.forward.dot(gate.forward) > 0.0;
            let share = visit.along / gate.width;
            let along = other.width * if is_alike { share } else { 1.0 - share };
            let visit = Visit {
                passage: Passage::Gate(twin),
                is_forward: visit.is_forward == is_alike,
                along,
                ..*visit
            };
            self.ledger.enter(book, &visit, sign);
        }
    }
}

#[derive(Default)]
pub(crate) struct Traffic {
    pub table: TrafficTable,
    pub(super) flows: Flows,
    pub(super) known: Knowledge,
    /// How often an agent has been given another way.
    pub(super) reroutes: u64,
}

impl Traffic {
    pub fn reroutes(&self) -> u64 {
        self.reroutes
    }

    /// The mesh is another one, on which nothing that is known holds.
    pub fn forget_mesh(&mut self) {
        self.known = Knowledge::default();
        (0..self.table.lanes.len()).for_each(|row| self.table.row(row).forget_route());
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.table.copy_plain_from(&source.table);
        self.flows.copy_from(&source.flows);
        self.known.clone_from(&source.known);
        self.reroutes = source.reroutes;
    }

    pub fn memory_bytes(&self) -> usize {
        let Knowledge { gates, ledger, standers, signals, census, seekers, batches, .. } = &self.known;
        self.table.memory_bytes()
            + self.flows.memory_bytes()
            + gates.memory_bytes()
            + ledger.memory_bytes()
            + signals.memory_bytes()
            + standers.memory_bytes()
            + census.roll.memory_bytes()
            + seekers.memory_bytes()
            + batches.iter().map(Batch::memory_bytes).sum::<usize>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        let Knowledge { gates, revision, ledger, standers, signals, census, seekers, batches, awake, debt } =
            &mut self.known;
        self.table.archive(archive);
        self.flows.archive(archive);
        archive.value("traffic.gates", gates);
        archive.value("traffic.revision", revision);
        ledger.archive(archive);
        standers.archive(archive);
        signals.archive(archive);
        census.archive(archive);
        seekers.archive(archive);
        Batch::archive(batches, archive);
        archive.value("traffic.awake", awake);
        archive.value("traffic.debt", debt);
        archive.value("traffic.reroutes", &mut self.reroutes);
    }

    /// Rebuilds what a snapshot leaves out. False if a size is out of range.
    pub fn finish_loading(&mut self) -> bool {
        let known = &mut self.known;
        self.table.is_sound()
            && self.flows.is_sound()
            && known.ledger.is_sound()
            && known.seekers.is_sound()
            && known.standers.finish_loading()
            && are_in_range([known.census.seconds])
            && known.census.seconds >= 0.0
            && [self.reroutes, known.debt, known.census.round].iter().all(|&count| count < 1 << 56)
    }
}
