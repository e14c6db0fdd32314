//! Orders for many agents in one call.

use std::collections::BTreeMap;

use glam::Vec3;

use super::agent::{Lookups, NavMeshAgent, NavMeshAgentMut};
use super::crowd::Crowd;
use crate::model::{AgentId, CrowdError, check_vector};

const MANY_ORDERS: usize = 4096;

impl Crowd {
    /// [`set_destination`](NavMeshAgentMut::set_destination) for each pair. If one is refused, none is given.
    /// Thousands of new orders are queued in the order of [`ids`](Self::ids), and fewer as they come.
    pub fn set_destinations<P: Into<Vec3>>(
        &mut self,
        orders: impl IntoIterator<Item = (AgentId, P)>,
    ) -> Result<(), CrowdError> {
        self.world.follow_platforms(&self.nav);
        let (mut changes, mut is_ordered) = (Vec::new(), Vec::new());
        let has_watches = !self.world.watches.is_empty();
        for (agent, point) in orders {
            let (agent, point) = (self.agent(agent)?, point.into());
            if !agent.is_bound_for(point) || is_ordered.get(agent.row) == Some(&true) || has_watches {
                is_ordered.resize(self.len(), false);
                changes.push((agent.row as u32, point, !std::mem::replace(&mut is_ordered[agent.row], true)));
            }
        }
        // In the order of the rows, both this and the searches read memory from end to end.
        if changes.len() >= MANY_ORDERS {
            changes.sort_by_key(|&(row, ..)| row);
        }
        let (mut destinations, mut lookups) = (Vec::with_capacity(changes.len()), Lookups::default());
        for &(row, point, is_first) in &changes {
            let agent = NavMeshAgent::new(self, row as usize);
            let destination =
                (!agent.is_bound_for(point)).then(|| agent.understand(point, &mut lookups)).transpose()?;
            // A second order to one agent was understood against a destination that the first replaces.
            destinations.push(destination.filter(|_| is_first));
        }
        for ((row, point, _), destination) in changes.into_iter().zip(destinations) {
            let mut agent = NavMeshAgentMut::new(self, row as usize);
            if let Some(destination) = destination {
                agent.note_destination(point, true);
                agent.head_for(destination);
            } else {
                // Only a point whose ground has gone since it was first given can fail, and a watch records that.
                agent.set_destination(point).ok();
            }
        }
        Ok(())
    }

    /// A player's order to a selection. Sends the agents to `point`, or to the nearest ground if it is in a wall,
    /// and resumes those that were stopped. Returns how many it sent: those that are removed or disabled, or have
    /// no ground at all, are left out.
    ///
    /// ```
    /// # use throng::{Bounds, Crowd};
    /// # let mut crowd = Crowd::without_mesh();
    /// # for x in 0..8 { crowd.spawn([2.0 * x as f32, 0.0, 0.0], &Default::default())?; }
    /// let dragged = Bounds::new([-1.0, -1.0, -1.0], [5.0, 1.0, 1.0]);
    /// let selection: Vec<_> = crowd.agents_in(dragged).map(|agent| agent.id()).collect();
    /// assert_eq!(crowd.send_group(selection, [0.0, 0.0, 20.0])?, 3);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn send_group(
        &mut self,
        agents: impl IntoIterator<Item = AgentId>,
        point: impl Into<Vec3>,
    ) -> Result<usize, CrowdError> {
        self.world.follow_platforms(&self.nav);
        let point = check_vector("destination", point)?;
        let mut goals = BTreeMap::new();
        let order = |agent: NavMeshAgent<'_>| {
            let (body, query) = (agent.body(), agent.query());
            let nearest = || query.nav.relocate(point, query.filter()).map(|goal| goal.position);
            let goal = *goals
                .entry(body.profile())
                .or_insert_with(|| if query.locate(body, point).is_ok() { Some(point) } else { nearest() });
            Some((agent.id(), goal.filter(|_| agent.is_enabled())?))
        };
        let orders: Vec<_> =
            agents.into_iter().filter_map(|id| self.agent(id).ok()).filter_map(order).collect();
        self.set_destinations(orders.iter().copied())?;
        for &(agent, _) in &orders {
            if self.agent(agent)?.is_stopped() {
                self.agent_mut(agent)?.resume();
            }
        }
        Ok(orders.len())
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
