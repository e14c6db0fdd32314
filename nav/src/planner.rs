//! Who finds routes, and where a planner's powers end.

use std::fmt;
use std::str::FromStr;

use crate::error::{InvalidValue, require};
use crate::ids::{LinkId, SurfaceId};

/// The search that finds a route. Both search the same polygons and links, under the same filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Planner {
    /// This crate's own search. It has no [`PlannerLimit`].
    #[default]
    Throng,
    /// Detour's `findPath`, for tools that must agree with a game that uses Detour.
    Detour,
}

impl Planner {
    /// `"throng"` or `"detour"`, which [`str::parse`] reads back.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Throng => "throng",
            Self::Detour => "detour",
        }
    }
}

impl fmt::Display for Planner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Planner {
    type Err = InvalidValue;

    /// Reads a [`name`](Self::name), in either case.
    fn from_str(name: &str) -> Result<Self, InvalidValue> {
        let known =
            [Self::Throng, Self::Detour].into_iter().find(|known| known.name().eq_ignore_ascii_case(name));
        require(known.is_some(), "planner", name, "throng or detour").map(|()| known.unwrap_or_default())
    }
}

/// Something that a planner cannot do. Its text says what, and what helps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PlannerLimit {
    /// The search needed more than the 65,535 nodes of Detour's largest pool.
    NodePool,
    /// A tile has more polygons, vertices or ways onto links than Detour can number, and is left out.
    #[non_exhaustive]
    TileSize {
        /// The surface of the tile.
        surface: SurfaceId,
        /// Its column and row.
        cell: [i32; 2],
    },
    /// The links have more than the 32 different [costs](crate::NavMeshLink::cost) that Detour has
    /// room for, and one is searched at the next higher of those.
    #[non_exhaustive]
    LinkCost {
        /// The link whose cost is raised.
        link: LinkId,
    },
    /// Every way to the target crosses from one tile into the next through an opening of less than
    /// 2 cm, which Detour takes for a wall.
    NarrowGap,
}

impl fmt::Display for PlannerLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NodePool => formatter
                .write_str("Detour ran out of its 65,535 search nodes; the throng planner has no such limit"),
            Self::TileSize { cell, .. } => {
                write!(
                    formatter,
                    "tile {cell:?} is too large for Detour, which leaves it out; lower tile_size"
                )
            }
            Self::NarrowGap => formatter.write_str(
                "Detour passes no opening of under 2 cm between two tiles; widen it, or change tile_size",
            ),
            Self::LinkCost { link } => write!(
                formatter,
                "Detour has room for 32 different link costs, and rounds up that of link {}",
                link.to_bits()
            ),
        }
    }
}
