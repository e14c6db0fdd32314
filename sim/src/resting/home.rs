//! Agents at rest make way through avoidance, and then come back: to their home, or to their gathering.

use glam::Vec3;
use throng_nav::internal::Carry;

use crate::agents::{AgentBody, NavQuery, Traits};
use crate::base::archive::Archive;
use crate::base::clock::Step;
use crate::base::columns::columns;
use crate::base::math::{max, min};
use crate::base::sparse::Blank;
use crate::base::stored::{is_in_range, stored_as_byte};
use crate::routing::{Mode, Route, RouteFlags};

/// An agent goes back once it is this many radii from home, and has arrived no longer at the second.
const AWAY: f32 = 0.3;
pub(super) const FAR_AWAY: f32 = 4.0;

/// Seconds that it waits for the way to clear, and that it keeps trying without progress.
const WAIT: f32 = 0.5;
const PERSISTENCE: f32 = 1.5;

/// Two agents whose homes overlap would take turns for ever, so each stops after this many returns in a row.
const MOST_RETURNS: u8 = 4;
const SECONDS_IN_A_ROW: f32 = 10.0;

/// Those seconds are counted in ticks, and one long step says nothing of the ones before it.
const USUAL_STEP: f32 = 1.0 / 30.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    None,
    Held,
    Returning,
}

stored_as_byte!(State { None = 0, Held = 1, Returning = 2 });

/// The place that an agent at rest keeps, which the public API calls its post.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Home {
    position: Vec3,
    /// Seconds for which it has been away and has got no nearer.
    waited: f32,
    /// The distance when it last got nearer.
    best_distance: f32,
    /// The low bits of the last tick on which it was returning.
    last_return: u32,
    /// Returns that it has begun in a row.
    returns: u8,
    state: State,
}

impl Blank for Home {
    const BLANK: &'static Self = &Self {
        position: Vec3::ZERO,
        waited: 0.0,
        best_distance: 0.0,
        last_return: 0,
        returns: 0,
        state: State::None,
    };
}

columns! {
    RestTable, RestRows, RestRow {}
    sparse {
        homes / home: Home,
        /// How far from its destination a member of a gathering may stand, in metres.
        reaches / reach: f32,
    }
}

/// What an agent with no way to go does in this step.
pub(crate) enum Resting {
    Stay,
    /// Straight home, no faster than `most`.
    Walk {
        direction: Vec3,
        distance: f32,
        most: f32,
    },
    /// It has been carried so far from its destination that it needs a route there.
    GoBack,
}

impl RestRow<'_> {
    /// Makes `position` its home.
    pub fn settle_at(&mut self, position: Vec3) {
        (self.home.state, self.home.position) = (State::Held, position);
    }

    /// The platform that it stands on has moved.
    pub fn carry(&mut self, carry: &Carry) {
        if self.home.state != State::None {
            self.home.position = carry.point(self.home.position);
        }
    }

    pub fn give_up_home(&mut self) {
        self.home.update(|home| (home.state, home.position) = (State::None, Vec3::ZERO));
    }

    pub fn stop_returning(&mut self) {
        if self.is_returning() {
            self.home.state = State::Held;
        }
    }

    /// Waits afresh before it goes home.
    pub fn pause(&mut self) {
        self.stop_returning();
        self.home.update(|home| home.waited = 0.0);
    }

    pub fn forget_route(&mut self) {
        self.home.update(|home| {
            *home = Home { last_return: home.last_return, returns: home.returns, ..*Home::BLANK }
        });
    }

    /// Puts its home on the ground of another bake, or where it stands if there is none.
    pub fn refit(&mut self, body: &AgentBody, query: NavQuery<'_>) {
        if self.home.state != State::None {
            self.home.position =
                query.locate(body, self.home.position).map_or(body.foot(), |ground| ground.position);
        }
    }

    #[inline(always)]
    pub fn is_returning(&self) -> bool {
        self.home.state == State::Returning
    }

    #[inline(always)]
    fn keeps_home(&self, body: &AgentBody, query: NavQuery<'_>) -> bool {
        self.home.state != State::None
            && !body.is_overridden()
            && !body.is(Traits::DISABLED)
            && query.profile.is_sociable()
            && query.settings().holds_post
    }

    #[inline(always)]
    pub fn is_away(&self, body: &AgentBody, query: NavQuery<'_>) -> bool {
        let away = body.radius() * AWAY;
        self.keeps_home(body, query) && body.foot().distance_squared(self.home.position) > away * away
    }

    /// For an agent that is idle, or at the end of its route.
    #[inline]
    pub fn rest(
        &mut self,
        body: &AgentBody,
        velocity: Vec3,
        route: &Route,
        query: NavQuery<'_>,
        step: Step,
    ) -> Resting {
        if self.is_returning() {
            self.home.last_return = step.tick as u32;
            return self.walk_home(body, step.dt);
        }
        let has_arrived = route.mode() == Mode::Done;
        // Its home moves whenever it cannot get back there, so the destination has to be asked too.
        let astray = || {
            max(
                body.foot().distance(self.home.position),
                body.flatten(route.corner() - body.foot()).length() - route.stop(),
            )
        };
        if has_arrived && self.keeps_home(body, query) && astray() > body.radius() * FAR_AWAY {
            return Resting::GoBack;
        } else if self.is_away(body, query) {
            self.wait_to_return(body, velocity, query, step);
        } else if self.home.state == State::None {
            if has_arrived && self.is_outside_gathering(body, route, query) {
                return Resting::GoBack;
            } else if !has_arrived && velocity == Vec3::ZERO {
                self.settle_at(body.foot());
            }
        }
        Resting::Stay
    }

    /// One who arrived as part of a gathering has no home, but has arrived no longer once it is well outside the gathering.
    #[inline(always)]
    fn is_outside_gathering(&self, body: &AgentBody, route: &Route, query: NavQuery<'_>) -> bool {
        route.is(RouteFlags::CROWDED_OUT)
            && !body.is_overridden()
            && query.settings().holds_post
            && route.remaining(body.foot()) > *self.reach + body.radius() * FAR_AWAY
    }

    fn wait_to_return(&mut self, body: &AgentBody, velocity: Vec3, query: NavQuery<'_>, step: Step) {
        let home = &mut *self.home;
        let is_left_alone = velocity.length() < body.speed() * 0.05;
        home.waited = if is_left_alone { home.waited + step.dt } else { 0.0 };
        if home.waited < WAIT {
            return;
        }
        let is_in_a_row = (step.tick as u32).wrapping_sub(home.last_return) as f32 * min(step.dt, USUAL_STEP)
            < SECONDS_IN_A_ROW;
        (home.returns, home.last_return) =
            (if is_in_a_row { home.returns.saturating_add(1) } else { 1 }, step.tick as u32);
        (home.waited, home.best_distance) = (0.0, body.foot().distance(home.position));
        if query.is_in_view(body, home.position) && home.returns <= MOST_RETURNS {
            home.state = State::Returning;
        } else {
            self.settle_at(body.foot());
        }
    }

    fn walk_home(&mut self, body: &AgentBody, dt: f32) -> Resting {
        let home = &mut *self.home;
        let (direction, distance) = body.flatten(home.position - body.foot()).normalize_and_length();
        home.waited += dt;
        if distance < home.best_distance - body.radius() * 0.1 {
            (home.best_distance, home.waited) = (distance, 0.0);
        }
        if distance <= body.radius() * AWAY * 0.25 + body.tolerance() {
            home.state = State::Held;
        } else if home.waited > PERSISTENCE {
            self.settle_at(body.foot());
        } else {
            return Resting::Walk { direction, distance, most: min(body.speed() * 0.5, distance * 4.0) };
        }
        self.home.waited = 0.0;
        Resting::Stay
    }
}

impl RestTable {
    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        self.homes.with_all(|homes| {
            archive.column("home.state", homes, |home| &mut home.state);
            archive.column("home.position", homes, |home| &mut home.position);
            archive.column("home.waited", homes, |home| &mut home.waited);
            archive.column("home.best_distance", homes, |home| &mut home.best_distance);
            archive.column("home.returns", homes, |home| &mut home.returns);
            archive.column("home.last_return", homes, |home| &mut home.last_return);
        });
        self.reaches.with_all(|reaches| archive.column("group.reach", reaches, |reach| reach));
    }

    pub fn is_sound(&self) -> bool {
        self.homes.values().all(|home| is_in_range(home.position))
    }
}
