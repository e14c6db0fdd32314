//! Lanes and pushes take a walker off its line, so now and then it looks whether its corner is still in view.

use throng_nav::NavMesh;

use crate::agents::{Outbox, Profiles, Traits};
use crate::base::clock::Step;
use crate::world::Rows;

/// It looks about every two seconds.
const TURNS_PER_LOOK: u32 = 16;

#[inline(never)]
pub(super) fn look_for_corners(
    rows: &mut Rows<'_>,
    nav: &NavMesh,
    profiles: &Profiles,
    outbox: &mut Outbox,
    step: Step,
) {
    let period = step.turn_period() * TURNS_PER_LOOK;
    for index in (step.since_turn_of(0, period) as usize..rows.len()).step_by(period as usize) {
        let mut row = rows.row(index, nav, profiles, outbox);
        let (body, route) = (&*row.agent.body, &*row.routing.route);
        // One who is stopped may sleep, and a result must not depend on whether it does.
        let walks = route.is_walking() && !body.is_stopped() && !body.is(Traits::ON_LINK | Traits::DISABLED);
        if walks
            && body.is(Traits::USES_MESH)
            && !body.has_lost_ground()
            && row.routing.sight_line.renew(route, body)
        {
            row.route(|router| router.look_for_corner());
        }
    }
}
