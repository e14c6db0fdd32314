//! Arithmetic that gives the same bits on every processor.

use glam::Vec3;

/// `f32::min` and `f32::max` may give either zero, and the choice differs between processors.
#[inline]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `vector`, unchanged to the bit if it is no longer than `limit`.
#[inline]
pub(crate) fn limited(vector: Vec3, limit: f32) -> Vec3 {
    let squared = vector.length_squared();
    if squared > limit * limit { vector * (limit / squared.sqrt()) } else { vector }
}

/// `desired`, or as near as a change of `most` metres per second gets; 0 is no limit.
#[inline]
pub(crate) fn accelerate(velocity: Vec3, desired: Vec3, most: f32) -> Vec3 {
    let change = desired - velocity;
    let length = change.length();
    if most > 0.0 && length > most { velocity + change * (most / length) } else { desired }
}

/// Metres from `start` through `points`, summed in that order.
#[inline]
pub(crate) fn length_through(start: Vec3, points: impl Iterator<Item = Vec3>) -> f32 {
    points.fold((0.0, start), |(metres, from), to| (metres + from.distance(to), to)).0
}

/// The share of the way from `from` to `to` that is nearest to `point`, and the distance from there.
#[inline(always)]
pub(crate) fn nearest_on_segment(from: Vec3, to: Vec3, point: Vec3) -> (f32, f32) {
    let leg = to - from;
    let share = min(max((point - from).dot(leg) / max(leg.length_squared(), 1e-12), 0.0), 1.0);
    (share, point.distance(from + leg * share))
}

/// 2⁶⁴ divided by the golden ratio.
const FIBONACCI: u64 = 0x9e37_79b9_7f4a_7c15;

/// Fibonacci hashing: the high bits of the result are well mixed.
#[inline(always)]
pub(crate) fn hash64(word: u64) -> u64 {
    word.wrapping_mul(FIBONACCI)
}

#[inline(always)]
pub(crate) fn hash32(word: u32) -> u32 {
    word.wrapping_mul((FIBONACCI >> 32) as u32)
}

/// Another mixer, for a word that goes into [`hash64`] beside others.
#[inline(always)]
pub(crate) fn salt64(word: u64) -> u64 {
    word.wrapping_mul(0xd6e8_feb8_6659_fd93)
}

/// The place of a cell on a Z-order curve through four dimensions.
pub(crate) fn z_order(cell: [u16; 4]) -> u64 {
    const STEPS: [(u32, u64); 4] = [
        (24, 0x0000_00ff_0000_00ff),
        (12, 0x000f_000f_000f_000f),
        (6, 0x0303_0303_0303_0303),
        (3, 0x1111_1111_1111_1111),
    ];
    let spread =
        |axis: u16| STEPS.iter().fold(u64::from(axis), |bits, (shift, mask)| (bits | bits << shift) & mask);
    cell.iter().fold(0, |place, &axis| place << 1 | spread(axis))
}

/// A hash whose low bits are well mixed too.
#[inline(always)]
pub(crate) fn mix64(word: u64) -> u64 {
    let hash = hash64(word);
    hash ^ hash >> 32
}
