//! The usual case of steering, for four agents at a time: nothing but the route steers.

use glam::Vec3;
use throng_nav::NavMesh;
use wide::f32x4;

use crate::agents::{Control, FourBodies, Traits};
use crate::base::simd::{gather, mask};
use crate::model::AgentId;
use crate::routing::{Cruise, FourRoutes, may_wait_for_platform};
use crate::step::hints::Hints;
use crate::traffic::FourSteerings;
use crate::world::Rows;
use crate::yielding::{STALLED, STAND_OFF_AFTER};

/// Returns a bit for each of the rows from `first` that it has steered, exactly as `steer_row` would but for their walls,
/// and a bit for each that may have a wall within reach. Of the other rows it changes only what `steer_row` overwrites.
#[inline(always)]
pub(super) fn cruise(
    rows: &mut Rows<'_>,
    first: usize,
    (bodies, routes): (&FourBodies, &FourRoutes),
    (hints, at_links): (&mut [Hints], &mut Vec<(AgentId, bool)>),
    nav: &NavMesh,
    dt: f32,
) -> [u32; 2] {
    let four = first..first + 4;
    let (sleeps, intents) = (&rows.agents.sleeps[four.clone()], &mut rows.agents.intents[four.clone()]);
    let (stances, clearances) = (&rows.yielding.stances[four.clone()], &rows.agents.clearances[four.clone()]);
    let (mut is_steered, mut seconds) = (mask(|lane| sleeps[lane].is_active()), f32x4::splat(dt));
    if !intents.iter().fold(true, |all, intent| all & intent.beat.is_plain()) {
        is_steered &= mask(|lane| !intents[lane].beat.coasts());
        seconds = gather(|lane| intents[lane].beat.seconds(dt));
    }
    if !is_steered.any() {
        return [0; 2];
    }
    let mut is_free = bodies.are_without(Traits::USES_MESH.complement(), Control::all())
        & bodies.is_movable
        & mask(|lane| stances[lane].is_normal());
    if routes.have_link_ahead().any() {
        let goals = &rows.routing.goals[four.clone()];
        is_free &= !(routes.have_link_ahead() & mask(|lane| may_wait_for_platform(&goals[lane], nav)));
    }
    let reach = bodies.speed * bodies.wall_time_horizon.fast_max(seconds);
    let is_clear = bodies.are_without(Traits::USES_MESH, Control::empty())
        | gather(|lane| clearances[lane].wall_distance()).simd_gt(reach);

    let steerings = &rows.traffic.steerings[four.clone()];
    let turns = FourSteerings::new(|lane| steerings[lane]);
    let Cruise { cruises, ways, stalled, near_link } = routes.cruise(
        &mut rows.routing.routes[four.clone()],
        bodies,
        turns.lanes(),
        is_steered & is_free,
        f32x4::splat(dt),
    );
    let [x, z] = turns.turn(ways);
    let (x, z, is_steered) =
        ((x * bodies.speed).to_array(), (z * bodies.speed).to_array(), is_steered.to_bitmask());
    let are_stalled = (cruises & stalled.simd_gt(f32x4::splat(STAND_OFF_AFTER))).to_bitmask();
    for (lane, (intent, hints)) in intents.iter_mut().zip(&mut hints[four]).enumerate() {
        if is_steered >> lane & 1 == 1 {
            let is_stalled = are_stalled >> lane & 1 == 1;
            let flags = u8::from(is_stalled) * STALLED;
            intent.set(Vec3::new(x[lane], 0.0, z[lane]), flags, steerings[lane].is_queueing(), false);
            *hints = Hints::PLAIN | Hints::WALKS;
            hints.set(Hints::STALLED, is_stalled);
        }
    }
    if near_link.any() {
        let near = (0..4).filter(|lane| near_link.to_bitmask() >> lane & 1 == 1);
        at_links.extend(near.map(|lane| (rows.agents.ids[first + lane], false)));
    }
    [cruises.to_bitmask(), (!is_clear).to_bitmask()]
}
