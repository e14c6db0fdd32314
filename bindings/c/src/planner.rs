//! Who searches for routes, and the limits that they meet.

use throng::{Planner, PlannerLimit};

use crate::error::Outcome;
use crate::values::choose;

/// Throng's own search, which has no limits.
pub const THRONG_PLANNER_THRONG: u32 = 0;
/// Detour's `findPath`, on the same tiles.
pub const THRONG_PLANNER_DETOUR: u32 = 1;

/// The search met no limit of its planner.
pub const THRONG_PLANNER_LIMIT_NONE: u32 = 0;
/// It needed more than Detour's 65,535 nodes.
pub const THRONG_PLANNER_LIMIT_NODE_POOL: u32 = 1;
/// A tile is too large for Detour, which leaves it out.
pub const THRONG_PLANNER_LIMIT_TILE_SIZE: u32 = 2;
/// The links have more than 32 different costs, and one was rounded up.
pub const THRONG_PLANNER_LIMIT_LINK_COST: u32 = 3;
/// The only way leads through a gap between tiles that is too narrow for Detour.
pub const THRONG_PLANNER_LIMIT_NARROW_GAP: u32 = 4;
/// A limit that has no constant of its own.
pub const THRONG_PLANNER_LIMIT_OTHER: u32 = 255;

pub fn read_planner(planner: u32) -> Outcome<Planner> {
    choose(
        "planner",
        planner,
        &[(THRONG_PLANNER_THRONG, Planner::Throng), (THRONG_PLANNER_DETOUR, Planner::Detour)],
    )
}

pub fn planner_limit(limit: Option<PlannerLimit>) -> u32 {
    match limit {
        None => THRONG_PLANNER_LIMIT_NONE,
        Some(PlannerLimit::NodePool) => THRONG_PLANNER_LIMIT_NODE_POOL,
        Some(PlannerLimit::TileSize { .. }) => THRONG_PLANNER_LIMIT_TILE_SIZE,
        Some(PlannerLimit::LinkCost { .. }) => THRONG_PLANNER_LIMIT_LINK_COST,
        Some(PlannerLimit::NarrowGap) => THRONG_PLANNER_LIMIT_NARROW_GAP,
        Some(_) => THRONG_PLANNER_LIMIT_OTHER,
    }
}
