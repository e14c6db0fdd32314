//! The `plan` phase: route searches, in parallel, under a budget counted in work.
//!
//! The budget is shared among a fixed number of desks, whatever the number of threads. A desk keeps an
//! unfinished search for the next step.

mod desk;
mod fields;
mod follow;

use std::cell::RefCell;
use std::collections::VecDeque;

use rayon::prelude::*;
use throng_nav::{Corner, Jam, NavMesh, PathStatus, PolygonId, RouteSearch};

use super::Step;
use crate::snapshot::record;
use crate::state::{Ground, Marks, Mode, Outbox, Profiles, Row, State, Traits};
use crate::{AgentId, Crowd, Stats};
use desk::{Desk, Job};
use fields::Fields;
pub(crate) use follow::{Quarry, follow_target};

const DESKS: usize = 16;

/// The automatic budget: at least this much work, and enough to clear the queue in this many steps.
const LEAST_BUDGET: u64 = 20_000;
const STEPS_TO_CLEAR: u64 = 20;

/// What a search is expected to cost before any has been done.
const FIRST_GUESS: u64 = 100;

/// The most jobs that are taken off the queue at a time.
const LARGEST_ROUND: usize = 4096;

/// In new orders.
const ARMY: usize = 4 * LARGEST_ROUND;

/// How far down the queue an agent is asked into the cache.
const JOBS_AHEAD: usize = 6;

/// Each second of being blocked is worth a detour of this many seconds.
const IMPATIENCE: f32 = 3.0;

thread_local! {
    static SEARCH: RefCell<RouteSearch> = RefCell::default();
}

/// Lends this thread's scratch space for a search that is finished at once.
pub(crate) fn with_search<T>(work: impl FnOnce(&mut RouteSearch) -> T) -> T {
    SEARCH.with_borrow_mut(work)
}

#[derive(Clone, Default)]
pub(crate) struct SearchQueue {
    waiting: VecDeque<AgentId>,
    /// By desk.
    unfinished: Vec<Option<Job>>,
    fields: Fields,
    /// The longest that the queue has been since it was last empty.
    backlog: u64,
    /// The work and the number of recent searches.
    recent_work: u64,
    recent_searches: u64,
    finished: u64,
    last_budget: u64,
    last_work: u64,
}

record!(SearchQueue {
    waiting,
    unfinished,
    fields,
    backlog,
    recent_work,
    recent_searches,
    finished,
    last_budget,
    last_work
});

impl SearchQueue {
    pub fn len(&self) -> usize {
        self.waiting.len() + self.unfinished.iter().flatten().count()
    }

    pub fn count_finished(&mut self) {
        self.finished += 1;
    }

    /// After a change to the mesh, searches start over.
    pub fn forget_mesh(&mut self) {
        self.fields.clear();
        for job in self.unfinished.iter_mut().filter_map(Option::take) {
            self.waiting.push_front(job.agent);
        }
    }

    pub fn is_sound(&self) -> bool {
        let counters = [self.backlog, self.recent_work, self.recent_searches, self.finished];
        self.unfinished.len() <= DESKS && counters.iter().all(|&count| count < 1 << 56)
    }

    /// Rebuilds what a snapshot's bytes leave out.
    pub fn revive(&mut self, nav: &NavMesh) {
        self.fields.revive(nav);
    }

    pub fn stats(&self, not_yet_queued: usize) -> Stats {
        Stats {
            pending_searches: self.len() + not_yet_queued,
            searches: self.finished,
            search_budget: self.last_budget,
            search_work: self.last_work,
            ..Stats::default()
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.waiting.capacity() * size_of::<AgentId>()
    }

    fn mean_work(&self) -> u64 {
        (self.recent_work + FIRST_GUESS) / (self.recent_searches + 1) + 1
    }
}

/// The desks' scratch space.
#[derive(Default)]
pub(crate) struct Planner {
    desks: Vec<Desk>,
    goals: fields::Tally,
}

impl Planner {
    /// The searches in the scratch space no longer belong to the state.
    pub fn unload(&mut self) {
        self.desks.iter_mut().for_each(Desk::unload);
    }
}

pub(super) fn run(crowd: &mut Crowd, step: Step) {
    follow::run(&mut crowd.state, &crowd.nav, step);
    let (nav, state, planner) = (&crowd.nav, &mut crowd.state, &mut crowd.scratch.planner);
    let newcomers = state.rest.outbox.searches.len();
    let queue = &mut state.rest.searches;
    queue.waiting.extend(state.rest.outbox.searches.drain(..));
    queue.backlog = queue.backlog.max(queue.len() as u64);
    let automatic = LEAST_BUDGET.max(queue.backlog.saturating_mul(queue.mean_work()) / STEPS_TO_CLEAR);
    let is_automatic = crowd.settings.search_budget.is_none();
    (queue.last_budget, queue.last_work) = (crowd.settings.search_budget.map_or(automatic, u64::from), 0);
    if queue.len() == 0 {
        return;
    }
    let had_fields = !queue.fields.is_empty();
    fields::add_for_shared_goals(state, nav, newcomers, &mut planner.goals, is_automatic);
    // Taking an army's orders and waking it is enough for one step.
    if is_automatic && newcomers >= ARMY && !had_fields && !state.rest.searches.fields.is_empty() {
        return;
    }
    if !fields::build(&mut state.rest.searches, nav, is_automatic, step.parallel) {
        return;
    }

    planner.desks.resize_with(DESKS, Desk::default);
    let queue = &mut state.rest.searches;
    queue.unfinished.resize(DESKS, None);
    // Searches can turn out far cheaper than those before them, and then this step's share is still enough.
    let enough =
        if is_automatic { queue.finished + queue.backlog.div_ceil(STEPS_TO_CLEAR) } else { u64::MAX };
    loop {
        let queue = &state.rest.searches;
        let paid_for = |work: u64| work.saturating_sub(queue.last_work).div_ceil(queue.mean_work());
        let jobs = paid_for(queue.last_budget)
            .min(paid_for(LEAST_BUDGET).max(enough.saturating_sub(queue.finished)));
        if jobs == 0 || queue.len() == 0 {
            break;
        }
        run_round(state, nav, &mut planner.desks, (jobs as usize).min(LARGEST_ROUND), step);
    }
    let queue = &mut state.rest.searches;
    if queue.len() == 0 {
        queue.backlog = 0;
        queue.fields.clear();
    }
}

fn run_round(state: &mut State, nav: &NavMesh, desks: &mut [Desk], jobs: usize, step: Step) {
    let left = state.rest.searches.last_budget - state.rest.searches.last_work;
    let busy = deal(state, nav, desks, jobs);
    let (queue, profiles) = (&state.rest.searches, &state.rest.profiles);
    // With less work left than there are desks, the first desks get a unit each.
    let mut to_share = left;
    for desk in desks.iter_mut() {
        desk.allowance = if desk.jobs.is_empty() { 0 } else { (left / busy.max(1)).max(1).min(to_share) };
        to_share -= desk.allowance;
    }
    let fewest =
        if step.parallel && desks.iter().map(|desk| desk.jobs.len()).sum::<usize>() > 2 { 1 } else { DESKS };
    desks.par_iter_mut().with_min_len(fewest).for_each(|desk| desk.work(nav, profiles, &queue.fields));
    collect(state, desks);
}

/// Hands out up to `wanted` jobs, and returns how many desks have one.
fn deal(state: &mut State, nav: &NavMesh, desks: &mut [Desk], mut wanted: usize) -> u64 {
    let State { agents, rest } = state;
    let queue = &mut rest.searches;
    for (desk, unfinished) in desks.iter_mut().zip(&mut queue.unfinished) {
        let Some(job) = unfinished.take() else { continue };
        match rest.slots.row(job.agent.0) {
            Some(row) if job.is_for(&agents.row(row)) => {
                desk.jobs.push(job);
                wanted = wanted.saturating_sub(1);
                continue;
            }
            Some(_) => queue.waiting.push_front(job.agent),
            None => {}
        }
        desk.unload();
    }
    let mut next_desk = desks.iter().position(|desk| desk.jobs.is_empty()).unwrap_or(0);
    while wanted > 0
        && let Some(agent) = queue.waiting.pop_front()
    {
        if let Some(row) = queue.waiting.get(JOBS_AHEAD).and_then(|agent| rest.slots.row(agent.0)) {
            agents.prepare(row);
        }
        let Some(row) = rest.slots.row(agent.0) else { continue };
        if let Some(job) = prepare(&mut agents.row(row), nav, &rest.profiles, &mut rest.outbox) {
            desks[next_desk % DESKS].jobs.push(job);
            (next_desk, wanted) = (next_desk + 1, wanted - 1);
        }
    }
    desks.iter().filter(|desk| !desk.jobs.is_empty()).count() as u64
}

/// The search that the agent needs now, if any.
fn prepare(row: &mut Row<'_>, nav: &NavMesh, profiles: &Profiles, outbox: &mut Outbox) -> Option<Job> {
    let is_wanted = row.walker.is(Marks::WANTS_ROUTE) && !row.footing.is(Traits::ON_LINK);
    if is_wanted && row.footing.is(Traits::USES_MESH) && row.footing.polygon != PolygonId::NONE {
        let ground = Ground { nav, profile: profiles.get(row.footing.profile) };
        if !nav.is_current(row.order.goal.polygon) {
            row.find_goal_again(ground);
        }
        let to = if row.walker.is(Marks::GOAL_GONE) {
            nav.relocate(row.order.goal.position, &ground.profile.settings.filter)
        } else {
            Some(row.order.goal)
        };
        if let Some(to) = to {
            return Some(Job::new(row, to, row.walker.is(Marks::JAMMED).then(|| jam_ahead(row))));
        }
        row.fail(outbox);
    } else if is_wanted && !row.footing.is(Traits::USES_MESH) {
        row.adopt(&[Corner { position: row.order.goal.position, link: None }], true, outbox);
    }
    // An agent on a link or off the mesh asks again when it is back.
    row.walker.marks.remove(Marks::QUEUED);
    None
}

fn jam_ahead(row: &Row<'_>) -> Jam {
    let footing = &*row.footing;
    let ahead = (row.walker.corner - footing.foot).normalize_or_zero();
    Jam {
        center: footing.foot + ahead * (footing.radius * 3.0),
        radius: footing.radius * 5.0,
        cost: row.walker.stalled * footing.speed * IMPATIENCE,
    }
}

fn collect(state: &mut State, desks: &mut [Desk]) {
    let State { agents, rest } = state;
    let queue = &mut rest.searches;
    for (desk, unfinished) in desks.iter_mut().zip(&mut queue.unfinished) {
        queue.last_work += desk.spent;
        queue.recent_work += desk.spent;
        for (job, status, corners) in desk.results() {
            queue.finished += 1;
            queue.recent_searches += 1;
            let Some(row) = rest.slots.row(job.agent.0) else { continue };
            let mut row = agents.row(row);
            row.walker.marks.remove(Marks::QUEUED);
            row.adopt(corners, status == PathStatus::Complete, &mut rest.outbox);
            job.catch_up(&mut row, &mut rest.outbox);
        }
        *unfinished = desk.finish_round(|job| queue.waiting.push_front(job.agent));
    }
    if queue.recent_searches > LARGEST_ROUND as u64 / 4 {
        (queue.recent_work, queue.recent_searches) = (queue.recent_work / 2, queue.recent_searches / 2);
    }
}

impl Job {
    /// The agent and its destination may have moved while the search ran.
    fn catch_up(&self, row: &mut Row<'_>, outbox: &mut Outbox) {
        if row.walker.mode != Mode::Walking {
            return;
        }
        if row.footing.foot != self.from.position {
            row.walker.marks.insert(Marks::CHECK_SIGHT);
        }
        let goal = row.order.goal;
        if goal.position != self.to.position && !row.walker.is(Marks::GOAL_GONE) {
            row.order.goal = self.to;
            row.move_goal(goal, outbox);
        }
    }
}
