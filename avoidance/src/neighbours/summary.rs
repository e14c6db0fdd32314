use wide::f32x4;

use super::boxes::Bounds;
use crate::lanes::Lanes;
use crate::row::{FAR, Row};

/// Which tests the search can leave out, because nobody would fail them.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub most_neighbours: u32,
    pub top_speed: f32,
    common_layers: u32,
    ranks: (f32, f32),
    highest_bottom: f32,
    lowest_top: f32,
}

impl Default for Summary {
    fn default() -> Self {
        Self::NOBODY
    }
}

impl Summary {
    pub const NOBODY: Self = Self {
        most_neighbours: 0,
        top_speed: 0.0,
        common_layers: u32::MAX,
        ranks: (FAR, -FAR),
        highest_bottom: -FAR,
        lowest_top: FAR,
    };

    #[inline(always)]
    pub fn merged(self, other: Self) -> Self {
        Self {
            most_neighbours: self.most_neighbours.max(other.most_neighbours),
            top_speed: Lanes::max(other.top_speed, self.top_speed),
            common_layers: self.common_layers & other.common_layers,
            ranks: (Lanes::min(other.ranks.0, self.ranks.0), Lanes::max(other.ranks.1, self.ranks.1)),
            highest_bottom: Lanes::max(other.highest_bottom, self.highest_bottom),
            lowest_top: Lanes::min(other.lowest_top, self.lowest_top),
        }
    }

    pub fn layers_matter(&self) -> bool {
        self.common_layers == 0
    }

    pub fn ranks_matter(&self) -> bool {
        self.ranks.0 < self.ranks.1
    }

    pub fn heights_matter(&self) -> bool {
        self.highest_bottom >= self.lowest_top
    }
}

/// A leaf's bounds and summary while it is being loaded, four values to an operation.
pub(super) struct Extremes {
    /// x, y, bottom, top.
    place: [f32x4; 2],
    /// The radius, the top speed, the rank, and the negated rank of a movable agent.
    greatest: f32x4,
    most_neighbours: u32,
    lowest_key: u32,
    common_layers: u32,
}

impl Extremes {
    pub const NOBODY: Self = Self {
        place: [f32x4::from_array([FAR; 4]), f32x4::from_array([-FAR; 4])],
        greatest: f32x4::from_array([0.0, 0.0, -FAR, -FAR]),
        most_neighbours: 0,
        lowest_key: Bounds::EMPTY.lowest_key,
        common_layers: u32::MAX,
    };

    #[inline(always)]
    pub fn include(&mut self, row: &Row) {
        let place = f32x4::from_array([row.x, row.y, row.bottom, row.top]);
        self.place = [place.fast_min(self.place[0]), place.fast_max(self.place[1])];
        let movable_rank = if row.rank < 0.0 { FAR } else { row.rank };
        self.greatest =
            f32x4::from_array([row.radius, row.max_speed, row.rank, -movable_rank]).fast_max(self.greatest);
        self.most_neighbours = self.most_neighbours.max(row.neighbours);
        self.lowest_key = self.lowest_key.min(row.key);
        self.common_layers &= row.layers & row.mask;
    }

    #[inline(always)]
    pub fn finish(self) -> (Bounds, Summary) {
        let Self { most_neighbours, lowest_key, common_layers, .. } = self;
        let [[left, near, bottom, lowest_top], [right, far, highest_bottom, top]] =
            self.place.map(f32x4::to_array);
        let [largest_radius, top_speed, last_rank, first_rank] = self.greatest.to_array();
        (
            Bounds { min: [left, near, bottom], max: [right, far, top], largest_radius, lowest_key },
            Summary {
                most_neighbours,
                top_speed,
                common_layers,
                ranks: (-first_rank, last_rank),
                highest_bottom,
                lowest_top,
            },
        )
    }
}
