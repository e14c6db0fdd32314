//! Taking a group through its orders: from one point to the next by a search, a march and forming up.

use glam::{DVec3, Vec3};

use super::group::Group;
use super::store::Groups;
use super::track::Track;
use crate::agents::{Agents, Traits};
use crate::base::math::{hash32, limited};
use crate::base::profiler::zone;
use crate::model::{AgentId, GroupEvent, GroupEventKind, GroupSettings, GroupStatus, OrderKind};
use crate::orders::{Agenda, Crew, Errand};
use crate::routing::{Leg, Mode, RouteFlags};
use crate::yielding::YieldTable;

/// Laying out a march takes about as long as stepping this many agents. So one group for each so many sets off in a step,
/// or the second number if that is more.
const AGENTS_PER_START: usize = 512;
const FEWEST_STARTS: usize = 32;

fn middle_of(rows: impl ExactSizeIterator<Item = usize>, agents: &Agents) -> Vec3 {
    let count = rows.len().max(1) as f64;
    (rows.map(|row| agents.bodies[row].foot().as_dvec3()).sum::<DVec3>() / count).as_vec3()
}

impl Group {
    /// The mean of where its members stand.
    pub fn middle(&self, agents: &Agents) -> Option<Vec3> {
        let rows: Vec<_> = self.agents().filter_map(|agent| agents.find(agent)).collect();
        (!rows.is_empty()).then(|| middle_of(rows.into_iter(), agents))
    }

    /// Among the widest of `rows` that are free to walk, the one nearest to the middle.
    pub fn choose_scout(
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        agents: &Agents,
    ) -> Option<usize> {
        let middle = middle_of(rows.clone(), agents);
        rows.min_by_key(|&row| {
            let body = &agents.bodies[row];
            let is_held =
                body.is(Traits::ON_LINK | Traits::DISABLED) || body.has_lost_ground() || body.is_stopped();
            // Radii that differ by less than about a fifth count as alike.
            let size = !(body.radius().to_bits() >> 21);
            (is_held, !body.is(Traits::USES_MESH), size, body.foot().distance_squared(middle).to_bits())
        })
    }

    /// Notes how they stand, for [`Formation::Keep`](crate::Formation::Keep).
    fn keep_shape(&mut self, followers: &[(usize, usize)], agents: &Agents) {
        let middle = middle_of(followers.iter().map(|follower| follower.1), agents);
        followers
            .iter()
            .for_each(|&(index, row)| self.members[index].kept = agents.bodies[row].foot() - middle);
    }

    /// The status in which its present errand starts.
    fn first_status(&self) -> Option<GroupStatus> {
        Some(match self.agenda.current()?.kind {
            OrderKind::Move | OrderKind::Patrol => GroupStatus::Pending,
            OrderKind::Attack | OrderKind::AttackInSight => GroupStatus::Attacking,
            OrderKind::Hold => GroupStatus::Holding,
            OrderKind::Wait => GroupStatus::Waiting,
        })
    }

    /// Has the scout search for the way to the next point.
    fn send_scout(&mut self, crew: &mut Crew<'_>, followers: &[(usize, usize)], point: Vec3) {
        let Some(scout) = Self::choose_scout(followers.iter().map(|follower| follower.1), crew.agents) else {
            return;
        };
        for &(_, row) in followers {
            crew.release(row);
            crew.router(row).await_leg();
        }
        let goal = crew.ground(scout, point);
        crew.router(scout).head_on(goal, Leg::Onward, 0.0);
        (self.scout, self.status, self.track) =
            (crew.agents.ids[scout], GroupStatus::Pending, Track::default());
        self.agenda.is_begun = true;
    }

    fn scout_row(&self, followers: &[(usize, usize)]) -> Option<usize> {
        followers
            .iter()
            .find(|&&(index, _)| self.members[index].agent == self.scout)
            .map(|follower| follower.1)
    }

    /// Sets off, if the scout has its route.
    fn take_route(&mut self, crew: &mut Crew<'_>) {
        let followers = &self.followers(crew.agents);
        let Some((scout, point)) = self.scout_row(followers).zip(self.agenda.point()) else {
            return self.start_again();
        };
        let (body, route, goal) =
            (crew.agents.bodies[scout], &crew.routing.routes[scout], &crew.routing.goals[scout]);
        if route.is(RouteFlags::WANTS_ROUTE) {
            return;
        }
        let way = &crew.routing.corner_lists[scout];
        self.falls_short =
            route.is(RouteFlags::PARTIAL) || route.mode() == Mode::Idle || goal.leg() == Leg::Missed;
        let mut corners: Vec<_> =
            [body.foot()].into_iter().chain(way.ahead().map(|corner| corner.position)).collect();
        corners.dedup_by(|next, last| body.flatten(*next - *last).length() <= body.tolerance());
        // Links take one after another and platforms move, so there each finds its own way.
        let can_march =
            way.iter().all(|corner| corner.link.is_none()) && !goal.has_platform() && !body.is(Traits::FLIES);
        match corners[..] {
            [_, _, ..] if can_march => self.begin_march(crew, followers, scout, corners),
            [.., before, end] if self.falls_short => {
                self.begin_forming(crew, followers, scout, end, end - before)
            }
            [.., before, end] => self.begin_forming(crew, followers, scout, point, end - before),
            _ => self.begin_forming(
                crew,
                followers,
                scout,
                if self.falls_short { body.foot() } else { point },
                self.facing,
            ),
        }
    }

    /// A change of the mesh can close its route, or open one that fell short.
    fn check_route(&mut self, crew: &Crew<'_>, followers: &[(usize, usize)], scout: usize) {
        let is_due = crew.step.is_turn_of(self.id.index(), crew.step.turn_period() * 4);
        if is_due && std::mem::replace(&mut self.track.revision, crew.nav.revision()) != crew.nav.revision() {
            let front = followers.iter().map(|&(index, _)| self.members[index].station).max().unwrap_or(0);
            let (query, body) = (crew.agents.query(crew.nav, scout), &crew.agents.bodies[scout]);
            let has_opened = self.falls_short
                && self.agenda.point().is_some_and(|point| {
                    crew.nav.is_reachable(body.location(), crew.ground(scout, point), query.filter())
                });
            if has_opened || !self.track.is_open(front as usize, query, body) {
                self.start_again();
            }
        }
    }

    /// One step of a walk that has begun. Returns what has happened, if it is over.
    fn walk(&mut self, crew: &mut Crew<'_>, followers: &[(usize, usize)]) -> Option<GroupEventKind> {
        let is_whole = match self.status {
            GroupStatus::Moving => {
                let rows = followers.iter().map(|follower| follower.1);
                let scout = self.scout_row(followers).or_else(|| Self::choose_scout(rows, crew.agents))?;
                if !self.march(crew, followers) {
                    self.check_route(crew, followers, scout);
                    return None;
                }
                if self.agenda.stops_at_point() {
                    self.begin_forming(
                        crew,
                        followers,
                        scout,
                        *self.track.corners().last()?,
                        self.track.end().1,
                    );
                    return None;
                }
                !self.falls_short
            }
            GroupStatus::Forming => self.form(crew, followers)? && !self.falls_short,
            _ => return None,
        };
        if !self.agenda.stops_at_point() {
            let passed = self.agenda.pass_point(!is_whole);
            self.start_again();
            return Some(if is_whole {
                GroupEventKind::WaypointPassed(passed)
            } else {
                GroupEventKind::WaypointMissed(passed)
            });
        }
        self.agenda.finish_errand();
        self.status = if is_whole { GroupStatus::Arrived } else { GroupStatus::Partial };
        Some(if is_whole { GroupEventKind::Arrived } else { GroupEventKind::PartialRouteEnded })
    }

    fn advance(&mut self, crew: &mut Crew<'_>, may_start: impl FnOnce() -> bool) -> Option<GroupEventKind> {
        let followers = &self.followers(crew.agents);
        if followers.is_empty() {
            self.drop_orders();
            return None;
        }
        let event = (self.agenda.is_begun && self.agenda.point().is_some())
            .then(|| self.walk(crew, followers))
            .flatten();
        match self.agenda.point() {
            Some(point) if !self.agenda.is_begun && self.agenda.count_down(crew.step.dt) && may_start() => {
                self.send_scout(crew, followers, point)
            }
            None if self.agenda.current().is_some() => {
                crew.keep_at(&mut self.agenda, followers.iter().map(|follower| follower.1));
                self.status = self.first_status().unwrap_or(GroupStatus::Idle);
                if !self.agenda.is_begun {
                    self.keep_shape(followers, crew.agents);
                }
            }
            _ => {}
        }
        event
    }

    fn drop_orders(&mut self) {
        (self.agenda, self.status, self.track) = (Agenda::default(), GroupStatus::Idle, Track::default());
    }
}

impl Groups {
    /// Replaces the group's orders, and has all its enabled members follow. They must have no orders of their own.
    pub fn give_order(&mut self, index: usize, errand: Errand, crew: &mut Crew<'_>) {
        let group = &mut self.all[index];
        let mut is_as_it_was = group.agenda.point().is_some();
        for member in &mut group.members {
            let row =
                crew.agents.find(member.agent).filter(|&row| !crew.agents.bodies[row].is(Traits::DISABLED));
            is_as_it_was &= std::mem::replace(&mut member.follows, row.is_some()) == row.is_some();
            row.inspect(|&row| crew.call_up(row, &errand));
        }
        // On the way it may be squeezed, and that is not the shape to keep.
        if !is_as_it_was {
            group.keep_shape(&group.followers(crew.agents), crew.agents);
        }
        group.drop_orders();
        group.agenda.push(errand);
        group.status = group.first_status().unwrap_or(GroupStatus::Idle);
    }

    /// For a group that has orders.
    pub fn queue_order(&mut self, index: usize, errand: Errand) {
        let group = &mut self.all[index];
        group.agenda.push(errand);
        if !group.agenda.is_begun {
            group.start_again();
        }
    }

    /// Drops the group's orders. Those who followed them brake to rest.
    pub fn stop(&mut self, index: usize, crew: &mut Crew<'_>) {
        let group = &mut self.all[index];
        for (member, row) in group.followers(crew.agents) {
            group.members[member].follows = false;
            crew.release(row);
            crew.stand(row);
        }
        group.drop_orders();
    }

    pub fn set_settings(&mut self, index: usize, settings: &GroupSettings) {
        if self.all[index].settings != *settings {
            self.all[index].settings = settings.clone();
            self.all[index].start_again();
        }
    }

    /// For an agent that is in no group. If this one has orders, the agent must have none, and joins in.
    pub fn add_member(&mut self, index: usize, agent: AgentId, crew: &mut Crew<'_>) {
        self.admit(index, agent);
        let group = &mut self.all[index];
        let row = crew.agents.find(agent).filter(|&row| !crew.agents.bodies[row].is(Traits::DISABLED));
        if let Some((row, errand)) = row.zip(group.agenda.current()) {
            crew.call_up(row, errand);
            group.members.last_mut().into_iter().for_each(|member| member.follows = true);
            group.keep_shape(&group.followers(crew.agents), crew.agents);
            group.start_again();
        }
    }

    /// Before the searches.
    pub fn advance(&mut self, crew: &mut Crew<'_>) {
        let most = FEWEST_STARTS.max(crew.agents.len() / AGENTS_PER_START);
        let is_due = |group: &&Group| {
            !group.agenda.is_begun && group.agenda.point().is_some() && group.agenda.is_due(crew.step.dt)
        };
        // They take turns, so that orders on every step keep no group from starting.
        let due = self.all.iter().filter(is_due).count().max(most) as u64;
        let (mut turn, mut started) = (u64::from(hash32(crew.step.tick as u32)), 0);
        let mut may_start = || {
            turn += 1;
            let may_start = turn % due < most as u64 && started < most;
            started += usize::from(may_start);
            may_start
        };
        for group in self.all.iter_mut().filter(|group| group.agenda.current().is_some()) {
            zone!("group");
            self.events
                .extend(group.advance(crew, &mut may_start).map(|kind| GroupEvent { group: group.id, kind }));
        }
    }

    /// After the searches.
    pub fn take_routes(&mut self, crew: &mut Crew<'_>) {
        for group in
            self.all.iter_mut().filter(|group| group.status == GroupStatus::Pending && group.agenda.is_begun)
        {
            zone!("group sets off");
            group.take_route(crew);
        }
    }

    /// After steering: those who keep their rank go no faster than that takes.
    pub fn keep_pace(&self, agents: &mut Agents, yielding: &YieldTable) {
        let is_under_way =
            |group: &&Group| matches!(group.status, GroupStatus::Moving | GroupStatus::Forming);
        for group in self.all.iter().filter(is_under_way) {
            for member in group.members.iter().filter(|member| member.follows) {
                let is_free = |&row: &usize| {
                    !yielding.stances[row].gives_way() && !agents.bodies[row].is(Traits::ON_LINK)
                };
                if let Some(row) = agents.find(member.agent).filter(is_free) {
                    agents.table.intents[row].velocity = limited(agents.intents[row].velocity, member.speed);
                }
            }
        }
    }
}
