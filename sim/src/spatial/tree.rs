//! A tree of boxes over the agents' positions, with eight children to a node.

use std::collections::BinaryHeap;

use glam::Vec3;
use wide::f32x8;

use super::curve;
use super::probe::{Ball, Eight, Probe};
use crate::agents::Agents;
use crate::base::math::max;
use crate::model::AgentId;

/// A bit for each of eight that has one of `wanted`, or for all without that.
#[inline(always)]
fn tagged(tags: &[u32; 8], wanted: Option<u32>) -> u32 {
    wanted.map_or(0xff, |wanted| {
        tags.iter().rev().fold(0, |bits, tags| bits << 1 | u32::from(tags & wanted != 0))
    })
}

#[inline(always)]
fn lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % 8)?;
        bits &= bits - 1;
        Some(lane)
    })
}

/// Up to eight agents. Spare lanes repeat the last.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    points: Eight,
    pub ids: [AgentId; 8],
    pub rows: [u32; 8],
    tags: [u32; 8],
    filled: u32,
}

impl Leaf {
    /// The most agents in one.
    pub const SIZE: usize = 8;

    #[inline(always)]
    pub(super) fn new(agents: &Agents, count: usize, row: impl Fn(usize) -> u32) -> Self {
        let rows: [u32; 8] = std::array::from_fn(|lane| row(lane.min(count - 1)));
        let (positions, ids) =
            (rows.map(|row| agents.positions[row as usize]), rows.map(|row| agents.ids[row as usize]));
        let points = [0, 1, 2].map(|axis| f32x8::from(positions.map(|position| position[axis])));
        Self { points, ids, rows, tags: ids.map(|id| agents.labels.tags(id)), filled: (1 << count) - 1 }
    }

    /// A bit for each agent that has one of `tags`, or for all without that.
    #[inline(always)]
    pub fn with(&self, tags: Option<u32>) -> u32 {
        self.filled & tagged(&self.tags, tags)
    }

    #[inline(always)]
    pub fn held_by(&self, probe: &impl Probe, tags: Option<u32>) -> u32 {
        probe.holds(&self.points) & self.with(tags)
    }

    #[inline(always)]
    pub fn position(&self, lane: usize) -> Vec3 {
        self.points.map(|axis| axis.as_array()[lane]).into()
    }

    pub fn bounds(&self) -> (Vec3, Vec3) {
        bounds(&self.points, &self.points)
    }

    /// Offers its agents to `best`, which holds the nearest `count` by their squared distances and rows.
    #[inline]
    pub(super) fn offer(
        &self,
        ball: &mut Ball,
        tags: Option<u32>,
        except: Option<u32>,
        count: usize,
        best: &mut BinaryHeap<(u32, u32)>,
    ) {
        let squares = ball.squares_to_points(&self.points).to_array();
        for lane in lanes(self.held_by(ball, tags)).filter(|&lane| Some(self.rows[lane]) != except) {
            let entry = (squares[lane].to_bits(), self.rows[lane]);
            if best.len() < count {
                best.push(entry);
            } else if let Some(mut furthest) = best.peek_mut().filter(|furthest| entry < **furthest) {
                *furthest = entry;
            }
        }
        if let Some(furthest) = best.peek().filter(|_| best.len() == count) {
            ball.squared = f32::from_bits(furthest.0);
        }
    }
}

#[inline(always)]
fn bounds(low: &Eight, high: &Eight) -> (Vec3, Vec3) {
    let least = low.map(|axis| axis.to_array().into_iter().fold(f32::MAX, crate::base::math::min));
    (least.into(), high.map(|axis| axis.to_array().into_iter().fold(f32::MIN, max)).into())
}

/// The boxes of up to eight children, and all the tags in each.
#[derive(Clone, Copy)]
struct Node {
    low: Eight,
    high: Eight,
    tags: [u32; 8],
    filled: u32,
}

impl Node {
    fn over<T>(children: &[T], describe: impl Fn(&T) -> ((Vec3, Vec3), &[u32; 8])) -> Self {
        let boxes: [_; 8] = std::array::from_fn(|lane| describe(&children[lane.min(children.len() - 1)]));
        Self {
            low: [0, 1, 2].map(|axis| boxes.map(|((low, _), _)| low[axis]).into()),
            high: [0, 1, 2].map(|axis| boxes.map(|((_, high), _)| high[axis]).into()),
            tags: boxes.map(|(_, tags)| tags.iter().fold(0, |all, tags| all | tags)),
            filled: (1 << children.len()) - 1,
        }
    }

    #[inline(always)]
    fn touched_by(&self, probe: &impl Probe, tags: Option<u32>) -> u32 {
        probe.touches(&self.low, &self.high) & self.filled & tagged(&self.tags, tags)
    }
}

pub(crate) struct Tree {
    pub leaves: Vec<Leaf>,
    /// From the parents of the leaves up to the root. The children of a node are those from eight times its index.
    levels: Vec<Vec<Node>>,
}

impl Tree {
    pub(super) fn new(agents: &Agents) -> Self {
        let order = curve::sorted(&agents.positions);
        let leaves: Vec<_> =
            order.chunks(8).map(|keys| Leaf::new(agents, keys.len(), |lane| keys[lane] as u32)).collect();
        let mut levels: Vec<Vec<_>> = vec![
            leaves.chunks(8).map(|leaves| Node::over(leaves, |leaf| (leaf.bounds(), &leaf.tags))).collect(),
        ];
        while let Some(below) = levels.last().filter(|level| level.len() > 1) {
            levels.push(
                below
                    .chunks(8)
                    .map(|nodes| Node::over(nodes, |node| (bounds(&node.low, &node.high), &node.tags)))
                    .collect(),
            );
        }
        Self { leaves, levels }
    }

    /// Calls `visit` with each leaf whose box `probe` touches and that has one of `tags`.
    #[inline(always)]
    pub fn visit<'a>(&'a self, probe: &impl Probe, tags: Option<u32>, visit: &mut impl FnMut(&'a Leaf)) {
        if !self.leaves.is_empty() {
            self.descend(self.levels.len() - 1, 0, probe, tags, visit);
        }
    }

    fn descend<'a>(
        &'a self,
        level: usize,
        index: usize,
        probe: &impl Probe,
        tags: Option<u32>,
        visit: &mut impl FnMut(&'a Leaf),
    ) {
        for child in lanes(self.levels[level][index].touched_by(probe, tags)).map(|lane| index * 8 + lane) {
            if level == 0 {
                visit(&self.leaves[child])
            } else {
                self.descend(level - 1, child, probe, tags, visit)
            }
        }
    }

    /// The same, with nearer leaves first, for a `visit` that may shrink `ball`.
    pub(super) fn visit_nearest(
        &self,
        ball: &mut Ball,
        tags: Option<u32>,
        visit: &mut impl FnMut(&Leaf, &mut Ball),
    ) {
        if !self.leaves.is_empty() {
            self.descend_nearest(self.levels.len() - 1, 0, ball, tags, visit);
        }
    }

    fn descend_nearest(
        &self,
        level: usize,
        index: usize,
        ball: &mut Ball,
        tags: Option<u32>,
        visit: &mut impl FnMut(&Leaf, &mut Ball),
    ) {
        let node = &self.levels[level][index];
        let (squares, mut left) =
            (ball.squares_to_boxes(&node.low, &node.high).to_array(), node.touched_by(ball, tags));
        while let Some(lane) = lanes(left)
            .min_by_key(|&lane| squares[lane].to_bits())
            .filter(|&lane| squares[lane] <= ball.squared)
        {
            left &= !(1 << lane);
            if level == 0 {
                visit(&self.leaves[index * 8 + lane], ball);
            } else {
                self.descend_nearest(level - 1, index * 8 + lane, ball, tags, visit);
            }
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.leaves.capacity() * size_of::<Leaf>()
            + self.levels.iter().map(Vec::capacity).sum::<usize>() * size_of::<Node>()
    }
}
