//! Orders for one agent, and what it faces.

use glam::Vec3;

use super::borrow::{NavMeshAgent, NavMeshAgentMut};
use crate::agents::Control;
use crate::base::clock::Step;
use crate::model::{CrowdError, Facing, GroupId, Order, check_direction, check_vector};
use crate::orders::{Agenda, Errand};
use crate::routing::Mode;

impl<'a> NavMeshAgent<'a> {
    fn agenda(&self) -> Option<&'a Agenda> {
        self.crowd.world.orders.agenda(self.id())
    }

    /// How many orders of its own it has left, the present one included.
    pub fn orders_left(&self) -> usize {
        self.agenda().map_or(0, Agenda::len)
    }

    /// The points that those orders have yet to take it to. A patrol counts to the end of its round.
    pub fn waypoints(&self) -> impl Iterator<Item = Vec3> + use<'a> {
        self.agenda().into_iter().flat_map(Agenda::points)
    }

    /// Whether it has come to rest under an order to [hold](Order::hold).
    pub fn is_holding(&self) -> bool {
        self.body().has(Control::HOLDS)
    }

    /// What it turns towards.
    pub fn facing(&self) -> Facing {
        self.crowd.world.gazes.facing(self.id())
    }

    /// The group that it is in.
    pub fn group(&self) -> Option<GroupId> {
        self.crowd.world.groups.group_of(self.id())
    }

    /// Whether it follows its group's orders, and has not been given one of its own since.
    pub fn follows_group(&self) -> bool {
        self.crowd.world.groups.follows(self.id())
    }

    /// Its slot on the ground, while its group forms and after that has arrived.
    pub fn slot(&self) -> Option<Vec3> {
        self.crowd.world.groups.place_of(self.id())
    }
}

impl NavMeshAgentMut<'_> {
    fn check(&self, order: &Order) -> Result<Errand, CrowdError> {
        self.require_enabled()?;
        if order.target == self.view().id() {
            return Err(CrowdError::WrongState("an agent cannot attack itself"));
        }
        Errand::new(order, &self.crowd.world.agents, self.row, &self.crowd.nav)
    }

    /// Replaces its destination and its orders with `order`. If it is in a group, it stays so, and follows the next order
    /// that the group is given.
    ///
    /// Agents that are given the same first point before one step pass their waypoints side by side, as they stood.
    /// Any call that gives or drops a destination ends its orders, and so does [`set_velocity`](Self::set_velocity).
    pub fn give_order(&mut self, order: &Order) -> Result<(), CrowdError> {
        let errand = self.check(order)?;
        self.start_on(errand);
        Ok(())
    }

    fn start_on(&mut self, errand: Errand) {
        let (agent, row) = (self.view().id(), self.row);
        self.crowd.world.cancel_orders(row);
        if let Some(point) = errand.last_point() {
            self.note_destination(point, true);
        }
        self.crowd.world.command(&self.crowd.nav, Step::BETWEEN, |orders, _, crew| {
            crew.call_up(row, &errand);
            orders.push(agent, errand);
        });
    }

    /// Has it carry `order` out after its own other orders, or after the destination that it is on its way to. With
    /// neither, it is [`give_order`](Self::give_order).
    pub fn queue_order(&mut self, order: &Order) -> Result<(), CrowdError> {
        let (errand, agent) = (self.check(order)?, self.view());
        if agent.orders_left() == 0 {
            let present = match (agent.request(), agent.route().mode()) {
                (Some(point), Mode::Pending | Mode::Walking) => self.check(&Order::move_to(point)).ok(),
                _ => None,
            };
            let Some(present) = present else {
                self.start_on(errand);
                return Ok(());
            };
            self.start_on(present);
        }
        let agent = self.view().id();
        self.crowd.world.orders.push(agent, errand);
        Ok(())
    }

    /// Ends its orders, and with them the destination that they gave it.
    pub(crate) fn drop_orders(&mut self) {
        if self.crowd.world.cancel_orders(self.row) {
            let row = self.row;
            self.crowd.world.command(&self.crowd.nav, Step::BETWEEN, |_, _, crew| crew.stand(row));
        }
    }

    /// Has it turn towards something, until this is changed. A vehicle does so only while it stands, and only if it can
    /// turn on the spot.
    ///
    /// ```
    /// # use throng::Facing;
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # let archer = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(archer)?.set_facing(Facing::Target)?;
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn set_facing(&mut self, facing: Facing) -> Result<(), CrowdError> {
        match facing {
            Facing::Point(point) => _ = check_vector("facing", point)?,
            Facing::Direction(direction) => _ = check_direction("facing", direction)?,
            Facing::Agent(other) => _ = self.crowd.agent(other)?,
            Facing::Travel | Facing::Target => {}
        }
        let agent = self.view().id();
        self.crowd.world.gazes.set_facing(agent, facing);
        Ok(())
    }
}
