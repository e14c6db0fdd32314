//! One step's share of the searches: the budget, and rounds of dispatching jobs and collecting routes.

use glam::Vec3;
use prefetch_index::prefetch_index;
use rayon::prelude::*;
use throng_nav::internal::is_on_platform;
use throng_nav::{NavMesh, Planner};

use super::job::Job;
use super::newcomers::Newcomers;
use super::queue::{FIRST_GUESS, SearchQueue, WORKERS};
use super::worker::{Outcome, Spares, Worker};
use crate::agents::{AgentBody, Agents, Outbox, Traits};
use crate::base::math::{mix64, z_order};
use crate::base::profiler::zone;
use crate::model::CrowdSettings;
use crate::routing::changes::MeshChanges;
use crate::routing::pooling::Pooling;
use crate::routing::riding;
use crate::routing::route::{Route, RouteFlags};
use crate::routing::table::RouteTable;

/// The automatic budget: at least this much work, and enough to clear the queue in this many steps.
const LEAST_BUDGET: u64 = 10_000;
const STEPS_TO_CLEAR: u64 = 20;

/// Beyond the first, which takes about a frame, it is at most the second for each agent, which takes about two ordinary
/// steps. That gives way to clearing the queue in the third number of steps. While goal fields are in use, the second
/// holds whatever the crowd and the queue.
const LARGE_BUDGET: u64 = 200_000;
const MOST_WORK_PER_AGENT: f64 = 3.5;
const MOST_STEPS_TO_CLEAR: u64 = 140;

/// So many requests in one step are a flood, for which no room is kept afterwards. They are sorted by squares of these metres.
const FLOOD: usize = 1 << 15;
const PLACE: f32 = 8.0;

/// Runs of so many are then dealt out, so that each step has its share of the long searches.
const RUN: usize = 256;

/// The most jobs that are taken off the queue at a time.
const LARGEST_ROUND: usize = 1024;

/// The mean work of a search is taken over about so many.
const RECENT_SEARCHES: u64 = 1024;

/// A search is a trifle if so many of it fit into the budget.
const TRIFLES: u64 = 512;

/// What taking an order and waking its agent is charged, up to three quarters of the budget.
const ORDER_WORK: u64 = 3;

/// How far down the queue an agent is asked into the cache.
const JOBS_AHEAD: usize = 6;

/// The fewest agents that get a goal field.
const SMALLEST_GROUP: usize = 16;

/// A field keeps all that it finds, so each step of its search takes longer than one of a route's.
const FIELD_STEP_WORK: u64 = 2;

/// About the steps of one goal field.
fn field_work(nav: &NavMesh) -> u64 {
    nav.polygon_count() as u64 * 2
}

/// The searches' scratch space.
#[derive(Default)]
pub(crate) struct Workers {
    all: Vec<Worker>,
    spares: Spares,
    pooling: Pooling,
    newcomers: Newcomers,
}

impl Workers {
    /// The searches in the scratch space no longer belong to the queue.
    pub fn unload(&mut self) {
        self.all.iter_mut().for_each(Worker::unload);
    }

    /// Only what the routes hold on to.
    pub fn memory_bytes(&self) -> usize {
        self.pooling.memory_bytes()
    }
}

/// What the searches of one step work on.
pub(crate) struct Planning<'a> {
    pub queue: &'a mut SearchQueue,
    pub routes: &'a mut RouteTable,
    pub outbox: &'a mut Outbox,
    pub agents: &'a Agents,
    pub nav: &'a NavMesh,
    pub settings: &'a CrowdSettings,
    pub parallel: bool,
    /// The requests of this step are one part in so many, as routes are being checked a share at a time.
    pub more_to_come: u64,
}

impl Planning<'_> {
    pub fn run(mut self, workers: &mut Workers) {
        zone!("searches");
        workers.pooling.sweep(&mut self.routes.corner_lists);
        let (queue, nav, newcomers) = (&mut *self.queue, self.nav, self.outbox.searches.len());
        if newcomers > FLOOD && queue.waiting.is_empty() {
            queue.waiting = std::mem::take(&mut self.outbox.searches).into();
        }
        queue.waiting.extend(self.outbox.searches.drain(..));
        self.outbox.searches.shrink_to(FLOOD);
        queue.restart_if(|old, revision| old.at(revision, nav).is_none());
        if queue.len() as u64 > queue.backlog {
            (queue.backlog, queue.served) = (queue.len() as u64, [0; 2]);
        }
        self.find_shared_goals(newcomers, &mut workers.newcomers);
        self.sort_by_place(newcomers, &mut workers.newcomers);
        workers.newcomers.clear(FLOOD);

        let queue = &mut *self.queue;
        let of_fields =
            if queue.fields.unbuilt() > 0 { queue.fields.len() as u64 * field_work(nav) } else { 0 };
        let of_crowd = (self.agents.len() as f64 * MOST_WORK_PER_AGENT) as u64;
        let cap = if queue.fields.len() > 0 { of_crowd * STEPS_TO_CLEAR } else { u64::MAX };
        let [expected, steady] = [queue.mean_work(), queue.steady_mean_work()]
            .map(|mean| queue.backlog.saturating_mul(mean).min(cap).max(of_fields));
        let most = LARGE_BUDGET.max(of_crowd).max(steady / MOST_STEPS_TO_CLEAR);
        queue.last_budget = self
            .settings
            .search_budget
            .map_or((expected / STEPS_TO_CLEAR).clamp(LEAST_BUDGET, most), u64::from);
        queue.last_work =
            (newcomers as u64 * ORDER_WORK).min(queue.last_budget - queue.last_budget.div_ceil(4));
        // Those who share no goal are not kept waiting by those who do.
        let left = queue.last_budget - queue.last_work;
        let share = if queue.waiting.is_empty() && queue.unfinished.iter().all(Option::is_none) {
            left
        } else {
            left / 2
        };
        let steps = share.div_ceil(FIELD_STEP_WORK);
        let done = queue.fields.advance((nav, &queue.old_meshes), steps, self.parallel, &mut queue.waiting);
        queue.last_work += share.min(done * FIELD_STEP_WORK);
        if queue.len() > 0 {
            workers.all.resize_with(WORKERS, Worker::default);
            self.search(workers);
        }

        let queue = &mut *self.queue;
        if queue.len() == 0 {
            (queue.backlog, queue.served) = (0, [0; 2]);
            queue.waiting.shrink_to(FLOOD);
            let is_over = self.more_to_come == 1;
            queue.fields.drop_if(|revision| is_over || revision != nav.revision(), &mut queue.waiting);
        }
        queue.keep_meshes(nav);
    }

    fn is_automatic(&self) -> bool {
        self.settings.search_budget.is_none()
    }

    /// Looks among the last `newcomers` of the queue for destinations that are worth a field.
    fn find_shared_goals(&mut self, newcomers: usize, goals: &mut Newcomers) {
        // A field is our own search, and Detour has nothing like it.
        if newcomers < SMALLEST_GROUP || self.settings.planner != Planner::Throng {
            return;
        }
        self.sort_newcomers(newcomers, goals, |body, route, goal| {
            let [x, y, z] = goal.to_array().map(|axis| u64::from(axis.to_bits()));
            (body.is(Traits::USES_MESH) && !route.is(RouteFlags::GOAL_GONE))
                .then(|| mix64(mix64(x << 32 | z) ^ y << 32 ^ u64::from(body.profile())))
        });
        let (agents, routes, queue) = (self.agents, &*self.routes, &mut *self.queue);
        for (row, count) in goals.groups().filter(|&(_, count)| count >= SMALLEST_GROUP) {
            let agents_in_all = count as u64 * self.more_to_come;
            let pays = agents_in_all * queue.mean_work().max(FIRST_GUESS) * 2 >= field_work(self.nav);
            let polygon = routes.goals[row].location.polygon;
            if pays && self.nav.is_current(polygon) && !is_on_platform(self.nav, polygon) {
                queue.fields.add(routes.goals[row].location, agents.query(self.nav, row).filter(), self.nav);
            }
        }
    }

    /// Puts a flood of `newcomers` in an order in which each search finds the ground of the last in the cache.
    fn sort_by_place(&mut self, newcomers: usize, places: &mut Newcomers) {
        if newcomers < FLOOD {
            return;
        }
        self.sort_newcomers(newcomers, places, |body, _, to| {
            let from = body.foot();
            Some(z_order(
                [from.x, from.z, to.x, to.z].map(|metres| ((metres / PLACE) as i32 + (1 << 15)) as u16),
            ))
        });
        let waiting = &mut self.queue.waiting;
        waiting.truncate(waiting.len() - newcomers);
        waiting.extend(places.rows_in_runs(RUN).map(|row| self.agents.ids[row]));
    }

    /// Lists the rows of the last `newcomers` of the queue by their `key`, which is given the destination too.
    fn sort_newcomers(
        &self,
        newcomers: usize,
        list: &mut Newcomers,
        key: impl Fn(&AgentBody, &Route, Vec3) -> Option<u64>,
    ) {
        let rows =
            self.queue.waiting.iter().rev().take(newcomers).filter_map(|&agent| self.agents.find(agent));
        list.list(rows, self.agents.len());
        let RouteTable { routes, goals, .. } = &*self.routes;
        list.sort_by(|row| key(&self.agents.bodies[row], &routes[row], goals[row].location.position));
    }

    fn search(&mut self, Workers { all: workers, spares, pooling, .. }: &mut Workers) {
        self.queue.unfinished.resize(WORKERS, None);
        self.queue.revisions.resize(WORKERS, 0);
        // Searches can turn out far cheaper than those before them, and then this step's share is still enough.
        let share = self.queue.backlog.div_ceil(STEPS_TO_CLEAR);
        let enough = if self.is_automatic() { self.queue.finished + share } else { u64::MAX };
        loop {
            let queue = &*self.queue;
            let paid_for = |work: u64| work.saturating_sub(queue.last_work).div_ceil(queue.mean_work());
            let jobs = paid_for(queue.last_budget)
                .min(paid_for(LEAST_BUDGET).max(enough.saturating_sub(queue.finished)));
            if jobs == 0 || queue.len() == queue.fields.waiting() {
                break;
            }
            self.dispatch(workers, (jobs as usize).min(LARGEST_ROUND));
            self.work(workers, spares);
            self.collect(workers, pooling);
        }
    }

    /// Hands out up to `wanted` jobs. A worker keeps the search that it has begun.
    fn dispatch(&mut self, workers: &mut [Worker], mut wanted: usize) {
        let Self { queue, routes, outbox, agents, nav, .. } = self;
        for ((worker, unfinished), &revision) in
            workers.iter_mut().zip(&mut queue.unfinished).zip(&queue.revisions)
        {
            let Some(job) = unfinished.take() else { continue };
            worker.revision = revision;
            match agents.find(job.agent) {
                Some(row) if job.is_for(&routes.router(row, agents, nav, outbox)) => {
                    worker.jobs.push(job);
                    wanted = wanted.saturating_sub(1);
                    continue;
                }
                Some(_) => queue.waiting.push_front(job.agent),
                None => {}
            }
            worker.unload();
        }
        let mut next = workers.iter().position(|worker| worker.jobs.is_empty()).unwrap_or(0);
        while wanted > 0
            && let Some(agent) = queue.waiting.pop_front()
        {
            if let Some(row) = queue.waiting.get(JOBS_AHEAD).and_then(|&agent| agents.find(agent)) {
                prefetch_index(&agents.ids, row);
                prefetch_index(&agents.bodies, row);
                prefetch_index(&routes.routes, row);
                prefetch_index(&routes.goals, row);
                prefetch_index(&routes.corner_lists, row);
            }
            let Some(row) = agents.find(agent) else { continue };
            let job = Job::new(&mut routes.router(row, agents, nav, outbox));
            if let Some(job) =
                job.filter(|job| !queue.fields.let_wait(agent, job.to, agents.query(nav, row).filter()))
            {
                workers[next % WORKERS].jobs.push(job);
                (next, wanted) = (next + 1, wanted - 1);
            }
        }
    }

    fn work(&self, workers: &mut [Worker], spares: &Spares) {
        let left = self.queue.last_budget - self.queue.last_work;
        let busy = workers.iter().filter(|worker| !worker.jobs.is_empty()).count() as u64;
        // With less work left than there are workers, the first get a unit each.
        let mut to_share = left;
        for worker in workers.iter_mut() {
            worker.allowance =
                if worker.jobs.is_empty() { 0 } else { (left / busy.max(1)).max(1).min(to_share) };
            to_share -= worker.allowance;
            worker.trifle = self.queue.last_budget / TRIFLES;
        }
        let jobs: usize = workers.iter().map(|worker| worker.jobs.len()).sum();
        let tasks = workers.par_iter_mut().with_min_len(if self.parallel && jobs > 2 { 1 } else { WORKERS });
        tasks.for_each(|worker| {
            worker.work(
                (self.nav, &self.queue.old_meshes),
                &self.agents.profiles,
                &self.queue.fields,
                self.settings.planner,
                spares,
            )
        });
    }

    fn collect(&mut self, workers: &mut [Worker], pooling: &mut Pooling) {
        let Self { queue, routes, outbox, agents, nav, .. } = self;
        for (index, worker) in workers.iter_mut().enumerate() {
            queue.last_work = queue.last_budget.min(queue.last_work + worker.spent);
            queue.recent_work += worker.spent;
            queue.served[0] += worker.spent;
            for (job, Outcome { status, limit, revision }, corners) in worker.results() {
                queue.count_finished(limit);
                queue.recent_searches += 1;
                queue.served[1] += 1;
                let Some(row) = agents.find(job.agent) else { continue };
                let router = &mut routes.router(row, agents, nav, outbox);
                if revision == nav.revision() {
                    job.deliver(router, status, corners);
                } else {
                    let (mut job, mut corners) = (*job, corners.to_vec());
                    let old = queue.old_meshes.at(revision, nav).unwrap_or(nav);
                    riding::catch_up(old, nav, [&mut job.from, &mut job.to], &mut corners);
                    job.deliver(router, status, &corners);
                    let checked = router.check_new_route(&MeshChanges::since(nav, revision));
                    queue.last_work = queue.last_budget.min(queue.last_work + checked / 2);
                    if router.route.is_cut {
                        queue.fields.renew(router.goal.location, router.query.filter(), revision, nav);
                    }
                }
                pooling.take(router.corners);
            }
            queue.unfinished[index] = worker.finish_round(|job| queue.waiting.push_front(job.agent));
            // An idle worker's is left from some earlier search, which a restored crowd has not seen.
            queue.revisions[index] = queue.unfinished[index].map_or(0, |_| worker.revision);
        }
        if queue.recent_searches > RECENT_SEARCHES {
            (queue.recent_work, queue.recent_searches) = (queue.recent_work / 2, queue.recent_searches / 2);
        }
    }
}
