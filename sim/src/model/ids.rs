use crate::base::handle::{Key, handle};

handle! {
    /// Names one agent. After the agent is removed it is refused, and never names another.
    AgentId
}

handle! {
    /// Names one obstacle. After the obstacle is removed it is refused, and never names another.
    ObstacleId
}

handle! {
    /// Names one group. After the group is removed it is refused, and never names another.
    GroupId
}

impl AgentId {
    pub(crate) const NOBODY: Self = Self(Key::NONE);
}
