//! What the plugin tells the game.

use bevy_ecs::prelude::*;
use throng::avoidance::AvoidanceError;
use throng::nav::{BakeError, EditError};
use throng::{CrowdError, EventKind, GroupEventKind};

/// Something that happened to an agent. Read it with a `MessageReader`, or observe it on the entity.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentEvent {
    /// To whom.
    pub entity: Entity,
    /// What.
    pub kind: EventKind,
}

/// Something that happened to a group. Read it with a `MessageReader`, or observe it on the entity.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupEvent {
    /// To whom.
    pub entity: Entity,
    /// What.
    pub kind: GroupEventKind,
}

/// A component that could not be applied. The crowd goes on with what it had before.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// Whose component.
    pub entity: Entity,
    /// Why.
    pub error: ThrongError,
}

/// A likely mistake in the sources of a surface that was baked all the same, such as a mesh that is inside out.
/// It is sent once, and not again for each rebake that still finds it.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BakeWarning {
    /// The entity of the [`NavMeshSurface`](crate::NavMeshSurface).
    pub entity: Entity,
    /// The mistake and its fix.
    pub text: String,
}

/// Why a component could not be applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ThrongError {
    /// An agent, an order or an obstacle was refused.
    #[error(transparent)]
    Crowd(#[from] CrowdError),
    /// An outline was refused where its entity put it.
    #[error(transparent)]
    Outline(#[from] AvoidanceError),
    /// A surface, a link or a carver was refused.
    #[error(transparent)]
    Edit(#[from] EditError),
    /// A surface could not be baked.
    #[error(transparent)]
    Bake(#[from] BakeError),
    /// A source has no triangles in the main world, and is left out.
    #[error("cannot read the mesh's triangles: {0}")]
    UnreadableMesh(String),
    /// An agent's `Transform` must be in world space.
    #[error("an agent cannot have a parent")]
    AgentHasParent,
    /// The place of the entity is unknown.
    #[error("the entity or one of its ancestors has no `Transform`")]
    MissingTransform,
    /// A `GroupMember` names an entity that is no group.
    #[error("the entity that its `GroupMember` names has no `NavMeshGroup`")]
    NotAGroup,
    /// The entity that a [`Gangway`](crate::Gangway) names is no platform.
    #[error("{0} has no `NavMeshSurface` with `is_platform` set")]
    NotAPlatform(Entity),
    /// The entity that a [`Follow`](crate::Follow) names is no agent.
    #[error("{0} has no `NavMeshAgent`")]
    NotAnAgent(Entity),
}

/// The value, or `None` after telling the game why not.
pub(crate) fn report<T>(
    refusals: &mut MessageWriter<Refusal>,
    entity: Entity,
    result: Result<T, impl Into<ThrongError>>,
) -> Option<T> {
    result.map_err(|error| refusals.write(Refusal { entity, error: error.into() })).ok()
}
