//! Finding the outlines near a place.

use std::ops::Range;

use glam::Vec2;

use crate::base::math::{hash32, max, min};
use crate::model::Obstacle;

/// The widest cell, in metres, unless most pieces are wider.
const WIDEST_CELL: f32 = 8.0;

/// A piece that covers more cells is looked at by every query.
const MOST_CELLS: f32 = 64.0;

/// A run of one outline's edges.
#[derive(Clone, Copy, Default)]
pub(crate) struct Piece {
    pub low: Vec2,
    pub high: Vec2,
    /// Of the obstacle.
    pub row: u32,
}

/// A grid whose cells share the buckets of a table.
#[derive(Clone, Default)]
pub(crate) struct OutlineIndex {
    origin: Vec2,
    cells_per_metre: f32,
    /// Bucket `n` has the pieces from `starts[n]` to `starts[n + 1]`.
    starts: Vec<u32>,
    pieces: Vec<Piece>,
    large: Vec<Piece>,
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

        let mut placed = Vec::new();
        for piece in all {
            if index.cell_count(piece.low, piece.high) > MOST_CELLS {
                index.large.push(piece);
            } else {
                index.for_buckets(piece.low, piece.high, |run| {
                    placed.extend(run.map(|bucket| (bucket, piece)))
                });
            }
        }
        placed.sort_unstable_by_key(|entry| entry.0);
        placed.iter().for_each(|entry| index.starts[entry.0 + 1] += 1);
        (1..index.starts.len()).for_each(|bucket| index.starts[bucket] += index.starts[bucket - 1]);
        Self { pieces: placed.into_iter().map(|entry| entry.1).collect(), ..index }
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline]
    fn cell_count(&self, low: Vec2, high: Vec2) -> f32 {
        ((high - low) * self.cells_per_metre + 1.0).element_product()
    }

    /// Calls `visit` with runs of buckets. The cells of a column lie next to each other.
    #[inline]
    fn for_buckets(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(Range<usize>)) {
        // Rounding toward zero keeps the order of points, and is quicker than rounding down.
        let [low, high] = [low, high]
            .map(|corner| ((corner - self.origin) * self.cells_per_metre).to_array().map(|cell| cell as i32));
        let (buckets, cells) = (self.starts.len() - 1, high[1].abs_diff(low[1]) as usize + 1);
        for x in low[0]..=high[0] {
            let first = hash32(x as u32).wrapping_add(low[1] as u32) as usize & (buckets - 1);
            visit(first..buckets.min(first + cells));
            if first + cells > buckets {
                visit(0..first.min(first + cells - buckets));
            }
        }
    }

    /// Calls `visit`, in no fixed order and perhaps twice, with each piece that touches a box.
    #[inline]
    pub fn near(&self, low: Vec2, high: Vec2, mut visit: impl FnMut(&Piece)) {
        let mut look_at = |pieces: &[Piece]| {
            pieces
                .iter()
                .filter(|piece| (piece.low.cmple(high) & piece.high.cmpge(low)).all())
                .for_each(&mut visit)
        };
        look_at(&self.large);
        if self.cell_count(low, high) > self.pieces.len() as f32 {
            look_at(&self.pieces);
        } else {
            self.for_buckets(low, high, |run| {
                look_at(&self.pieces[self.starts[run.start] as usize..self.starts[run.end] as usize])
            });
        }
    }
}
