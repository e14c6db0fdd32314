//! Destinations that are other agents.

use prefetch_index::prefetch_index;
use throng_nav::{Location, NavMesh, PolygonId};

use crate::frame::greater;
use crate::state::{Footing, Ground, Marks, Order, Outbox, Request, Row, State, Traits};
use crate::tick::Step;

/// A follower stops this many times the summed radii from its target.
const COMPANY: f32 = 1.25;

const TICKS_BETWEEN_SORTS: u64 = 32;
const ROWS_AHEAD: usize = 8;

pub(super) fn run(state: &mut State, nav: &NavMesh, step: Step) {
    let State { agents, rest } = state;
    if step.tick.is_multiple_of(TICKS_BETWEEN_SORTS) {
        rest.followers.sort_unstable_by_key(|follower| rest.slots.row(follower.0));
    }
    rest.followers.retain(|follower| {
        let Some(index) = rest.slots.row(follower.0) else { return false };
        // Followers are near row order, and the end of each one's route is somewhere else in memory.
        if let Some(route) = agents.routes.get(index + ROWS_AHEAD) {
            prefetch_index(route, 0);
            prefetch_index(route, 1);
        }
        let target = rest.slots.row(agents.orders[index].target.0).map(|row| agents.footings[row]);
        let mut row = agents.row(index);
        let ground = Ground { nav, profile: rest.profiles.get(row.footing.profile) };
        if let Some(target) = &target {
            follow_target(&mut row, ground, target, &mut rest.outbox);
        } else {
            if row.order.target != Order::NOBODY {
                (row.order.target, *row.request) = (Order::NOBODY, Request::Point(row.order.goal.position));
            }
            row.walker.marks.remove(Marks::LISTED);
        }
        target.is_some()
    });
}

/// Moves the follower's destination to where its target is now.
#[inline]
pub(crate) fn follow_target(row: &mut Row<'_>, ground: Ground<'_>, target: &Footing, outbox: &mut Outbox) {
    row.walker.stop =
        greater(ground.profile.settings.stopping_distance, (row.footing.radius + target.radius) * COMPANY);
    if std::mem::replace(row.request, Request::Target(target.foot)) == Request::Target(target.foot) {
        return;
    }
    let shares_ground = target.profile == row.footing.profile
        && target.polygon != PolygonId::NONE
        && !target.is(Traits::ON_LINK);
    let goal: Option<Location> = if shares_ground {
        Some(target.location())
    } else {
        ground
            .shift(row.footing, row.order.goal, target.foot)
            .or_else(|| ground.locate(row.footing, target.foot).ok())
    };
    // While the target is off the follower's mesh, the last place where it was on it stands.
    if let Some(goal) = goal {
        *row.calm = 0;
        row.move_goal(goal, outbox);
    }
}
