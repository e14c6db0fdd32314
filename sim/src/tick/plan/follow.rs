//! Destinations that are other agents.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::{Location, NavMesh, PolygonId};

use crate::EventKind;
use crate::frame::greater;
use crate::state::{Footing, Ground, Marks, Mode, Order, Outbox, Request, Row, State, Traits};
use crate::tick::Step;

/// A follower stops this many times the summed radii from its target.
const COMPANY: f32 = 1.25;

const TICKS_BETWEEN_SORTS: u64 = 32;
const ROWS_AHEAD: usize = 8;

/// The agent that is followed.
pub(crate) struct Quarry {
    pub footing: Footing,
    pub velocity: Vec3,
}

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
            prefetch_index(route, 2);
        }
        let target = rest
            .slots
            .row(agents.orders[index].target.0)
            .map(|row| Quarry { footing: agents.footings[row], velocity: agents.velocities[row] });
        let mut row = agents.row(index);
        let ground = Ground { nav, profile: rest.profiles.get(row.footing.profile) };
        if let Some(target) = &target {
            follow_target(&mut row, ground, target, &mut rest.outbox);
            if is_kept_out_of_range(&row) && step.is_turn_of(follower.index(), step.turn_period() * 8) {
                row.await_route(&mut rest.outbox);
            }
        } else {
            if row.order.target != Order::NOBODY {
                row.set_in_range(false, &mut rest.outbox);
                rest.outbox.emit(*row.id, EventKind::TargetLost(row.order.target));
                (row.order.target, *row.request) = (Order::NOBODY, Request::Point(row.order.goal.position));
            }
            row.walker.marks.remove(Marks::LISTED);
        }
        target.is_some()
    });
}

/// Such a follower tries again about once a second, as whoever was in its way may be gone.
fn is_kept_out_of_range(row: &Row<'_>) -> bool {
    row.walker.mode == Mode::Done
        && row.order.range > 0.0
        && !row.walker.is(Marks::IN_RANGE | Marks::PARTIAL | Marks::STOPPED)
        && row.walker.remaining(row.footing.foot) > row.walker.stop + row.footing.tolerance()
}

/// Moves the follower's destination to where its target is now.
#[inline]
pub(crate) fn follow_target(row: &mut Row<'_>, ground: Ground<'_>, quarry: &Quarry, outbox: &mut Outbox) {
    let (target, settings, radius) = (&quarry.footing, &ground.profile.settings, row.footing.radius);
    let (offset, beside) = (target.foot - row.footing.foot, (radius + target.radius) * COMPANY);
    let range = if row.order.range > 0.0 {
        // Braking for a target that moves away would leave it trailing, out of range.
        let fleeing = greater(quarry.velocity.dot(offset.normalize_or_zero()), 0.0);
        let lag = if settings.acceleration > 0.0 { fleeing * fleeing / settings.acceleration } else { 0.0 };
        row.walker.stop = greater(greater(row.order.range - radius, beside) - lag, 0.0);
        greater(row.order.range, beside + 2.0 * row.footing.tolerance())
    } else {
        row.walker.stop = greater(settings.stopping_distance, beside);
        row.walker.stop + radius
    };
    row.set_in_range(offset.length_squared() <= range * range, outbox);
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
