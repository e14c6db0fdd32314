//! One share of a round of searches.

use throng_nav::{Corner, NavMesh, PathStatus, Planner, PlannerLimit, RouteSearch, SearchProgress};

use super::goal_fields::GoalFields;
use super::job::Job;
use crate::agents::Profiles;
use crate::base::profiler::zone;

#[derive(Default)]
pub(super) struct Worker {
    pub jobs: Vec<Job>,
    pub allowance: u64,
    pub spent: u64,
    search: RouteSearch,
    /// Whether `search` holds the first unfinished job, as far as it has got.
    is_loaded: bool,
    /// For each finished job, its status, the limit that it met and where its corners end.
    outcomes: Vec<(PathStatus, Option<PlannerLimit>, usize)>,
    corners: Vec<Corner>,
}

impl Worker {
    pub fn unload(&mut self) {
        self.is_loaded = false;
    }

    pub fn work(&mut self, nav: &NavMesh, profiles: &Profiles, fields: &GoalFields, planner: Planner) {
        self.spent = 0;
        if self.allowance == 0 {
            return;
        }
        zone!("plan task");
        self.search.set_planner(planner);
        for job in &mut self.jobs {
            let Some(left) = self.allowance.checked_sub(self.spent).filter(|&left| left > 0) else { break };
            let filter = &profiles.get(job.profile).settings.filter;
            let left = left.min(u32::MAX.into()) as u32;
            // Where a field does not reach, it would search in one go.
            let suits = |_: &_| job.jam.is_none() && nav.is_reachable(job.from, job.to, filter);
            let field = fields.find(job.to, filter).filter(suits);
            let (work, status) = if let Some(field) = field {
                // A field gives a route in one go. It is handed over once the budget has paid for it.
                let route = field.route(nav, job.from, &mut self.search);
                let owed = route.work.saturating_sub(job.done);
                (owed.min(left), route.status.filter(|_| owed <= left))
            } else {
                if !self.is_loaded || job.done == 0 {
                    self.search.begin(nav, job.from, job.to, filter, job.jam.as_slice());
                    self.search.advance(nav, job.done);
                }
                let SearchProgress { work, status } = self.search.advance(nav, left);
                (work, status)
            };
            self.spent += u64::from(work.max(1));
            self.is_loaded = status.is_none() && field.is_none();
            job.done = job.done.saturating_add(work);
            let Some(status) = status else { break };
            self.corners.extend_from_slice(self.search.corners());
            self.outcomes.push((status, self.search.limit(), self.corners.len()));
        }
    }

    pub fn results(&self) -> impl Iterator<Item = (&Job, PathStatus, Option<PlannerLimit>, &[Corner])> {
        let mut start = 0;
        self.jobs.iter().zip(&self.outcomes).map(move |(job, &(status, limit, end))| {
            (job, status, limit, &self.corners[std::mem::replace(&mut start, end)..end])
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
