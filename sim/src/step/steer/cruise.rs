//! The usual case of steering, for four agents at a time: nothing but the route steers.

use glam::Vec3;
use wide::f32x4;

use crate::agents::{Profiles, Traits};
use crate::base::simd::{gather, mask};
use crate::routing;
use crate::traffic::FourSteerings;
use crate::world::Rows;
use crate::yielding::STAND_OFF_AFTER;

/// Returns a bit for each of the rows from `first` that it has steered, exactly as `steer_row` would but for their walls,
/// and a bit for each that may have a wall within reach. Of the other rows it changes only what `steer_row` overwrites.
#[inline(always)]
pub(super) fn cruise(rows: &mut Rows<'_>, first: usize, profiles: &Profiles, dt: f32) -> [u32; 2] {
    let four = first..first + 4;
    let (bodies, sleeps) = (&rows.agents.bodies[four.clone()], &rows.agents.sleeps[four.clone()]);
    let (stances, clearances) = (&rows.yielding.stances[four.clone()], &rows.agents.clearances[four.clone()]);
    let intents = &mut rows.agents.intents[four.clone()];
    let is_steered = mask(|lane| sleeps[lane].is_active() & !intents[lane].beat.coasts());
    if !is_steered.any() {
        return [0; 2];
    }
    let settings = |lane: usize| &profiles.get(bodies[lane].profile()).settings;
    let is_free = mask(|lane| {
        Traits::USES_MESH.contains(bodies[lane].traits())
            & !bodies[lane].is_overridden()
            & stances[lane].is_normal()
            & !settings(lane).immovable
    });
    let speed = gather(|lane| bodies[lane].speed());
    let reach = speed
        * gather(|lane| settings(lane).wall_time_horizon)
            .fast_max(gather(|lane| intents[lane].beat.seconds(dt)));
    let is_clear = mask(|lane| !bodies[lane].is(Traits::USES_MESH))
        | gather(|lane| clearances[lane].wall_distance()).simd_gt(reach);

    let (routes, steerings) = (&mut rows.routing.routes[four.clone()], &rows.traffic.steerings[four.clone()]);
    let (velocities, turns) = (&rows.agents.velocities[four], FourSteerings::new(|lane| steerings[lane]));
    let [cruises, x, z] = routing::cruise(
        routes,
        (bodies, velocities),
        turns.lanes(),
        is_steered & is_free,
        STAND_OFF_AFTER,
        f32x4::splat(dt),
    );
    let [x, z] = turns.turn([x, z]);
    let (x, z, is_steered) = ((x * speed).to_array(), (z * speed).to_array(), is_steered.to_bitmask());
    for (lane, intent) in intents.iter_mut().enumerate() {
        if is_steered >> lane & 1 == 1 {
            intent.set(Vec3::new(x[lane], 0.0, z[lane]), 0, steerings[lane].is_queueing(), false);
        }
    }
    [cruises.to_bitmask(), (!is_clear).to_bitmask()]
}
