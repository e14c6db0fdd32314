//! All that routing keeps from step to step.

use super::corner_list::CornerList;
use super::goal::{Pursuit, Request, StoredRequest};
use super::history::History;
use super::recheck::Recheck;
use super::route::RouteFlags;
use super::search::SearchQueue;
use super::table::RouteTable;
use crate::base::archive::Archive;
use crate::base::stored::{are_in_range, is_in_range};
use crate::model::AgentId;

#[derive(Default)]
pub(crate) struct Routing {
    pub table: RouteTable,
    pub queue: SearchQueue,
    pub recheck: Recheck,
    /// The agents that follow another, near the order of their rows.
    pub(super) pursuers: Vec<AgentId>,
    /// The targets that stand their ground, sorted.
    pub(super) besieged: Vec<AgentId>,
}

/// For reading the columns.
impl std::ops::Deref for Routing {
    type Target = RouteTable;

    #[inline(always)]
    fn deref(&self) -> &RouteTable {
        &self.table
    }
}

impl Routing {
    /// Has the agent's destination brought up to its target on every step, until it has none.
    pub fn list_pursuer(&mut self, row: usize, agent: AgentId) {
        let route = &mut self.table.routes[row];
        if !route.is(RouteFlags::PURSUER) {
            route.flags.insert(RouteFlags::PURSUER);
            self.pursuers.push(agent);
        }
    }

    pub fn copy_all_but_corners_from(&mut self, source: &Self) {
        self.table.copy_plain_from(&source.table);
        self.queue.clone_from(&source.queue);
        self.recheck.clone_from(&source.recheck);
        self.pursuers.clone_from(&source.pursuers);
        self.besieged.clone_from(&source.besieged);
    }

    pub fn memory_bytes(&self) -> usize {
        let corners: usize = self.corner_lists.iter().map(CornerList::memory_bytes).sum();
        self.table.memory_bytes() + corners + self.queue.memory_bytes()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        const FLAGS: [(&str, RouteFlags); 16] = [
            ("route.queued", RouteFlags::QUEUED),
            ("route.pursuer", RouteFlags::PURSUER),
            ("route.failed", RouteFlags::FAILED),
            ("route.strict", RouteFlags::STRICT),
            ("route.goal_gone", RouteFlags::GOAL_GONE),
            ("route.going_back", RouteFlags::GOING_BACK),
            ("route.wanted", RouteFlags::WANTS_ROUTE),
            ("route.given", RouteFlags::GIVEN),
            ("route.in_range", RouteFlags::IN_RANGE),
            ("route.partial", RouteFlags::PARTIAL),
            ("route.last_leg", RouteFlags::LAST_LEG),
            ("route.link_ahead", RouteFlags::LINK_AHEAD),
            ("route.check_sight", RouteFlags::CHECK_SIGHT),
            ("route.blocked", RouteFlags::BLOCKED),
            ("route.crowded_out", RouteFlags::CROWDED_OUT),
            ("route.braking", RouteFlags::BRAKING),
        ];
        let RouteTable { routes, corner_lists, goals, requests, sight_lines, pursuits, drifts, histories } =
            &mut self.table;
        archive.column("route.mode", routes, |route| &mut route.mode);
        archive.column("route.corners", corner_lists, |corners| corners);
        archive.column("route.corner", routes, |route| &mut route.corner);
        archive.column("route.corner_normal", routes, |route| &mut route.corner_normal);
        archive.column("route.after_corner", routes, |route| &mut route.after_corner);
        archive.column("route.stop", routes, |route| &mut route.stop);
        archive.column("route.look_again", routes, |route| &mut route.look_again);
        archive.column("route.best_remaining", routes, |route| &mut route.best_remaining);
        archive.column("route.stalled", routes, |route| &mut route.stalled);
        archive.flags(&FLAGS, routes, |route| &mut route.flags);
        archive.column("route.cut", routes, |route| &mut route.is_cut);
        archive.column("route.sight_line", sight_lines, |line| &mut line.0);
        archive.retire("route.jammed");
        archive.full_column("goal.location", goals, |goal| &mut goal.location);
        archive.column("goal.surface", goals, |goal| &mut goal.surface);
        drifts.with_all(|drifts| archive.column("goal.drift", drifts, |drift| drift));
        histories.with_all(|histories| archive.column("goal.history", histories, |history| history));
        archive.column("goal.generation", goals, |goal| &mut goal.generation);
        archive.column("goal.returns", goals, |goal| &mut goal.returns);
        archive.column("goal.has_platform", goals, |goal| &mut goal.has_platform);
        archive.column("goal.leg", goals, |goal| &mut goal.leg);
        pursuits.with_all(|pursuits| {
            let store = |(request, pursuit): (&Request, &Pursuit)| {
                let point = request.point().or(pursuit.seen)?;
                Some(StoredRequest { is_target: request.point().is_none(), point })
            };
            let mut stored: Vec<_> = requests.iter().zip(&*pursuits).map(store).collect();
            archive.column("goal.request", &mut stored, |request| request);
            for ((request, pursuit), stored) in requests.iter_mut().zip(&mut *pursuits).zip(stored) {
                match stored {
                    Some(StoredRequest { is_target: true, point }) => pursuit.seen = Some(point),
                    Some(StoredRequest { is_target: false, point }) => *request = Request::of(point),
                    None => {}
                }
            }
            archive.full_column("goal.target", pursuits, |pursuit| &mut pursuit.target);
            archive.column("goal.range", pursuits, |pursuit| &mut pursuit.range);
            archive.column("goal.needs_sight", pursuits, |pursuit| &mut pursuit.needs_sight);
        });
        archive.value("routes.pursuers", &mut self.pursuers);
        archive.value_unless("routes.besieged", self.besieged.is_empty(), &mut self.besieged);
        self.queue.archive(archive);
        self.recheck.archive(archive);
    }

    /// What a snapshot leaves unsaid is for this revision of the mesh.
    pub fn assume_revision(&mut self, revision: u64) {
        self.queue.assume_revision(revision);
        self.recheck.assume_revision(revision);
    }

    pub fn is_sound(&self) -> bool {
        let is_row_sound = |row: usize| {
            let (route, corners, goal) = (&self.routes[row], &self.corner_lists[row], &self.goals[row]);
            [route.corner, route.corner_normal, goal.location.position].into_iter().all(is_in_range)
                && corners.iter().all(|corner| is_in_range(corner.position))
                && are_in_range([route.after_corner, route.stop, self.pursuits[row].range])
                && route.is_walking() != corners.is_empty()
        };
        self.queue.is_sound()
            && self.histories.values().all(History::is_sound)
            && (0..self.routes.len()).all(is_row_sound)
    }
}
