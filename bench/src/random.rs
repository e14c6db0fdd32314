//! Seeded random numbers that are the same on every platform.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// SplitMix64 (Steele, Lea and Flood, 2014).
#[derive(Clone, Debug)]
pub struct Random(SplitMix64);

impl Random {
    /// A sequence fixed by `keys`, such as a scene's seed, an agent and its trip. Keying every
    /// draw this way leaves no generator state to save.
    pub fn keyed(keys: &[u64]) -> Self {
        let seeded = |seed| Self(SplitMix64::seed_from_u64(seed));
        keys.iter().fold(seeded(0), |mut random, key| seeded(random.bits() ^ key))
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        let unit = (self.bits() >> 40) as f32 / (1 << 24) as f32;
        low + (high - low) * unit
    }

    /// A whole number under `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.bits()) * limit as u128) >> 64) as usize
    }

    /// Puts `items` in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
