//! The usual case of steering, for four agents at a time: making progress in the open, far from the
//! corner and from the route's end.

use glam::Vec3;
use wide::f32x4;

use crate::state::{Marks, Mode, Profiles, Rows, Traits};
use crate::tick::company::PATIENCE;

const HARMLESS: Marks = Marks::LAST_LEG.union(Marks::PARTIAL).union(Marks::STRICT).union(Marks::LISTED);

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> f32x4 {
    f32x4::from_array([value(0), value(1), value(2), value(3)])
}

#[inline(always)]
fn mask(holds: impl Fn(usize) -> bool) -> f32x4 {
    lanes(|lane| f32::from_bits(u32::from(holds(lane)).wrapping_neg()))
}

#[inline(always)]
fn fields(four: impl Fn(usize) -> [f32; 4]) -> [f32x4; 4] {
    f32x4::transpose([four(0).into(), four(1).into(), four(2).into(), four(3).into()])
}

/// Returns a bit for each of the rows from `first` that it has steered, exactly as `steer_row` would.
/// Of the other rows it changes only what that overwrites.
#[inline(always)]
pub(super) fn stride_on(rows: &mut Rows<'_>, first: usize, profiles: &Profiles, dt: f32) -> u32 {
    let (footings, walkers) = (&mut rows.footings[first..first + 4], &mut rows.walkers[first..first + 4]);
    let (calms, wishes) = (&rows.calms[first..first + 4], &mut rows.wishes[first..first + 4]);
    if calms.iter().all(|&calm| calm != 0) {
        return 0;
    }
    let settings = [0, 1, 2, 3].map(|lane| &profiles.get(footings[lane].profile).settings);
    let is_walking = mask(|lane| {
        (walkers[lane].mode == Mode::Walking)
            & HARMLESS.contains(walkers[lane].marks)
            & Traits::USES_MESH.contains(footings[lane].traits)
            & !settings[lane].immovable
            & (calms[lane] == 0)
    });
    let [foot_x, foot_y, foot_z, radius] =
        fields(|lane| footings[lane].foot.extend(footings[lane].radius).into());
    let [corner_x, corner_y, corner_z, beyond] =
        fields(|lane| walkers[lane].corner.extend(walkers[lane].beyond).into());
    let [across_x, across_y, across_z, clearance] =
        fields(|lane| walkers[lane].approach.extend(walkers[lane].clearance).into());
    let [look_again, milestone, stalled, swerve] = fields(|lane| {
        [walkers[lane].look_again, walkers[lane].milestone, walkers[lane].stalled, walkers[lane].swerve]
    });
    let (speed, stop) = (lanes(|lane| footings[lane].speed), lanes(|lane| walkers[lane].stop));
    let (acceleration, horizon) =
        (lanes(|lane| settings[lane].acceleration), lanes(|lane| settings[lane].wall_time_horizon));
    let is_last_leg = mask(|lane| walkers[lane].is(Marks::LAST_LEG));
    let has_no_walls = mask(|lane| !footings[lane].is(Traits::USES_MESH));

    let (x, y, z) = (corner_x - foot_x, corner_y - foot_y, corner_z - foot_z);
    let distance = (x * x + z * z).sqrt();
    let (remaining, zero, dt) = (distance + beyond, f32x4::ZERO, f32x4::splat(dt));
    let is_usual = is_walking
        & distance.simd_gt(radius + stop + speed * dt * 1.01 + 0.5)
        & ((speed * speed).simd_lt((remaining - stop) * acceleration * 0.5) | acceleration.simd_eq(zero))
        & (is_last_leg | (across_x * x + across_y * y + across_z * z).simd_lt(f32x4::splat(-1e-3)))
        & (has_no_walls | clearance.simd_gt(speed * horizon.fast_max(dt)))
        & (stalled + dt).simd_le(f32x4::splat(PATIENCE))
        & remaining.simd_le(milestone + radius * 4.0);

    let has_progressed = remaining.simd_lt(milestone - (radius * 0.5).fast_min(speed * 0.25));
    let progress = f32x4::transpose([
        (is_usual & !is_last_leg).select(look_again - speed * dt, look_again),
        (is_usual & has_progressed).select(remaining, milestone),
        is_usual.select(has_progressed.select(zero, stalled + dt), stalled),
        swerve,
    ]);
    let (x, z, turned) = (x / distance, z / distance, (swerve * swerve + 1.0).sqrt());
    let (wish_x, wish_z) = ((x - z * swerve) / turned * speed, (z + x * swerve) / turned * speed);
    for lane in (0..4).filter(|&lane| calms[lane] == 0) {
        let walker = &mut walkers[lane];
        [walker.look_again, walker.milestone, walker.stalled, walker.swerve] = progress[lane].to_array();
        wishes[lane].velocity = Vec3::new(wish_x.as_array()[lane], 0.0, wish_z.as_array()[lane]);
        (wishes[lane].wall_count, footings[lane].signs) = (0, 0);
    }
    is_usual.to_bitmask()
}
