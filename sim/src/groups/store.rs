//! All groups, and who is in which.

use glam::Vec3;
use throng_nav::SurfaceId;
use throng_nav::internal::Carry;

use super::group::{Group, Member};
use crate::agents::Agents;
use crate::base::archive::Archive;
use crate::base::handle::Slots;
use crate::model::{AgentId, CrowdError, GroupEvent, GroupId, GroupSettings};

#[derive(Clone, Default)]
pub(crate) struct Groups {
    pub(super) all: Vec<Group>,
    slots: Slots,
    /// By an agent's slot: its group, and its place among the members.
    seats: Vec<Option<(GroupId, u32)>>,
    /// Those of the last step.
    pub(super) events: Vec<GroupEvent>,
}

impl Groups {
    pub fn all(&self) -> &[Group] {
        &self.all
    }

    pub fn events(&self) -> &[GroupEvent] {
        &self.events
    }

    pub fn clear_events(&mut self) {
        self.events.clear();
    }

    pub fn index_of(&self, group: GroupId) -> Result<usize, CrowdError> {
        self.slots.row(group.0).ok_or(CrowdError::StaleGroup(group))
    }

    /// The index of its group, and its place among the members.
    #[inline]
    pub(super) fn seat(&self, agent: AgentId) -> Option<(usize, usize)> {
        let (group, place) = (*self.seats.get(agent.index())?)?;
        Some((self.slots.row(group.0)?, place as usize))
    }

    pub fn group_of(&self, agent: AgentId) -> Option<GroupId> {
        self.seat(agent).map(|(group, _)| self.all[group].id)
    }

    /// Whether it follows the order of a group.
    pub fn follows(&self, agent: AgentId) -> bool {
        self.seat(agent).is_some_and(|(group, place)| self.all[group].members[place].follows)
    }

    /// Where its slot is, once its group forms.
    pub fn place_of(&self, agent: AgentId) -> Option<Vec3> {
        let (group, place) = self.seat(agent)?;
        let (group, member) = (&self.all[group], &self.all[group].members[place]);
        (member.follows && group.has_places()).then_some(member.place)
    }

    /// Returns its index.
    pub fn create(&mut self, settings: &GroupSettings) -> usize {
        let id = GroupId(self.slots.insert(self.all.len()));
        self.all.push(Group::new(id, settings.clone()));
        self.all.len() - 1
    }

    pub fn remove(&mut self, index: usize) {
        self.all[index].members.iter().for_each(|member| self.seats[member.agent.index()] = None);
        self.slots.set_row(self.all[self.all.len() - 1].id.0, index);
        self.slots.remove(self.all.swap_remove(index).id.0);
    }

    /// For an agent that is in no group. It does not follow an order yet.
    pub(super) fn admit(&mut self, index: usize, agent: AgentId) {
        let group = &mut self.all[index];
        if self.seats.len() <= agent.index() {
            self.seats.resize(agent.index() + 1, None);
        }
        self.seats[agent.index()] = Some((group.id, group.members.len() as u32));
        group.members.push(Member::new(agent));
    }

    /// The agent follows its group's order no longer. Returns whether it did until now.
    #[inline]
    pub fn detach(&mut self, agent: AgentId) -> bool {
        self.seat(agent)
            .is_some_and(|(group, place)| std::mem::take(&mut self.all[group].members[place].follows))
    }

    /// Takes the agent out of its group, if it has one.
    pub fn dismiss(&mut self, agent: AgentId) {
        let Some((group, place)) = self.seat(agent) else { return };
        let group = &mut self.all[group];
        group.members.swap_remove(place);
        self.seats[agent.index()] = None;
        if let Some(moved) = group.members.get(place) {
            self.seats[moved.agent.index()] = Some((group.id, place as u32));
        }
    }

    pub fn carry(&mut self, platform: SurfaceId, carry: &Carry) {
        self.all.iter_mut().for_each(|group| group.carry(platform, carry));
    }

    pub fn memory_bytes(&self) -> usize {
        let of_group = |group: &Group| {
            size_of::<Group>()
                + group.members.capacity() * size_of::<Member>()
                + group.agenda.memory_bytes()
                + group.track.memory_bytes()
        };
        self.all.iter().map(of_group).sum::<usize>()
            + self.slots.memory_bytes()
            + self.seats.capacity() * size_of::<Option<(GroupId, u32)>>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        if self.slots.end() > 0 || matches!(archive, Archive::Loading(..)) {
            archive.value("groups.all", &mut self.all);
            archive.value("groups.events", &mut self.events);
            self.slots.archive(archive, "groups.generations", "groups.free_slots");
        }
    }

    /// Rebuilds what a snapshot leaves out. False unless each member is an agent, and in one group only.
    pub fn finish_loading(&mut self, agents: &Agents) -> bool {
        self.seats = vec![None; if self.all.is_empty() { 0 } else { agents.slots.end() as usize }];
        let mut members = self
            .all
            .iter()
            .flat_map(|group| group.agents().zip(0..).map(|(agent, place)| (agent, (group.id, place))));
        members.all(|(agent, seat)| {
            agents.find(agent).is_some() && self.seats[agent.index()].replace(seat).is_none()
        }) && self.slots.link(self.all.iter().map(|group| group.id.0))
            && self.all.iter().all(Group::is_sound)
    }
}
