//! Routes: lists of the corners on the way from one point to another.

mod cone;
mod field;
mod frontier;
mod funnel;
mod landmarks;
mod path;
mod search;
mod short_cuts;
mod target;
mod toll_field;

use glam::{Vec2, Vec3};

pub use self::field::{FieldSearch, GoalField};
pub(crate) use self::landmarks::Landmarks;
pub use self::path::NavMeshPath;
pub use self::search::RouteSearch;
pub(crate) use self::short_cuts::ShortCut;
pub use self::toll_field::{TollField, TollGround};
use crate::ids::Place;
use crate::math::{flat, max, min};
use crate::{LinkId, NavMesh};

/// Landmarks guide the routes of more than this many voxels, whose estimates are stretched by that much.
const LONG_ROUTE: f32 = 384.0;
const LONG_WEIGHT: f32 = 1.06;

/// How far a route goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathStatus {
    /// It ends at the target.
    Complete,
    /// The target cannot be reached, and it ends at the nearest point that can.
    Partial,
    /// There is no route, because an end is not on the mesh.
    Invalid,
}

/// A point where a route bends, enters or leaves a link, or ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corner {
    /// On the mesh, in world space.
    pub position: Vec3,
    /// The link that is entered here. The next corner is then its exit.
    pub link: Option<LinkId>,
}

/// What one slice of a search did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchProgress {
    /// The units of work used.
    pub work: u32,
    /// The result, or `None` if the search has not finished.
    pub status: Option<PathStatus>,
}

/// A plugged passage, which a route goes round if that is cheaper.
/// [`Planner::Detour`](crate::Planner::Detour) ignores it.
#[doc(alias = "congestion", alias = "blockage", alias = "penalty")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jam {
    /// The middle of the disc, in world space.
    pub center: Vec3,
    /// Its radius in metres.
    pub radius: f32,
    /// The metres added for crossing a polygon edge of which four fifths or more lie in the disc. A
    /// jam whose cost or radius is not a positive number is ignored.
    pub cost: f32,
}

impl Jam {
    fn is_valid(&self) -> bool {
        self.center.is_finite() && self.radius > 0.0 && self.cost > 0.0
    }

    /// What this jam adds to crossing an edge of a polygon.
    fn toll(&self, nav: &NavMesh, at: Place, a: Vec2, b: Vec2) -> f32 {
        let tile = nav.tile(at);
        let surface = nav.surface_at(tile);
        let center = surface.frame.local(self.center);
        let (span, offset) = (b - a, flat(center) - a);
        let length = span.length();
        let (along, aside) = (span.dot(offset) / length, crate::math::cross(span, offset) / length);
        let half_chord = max(self.radius * self.radius - aside * aside, 0.0).sqrt();
        let covered = min(along + half_chord, length) - max(along - half_chord, 0.0);
        let on_floor =
            || (tile.height(at.polygon, (a + b) * 0.5) - center.y).abs() < surface.settings().height * 0.9;
        if covered >= length * 0.8 && on_floor() { min(self.cost, 1e9) } else { 0.0 }
    }
}
