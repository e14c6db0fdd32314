use crate::lanes::Lanes;
use crate::records::{FAR, Kind};

/// Which tests the search can leave out among some agents, because nobody would fail them.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub most_neighbours: u32,
    pub top_speed: f32,
    pub largest_radius: f32,
    pub smallest_radius: f32,
    common_layers: u32,
    /// The least rank of a movable agent, and the greatest of any.
    ranks: (u32, u32),
    pub(super) highest_bottom: f32,
    pub(super) lowest_top: f32,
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
        largest_radius: 0.0,
        smallest_radius: FAR,
        common_layers: u32::MAX,
        ranks: (u32::MAX, 0),
        highest_bottom: -FAR,
        lowest_top: FAR,
    };

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn include(&mut self, kind: &Kind) {
        self.most_neighbours = self.most_neighbours.max(kind.neighbours);
        self.common_layers &= kind.layers & kind.mask;
        let movable_rank = if kind.rank == 0 { u32::MAX } else { kind.rank };
        self.ranks = (self.ranks.0.min(movable_rank), self.ranks.1.max(kind.rank));
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn merged(self, other: Self) -> Self {
        Self {
            most_neighbours: self.most_neighbours.max(other.most_neighbours),
            top_speed: Lanes::max(other.top_speed, self.top_speed),
            largest_radius: Lanes::max(other.largest_radius, self.largest_radius),
            smallest_radius: Lanes::min(other.smallest_radius, self.smallest_radius),
            common_layers: self.common_layers & other.common_layers,
            ranks: (self.ranks.0.min(other.ranks.0), self.ranks.1.max(other.ranks.1)),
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
