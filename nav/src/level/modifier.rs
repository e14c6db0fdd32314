//! Changes to what a level's geometry means, for all agent types or for some.

use crate::{AgentType, Volume};

/// Ignores the sources with a given tag, or overrides their area. A later modifier wins.
#[derive(Clone, Debug, PartialEq)]
pub struct NavMeshModifier {
    pub(crate) tag: u64,
    /// `None` ignores the sources.
    pub(crate) area: Option<u8>,
    pub(crate) scope: Scope,
}

impl NavMeshModifier {
    /// Leaves the tagged sources out of the bake.
    pub fn ignore(tag: u64) -> Self {
        Self { tag, area: None, scope: Scope::default() }
    }

    /// Gives the tagged sources this [`area`](crate::area).
    pub fn set_area(tag: u64, area: u8) -> Self {
        Self { tag, area: Some(area), scope: Scope::default() }
    }

    /// Applies to these agent types only.
    #[must_use]
    pub fn with_agent_types(mut self, types: impl IntoIterator<Item = AgentType>) -> Self {
        self.scope = Scope(Some(types.into_iter().collect()));
        self
    }
}

/// Sets the area of the ground inside a volume, or cuts that ground away. A later volume wins, but
/// ground that is cut away stays so. It has nothing to do with avoidance.
#[derive(Clone, Debug, PartialEq)]
pub struct NavMeshModifierVolume {
    pub(crate) volume: Volume,
    pub(crate) effect: Effect,
    pub(crate) scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    SetArea(u8),
    Obstacle,
    Cutout,
}

impl NavMeshModifierVolume {
    /// Gives the ground inside the volume this [`area`](crate::area). With
    /// [`NOT_WALKABLE`](crate::area::NOT_WALKABLE) it leaves a hole that grows by the agent's radius.
    pub fn set_area(volume: Volume, area: u8) -> Self {
        Self { volume, effect: Effect::SetArea(area), scope: Scope::default() }
    }

    /// An obstacle that removes the ground where an agent would touch it: the hole grows by the radius.
    pub fn obstacle(volume: Volume) -> Self {
        Self { volume, effect: Effect::Obstacle, scope: Scope::default() }
    }

    /// An obstacle that cuts exactly its outline.
    pub fn cutout(volume: Volume) -> Self {
        Self { volume, effect: Effect::Cutout, scope: Scope::default() }
    }

    /// Applies to these agent types only.
    #[must_use]
    pub fn with_agent_types(mut self, types: impl IntoIterator<Item = AgentType>) -> Self {
        self.scope = Scope(Some(types.into_iter().collect()));
        self
    }
}

/// The agent types that a modifier applies to; `None` for all.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scope(Option<Vec<AgentType>>);

impl Scope {
    pub fn covers(&self, agent_type: AgentType) -> bool {
        self.0.as_ref().is_none_or(|types| types.contains(&agent_type))
    }
}
