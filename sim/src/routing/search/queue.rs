//! The searches that wait or are under way.

use std::collections::VecDeque;

use throng_nav::{NavMesh, PlannerLimit};

use super::goal_fields::GoalFields;
use super::job::Job;
use super::old_meshes::OldMeshes;
use crate::base::archive::Archive;
use crate::model::{AgentId, Stats};

/// The budget is shared among this many workers, whatever the number of threads.
pub(super) const WORKERS: usize = 16;

/// What a search is expected to cost before any has been done.
pub(super) const FIRST_GUESS: u64 = 100;

#[derive(Clone, Default)]
pub(crate) struct SearchQueue {
    pub(super) waiting: VecDeque<AgentId>,
    /// By worker.
    pub(super) unfinished: Vec<Option<Job>>,
    /// For each of those, the revision of the mesh that it began on.
    pub(super) revisions: Vec<u64>,
    pub(super) fields: GoalFields,
    pub(super) old_meshes: OldMeshes,
    /// The longest that the queue has been since it was last empty.
    pub(super) backlog: u64,
    /// The work and the number of the searches since it was that long.
    pub(super) served: [u64; 2],
    /// The work and the number of recent searches.
    pub(super) recent_work: u64,
    pub(super) recent_searches: u64,
    pub(super) finished: u64,
    /// How many of those ran into a limit of the planner, and the last such limit.
    limited: u64,
    last_limit: Option<PlannerLimit>,
    pub(super) last_budget: u64,
    pub(super) last_work: u64,
}

impl SearchQueue {
    pub fn len(&self) -> usize {
        self.waiting.len() + self.fields.waiting() + self.unfinished.iter().flatten().count()
    }

    pub fn count_finished(&mut self, limit: Option<PlannerLimit>) {
        self.finished += 1;
        self.limited += u64::from(limit.is_some());
        self.last_limit = limit.or(self.last_limit);
    }

    pub(super) fn mean_work(&self) -> u64 {
        (self.recent_work + FIRST_GUESS) / (self.recent_searches + 1) + 1
    }

    /// The same over all of the backlog that has been served, which wavers less.
    pub(super) fn steady_mean_work(&self) -> u64 {
        (self.served[0] + self.mean_work()) / (self.served[1] + 1)
    }

    /// On other baked data or with another planner, searches start over.
    pub fn restart(&mut self) {
        self.restart_if(|_, _| true);
        self.old_meshes = OldMeshes::default();
    }

    /// Of those whose revision `is_lost` picks.
    pub(super) fn restart_if(&mut self, is_lost: impl Fn(&OldMeshes, u64) -> bool) {
        self.fields.drop_if(|revision| is_lost(&self.old_meshes, revision), &mut self.waiting);
        for (job, &revision) in self.unfinished.iter_mut().zip(&self.revisions) {
            if let Some(job) = job.take_if(|_| is_lost(&self.old_meshes, revision)) {
                self.waiting.push_front(job.agent);
            }
        }
    }

    pub(super) fn keep_meshes(&mut self, nav: &NavMesh) {
        let of_jobs =
            self.unfinished.iter().zip(&self.revisions).filter_map(|(job, &revision)| job.map(|_| revision));
        self.old_meshes.keep(of_jobs.chain(self.fields.revisions()), nav);
    }

    /// A snapshot that names no revisions has its searches on the one that its crowd last saw.
    pub fn assume_revision(&mut self, revision: u64) {
        self.revisions.resize(self.unfinished.len(), revision);
        self.fields.assume_revision(revision);
    }

    /// To be called before it is saved along with `nav`.
    pub fn prepare_saving(&mut self, nav: &NavMesh) {
        self.old_meshes.note_lost_data(nav);
    }

    /// Rebuilds what a snapshot's bytes leave out.
    pub fn rebuild(&mut self, nav: &NavMesh) {
        self.old_meshes.rebuild(nav);
        self.fields.rebuild(nav, &self.old_meshes);
        self.keep_meshes(nav);
    }

    pub fn stats(&self, not_yet_queued: usize) -> Stats {
        Stats {
            pending_searches: self.len() + not_yet_queued,
            searches: self.finished,
            limited_searches: self.limited,
            last_planner_limit: self.last_limit,
            search_budget: self.last_budget,
            search_work: self.last_work,
            ..Stats::default()
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.waiting.capacity() * size_of::<AgentId>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("searches.waiting", &mut self.waiting);
        archive.value("searches.unfinished", &mut self.unfinished);
        archive.value("searches.backlog", &mut self.backlog);
        archive.value("searches.served", &mut self.served);
        archive.value("searches.recent_work", &mut self.recent_work);
        archive.value("searches.recent_count", &mut self.recent_searches);
        archive.value("searches.finished", &mut self.finished);
        archive.value("searches.limited", &mut self.limited);
        archive.value("searches.last_budget", &mut self.last_budget);
        archive.value("searches.last_work", &mut self.last_work);
        archive.value("searches.revisions", &mut self.revisions);
        self.old_meshes.archive(archive);
        self.fields.archive(archive);
    }

    pub fn is_sound(&self) -> bool {
        let counters = [self.backlog, self.recent_work, self.recent_searches, self.finished, self.limited];
        self.unfinished.len() <= WORKERS
            && self.fields.is_sound()
            && counters.iter().chain(&self.served).all(|&count| count < 1 << 56)
    }
}
