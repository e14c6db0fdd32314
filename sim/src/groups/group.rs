//! One group: its members, their slots, and how far its order has got.

use glam::{Vec2, Vec3};
use throng_nav::SurfaceId;
use throng_nav::internal::Carry;

use super::track::Track;
use crate::agents::Agents;
use crate::base::math::min;
use crate::base::stored::{are_in_range, is_in_range, stored_as_tuple};
use crate::model::{AgentId, GroupId, GroupSettings, GroupStatus};
use crate::orders::Agenda;

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub agent: AgentId,
    /// False once it has been given an order of its own, until the group gets its next.
    pub follows: bool,
    /// Members of one size class can take each other's slots.
    pub class: u32,
    /// Where it stood from the middle of the group when that set off.
    pub kept: Vec3,
    /// On the march: its slot and where it is, in metres to the right and ahead as if no walls were near; the station
    /// that it has passed; and the speed that keeps it in rank.
    pub slot: Vec2,
    pub at: Vec2,
    pub station: u32,
    pub speed: f32,
    /// Its slot on the ground, once the group forms.
    pub place: Vec3,
}

impl Member {
    pub fn new(agent: AgentId) -> Self {
        let (flat, nowhere) = (Vec2::ZERO, Vec3::ZERO);
        Self {
            agent,
            follows: false,
            class: 0,
            kept: nowhere,
            slot: flat,
            at: flat,
            station: 0,
            speed: 0.0,
            place: nowhere,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Group {
    pub(super) id: GroupId,
    pub(super) settings: GroupSettings,
    pub(super) members: Vec<Member>,
    pub(super) agenda: Agenda,
    pub(super) status: GroupStatus,
    /// The member that searches for the route. The mesh is seen as this one sees it.
    pub(super) scout: AgentId,
    pub(super) track: Track,
    /// The direction in which it marches or stands.
    pub(super) facing: Vec3,
    /// Whether its route ends short of its point.
    pub(super) falls_short: bool,
    /// The platform that its places lie on.
    pub(super) platform: Option<SurfaceId>,
    /// Seconds for which it has been forming with nobody far from a place.
    pub(super) settling: f32,
    /// While it forms: the fewest metres that its members have had to go in all, and the seconds since.
    pub(super) best_remaining: f32,
    pub(super) stalled: f32,
}

stored_as_tuple!(Member {
    agent: AgentId,
    follows: bool,
    class: u32,
    kept: Vec3,
    slot: Vec2,
    at: Vec2,
    station: u32,
    speed: f32,
    place: Vec3,
});
stored_as_tuple!(Group {
    id: GroupId,
    settings: GroupSettings,
    members: Vec<Member>,
    agenda: Agenda,
    status: GroupStatus,
    scout: AgentId,
    track: Track,
    facing: Vec3,
    falls_short: bool,
    platform: Option<SurfaceId>,
    settling: f32,
    best_remaining: f32,
    stalled: f32,
});

impl Group {
    pub(super) fn new(id: GroupId, settings: GroupSettings) -> Self {
        Self {
            id,
            settings,
            members: Vec::new(),
            agenda: Agenda::default(),
            status: GroupStatus::Idle,
            scout: AgentId::NOBODY,
            track: Track::default(),
            facing: Vec3::Z,
            falls_short: false,
            platform: None,
            settling: 0.0,
            best_remaining: 0.0,
            stalled: 0.0,
        }
    }

    pub fn id(&self) -> GroupId {
        self.id
    }

    pub fn settings(&self) -> &GroupSettings {
        &self.settings
    }

    pub fn status(&self) -> GroupStatus {
        self.status
    }

    pub fn facing(&self) -> Vec3 {
        self.facing
    }

    pub fn agenda(&self) -> &Agenda {
        &self.agenda
    }

    pub fn agents(&self) -> impl ExactSizeIterator<Item = AgentId> {
        self.members.iter().map(|member| member.agent)
    }

    /// The corners of its route, while it marches.
    pub fn corners(&self) -> &[Vec3] {
        self.track.corners()
    }

    /// Those who follow its order, as their places among the members and their rows.
    pub(super) fn followers(&self, agents: &Agents) -> Vec<(usize, usize)> {
        let followers = self.members.iter().enumerate().filter(|(_, member)| member.follows);
        followers.filter_map(|(index, member)| Some((index, agents.find(member.agent)?))).collect()
    }

    /// The top speed of the slowest that can move at all.
    pub(super) fn pace(followers: &[(usize, usize)], agents: &Agents) -> f32 {
        let speeds = followers.iter().map(|&(_, row)| agents.bodies[row].speed());
        speeds.filter(|&speed| speed > 0.0).reduce(min).unwrap_or(0.0)
    }

    pub(super) fn has_places(&self) -> bool {
        matches!(self.status, GroupStatus::Forming | GroupStatus::Arrived | GroupStatus::Partial)
    }

    /// Has the next step start on its present errand or point afresh.
    pub(super) fn start_again(&mut self) {
        if self.agenda.point().is_some() {
            (self.agenda.is_begun, self.status, self.track) = (false, GroupStatus::Pending, Track::default());
        }
    }

    pub(super) fn carry(&mut self, platform: SurfaceId, carry: &Carry) {
        self.agenda.carry(platform, carry);
        if self.platform == Some(platform) && self.has_places() {
            self.members.iter_mut().for_each(|member| member.place = carry.point(member.place));
            self.facing = carry.vector(self.facing);
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_marching = self.status == GroupStatus::Moving;
        let is_sound = |member: &Member| {
            [member.kept, member.place].into_iter().all(is_in_range)
                && are_in_range([member.slot.x, member.slot.y, member.at.x, member.at.y])
                && (0.0..=1e5).contains(&member.speed)
                && (!is_marching || !member.follows || (member.station as usize) < self.track.len())
        };
        self.settings.validate(self.members.len()).is_ok()
            && self.members.iter().all(is_sound)
            && self.agenda.is_sound()
            && self.track.is_sound()
            && (!is_marching || self.track.len() > 0)
            && is_in_range(self.facing)
    }
}
