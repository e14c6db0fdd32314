//! Finding the outlines near a place.

use std::ops::Range;

use glam::Vec2;
use wide::f32x4;

use crate::base::math::{hash32, max, min};
use crate::model::Obstacle;

/// The widest cell, in metres, unless most pieces are wider.
const WIDEST_CELL: f32 = 8.0;

/// A piece that covers more cells is looked at by every query.
const MOST_CELLS: f32 = 64.0;

/// A run of one outline's edges.
#[derive(Clone, Copy, Default)]
struct Piece {
    low: Vec2,
    high: Vec2,
    /// Of the obstacle.
    row: u32,
}

/// A grid whose cells share the buckets of a table.
#[derive(Clone, Default)]
pub(crate) struct OutlineIndex {
    origin: Vec2,
    cells_per_metre: f32,
    /// Bucket `n` has the pieces from `starts[n]` to `starts[n + 1]`.
    starts: Vec<u32>,
    /// The large pieces follow the others.
    large: Range<usize>,
    /// The pieces' lowest and highest x and z, with three empty boxes at the end, and their obstacles' rows.
    boxes: [Vec<f32>; 4],
    rows: Vec<u32>,
}

impl OutlineIndex {
    pub fn new(obstacles: &[Obstacle]) -> Self {
        let outlines = (0..).zip(obstacles).filter_map(|(row, obstacle)| Some((row, obstacle.as_outline()?)));
        let all = outlines.flat_map(|(row, outline)| {
            outline.edge_boxes().iter().map(move |&[low, high]| Piece { low, high, row })
        });
        let mut all: Vec<_> = all.collect();
        if all.is_empty() {
            return Self::default();
        }
        let (low, high) = all
            .iter()
            .fold((Vec2::MAX, Vec2::MIN), |(low, high), piece| (low.min(piece.low), high.max(piece.high)));
        let (spacing, middle) = (((high - low).element_product() / all.len() as f32).sqrt(), all.len() / 2);
        let extent = |piece: &Piece| (piece.high - piece.low).max_element();
        let usual = extent(all.select_nth_unstable_by(middle, |a, b| extent(a).total_cmp(&extent(b))).1);
        let cells_per_metre = 1.0 / max(min(spacing * 1.5, WIDEST_CELL), max(usual, 1e-3));
        let starts = vec![0; (all.len() * 4).next_power_of_two() + 1];
        let mut index = Self { origin: low, cells_per_metre, starts, ..Self::default() };

        let (mut placed, mut large) = (Vec::new(), Vec::new());
        for piece in all {
            if index.cell_count(piece.low, piece.high) > MOST_CELLS {
                large.push(piece);
            } else {
                index.for_buckets(piece.low, piece.high, |run| {
                    placed.extend(run.map(|bucket| (bucket, piece)))
                });
            }
        }
        placed.sort_unstable_by_key(|entry| entry.0);
        placed.iter().for_each(|entry| index.starts[entry.0 + 1] += 1);
        (1..index.starts.len()).for_each(|bucket| index.starts[bucket] += index.starts[bucket - 1]);
        index.large = placed.len()..placed.len() + large.len();
        let empty = Piece { low: Vec2::INFINITY, high: Vec2::NEG_INFINITY, row: 0 };
        for Piece { low, high, row } in placed.into_iter().map(|entry| entry.1).chain(large).chain([empty; 3])
        {
            index
                .boxes
                .iter_mut()
                .zip([low.x, low.y, high.x, high.y])
                .for_each(|(column, at)| column.push(at));
            index.rows.push(row);
        }
        index
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline]
    fn cell_count(&self, low: Vec2, high: Vec2) -> f32 {
        ((high - low) * self.cells_per_metre + 1.0).element_product()
    }

    /// Calls `visit` with runs of buckets. The cells of a column lie next to each other.
    #[inline(always)]
    fn for_buckets(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(Range<usize>)) {
        // Rounding toward zero keeps the order of points, and is quicker than rounding down.
        let cell = |corner: Vec2| {
            let cell = (corner - self.origin) * self.cells_per_metre;
            [cell.x as i32, cell.y as i32]
        };
        let (low, high) = (cell(low), cell(high));
        let (buckets, cells) = (self.starts.len() - 1, high[1].abs_diff(low[1]) as usize + 1);
        for x in low[0]..=high[0] {
            let first = hash32(x as u32).wrapping_add(low[1] as u32) as usize & (buckets - 1);
            visit(first..buckets.min(first + cells));
            if first + cells > buckets {
                visit(0..first.min(first + cells - buckets));
            }
        }
    }

    /// Adds to `rows`, in no fixed order and perhaps twice, the obstacle of each piece that touches a box and that
    /// `is_wanted`. That is given the lowest and highest x and z of four pieces.
    #[inline(always)]
    pub fn near(&self, low: Vec2, high: Vec2, is_wanted: impl Fn([f32x4; 4]) -> f32x4, rows: &mut Vec<u32>) {
        self.for_runs(
            low,
            high,
            #[inline(always)]
            |run| {
                // The pieces past the end of a run do no harm.
                for first in run.step_by(4) {
                    let (boxes, touches) = self.four(first, low, high);
                    let (bits, mut count, mut found) = ((touches & is_wanted(boxes)).to_bitmask(), 0, [0; 4]);
                    for (lane, &row) in self.rows[first..first + 4].iter().enumerate() {
                        found[count % 4] = row;
                        count += (bits >> lane & 1) as usize;
                    }
                    rows.extend_from_slice(&found);
                    rows.truncate(rows.len() - 4 + count);
                }
            },
        );
    }

    pub fn has_any(&self, low: Vec2, high: Vec2) -> bool {
        let mut is_found = false;
        self.for_runs(low, high, |run| {
            is_found = is_found || run.step_by(4).any(|first| self.four(first, low, high).1.any())
        });
        is_found
    }

    /// Four pieces, and whether each touches a box.
    #[inline(always)]
    fn four(&self, first: usize, low: Vec2, high: Vec2) -> ([f32x4; 4], f32x4) {
        let column = |column: usize| {
            f32x4::from_array(self.boxes[column][first..].first_chunk().copied().unwrap_or_default())
        };
        let boxes = [column(0), column(1), column(2), column(3)];
        let (low_x, low_z, high_x, high_z) =
            (f32x4::splat(low.x), f32x4::splat(low.y), f32x4::splat(high.x), f32x4::splat(high.y));
        let overlaps_in_x = boxes[0].simd_le(high_x) & boxes[2].simd_ge(low_x);
        (boxes, overlaps_in_x & boxes[1].simd_le(high_z) & boxes[3].simd_ge(low_z))
    }

    /// Calls `visit` with runs that between them hold each piece that touches a box.
    #[inline(always)]
    fn for_runs(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(Range<usize>)) {
        if self.cell_count(low, high) > self.large.start as f32 {
            return visit(0..self.large.end);
        }
        if !self.large.is_empty() {
            visit(self.large.clone());
        }
        self.for_buckets(
            low,
            high,
            #[inline(always)]
            |run| visit(self.starts[run.start] as usize..self.starts[run.end] as usize),
        );
    }
}
