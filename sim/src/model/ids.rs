use crate::base::handle::{Key, handle};

handle! {
    /// Names one agent. After the agent is removed it is refused, and never names another.
    AgentId
}

handle! {
    /// Names one obstacle. After the obstacle is removed it is refused, and never names another.
    ObstacleId
}

impl AgentId {
    pub(crate) const NOBODY: Self = Self(Key::NONE);
}
