//! Queueing for links and crossing them.

use glam::Vec3;
use throng_nav::{LinkId, Location, NavMesh};

use crate::frame::{greater, lesser, limited};
use crate::snapshot::record;
use crate::state::{Ground, Marks, Mode, Rest, State, Traits};
use crate::{AgentId, EventKind, LinkCrossing};

/// Agents follow each other onto a link this many radii apart, so that they do not land on each other.
const SPACING: f32 = 2.6;

/// The slowest that an agent is taken to cross, in metres per second.
const CRAWL: f32 = 0.01;

#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub agent: AgentId,
    pub way: LinkCrossing,
    /// Where the agent stood when it set off.
    start: Vec3,
    elapsed: f32,
    duration: f32,
    /// The seconds after which the next agent may follow.
    headway: f32,
}

record!(Crossing { agent, way, start, elapsed, duration, headway });

impl Crossing {
    pub fn is_sound(&self, is_in_range: impl Fn(Vec3) -> bool) -> bool {
        [self.start, self.way.from, self.way.to].into_iter().all(is_in_range)
            && self.elapsed >= 0.0
            && self.duration > 0.0
    }
}

impl Rest {
    pub(crate) fn crossing_of(&self, agent: AgentId) -> Result<usize, usize> {
        self.crossings.binary_search_by_key(&agent, |crossing| crossing.agent)
    }
}

/// Whether a route that was made earlier may still use `link` from `entry` to `exit`.
pub(crate) fn still_joins(ground: Ground<'_>, link: LinkId, entry: Vec3, exit: Vec3) -> bool {
    let Some(link) = ground.nav.link(link) else { return false };
    let filter = &ground.profile.settings.filter;
    // The ends of a route lie on the mesh, and those of a link only near it.
    let is_at = |point: Vec3, end: Vec3| {
        let on_mesh = ground.nav.locate(end, filter).map_or(end, |location| location.position);
        point.distance(on_mesh) <= link.width * 0.5 + 0.25 && ground.nav.locate(point, filter).is_ok()
    };
    link.enabled
        && link.agent_type.is_none_or(|only| only == filter.agent_type())
        && filter.area_mask() >> link.area & 1 == 1
        && filter.route_layers() & link.route_layers != 0
        && ((is_at(entry, link.from) && is_at(exit, link.to))
            || (link.two_way && is_at(entry, link.to) && is_at(exit, link.from)))
}

pub(super) fn cross(state: &mut State, nav: &NavMesh, dt: f32) {
    for index in (0..state.rest.crossings.len()).rev() {
        state.rest.crossings[index].elapsed += dt;
        let crossing = state.rest.crossings[index];
        let Ok(row) = state.row_of(crossing.agent) else { continue };
        let profile = state.rest.profiles.get(state.agents.footings[row].profile);
        if profile.crosses_by_itself() && crossing.elapsed >= crossing.duration - dt * 1e-3 {
            state.land(nav, row, true);
        } else if profile.crosses_by_itself() {
            let position =
                crossing.start + (crossing.way.to - crossing.start) * (crossing.elapsed / crossing.duration);
            let mut row = state.agents.row(row);
            row.step_to(Ground { nav, profile }, Location { position, polygon: row.footing.polygon });
        }
    }

    // Whoever has waited longest goes first.
    let mut waiting = std::mem::take(&mut state.rest.at_links);
    let wait =
        |agent: AgentId| state.row_of(agent).map_or(0, |row| state.agents.walkers[row].stalled.to_bits());
    waiting.sort_unstable_by_key(|&agent| (std::cmp::Reverse(wait(agent)), agent));
    for agent in waiting.drain(..) {
        let Ok(row) = state.row_of(agent) else { continue };
        let (walker, footing) = (&state.agents.walkers[row], &state.agents.footings[row]);
        let is_ready =
            walker.mode == Mode::Walking && walker.is(Marks::LINK_AHEAD) && !walker.is(Marks::STOPPED);
        if is_ready
            && !footing.is(Traits::ON_LINK)
            && footing.foot.distance(walker.corner) <= footing.radius * 2.0 + footing.speed * dt
        {
            state.enter_link(nav, row);
        }
    }
    state.rest.at_links = waiting;
}

impl State {
    /// Starts the agent over the link at its next corner, if there is room.
    pub(crate) fn enter_link(&mut self, nav: &NavMesh, row: usize) -> Option<LinkCrossing> {
        let Self { agents, rest } = self;
        let mut row = agents.row(row);
        let &[.., exit, entry] = row.route.as_slice() else { return None };
        let way = LinkCrossing { link: entry.link?, from: entry.position, to: exit.position };
        let link = nav.link(way.link).filter(|link| link.enabled)?;
        let (mut crossing_now, mut is_too_close) = (0, false);
        for other in rest.crossings.iter().filter(|other| other.way.link == way.link) {
            crossing_now += 1;
            is_too_close |=
                other.elapsed < other.headway && other.way.to.distance(way.to) < row.footing.radius * SPACING;
        }
        if is_too_close || link.capacity.is_some_and(|capacity| crossing_now >= capacity) {
            return None;
        }

        let (start, speed) = (row.footing.foot, greater(row.footing.speed, CRAWL));
        let length = start.distance(way.to);
        let duration = greater(link.duration.unwrap_or(length / speed), 1e-3);
        let headway = row.footing.radius * SPACING / greater(lesser(speed, length / duration), speed * 0.25);
        let place = rest.crossing_of(*row.id).err()?;
        rest.crossings
            .insert(place, Crossing { agent: *row.id, way, start, elapsed: 0.0, duration, headway });
        row.unblock(&mut rest.outbox);
        row.pass_corner();
        row.walker.marks.remove(Marks::YIELDS);
        row.footing.traits.insert(Traits::ON_LINK);
        let is_carried = rest.profiles.get(row.footing.profile).crosses_by_itself();
        *row.velocity = if is_carried { (way.to - start) / duration } else { Vec3::ZERO };
        *row.calm = 0;
        rest.outbox.emit(*row.id, EventKind::LinkEntered(way));
        Some(way)
    }

    /// Ends the agent's crossing, if it has one, and leaves it in the air.
    pub(crate) fn leave_link(&mut self, row: usize) -> Option<Crossing> {
        let agent = self.agents.ids[row];
        let crossing = self.rest.crossings.remove(self.rest.crossing_of(agent).ok()?);
        self.agents.footings[row].traits.remove(Traits::ON_LINK);
        self.rest.outbox.emit(agent, EventKind::LinkLeft(crossing.way.link));
        Some(crossing)
    }

    /// Puts a crossing agent on the mesh at one end, or at the other if that one is gone.
    pub(crate) fn land(&mut self, nav: &NavMesh, row: usize, at_far_end: bool) {
        let Some(crossing) = self.leave_link(row) else { return };
        let (mut row, outbox) = (self.agents.row(row), &mut self.rest.outbox);
        let ground = Ground { nav, profile: self.rest.profiles.get(row.footing.profile) };
        let far = ground.locate(row.footing, crossing.way.to).ok().filter(|_| at_far_end);
        let near = || {
            ground
                .locate(row.footing, crossing.start)
                .ok()
                .or_else(|| nav.relocate(crossing.start, &ground.profile.settings.filter))
        };
        *row.calm = 0;
        let Some(location) = far.or_else(near) else { return row.lose_footing(outbox) };
        row.place(ground, location);
        *row.velocity = if far.is_some() {
            limited(row.footing.flatten(*row.velocity), row.footing.speed)
        } else {
            Vec3::ZERO
        };
        (row.walker.milestone, row.walker.stalled) = (row.walker.remaining(row.footing.foot), 0.0);
        match row.walker.mode {
            Mode::Walking if far.is_none() => row.await_route(outbox),
            // The exit of a link is no corner, unless the route ends there or goes straight onto another.
            Mode::Walking if !row.walker.is(Marks::LAST_LEG | Marks::LINK_AHEAD) => row.pass_corner(),
            _ => {}
        }
        if row.walker.is(Marks::WANTS_ROUTE) {
            row.request_route(outbox);
        }
    }
}
