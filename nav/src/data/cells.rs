//! A grid that finds the polygons or triangles near a point of one tile.

use std::ops::RangeInclusive;

use glam::Vec2;

use crate::Bounds;
use crate::math::flat;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    origin: Vec2,
    per_metre: Vec2,
    side: usize,
    /// Where each cell's items start, and then where the last ends.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Cells {
    /// A grid over `extent`. Whatever lies outside belongs to the nearest cell.
    pub fn new(extent: Bounds, boxes: &[Bounds]) -> Self {
        if boxes.is_empty() || extent.is_empty() {
            return Self::default();
        }
        let size = flat(extent.max - extent.min).max(Vec2::splat(1e-3));
        let mut grid =
            Self { origin: flat(extent.min), side: (2 * boxes.len()).isqrt().min(128), ..Self::default() };
        // Long or stacked items would fill a fine grid many times over.
        loop {
            grid.per_metre = grid.side as f32 / size;
            let cells = |bounds: &Bounds| {
                let (columns, rows) = grid.span(flat(bounds.min), flat(bounds.max));
                columns.count() * rows.count()
            };
            if grid.side == 1 || boxes.iter().map(cells).sum::<usize>() <= 32 * boxes.len() {
                break;
            }
            grid.side /= 2;
        }
        let mut entries: Vec<(u32, u32)> = Vec::new();
        for (item, bounds) in (0..).zip(boxes) {
            let (columns, rows) = grid.span(flat(bounds.min), flat(bounds.max));
            for row in rows {
                entries.extend(columns.clone().map(|column| ((row * grid.side + column) as u32, item)));
            }
        }
        entries.sort_unstable();
        let cells = 0..=(grid.side * grid.side) as u32;
        grid.starts = cells.map(|cell| entries.partition_point(|entry| entry.0 < cell) as u32).collect();
        grid.items = entries.into_iter().map(|(_, item)| item).collect();
        grid
    }

    /// The column and the row.
    #[inline(always)]
    fn cell(&self, point: Vec2) -> [usize; 2] {
        let at = (point - self.origin) * self.per_metre;
        let along = |at: f32| (at as u32 as usize).min(self.side.saturating_sub(1));
        [along(at.x), along(at.y)]
    }

    #[inline]
    fn span(&self, low: Vec2, high: Vec2) -> (RangeInclusive<usize>, RangeInclusive<usize>) {
        let (low, high) = (self.cell(low), self.cell(high));
        (low[0]..=high[0], low[1]..=high[1])
    }

    /// The items that may touch a rectangle, some of them more than once.
    #[inline]
    pub fn within(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = usize> {
        let (columns, rows) = self.span(low, high);
        let (first, last) = columns.into_inner();
        rows.filter(|_| self.side > 0).flat_map(move |row| {
            let (start, end) =
                (self.starts[row * self.side + first], self.starts[row * self.side + last + 1]);
            self.items[start as usize..end as usize].iter().map(|&item| item as usize)
        })
    }

    #[inline]
    pub fn at(&self, point: Vec2) -> &[u32] {
        let [column, row] = self.cell(point);
        let cell = row * self.side + column;
        self.starts.get(cell..cell + 2).map_or(&[], |ends| &self.items[ends[0] as usize..ends[1] as usize])
    }
}
