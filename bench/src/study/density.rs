//! Agents per square metre, in squares of 2 m that start at every whole metre.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::body::Body;
use crate::setup::Setup;

/// Square metres.
const SQUARE: f32 = 4.0;
/// Those within this many metres of height are on one floor.
const STOREY: f32 = 1.5;
/// Seconds from one look to the next.
const PERIOD: f32 = 0.5;

/// The fullest square of a run.
#[derive(Clone, Copy, Default, Serialize)]
pub struct PeakDensity {
    /// Agents per square metre.
    pub peak_density: f32,
    /// The square's middle.
    pub peak_density_at: [f32; 3],
    /// Seconds from the start of the scene.
    pub peak_density_time: f64,
}

/// Follows the density through a run.
pub struct DensityMeter {
    /// So far.
    pub peak: PeakDensity,
    /// The highest density of each square on the mapped floor, by the x and z of its middle.
    pub map: BTreeMap<[i32; 2], f32>,
    mapped: Option<RangeInclusive<f32>>,
    entries: Vec<([i32; 2], f32)>,
}

impl DensityMeter {
    /// It keeps a map of the `mapped` heights, if there are any.
    pub fn new(mapped: Option<RangeInclusive<f32>>) -> Self {
        Self { peak: PeakDensity::default(), map: BTreeMap::new(), mapped, entries: Vec::new() }
    }

    /// Takes in the state on one tick.
    pub fn observe(&mut self, setup: &Setup, tick: u64, bodies: &[Body]) {
        if !tick.is_multiple_of(setup.scene.tick_at(PERIOD).max(1)) {
            return;
        }
        self.entries.clear();
        for Body { position, .. } in bodies {
            let [x, z] = [position.x, position.z].map(|metres| metres.floor() as i32);
            self.entries
                .extend([[x, z], [x + 1, z], [x, z + 1], [x + 1, z + 1]].map(|square| (square, position.y)));
        }
        self.entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for column in self.entries.chunk_by(|a, b| a.0 == b.0) {
            for (index, &(square, y)) in column.iter().enumerate() {
                let density = column[index..].partition_point(|entry| entry.1 <= y + STOREY) as f32 / SQUARE;
                if density > self.peak.peak_density {
                    let peak_density_at = [square[0] as f32, y, square[1] as f32];
                    self.peak = PeakDensity {
                        peak_density: density,
                        peak_density_at,
                        peak_density_time: setup.seconds(tick),
                    };
                }
                if self.mapped.as_ref().is_some_and(|heights| heights.contains(&y)) {
                    let most = self.map.entry(square).or_default();
                    *most = most.max(density);
                }
            }
        }
    }
}
