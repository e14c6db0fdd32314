//! Queries that look at every agent until building an index pays, with the same results either way.

use std::collections::BinaryHeap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec3;
use throng_avoidance::Simd;
use throng_avoidance::internal::PointGrid;

use super::probe::{Ball, Probe};
use super::tree::{Leaf, Tree};
use crate::agents::Agents;
use crate::base::math::max;
use crate::base::profiler::zone;

/// Building the tree costs about as much as looking at every agent this often.
const SCANS: u32 = 6;

#[derive(Default)]
pub(crate) struct Spatial {
    tree: OnceLock<Tree>,
    /// Quicker than the tree for all within a distance, but a bunched crowd has none.
    grid: OnceLock<Option<PointGrid>>,
    scans: AtomicU32,
    body_reach: OnceLock<f32>,
}

fn all_leaves(agents: &Agents) -> impl Iterator<Item = Leaf> {
    let leaf = |first: usize| {
        Leaf::new(agents, (agents.len() - first).min(Leaf::SIZE), |lane| (first + lane) as u32)
    };
    (0..agents.len()).step_by(Leaf::SIZE).map(leaf)
}

impl Spatial {
    /// To be called whenever a row, a position, a size or a tag changes.
    #[inline]
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    pub fn tree(&self, agents: &Agents) -> &Tree {
        self.tree.get_or_init(|| {
            zone!("spatial index");
            Tree::new(agents)
        })
    }

    pub fn grid(&self, agents: &Agents) -> Option<&PointGrid> {
        let build = || {
            zone!("spatial grid");
            PointGrid::new(&agents.positions)
        };
        self.grid.get_or_init(build).as_ref()
    }

    #[inline]
    fn has_scanned_enough(&self) -> bool {
        self.scans.load(Ordering::Relaxed) >= SCANS
    }

    #[inline]
    fn tree_if_it_pays(&self, agents: &Agents) -> Option<&Tree> {
        if self.tree.get().is_some() || self.has_scanned_enough() {
            return Some(self.tree(agents));
        }
        self.scans.fetch_add(1, Ordering::Relaxed);
        None
    }

    /// As [`rows`](Self::rows), for a ball round `centre`.
    #[inline]
    pub fn rows_near(
        &self,
        agents: &Agents,
        simd: Simd,
        centre: Vec3,
        distance: f32,
        tags: Option<u32>,
    ) -> Vec<u32> {
        let ball = Ball::new(centre, distance);
        let suits_grid = tags.is_none() && ball.squared >= 0.0 && self.has_scanned_enough();
        match suits_grid.then(|| self.grid(agents)).flatten() {
            Some(grid) => grid.within(simd, centre, ball.squared),
            None => self.rows(agents, &ball, tags),
        }
    }

    /// No part of any body is further than this many metres from its position, along an axis.
    pub fn body_reach(&self, agents: &Agents) -> f32 {
        *self.body_reach.get_or_init(|| {
            let reaches = agents.bodies.iter().map(|body| {
                let settings = &agents.profiles.get(body.profile()).settings;
                body.radius() + settings.height + settings.base_offset.abs()
            });
            reaches.fold(0.0, max)
        })
    }

    /// The rows whose positions `probe` holds, in order.
    #[inline]
    pub fn rows(&self, agents: &Agents, probe: &impl Probe, tags: Option<u32>) -> Vec<u32> {
        let mut rows = Vec::with_capacity(64);
        let mut take = |leaf: &Leaf| pick(&mut rows, &leaf.rows, leaf.held_by(probe, tags));
        match self.tree_if_it_pays(agents) {
            Some(tree) => tree.visit(probe, tags, &mut take),
            None => all_leaves(agents).for_each(|leaf| take(&leaf)),
        }
        rows.sort_unstable();
        rows
    }

    /// Fills `best` with the nearest `count` rows in `ball`, `except` one, each after the bits of its squared distance.
    pub fn nearest(
        &self,
        agents: &Agents,
        mut ball: Ball,
        tags: Option<u32>,
        except: Option<u32>,
        count: usize,
        best: &mut Vec<(u32, u32)>,
    ) {
        best.clear();
        let mut heap = BinaryHeap::from(std::mem::take(best));
        let mut offer = |leaf: &Leaf, ball: &mut Ball| leaf.offer(ball, tags, except, count, &mut heap);
        match self.tree_if_it_pays(agents) {
            _ if count == 0 => {}
            Some(tree) => tree.visit_nearest(&mut ball, tags, &mut offer),
            None => all_leaves(agents).for_each(|leaf| offer(&leaf, &mut ball)),
        }
        *best = heap.into_sorted_vec();
    }

    pub fn memory_bytes(&self) -> usize {
        self.tree.get().map_or(0, Tree::memory_bytes)
            + self.grid.get().and_then(Option::as_ref).map_or(0, PointGrid::memory_bytes)
    }
}

/// Appends those of `eight` that have their bit, with no branch on each.
#[inline(always)]
pub(crate) fn pick<T: Copy>(out: &mut Vec<T>, eight: &[T; 8], bits: u32) {
    /// For each set of bits: their lanes, and how many they are.
    static LANES: [([u8; 8], u8); 256] = {
        let (mut all, mut entry) = ([([0; 8], 0); 256], 0);
        while entry < 256 * 8 {
            let (lanes, count) = &mut all[entry / 8];
            if (entry / 8) >> (entry % 8) & 1 == 1 {
                lanes[*count as usize] = (entry % 8) as u8;
                *count += 1;
            }
            entry += 1;
        }
        all
    };
    let ((lanes, count), len) = (&LANES[bits as usize % 256], out.len());
    out.extend_from_slice(&lanes.map(|lane| eight[usize::from(lane) % 8]));
    out.truncate(len + usize::from(*count));
}
