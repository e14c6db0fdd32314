//! One share of a round of searches.

use std::sync::{Mutex, PoisonError};

use throng_nav::internal::is_on_platform;
use throng_nav::{Corner, NavMesh, PathStatus, Planner, PlannerLimit, RouteSearch, SearchProgress};

use super::goal_fields::GoalFields;
use super::job::Job;
use super::old_meshes::OldMeshes;
use crate::agents::Profiles;
use crate::base::profiler::zone;

#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub status: PathStatus,
    pub limit: Option<PlannerLimit>,
    /// Of the mesh that the route is on.
    pub revision: u64,
}

/// Scratch space that holds no search. Each grows with the mesh, so there are only as many as were ever in use at once.
#[derive(Default)]
pub(super) struct Spares(Mutex<Vec<RouteSearch>>);

impl Spares {
    fn with<T>(&self, change: impl FnOnce(&mut Vec<RouteSearch>) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Default)]
pub(super) struct Worker {
    pub jobs: Vec<Job>,
    pub allowance: u64,
    /// A search that has taken no more work than this is repeated in the next round, and keeps no scratch space.
    pub trifle: u64,
    pub spent: u64,
    /// Of the mesh on which the job that is under way began.
    pub revision: u64,
    /// Kept from a round that ended in the middle of a search.
    search: Option<RouteSearch>,
    /// Whether `search` holds the first unfinished job, as far as it has got.
    is_loaded: bool,
    /// For each finished job, with where its corners end.
    outcomes: Vec<(Outcome, usize)>,
    corners: Vec<Corner>,
}

impl Worker {
    pub fn unload(&mut self) {
        self.is_loaded = false;
    }

    pub fn work(
        &mut self,
        meshes: (&NavMesh, &OldMeshes),
        profiles: &Profiles,
        fields: &GoalFields,
        planner: Planner,
        spares: &Spares,
    ) {
        self.spent = 0;
        if self.allowance == 0 {
            return;
        }
        zone!("plan task");
        let mut search = self.search.take().or_else(|| spares.with(Vec::pop)).unwrap_or_default();
        search.set_planner(planner);
        let (current, old) = meshes;
        for job in &mut self.jobs {
            let Some(left) = self.allowance.checked_sub(self.spent).filter(|&left| left > 0) else { break };
            let filter = &profiles.get(job.profile).settings.filter;
            let left = left.min(u32::MAX.into()) as u32;
            if job.done == 0 {
                self.revision = current.revision();
            }
            let own = old.at(self.revision, current).unwrap_or(current);
            let field = fields
                .find(job.to, filter)
                .filter(|_| {
                    job.jam.is_none()
                        && !is_on_platform(own, job.from.polygon)
                        && !is_on_platform(own, job.to.polygon)
                })
                .and_then(|(field, revision)| {
                    let nav = old.at(revision, current)?;
                    let from = if nav.is_current(job.from.polygon) {
                        job.from
                    } else {
                        nav.locate(job.from.position, filter).ok()?
                    };
                    // Where a field does not reach, it would search in one go.
                    nav.is_reachable(from, field.goal(), filter).then_some((field, nav, from))
                });
            let (work, status) = if let Some((field, nav, from)) = field {
                // A field gives a route in one go. It is handed over once the budget has paid for it.
                let route = field.route(nav, from, &mut search);
                let owed = route.work.saturating_sub(job.done);
                (owed.min(left), route.status.filter(|_| owed <= left))
            } else {
                if !self.is_loaded || job.done == 0 {
                    search.begin(own, job.from, job.to, filter, job.jam.as_slice());
                    search.advance(own, job.done);
                }
                let SearchProgress { work, status } = search.advance(own, left);
                (work, status)
            };
            self.spent += u64::from(work.max(1));
            job.done = job.done.saturating_add(work);
            self.is_loaded = status.is_none() && field.is_none() && u64::from(job.done) > self.trifle;
            let Some(status) = status else { break };
            self.corners.extend_from_slice(search.corners());
            let revision = field.map_or(own, |(_, nav, _)| nav).revision();
            self.outcomes.push((Outcome { status, limit: search.limit(), revision }, self.corners.len()));
        }
        if self.is_loaded {
            self.search = Some(search);
        } else {
            spares.with(|spares| spares.push(search));
        }
    }

    pub fn results(&self) -> impl Iterator<Item = (&Job, Outcome, &[Corner])> {
        let mut start = 0;
        self.jobs.iter().zip(&self.outcomes).map(move |(job, &(outcome, end))| {
            (job, outcome, &self.corners[std::mem::replace(&mut start, end)..end])
        })
    }

    /// Returns the job that is under way, and gives back those that it has not begun, last first.
    pub fn finish_round(&mut self, give_back: impl FnMut(Job)) -> Option<Job> {
        let mut left = self.jobs.drain(..).skip(self.outcomes.len()).peekable();
        let under_way = left.next_if(|job| job.done > 0);
        left.rev().for_each(give_back);
        self.outcomes.clear();
        self.corners.clear();
        under_way
    }
}
