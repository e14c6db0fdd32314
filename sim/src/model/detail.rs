//! How often an agent is steered.

use crate::base::stored::stored_as_byte;

/// A level of detail: the share of the steps in which a walking agent is steered and avoids others. In between it keeps
/// its velocity, and still moves on every step. See [`set_detail`](crate::NavMeshAgentMut::set_detail).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "lod", alias = "LevelOfDetail")]
pub enum Detail {
    /// Every step.
    #[default]
    Full,
    /// One step in two.
    Half,
    /// One in four.
    Quarter,
    /// One in eight.
    Eighth,
}

stored_as_byte!(Detail { Full = 0, Half = 1, Quarter = 2, Eighth = 3 });
