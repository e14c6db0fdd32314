//! A run kept within a fixed size, by keeping fewer of its ticks as it grows.

use crate::body::Body;
use crate::scene::Bounds;

/// The agents at one tick, in order of id.
pub struct Frame<T = ()> {
    /// Steps taken before it.
    pub tick: u64,
    /// The agents that are shown.
    pub bodies: Vec<Body>,
    /// Whatever else its user keeps.
    pub extra: T,
}

/// Evenly spaced frames from the start of a run, and its last one.
pub struct Recording<T = ()> {
    /// In order of time.
    pub frames: Vec<Frame<T>>,
    costs: Vec<usize>,
    budget: usize,
    stride: u64,
}

impl<T> Recording<T> {
    /// A recording whose frames cost at most `budget` together, unless two alone cost more.
    pub fn new(budget: usize) -> Self {
        Self { frames: Vec::new(), costs: Vec::new(), budget, stride: 1 }
    }

    /// Whether `tick` is one of those being kept.
    pub fn wants(&self, tick: u64) -> bool {
        self.frames.first().is_none_or(|first| (tick - first.tick).is_multiple_of(self.stride))
    }

    /// Adds a wanted frame, or the run's last.
    pub fn push(&mut self, frame: Frame<T>, cost: usize) {
        self.frames.push(frame);
        self.costs.push(cost);
        while self.frames.len() > 2 && self.costs.iter().sum::<usize>() > self.budget {
            self.stride *= 2;
            halve(&mut self.frames);
            halve(&mut self.costs);
        }
    }

    /// The box round every recorded position.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.frames.iter().flat_map(|frame| &frame.bodies).map(|body| body.position))
    }
}

/// Drops every other item, but never the first or the last.
fn halve<T>(items: &mut Vec<T>) {
    let (count, mut seen) = (items.len(), 0);
    items.retain(|_| {
        seen += 1;
        seen % 2 == 1 || seen == count
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_ends_and_stays_within_the_budget() {
        let mut recording = Recording::new(10);
        for tick in 0..=1000 {
            if recording.wants(tick) || tick == 1000 {
                recording.push(Frame { tick, bodies: Vec::new(), extra: () }, 1);
            }
        }
        let ticks: Vec<u64> = recording.frames.iter().map(|frame| frame.tick).collect();
        assert_eq!(ticks, [0, 128, 256, 384, 512, 640, 768, 896, 1000]);
    }
}
