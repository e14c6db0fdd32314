//! Orders for many agents in one call.

use glam::Vec3;

use crate::error::check_vector;
use crate::{AgentId, Crowd, CrowdError, NavMeshAgentMut};

impl Crowd {
    /// [`set_destination`](NavMeshAgentMut::set_destination) for each pair. If one is refused, none is given.
    pub fn set_destinations<P: Into<Vec3>>(
        &mut self,
        orders: impl IntoIterator<Item = (AgentId, P)>,
    ) -> Result<(), CrowdError> {
        let understand = |(agent, point): (AgentId, P)| {
            let (agent, point) = (self.agent(agent)?, point.into());
            Ok((agent.row, point, agent.understand(point)?))
        };
        let orders: Vec<_> = orders.into_iter().map(understand).collect::<Result<_, CrowdError>>()?;
        let mut is_ordered = vec![false; self.len()];
        for (row, point, destination) in orders {
            let mut agent = NavMeshAgentMut::new(self, row);
            // A second order to one agent was understood against a destination that the first has replaced.
            let destination = if std::mem::replace(&mut is_ordered[row], true) {
                agent.view().understand(point)
            } else {
                Ok(destination)
            };
            agent.note_target(point, destination.is_ok());
            destination.into_iter().for_each(|destination| agent.head_for(destination));
        }
        Ok(())
    }

    /// [`set_velocity`](NavMeshAgentMut::set_velocity) for each pair. If one is refused, none is set.
    pub fn set_velocities<V: Into<Vec3>>(
        &mut self,
        orders: impl IntoIterator<Item = (AgentId, V)>,
    ) -> Result<(), CrowdError> {
        let orders: Vec<_> = orders.into_iter().map(|(agent, velocity)| (agent, velocity.into())).collect();
        for &(agent, velocity) in &orders {
            self.agent_mut(agent)?.require_enabled()?;
            check_vector("velocity", velocity)?;
        }
        orders.into_iter().try_for_each(|(agent, velocity)| self.agent_mut(agent)?.set_velocity(velocity))
    }
}
