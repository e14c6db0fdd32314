//! Components for a [`hecs`] world, and the one call that keeps a crowd in step with them.
//!
//! An entity's place is its [`Pose`]. Shapes and link ends in the other components are relative to that,
//! or to the world if it has none.
//!
//! ```
//! use throng::ecs::{Geometry, NavMeshAgent, NavMeshSurface, Navigation, Pose, hecs};
//!
//! let mut world = hecs::World::new();
//! world.spawn((NavMeshSurface::default(), Geometry::cuboid([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0])));
//! let walker = world.spawn((Pose::IDENTITY, NavMeshAgent::default().with_destination([5.0, 0.0, 0.0])));
//!
//! let mut navigation = Navigation::new();
//! while !world.get::<&NavMeshAgent>(walker)?.has_arrived() {
//!     navigation.update(&mut world, 1.0 / 30.0)?;
//! }
//! assert!(world.get::<&Pose>(walker)?.position.x > 4.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agents;
mod components;
mod following;
mod mirror;
mod navigation;
mod parts;
mod problems;
mod props;
mod recipe;
mod saved;
mod space;
mod squads;
mod surfaces;

pub use components::{
    Geometry, NavMeshAgent, NavMeshModifier, NavMeshModifierVolume, NavMeshObstacle, NavMeshSurface,
};
pub use following::Follow;
pub use hecs;
pub use navigation::Navigation;
pub use parts::{Gangway, PartOf};
pub use problems::ComponentError;
pub use saved::SavedNavigation;
pub use squads::{GroupMember, NavMeshGroup, Orders};
pub use throng_nav::{NavMeshLink, Pose};
