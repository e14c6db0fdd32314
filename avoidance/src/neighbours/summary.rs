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
    pub fn of(row: &Row) -> Self {
        Self {
            most_neighbours: row.neighbours,
            top_speed: row.max_speed,
            common_layers: row.layers & row.mask,
            ranks: (if row.rank < 0.0 { FAR } else { row.rank }, row.rank),
            highest_bottom: row.bottom,
            lowest_top: row.top,
        }
    }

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
