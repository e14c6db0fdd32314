//! Questions about points, straight walks and walls.

mod floor_space;
mod line;
mod locate;
mod pick;
mod random;
mod slide;
mod surroundings;
mod thin_walls;
mod walk;
mod wall_list;
mod walls;

use glam::Vec3;

pub use self::floor_space::floor_space;
pub(crate) use self::locate::Spot;
pub use self::random::RegionSampler;
pub use self::slide::{prefetch_heights, slide_after};
pub use self::surroundings::{
    TileSurroundings, has_same_tiles, polygon_place, polygon_surroundings, tile_slot, tile_slots,
    tile_surroundings,
};
pub use self::thin_walls::{thin_walls_near, thin_walls_near_tile};
pub(crate) use self::walk::End;
pub use self::walk::{is_walkable, walk_straight};
pub use self::wall_list::WallList;
pub use self::walls::walls_from_above;
use crate::{NavMesh, NavMeshQueryFilter, PolygonId};

/// A point on the mesh, with the polygon that it is in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Location {
    /// In world space.
    pub position: Vec3,
    /// The polygon, which a change to the mesh can make stale.
    pub polygon: PolygonId,
}

/// What a sample, pick, raycast or search for an edge found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshHit {
    /// The point on the mesh, in world space.
    pub position: Vec3,
    /// A unit vector. At a wall it points into the mesh; otherwise it is the surface's up.
    pub normal: Vec3,
    /// From the point that was asked about, in metres.
    pub distance: f32,
    /// The [`area`](crate::area) of the polygon.
    pub area: u8,
    /// The polygon that the point is in.
    pub polygon: PolygonId,
    /// Whether the point is at a wall: false for a sample or a pick, and for a raycast that met none.
    pub blocked: bool,
}

impl NavMeshHit {
    /// The point with its polygon.
    pub fn location(&self) -> Location {
        Location { position: self.position, polygon: self.polygon }
    }
}

/// A straight walk that reaches its target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "LineOfSight", alias = "visibility")]
pub struct Sight {
    /// Its length in the surface's plane, in metres, weighted by area costs.
    pub cost: f32,
    /// The target, on the mesh.
    pub end: Location,
}

impl NavMesh {
    /// Whether a complete path exists. It looks only at how areas and links connect, never at single
    /// polygons. False if either polygon is stale.
    pub fn is_reachable(&self, from: Location, to: Location, filter: &NavMeshQueryFilter) -> bool {
        let Some(((_, from), (_, to))) = self.resolve(from.polygon).zip(self.resolve(to.polygon)) else {
            return false;
        };
        self.connects(from, to, filter)
    }

    /// `wall` is the outward normal of the wall that was hit.
    fn hit(
        &self,
        origin: Vec3,
        at: crate::ids::Place,
        point: glam::Vec2,
        wall: Option<glam::Vec2>,
    ) -> NavMeshHit {
        let Location { position, polygon } = self.location(at, point);
        let normal = wall.map_or(Vec3::Y, |outward| crate::math::raised(-outward, 0.0));
        let normal = self.frame(self.tile(at)).world_vector(normal) + Vec3::ZERO;
        let distance = origin.distance(position);
        NavMeshHit { position, normal, distance, area: self.area(at), polygon, blocked: wall.is_some() }
    }
}
