//! The usual case of steering, for four agents at a time: nothing but the route steers, and no wall is near.

use glam::Vec3;
use wide::f32x4;

use crate::agents::{Intent, Profiles, Traits};
use crate::base::simd::{gather, mask};
use crate::routing;
use crate::traffic::Steering;
use crate::world::Rows;
use crate::yielding::STAND_OFF_AFTER;

/// Returns a bit for each of the rows from `first` that it has steered, exactly as `steer_row` would.
/// Of the other rows it changes only what that overwrites.
#[inline(always)]
pub(super) fn cruise(rows: &mut Rows<'_>, first: usize, profiles: &Profiles, dt: f32) -> u32 {
    let four = first..first + 4;
    let (bodies, sleeps) = (&rows.agents.bodies[four.clone()], &rows.agents.sleeps[four.clone()]);
    let (stances, clearances) = (&rows.yielding.stances[four.clone()], &rows.agents.clearances[four.clone()]);
    if !sleeps.iter().any(|sleep| sleep.is_active()) {
        return 0;
    }
    let settings = [0, 1, 2, 3].map(|lane| &profiles.get(bodies[lane].profile()).settings);
    let is_free = mask(|lane| {
        Traits::USES_MESH.contains(bodies[lane].traits())
            & !bodies[lane].is_overridden()
            & stances[lane].is_normal()
            & !settings[lane].immovable
            & sleeps[lane].is_active()
    });
    let (speed, dt) = (gather(|lane| bodies[lane].speed()), f32x4::splat(dt));
    let reach = speed * gather(|lane| settings[lane].wall_time_horizon).fast_max(dt);
    let is_clear = mask(|lane| !bodies[lane].is(Traits::USES_MESH))
        | gather(|lane| clearances[lane].wall_distance()).simd_gt(reach);

    let (routes, acceleration) =
        (&mut rows.routing.routes[four.clone()], gather(|lane| settings[lane].acceleration));
    let [cruises, x, z] =
        routing::cruise(routes, bodies, acceleration, is_free & is_clear, STAND_OFF_AFTER, dt);
    let [x, z] = Steering::turn_four(&rows.traffic.steerings[four.clone()], x, z)
        .map(|axis| (axis * speed).to_array());
    let intents = &mut rows.agents.intents[four.clone()];
    for lane in (0..4).filter(|&lane| sleeps[lane].is_active()) {
        let (velocity, is_queueing) =
            (Vec3::new(x[lane], 0.0, z[lane]), rows.traffic.steerings[four.start + lane].is_queueing());
        intents[lane] = Intent { velocity, is_queueing, ..Intent::default() };
    }
    cruises.to_bitmask()
}
