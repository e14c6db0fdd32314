//! Navigation meshes: baking, links, carving, queries and route search.
//!
//! Metres and seconds, Y up, right-handed. A [`Level`] is baked into [`NavMeshData`]; a [`NavMesh`]
//! holds any number of those as surfaces, with links and carvers, and answers the queries.
//!
//! ```
//! use throng_nav::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter, PathStatus};
//!
//! let mut level = Level::new();
//! level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]); // the floor
//! level.add_box([-1.0, 0.0, -4.0], [1.0, 3.0, 6.0]); // a wall
//! let nav = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
//!
//! let path = nav.find_path([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], &NavMeshQueryFilter::default())?;
//! assert_eq!(path.status(), PathStatus::Complete);
//! assert!(path.corners().iter().any(|corner| corner.position.z < -4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The features `obj`, `gltf`, `movingai` and `wkt` each add a level format, and `formats` all of
//! them. `baseline` adds plain Detour, to compare against.

pub mod area;
mod bake;
mod codec;
mod data;
mod detour;
mod envelope;
mod error;
mod ffi;
mod filter;
mod gates;
mod ids;
mod level;
pub mod limits;
mod lists;
mod math;
mod mesh;
mod planner;
mod query;
mod route;
mod space;
mod volume;

pub use bake::{BakeProgress, BakeTask, Baker, NavMeshBuildSettings};
pub use data::{Island, NavMeshData};
#[cfg(feature = "baseline")]
pub use detour::{DetourBaseline, DetourPath, DetourPoint};
pub use error::{BakeError, CutOffError, DataError, EditError, InvalidValue, LevelError, QueryError};
pub use filter::NavMeshQueryFilter;
pub use ids::{AgentType, CarverId, LinkId, PolygonId, SurfaceId};
pub use level::{Level, NavMeshBuildSource, NavMeshModifier, NavMeshModifierVolume};
#[doc(hidden)]
pub use mesh::LevelMatch;
pub use mesh::{CarveMode, Carver, NavMesh, NavMeshLink, NavMeshSurface, NavMeshTriangle};
pub use planner::{Planner, PlannerLimit};
pub use query::{Location, NavMeshHit, RegionSampler, Sight};
pub use route::{Corner, GoalField, Jam, NavMeshPath, PathStatus, RouteSearch, SearchProgress};
pub use space::{Bounds, Pose};
pub use volume::Volume;

/// What the `throng` crate is built on. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::gates::{Crossing, Gate, GateMap, Passage, Trace};
    pub use crate::lists::{edit_boxed, make_room, push_tightly};
    pub use crate::mesh::{
        Carry, Edit, Hole, Holes, edits_since, has_fixed_gangways, identity_at, is_on_platform,
        is_one_ground, is_rewired_since, is_unloaded, joined_surface_of, platforms,
    };
    pub use crate::query::{
        TileSurroundings, WallList, floor_space, has_same_tiles, is_walkable, polygon_place,
        polygon_surroundings, prefetch_heights, slide_after, thin_walls_near, thin_walls_near_tile,
        tile_slot, tile_slots, tile_surroundings, walk_straight, walls_from_above,
    };
    pub use crate::route::{FieldSearch, TollField, TollGround};
}
