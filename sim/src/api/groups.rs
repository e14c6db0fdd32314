//! Groups, and the two views of one.

use glam::Vec3;

use super::agent::NavMeshAgentMut;
use super::crowd::Crowd;
use crate::agents::Traits;
use crate::base::clock::Step;
use crate::groups;
use crate::model::{AgentId, CrowdError, GroupEvent, GroupId, GroupSettings, GroupStatus, Order};
use crate::orders::Errand;

impl Crowd {
    /// Makes a group of `members`, who leave any other. It lasts until it is removed, also once it is empty.
    ///
    /// ```
    /// # use throng::{Crowd, Formation, GroupSettings, GroupStatus, Order};
    /// # let mut crowd = Crowd::without_mesh();
    /// # let soldiers = crowd.spawn_many((0..9).map(|x| [2.0 * x as f32, 0.0, 0.0]), &Default::default())?;
    /// let squad = crowd.add_group(soldiers, &GroupSettings::default().with_formation(Formation::Grid))?;
    /// crowd.group_mut(squad)?.give_order(&Order::move_to([0.0, 0.0, 30.0]).with_facing([1.0, 0.0, 0.0]))?;
    /// while crowd.group(squad)?.status() != GroupStatus::Arrived {
    ///     crowd.step(1.0 / 30.0)?;
    /// }
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias("squad", "formation", "create_group"))]
    pub fn add_group(
        &mut self,
        members: impl IntoIterator<Item = AgentId>,
        settings: &GroupSettings,
    ) -> Result<GroupId, CrowdError> {
        let members = self.distinct(members)?;
        if members.is_empty() {
            return Err(CrowdError::WrongState("a group needs a member"));
        }
        settings.validate(members.len())?;
        let index = self.world.groups.create(settings);
        let mut group = GroupMut { crowd: self, index };
        members.into_iter().for_each(|agent| group.admit(agent));
        Ok(group.view().id())
    }

    /// Each of `agents` once, in the order in which they come.
    pub(super) fn distinct(
        &self,
        agents: impl IntoIterator<Item = AgentId>,
    ) -> Result<Vec<AgentId>, CrowdError> {
        let (mut seen, mut all) = (std::collections::HashSet::new(), Vec::new());
        for agent in agents {
            self.agent(agent)?;
            all.extend(seen.insert(agent).then_some(agent));
        }
        Ok(all)
    }

    /// Breaks a group up. Its members stay in the crowd, and those who were carrying out its orders brake to rest.
    pub fn remove_group(&mut self, group: GroupId) -> Result<(), CrowdError> {
        self.group_mut(group)?.stop();
        self.world.groups.remove(self.world.groups.index_of(group)?);
        Ok(())
    }

    /// One group, to read.
    pub fn group(&self, group: GroupId) -> Result<Group<'_>, CrowdError> {
        Ok(Group { crowd: self, state: &self.world.groups.all()[self.world.groups.index_of(group)?] })
    }

    /// One group, to give orders to.
    pub fn group_mut(&mut self, group: GroupId) -> Result<GroupMut<'_>, CrowdError> {
        let index = self.world.groups.index_of(group)?;
        self.world.follow_platforms(&self.nav);
        Ok(GroupMut { crowd: self, index })
    }

    /// Every group.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Group<'_>> {
        self.world.groups.all().iter().map(|state| Group { crowd: self, state })
    }

    /// What happened to groups in the last step.
    pub fn group_events(&self) -> &[GroupEvent] {
        self.world.groups.events()
    }
}

/// One group, to read. From [`Crowd::group`].
#[derive(Clone, Copy)]
pub struct Group<'a> {
    crowd: &'a Crowd,
    state: &'a groups::Group,
}

impl std::fmt::Debug for Group<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Group")
            .field("id", &self.id())
            .field("status", &self.status())
            .field("members", &self.members().len())
            .field("position", &self.position())
            .finish_non_exhaustive()
    }
}

impl<'a> Group<'a> {
    /// Its handle.
    pub fn id(&self) -> GroupId {
        self.state.id()
    }

    /// Its members. One that leaves or is removed is replaced by the last.
    pub fn members(&self) -> impl ExactSizeIterator<Item = AgentId> + use<'a> {
        self.state.agents()
    }

    /// How it moves.
    pub fn settings(&self) -> &'a GroupSettings {
        self.state.settings()
    }

    /// What it is doing, in one word.
    pub fn status(&self) -> GroupStatus {
        self.state.status()
    }

    /// The mean of where its members stand, in metres. `None` without members.
    pub fn position(&self) -> Option<Vec3> {
        self.state.middle(&self.crowd.world.agents)
    }

    /// The direction in which it last set off or formed, as a unit vector.
    pub fn forward(&self) -> Vec3 {
        self.state.facing()
    }

    /// The corners of the route that it marches along, from where it set off to its next point. Empty unless it is
    /// [moving](GroupStatus::Moving).
    pub fn corners(&self) -> &'a [Vec3] {
        self.state.corners()
    }

    /// How many orders it has left, the present one included.
    pub fn orders_left(&self) -> usize {
        self.state.agenda().len()
    }

    /// The points that those orders have yet to take it to. A patrol counts to the end of its round.
    pub fn waypoints(&self) -> impl Iterator<Item = Vec3> + use<'a> {
        self.state.agenda().points()
    }
}

/// One group, to give orders to. From [`Crowd::group_mut`]. A call that fails changes nothing.
pub struct GroupMut<'a> {
    crowd: &'a mut Crowd,
    index: usize,
}

impl std::fmt::Debug for GroupMut<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view().fmt(formatter)
    }
}

impl GroupMut<'_> {
    /// The same group, to read.
    pub fn view(&self) -> Group<'_> {
        Group { crowd: self.crowd, state: &self.crowd.world.groups.all()[self.index] }
    }

    /// Its points have to be on the mesh of its widest member.
    fn check(&self, order: &Order) -> Result<Errand, CrowdError> {
        let agents = &self.crowd.world.agents;
        let rows = self.view().members().filter_map(|agent| agents.find(agent));
        let rows: Vec<_> = rows.filter(|&row| !agents.bodies[row].is(Traits::DISABLED)).collect();
        let scout = groups::Group::choose_scout(rows.into_iter(), agents);
        let errand = Errand::new(
            order,
            agents,
            scout.ok_or(CrowdError::WrongState("the group has no enabled member"))?,
            &self.crowd.nav,
        )?;
        if self.crowd.agent(order.target).is_ok_and(|target| target.group() == Some(self.view().id())) {
            return Err(CrowdError::WrongState("a group cannot attack its own member"));
        }
        Ok(errand)
    }

    /// Replaces its orders, and those of its members, with `order`. A member that is given a destination or an order of
    /// its own afterwards goes its own way until the next such call.
    pub fn give_order(&mut self, order: &Order) -> Result<(), CrowdError> {
        let (errand, index) = (self.check(order)?, self.index);
        self.crowd.world.command(&self.crowd.nav, Step::BETWEEN, |orders, groups, crew| {
            groups.all()[index].agents().for_each(|agent| _ = orders.cancel(agent));
            groups.give_order(index, errand, crew);
        });
        Ok(())
    }

    /// Has it carry `order` out after its other orders. With none, it is [`give_order`](Self::give_order).
    pub fn queue_order(&mut self, order: &Order) -> Result<(), CrowdError> {
        if self.view().orders_left() == 0 {
            return self.give_order(order);
        }
        let errand = self.check(order)?;
        self.crowd.world.groups.queue_order(self.index, errand);
        Ok(())
    }

    /// Drops its orders. Those who were carrying them out brake to rest.
    pub fn stop(&mut self) {
        let index = self.index;
        self.crowd.world.command(&self.crowd.nav, Step::BETWEEN, |_, groups, crew| groups.stop(index, crew));
    }

    /// Changes how it moves. On the way it takes the new shape at once; at rest, with its next move.
    pub fn set_settings(&mut self, settings: &GroupSettings) -> Result<(), CrowdError> {
        settings.validate(self.view().members().len())?;
        self.crowd.world.groups.set_settings(self.index, settings);
        Ok(())
    }

    /// Takes `agent` in, out of any other group. If this one has orders, the agent drops its own and joins in.
    pub fn add_member(&mut self, agent: AgentId) -> Result<(), CrowdError> {
        if self.crowd.agent(agent)?.group() != Some(self.view().id()) {
            self.view().settings().validate(self.view().members().len() + 1)?;
            self.admit(agent);
        }
        Ok(())
    }

    fn admit(&mut self, agent: AgentId) {
        let (index, has_orders) = (self.index, self.view().orders_left() > 0);
        self.crowd.dismiss(agent);
        self.crowd.world.command(&self.crowd.nav, Step::BETWEEN, |orders, groups, crew| {
            if has_orders {
                orders.cancel(agent);
            }
            groups.add_member(index, agent, crew);
        });
    }

    /// Lets `agent` go. If it was carrying out the group's orders, it brakes to rest.
    pub fn remove_member(&mut self, agent: AgentId) -> Result<(), CrowdError> {
        if self.crowd.agent(agent)?.group() != Some(self.view().id()) {
            return Err(CrowdError::WrongState("the agent is not in this group"));
        }
        self.crowd.dismiss(agent);
        Ok(())
    }
}

impl Crowd {
    fn dismiss(&mut self, agent: AgentId) {
        if let Some(row) = self.world.agents.find(agent).filter(|_| self.world.groups.follows(agent)) {
            NavMeshAgentMut::new(self, row).drop_orders();
        }
        self.world.groups.dismiss(agent);
    }
}
