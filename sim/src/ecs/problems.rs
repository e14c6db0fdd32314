//! What an update refuses.

use hecs::Entity;
use throng_nav::{BakeError, EditError};

use crate::model::CrowdError;

/// Why a component, or a change to one, was not taken over.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ComponentError {
    /// An agent or an obstacle was refused.
    #[error(transparent)]
    Crowd(#[from] CrowdError),
    /// A surface could not be baked. It keeps the mesh that it had.
    #[error(transparent)]
    Bake(#[from] BakeError),
    /// A surface, link or carver was refused.
    #[error(transparent)]
    Edit(#[from] EditError),
    /// An agent has no [`Pose`](super::Pose).
    #[error("an agent's entity needs a `Pose`")]
    MissingPose,
    /// The entity has no agent that an update has taken over.
    #[error("{0:?} is not an agent of this crowd")]
    NotAnAgent(Entity),
    /// The entity that a [`PartOf`](super::PartOf) or a [`Gangway`](super::Gangway) names has no surface.
    #[error("{0:?} has no `NavMeshSurface`, or that could not be baked")]
    NotASurface(Entity),
    /// The entity has no [`NavMeshGroup`](super::NavMeshGroup), or that has never had a member.
    #[error("{0:?} is not a group of this crowd")]
    NotAGroup(Entity),
}

#[derive(Default)]
pub(super) struct Problems(pub Vec<(Entity, ComponentError)>);

impl Problems {
    pub fn note<T>(&mut self, entity: Entity, result: Result<T, impl Into<ComponentError>>) -> Option<T> {
        result.map_err(|error| self.0.push((entity, error.into()))).ok()
    }
}
