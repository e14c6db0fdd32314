//! Who steers an agent: first the host, then right of way, then its route or its home.

use glam::Vec3;

use crate::agents::Traits;
use crate::base::clock::Step;
use crate::base::math::{limited, min};
use crate::model::AgentId;
use crate::resting::Resting;
use crate::routing::{Mode, Walk};
use crate::world::Row;

/// One that the host drives looks for its corner about twice a second.
const TURNS_PER_LOOK: u32 = 4;

/// An agent that is near its link is added to `at_links`, with whether it stands at it.
#[inline(always)]
pub(super) fn desired_velocity(row: &mut Row<'_>, at_links: &mut Vec<(AgentId, bool)>, step: Step) -> Vec3 {
    let body = &*row.agent.body;
    if body.is(Traits::ON_LINK) {
        return limited(*row.agent.velocity, body.speed());
    }
    if body.is(Traits::DISABLED) || body.has_lost_ground() {
        return Vec3::ZERO;
    }
    // The route is followed also while something else steers, so that corners and progress stay true.
    let by_route = if row.routing.route.is_walking() && !body.is_stopped() {
        walk(row, at_links, step.dt)
    } else {
        Vec3::ZERO
    };
    let body = &*row.agent.body;
    if body.is_driven() {
        // The host may take it behind a wall.
        if row.routing.route.is_walking()
            && step.is_turn_of(row.agent.id.index(), step.turn_period() * TURNS_PER_LOOK)
        {
            row.routing.route.check_sight();
        }
        return limited(body.movable_part(*row.agent.drive), body.speed());
    }
    if !row.yielding.stance.is_normal() {
        let gave_way = row.yielding.stance.gives_way();
        // One that is braced avoids nobody, so it must not move.
        if let Some(share) = row.yielding.advance(step.dt).filter(|_| !body.is_braced()) {
            return share * body.speed();
        } else if gave_way {
            row.routing.route.check_sight();
        }
    }
    if matches!(row.routing.route.mode(), Mode::Idle | Mode::Done) { rest(row, step) } else { by_route }
}

#[inline(always)]
fn walk(row: &mut Row<'_>, at_links: &mut Vec<(AgentId, bool)>, dt: f32) -> Vec3 {
    let (velocity, gives_way) = (*row.agent.velocity, row.yielding.stance.gives_way());
    let lane = row.traffic.steering.lane(row.agent.body.up());
    match row.route(
        #[inline(always)]
        |router| router.walk(velocity, lane, gives_way, dt),
    ) {
        Walk::Go { direction, speed, is_at_link } => {
            if let Some(is_at_link) = is_at_link {
                at_links.push((*row.agent.id, is_at_link));
            }
            return row.traffic.steering.turn(direction, row.agent.body.up()) * speed;
        }
        Walk::Arrive => arrive(row),
        Walk::Wait => {}
    }
    Vec3::ZERO
}

#[inline(always)]
fn arrive(row: &mut Row<'_>) {
    let acceleration = row.agent.body.acceleration();
    let is_met = row.routing.pursuit.target() != AgentId::NOBODY
        && row.agent.velocity.length_squared() > acceleration * row.agent.body.radius() * 0.25;
    // Its target has come towards it or into sight, or it has further to go. It brakes, and rests where that ends.
    if !row.agent.body.is_driven() && (is_met && acceleration > 0.0 || row.routing.route.mode() != Mode::Done)
    {
        return;
    }
    row.settle();
    if !row.agent.body.is_driven() {
        *row.agent.velocity = Vec3::ZERO;
    } else if *row.agent.drive != Vec3::ZERO {
        // The host's velocity carries it on, so it is not going to be here.
        row.route(|router| router.drop_destination());
    }
}

#[inline(always)]
fn rest(row: &mut Row<'_>, step: Step) -> Vec3 {
    let velocity = *row.agent.velocity;
    match row.resting.rest(row.agent.body, velocity, row.routing.route, row.query, step) {
        Resting::Walk { direction, distance, most } => {
            let speed =
                row.route(|router| router.wanted_speed(velocity, direction, distance, distance, step.dt));
            return direction * min(speed, most);
        }
        Resting::GoBack => row.route(|router| router.go_back()),
        Resting::Stay => {}
    }
    Vec3::ZERO
}
