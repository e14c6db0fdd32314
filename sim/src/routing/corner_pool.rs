//! The routes of a large crowd bend round the same corners. A pool holds each of those once, and a route their numbers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use hashbrown::HashTable;

use crate::base::math::mix64;

/// The bits of each point. A place is written once, before any route has its number, so routes can hold the list
/// while it fills.
struct Points(Box<[[AtomicU32; 3]]>);

impl Points {
    #[inline(always)]
    fn bits(&self, number: u32) -> [u32; 3] {
        let [x, y, z] = &self.0[number as usize];
        [x.load(Relaxed), y.load(Relaxed), z.load(Relaxed)]
    }
}

/// Round coordinates end in zeros, which a product alone would keep.
fn hash(bits: [u32; 3]) -> u64 {
    bits.into_iter().fold(0, |hash, axis| mix64(hash ^ u64::from(axis)))
}

/// The most bits of a number that lie within one word, wherever in a byte it starts.
const WIDEST: u32 = 25;

/// The word that starts in the byte of a `bit`.
#[inline(always)]
fn word_at(bytes: &[u8], bit: usize) -> u32 {
    u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[bit / 8..][..4]))
}

/// It only fills. Its points are freed along with the last route that uses them.
pub(super) struct CornerPool {
    points: Arc<Points>,
    numbers: HashTable<u32>,
    /// Scratch space.
    route: Vec<u32>,
}

impl CornerPool {
    pub fn with_capacity(points: usize) -> Self {
        let points = Arc::new(Points((0..points.min(1 << WIDEST)).map(|_| Default::default()).collect()));
        Self { points, numbers: HashTable::new(), route: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn capacity(&self) -> usize {
        self.points.0.len()
    }

    pub fn holds(&self, route: &PooledCorners) -> bool {
        Arc::ptr_eq(&self.points, &route.points)
    }

    /// `None` if there is no room for the `bends`.
    pub fn add(&mut self, end: Vec3, bends: impl Iterator<Item = Vec3>) -> Option<PooledCorners> {
        self.route.clear();
        for bend in bends {
            let number = self.number_of(bend.to_array().map(f32::to_bits))?;
            self.route.push(number);
        }
        let highest = self.route.iter().fold(1, |highest, &number| number.max(highest));
        let width = highest.ilog2() as usize + 1;
        // Each is written and read as a whole word, so the last has room for one.
        let mut numbers = vec![0; self.route.len().saturating_sub(1) * width / 8 + 4].into_boxed_slice();
        for (bit, number) in (0..).step_by(width).zip(&self.route) {
            let word = word_at(&numbers, bit) | number << (bit % 8);
            numbers[bit / 8..][..4].copy_from_slice(&word.to_le_bytes());
        }
        let len = u16::try_from(self.route.len() + 1).ok()?;
        Some(PooledCorners { points: Arc::clone(&self.points), numbers, end, len, width: width as u8 })
    }

    fn number_of(&mut self, bits: [u32; 3]) -> Option<u32> {
        let (points, key) = (&*self.points, hash(bits));
        if let Some(&number) = self.numbers.find(key, |&number| points.bits(number) == bits) {
            return Some(number);
        }
        let number = u32::try_from(self.numbers.len()).ok()?;
        let place = points.0.get(number as usize)?;
        place.iter().zip(bits).for_each(|(place, bits)| place.store(bits, Relaxed));
        self.numbers.insert_unique(key, number, |&number| hash(points.bits(number)));
        Some(number)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.points.0)
            + self.numbers.allocation_size()
            + self.route.capacity() * size_of::<u32>()
    }
}

/// A route's end, which is its own, and then its bends.
#[derive(Clone)]
pub(super) struct PooledCorners {
    points: Arc<Points>,
    /// Little-endian, of `width` bits each.
    numbers: Box<[u8]>,
    pub end: Vec3,
    len: u16,
    width: u8,
}

impl PooledCorners {
    /// The most corners that one can have.
    pub const LONGEST: usize = u16::MAX as usize;

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Vec3 {
        let Some(bend) = index.checked_sub(1) else { return self.end };
        let bit = bend * usize::from(self.width);
        let number = word_at(&self.numbers, bit) >> (bit % 8) & ((1 << self.width) - 1);
        Vec3::from_array(self.points.bits(number).map(f32::from_bits))
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = len.min(self.len()) as u16;
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.numbers.len()
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::routing::corner_pool::CornerPool;

    fn bits(points: impl Iterator<Item = Vec3>) -> Vec<[u32; 3]> {
        points.map(|point| point.to_array().map(f32::to_bits)).collect()
    }

    #[test]
    fn routes_come_back_to_the_bit_at_every_width() {
        let mut pool = CornerPool::with_capacity(80_000);
        let point =
            |number: u32| Vec3::new((number / 2) as f32 * 0.37, [0.0, -0.0][number as usize % 2], 1e-9);
        let bends = |route: u32| (route * 100..route * 100 + 150).rev().map(point);
        let routes: Vec<_> = (0..700).map(|route| pool.add(Vec3::ONE, bends(route)).unwrap()).collect();
        for (number, route) in (0..).zip(&routes) {
            let read = (0..route.len()).map(|index| route.get(index));
            assert_eq!(bits(read), bits([Vec3::ONE].into_iter().chain(bends(number))));
        }
        assert_eq!([0, 300, 699].map(|route| routes[route].width), [8, 15, 17]);
        assert_eq!(pool.len(), 70_050);
    }

    #[test]
    fn a_full_pool_takes_only_the_corners_that_it_has() {
        let mut pool = CornerPool::with_capacity(2);
        assert!(pool.add(Vec3::ZERO, [Vec3::X, Vec3::Y, Vec3::Z].into_iter()).is_none());
        assert_eq!(pool.add(Vec3::Z, [Vec3::Y, Vec3::X].into_iter()).unwrap().get(2), Vec3::X);
    }
}
