//! Going from one destination on to the next without stopping in between.

use throng_nav::{Corner, Location};

use super::goal::Leg;
use super::route::{Mode, RouteFlags};
use super::router::Router;
use crate::agents::Traits;
use crate::model::EventKind;

impl Router<'_> {
    /// Gives up its destination for one that it is yet to be told. If it walks, it walks on meanwhile.
    pub fn await_leg(&mut self) {
        self.forget_destination();
        self.goal.leg = Leg::Onward;
        if !self.route.is_walking() {
            self.place_goal(self.body.location());
            self.drop_route(Mode::Pending);
        }
        self.route.is_cut = false;
    }

    /// Whether a straight walk leads to `goal`, over no costly ground.
    pub fn can_go_straight(&self, goal: Location) -> bool {
        let is_cheap = |cost: f32| cost <= self.body.foot().distance(goal.position) * 1.001 + 0.01;
        !self.body.is(Traits::ON_LINK)
            && (!self.body.is(Traits::USES_MESH)
                || self
                    .query
                    .sight(self.body.location(), goal.position)
                    .is_some_and(|sight| is_cheap(sight.cost)))
    }

    /// Sends it on to `goal`, where it stops `stop` metres short. If that takes a search, it walks on meanwhile.
    pub fn head_on(&mut self, goal: Location, leg: Leg, stop: f32) {
        let goal = self.level_with_foot(goal);
        self.forget_destination();
        (self.goal.leg, self.route.stop) = (leg, stop);
        self.place_goal(goal);
        if self.can_go_straight(goal) {
            self.go_straight();
        } else if self.route.is_walking() && !self.body.is(Traits::ON_LINK) {
            self.route.is_cut = true;
            self.request_route();
        } else {
            self.await_route();
        }
    }

    /// Its destination is in straight view. Progress counts on from the route before, so that it can still be blocked.
    pub(super) fn go_straight(&mut self) {
        let mut gained = self.route.best_remaining - self.remaining();
        if !self.route.is_walking() {
            self.drop_route(Mode::Walking);
            self.emit(EventKind::RouteReady);
            gained = 0.0;
        }
        self.route.flags.remove(RouteFlags::PARTIAL | RouteFlags::BRAKING | RouteFlags::WANTS_ROUTE);
        self.route.is_cut = false;
        self.drift.clear();
        self.divert(&[Corner { position: self.goal.location.position, link: None }]);
        self.route.best_remaining += gained;
    }
}
