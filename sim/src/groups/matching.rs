//! Who takes which slot. The least sum of squared distances keeps a formation's order, so that no two ways cross.

use glam::Vec2;

/// How far apart in the order of the halving two can be and still be tried for a swap, and how often all are tried.
const WINDOW: usize = 48;
const PASSES: usize = 8;

/// Whether two would be nearer to each other's slots, by the squared distances, by more than `margin` square metres.
pub(super) fn should_swap(offset: Vec2, slot_offset: Vec2, margin: f32) -> bool {
    offset.dot(slot_offset) < -margin
}

/// For each of `positions`, the index of its slot. Each takes the slot of one in its own class.
pub(super) fn assign(positions: &[Vec2], slots: &[Vec2], classes: &[u32]) -> Vec<usize> {
    let mut members: Vec<_> = (0..positions.len()).collect();
    members.sort_by_key(|&member| classes[member]);
    let mut assigned = vec![0; positions.len()];
    for members in members.chunk_by_mut(|&a, &b| classes[a] == classes[b]) {
        let mut taken = members.to_vec();
        halve(members, &mut taken, positions, slots);
        for _ in 0..PASSES {
            let mut has_swapped = false;
            for first in 0..members.len() {
                for second in first + 1..members.len().min(first + WINDOW) {
                    let offset = positions[members[first]] - positions[members[second]];
                    if should_swap(offset, slots[taken[first]] - slots[taken[second]], 1e-4) {
                        taken.swap(first, second);
                        has_swapped = true;
                    }
                }
            }
            if !has_swapped {
                break;
            }
        }
        members.iter().zip(taken).for_each(|(&member, slot)| assigned[member] = slot);
    }
    assigned
}

/// Sorts both lists alike, by halving them again and again across the longer side of the slots.
fn halve(members: &mut [usize], taken: &mut [usize], positions: &[Vec2], slots: &[Vec2]) {
    if members.len() < 2 {
        return;
    }
    let (low, high) = taken
        .iter()
        .fold((Vec2::MAX, Vec2::MIN), |(low, high), &slot| (low.min(slots[slot]), high.max(slots[slot])));
    let axis = usize::from(high.y - low.y > high.x - low.x);
    taken.sort_by(|&a, &b| slots[a][axis].total_cmp(&slots[b][axis]));
    members.sort_by(|&a, &b| positions[a][axis].total_cmp(&positions[b][axis]));
    // Between two ranks if it can, as a cut through one would part it at random.
    let is_between =
        |&cut: &usize| slots[taken[cut]][axis] - slots[taken[cut - 1]][axis] > (high - low)[axis] * 1e-3;
    let (len, quarter) = (taken.len(), taken.len().div_ceil(4));
    let cut = (quarter..=len - quarter)
        .filter(is_between)
        .min_by_key(|cut| cut.abs_diff(len / 2))
        .unwrap_or(len / 2);
    let (members, taken) = (members.split_at_mut(cut), taken.split_at_mut(cut));
    halve(members.0, taken.0, positions, slots);
    halve(members.1, taken.1, positions, slots);
}
