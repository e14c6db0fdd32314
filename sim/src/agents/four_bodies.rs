//! The bodies of four rows, in SIMD lanes.

use glam::Vec3;
use wide::{f32x4, i32x4};

use super::body::{AgentBody, Control, Traits};
use super::profile::Profiles;
use crate::base::simd::{gather, gather_four, gather_words, has_none};

pub(crate) struct FourBodies {
    pub foot: [f32x4; 3],
    pub velocity: [f32x4; 3],
    pub radius: f32x4,
    pub speed: f32x4,
    pub acceleration: f32x4,
    pub wall_time_horizon: f32x4,
    pub(super) turn_rate: f32x4,
    /// A mask.
    pub is_movable: f32x4,
    /// The traits, and the control above them.
    switches: i32x4,
}

impl FourBodies {
    #[inline(always)]
    pub fn new(bodies: &[AgentBody], velocities: &[Vec3], profiles: &Profiles) -> Self {
        let [x, y, z, radius] = gather_four(|lane| bodies[lane].foot.extend(bodies[lane].radius).into());
        let [turn_rate, wall_time_horizon, immovable, _] =
            gather_four(|lane| profiles.get(bodies[lane].profile).for_steering);
        let velocity = |axis: usize| gather(|lane| velocities[lane][axis]);
        Self {
            foot: [x, y, z],
            velocity: [velocity(0), velocity(1), velocity(2)],
            radius,
            speed: gather(|lane| bodies[lane].speed),
            acceleration: gather(|lane| bodies[lane].acceleration),
            wall_time_horizon,
            turn_rate,
            is_movable: immovable.simd_eq(f32x4::ZERO),
            switches: gather_words(|lane| switches(bodies[lane].traits, bodies[lane].control)),
        }
    }

    /// A mask of those who have none of these.
    #[inline(always)]
    pub fn are_without(&self, traits: Traits, control: Control) -> f32x4 {
        has_none(self.switches, switches(traits, control))
    }
}

#[inline(always)]
fn switches(traits: Traits, control: Control) -> u16 {
    u16::from_le_bytes([traits.bits(), control.bits()])
}
