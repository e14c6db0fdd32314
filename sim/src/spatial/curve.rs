//! Sorting points along a Hilbert curve over the ground, so that any run of them is compact.

use glam::Vec3;

/// By the curve's orientation, four bits of x and four of z: eight bits of the place, above two of the next orientation.
static STEPS: [u16; 1024] = {
    let (mut steps, mut entry) = ([0; 1024], 0);
    while entry < 1024 {
        let (mut swaps, mut flips, mut place, mut bit) = (entry >> 8 & 1, entry >> 9, 0, 4);
        while bit > 0 {
            bit -= 1;
            let (x, z) = ((entry >> (4 + bit) & 1) ^ flips, (entry >> bit & 1) ^ flips);
            let (x, z) = if swaps == 1 { (z, x) } else { (x, z) };
            place = place << 2 | x << 1 | (x ^ z);
            // The first and the last quarter are mirrored in a diagonal.
            if z == 0 {
                (swaps, flips) = (swaps ^ 1, flips ^ x);
            }
        }
        steps[entry] = (place << 2 | flips << 1 | swaps) as u16;
        entry += 1;
    }
    steps
};

/// For 16 bits of each.
fn place(x: u32, z: u32) -> u32 {
    let step = |(place, orientation): (u32, u32), shift: u32| {
        let step = u32::from(STEPS[(orientation << 8 | (x >> shift & 15) << 4 | z >> shift & 15) as usize]);
        (place << 8 | step >> 2, step & 3)
    };
    [12, 8, 4, 0].into_iter().fold((0, 0), step).0
}

/// The indices of `points`, in the low halves.
pub(super) fn sorted(points: &[Vec3]) -> Vec<u64> {
    let (low, high) =
        points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    let scale = 65_535.0 / (high - low).with_y(1e-3).max_element();
    let key = |(point, index): (&Vec3, u64)| {
        let cell = (*point - low) * scale;
        u64::from(place(cell.x as u32, cell.z as u32)) << 32 | index
    };
    let mut keys: Vec<_> = points.iter().zip(0..).map(key).collect();
    radsort::sort_by_key(&mut keys, |key| (key >> 32) as u32);
    keys
}

#[cfg(test)]
mod tests {
    use crate::spatial::curve::place;

    #[test]
    fn each_step_of_the_curve_goes_to_the_next_cell() {
        let mut cells: Vec<_> = (0..64_u32 * 64).map(|cell| (cell / 64, cell % 64)).collect();
        cells.sort_by_key(|&(x, z)| place(x << 10, z << 10));
        assert!(
            cells.windows(2).all(|pair| pair[0].0.abs_diff(pair[1].0) + pair[0].1.abs_diff(pair[1].1) == 1)
        );
    }
}
