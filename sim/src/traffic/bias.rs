//! What an agent keeps of the traffic that it has seen.

use glam::Vec3;
use wide::f32x4;

use crate::base::archive::Archive;
use crate::base::columns::columns;
use crate::base::stored::are_in_range;

/// The tangent of the angle by which an agent bears right of its corner.
#[derive(Clone, Copy, Default)]
pub(crate) struct LateralBias(pub(super) f32);

impl LateralBias {
    /// `direction`, turned by it.
    #[inline(always)]
    pub fn turn(self, direction: Vec3, up: Vec3) -> Vec3 {
        let Self(tangent) = self;
        if tangent == 0.0 {
            direction
        } else {
            (direction + direction.cross(up) * tangent) / (1.0 + tangent * tangent).sqrt()
        }
    }

    /// The same for the x and z of four directions on level ground.
    #[inline(always)]
    pub fn turn_four(biases: &[Self], x: f32x4, z: f32x4) -> [f32x4; 2] {
        let tangent = f32x4::from_array([0, 1, 2, 3].map(|lane| biases[lane].0));
        let length = (tangent * tangent + 1.0).sqrt();
        [(x - z * tangent) / length, (z + x * tangent) / length]
    }
}

columns! {
    TrafficTable, TrafficRows, TrafficRow {
        biases / bias: LateralBias = LateralBias::default(),
    }
}

impl TrafficRow<'_> {
    pub fn forget_route(&mut self) {
        *self.bias = LateralBias::default();
    }
}

impl TrafficTable {
    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.column("traffic.bias", &mut self.biases, |bias| &mut bias.0);
    }

    pub fn is_sound(&self) -> bool {
        self.biases.iter().all(|bias| are_in_range([bias.0]))
    }
}
