//! Which surface an entity belongs to, and so which space its pose is in.

use hecs::Entity;
use throng_nav::{Pose, SurfaceId};

/// Makes an entity a part of the one with this [`NavMeshSurface`](super::NavMeshSurface), and its [`Pose`] relative to
/// that one's. It applies to geometry, modifier volumes, links and obstacles, and not to agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartOf(pub Entity);

/// Puts ends of its entity's [`NavMeshLink`](super::NavMeshLink) on platforms. Such an end is given in the space of
/// its platform, whatever the entity's pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gangway {
    /// The entity of the platform that the link starts on.
    pub from: Option<Entity>,
    /// The one that it ends on.
    pub to: Option<Entity>,
}

impl Gangway {
    /// For a link that ends on `platform`.
    pub fn onto(platform: Entity) -> Self {
        Self { from: None, to: Some(platform) }
    }

    /// For a link from one platform to another.
    pub fn between(from: Entity, to: Entity) -> Self {
        Self { from: Some(from), to: Some(to) }
    }
}

/// A pose in the space of a platform, or else of the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub pose: Pose,
    pub platform: Option<SurfaceId>,
}
