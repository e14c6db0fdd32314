//! Each agent's deepest overlap, found without the crowd's own neighbour lists.

use glam::{Vec3, Vec3Swizzles};

use crate::body::Body;

/// Agents sorted into strips along x, one set of strips for each power of two in radius, so that
/// neither a giant nor a wide world makes the search quadratic.
#[derive(Default)]
pub struct OverlapSearch {
    classes: Vec<SizeClass>,
}

struct SizeClass {
    /// No member is wider than this radius.
    radius: f32,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    index: u32,
    position: Vec3,
    radius: f32,
    height: f32,
    flies: bool,
}

impl OverlapSearch {
    /// Calls `visit` with each body's index and its deepest overlap, as a share of the summed radii.
    pub fn for_each_deepest(&mut self, bodies: &[Body], mut visit: impl FnMut(usize, f32)) {
        self.sort(bodies);
        for entry in self.classes.iter().flat_map(|class| &class.entries) {
            let deepest = self.classes.iter().fold(0.0, |deepest, class| class.deepen(entry, deepest));
            visit(entry.index as usize, deepest);
        }
    }

    fn sort(&mut self, bodies: &[Body]) {
        for class in &mut self.classes {
            class.entries.clear();
        }
        for (index, &Body { position, radius, height, flies, .. }) in (0..).zip(bodies) {
            let fits = |class: &SizeClass| radius <= class.radius && radius >= class.radius / 2.0;
            let class = self.classes.iter().position(fits).unwrap_or_else(|| {
                self.classes.push(SizeClass { radius, entries: Vec::new() });
                self.classes.len() - 1
            });
            let class = &mut self.classes[class];
            let key = key(class.strip(position.z), position.x);
            class.entries.push(Entry { key, index, position, radius, height, flies });
        }
        for class in &mut self.classes {
            class.entries.sort_unstable_by_key(|entry| entry.key);
        }
    }
}

impl SizeClass {
    fn strip(&self, z: f32) -> i32 {
        (z / (4.0 * self.radius)).floor() as i32
    }

    /// The larger of `deepest` and the deepest overlap of `agent` with this class.
    fn deepen(&self, agent: &Entry, mut deepest: f32) -> f32 {
        let reach = agent.radius + self.radius;
        let last_strip = self.strip(agent.position.z + reach);
        let mut strip = self.strip(agent.position.z - reach);
        loop {
            let middle = key(strip, agent.position.x);
            let (left, right) = self.entries.split_at(self.entries.partition_point(|e| e.key < middle));
            deepest = sweep(agent, left.iter().rev(), strip, reach, deepest);
            deepest = sweep(agent, right.iter(), strip, reach, deepest);
            match right.first() {
                Some(next) if strip < last_strip => strip = strip_of(next.key).clamp(strip + 1, last_strip),
                _ => return deepest,
            }
        }
    }
}

/// Walks away from `agent` along one strip until nobody further on can overlap more deeply.
fn sweep<'a>(
    agent: &Entry,
    others: impl Iterator<Item = &'a Entry>,
    strip: i32,
    reach: f32,
    mut deepest: f32,
) -> f32 {
    for other in others {
        let apart = (other.position.x - agent.position.x).abs();
        if strip_of(other.key) != strip || apart >= reach * (1.0 - deepest) {
            break;
        }
        if other.index != agent.index {
            deepest = deepest.max(overlap(agent, other));
        }
    }
    deepest
}

/// Negative if the two are apart. Flyers and walkers pass each other by design and never overlap.
fn overlap(a: &Entry, b: &Entry) -> f32 {
    let offset = b.position - a.position;
    let distance = match (a.flies, b.flies) {
        (true, true) => offset.length(),
        (false, false) if offset.y < a.height && -offset.y < b.height => offset.xz().length(),
        _ => f32::INFINITY,
    };
    1.0 - distance / (a.radius + b.radius)
}

/// Orders by strip, then by x.
fn key(strip: i32, x: f32) -> u64 {
    let bits = x.to_bits();
    let ordered_x = if x.is_sign_negative() { !bits } else { bits | 1 << 31 };
    u64::from(strip as u32 ^ 1 << 31) << 32 | u64::from(ordered_x)
}

fn strip_of(key: u64) -> i32 {
    ((key >> 32) as u32 ^ 1 << 31) as i32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn equals_brute_force_with_mixed_sizes_floors_and_flyers() {
        let mut random = Random::keyed(&[1]);
        let bodies: Vec<Body> = (0..900)
            .map(|id| Body {
                position: Vec3::new(
                    random.between(-20.0, 20.0),
                    random.between(0.0, 4.0),
                    random.between(-20.0, 20.0),
                ),
                radius: if id % 300 == 7 { 6.0 } else { random.between(0.1, 0.7) },
                height: 2.0,
                flies: id % 5 == 0,
                ..Body::default()
            })
            .collect();
        let mut overlapping = 0;
        OverlapSearch::default().for_each_deepest(&bodies, |index, found| {
            let a = bodies[index];
            let others = bodies.iter().enumerate().filter(|&(other, b)| other != index && a.flies == b.flies);
            let expected = others
                .map(|(_, b)| (b.position - a.position, a.radius + b.radius))
                .filter(|(offset, _)| a.flies || offset.y.abs() < 2.0)
                .map(|(offset, radii)| {
                    1.0 - if a.flies { offset } else { offset.with_y(0.0) }.length() / radii
                })
                .fold(0.0, f32::max);
            assert!((found - expected).abs() < 1e-6, "agent {index}: {found} against {expected}");
            overlapping += usize::from(found > 0.0);
        });
        assert!(overlapping > 300);
    }
}
