//! Everything that can be read about an agent.

use glam::Vec3;
use throng_nav::{PathStatus, PolygonId, SurfaceId};

use crate::frame::Frame;
use crate::state::{Footing, Ground, Marks, Mode, Order, Request, Traits, Walker};
use crate::{AgentId, AgentSettings, AgentStatus, LinkCrossing, NavMeshAgent};

/// The corners that Unity's agents hold at a time.
const HELD_CORNERS: usize = 3;

impl<'a> NavMeshAgent<'a> {
    #[inline]
    pub(crate) fn footing(&self) -> &'a Footing {
        &self.crowd.state.agents.footings[self.row]
    }

    #[inline]
    pub(crate) fn walker(&self) -> &'a Walker {
        &self.crowd.state.agents.walkers[self.row]
    }

    #[inline]
    pub(crate) fn order(&self) -> &'a Order {
        &self.crowd.state.agents.orders[self.row]
    }

    #[inline]
    pub(crate) fn request(&self) -> Request {
        self.crowd.state.agents.requests[self.row]
    }

    #[inline]
    pub(crate) fn ground(&self) -> Ground<'a> {
        Ground { nav: &self.crowd.nav, profile: self.crowd.state.rest.profiles.get(self.footing().profile) }
    }

    /// Its handle.
    #[inline]
    pub fn id(&self) -> AgentId {
        self.crowd.state.agents.ids[self.row]
    }

    /// Metres: its place on the mesh plus the base offset, or whatever the host last wrote for its own body.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.crowd.state.agents.positions[self.row]
    }

    /// The safe velocity, in metres per second: what the next step applies, or what the host should.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.crowd.state.agents.velocities[self.row]
    }

    /// The length of [`velocity`](Self::velocity).
    pub fn speed(&self) -> f32 {
        self.velocity().length()
    }

    /// What its route or the host asked for in the last step, before acceleration and avoidance, in metres per second.
    pub fn desired_velocity(&self) -> Vec3 {
        self.crowd.state.agents.wishes[self.row].velocity
    }

    /// Where it faces, in radians about its up axis from +Z towards +X, between -π and π.
    pub fn heading(&self) -> f32 {
        self.crowd.state.agents.headings[self.row].yaw
    }

    /// Where it faces, as a unit vector.
    pub fn forward(&self) -> Vec3 {
        let (sine, cosine) = libm::sincosf(self.heading());
        Frame::new(self.up()).to_world(Vec3::new(sine, 0.0, cosine))
    }

    /// The up axis of the surface that it stands on.
    pub fn up(&self) -> Vec3 {
        self.footing().up
    }

    /// Metres.
    pub fn radius(&self) -> f32 {
        self.footing().radius
    }

    /// A copy of its settings.
    pub fn settings(&self) -> AgentSettings {
        self.ground().profile.settings.clone().with_radius(self.radius()).with_speed(self.footing().speed)
    }

    /// What it is doing, in one word.
    pub fn status(&self) -> AgentStatus {
        let walker = self.walker();
        let is_driven = walker.is(Marks::DRIVEN) && self.order().drive != Vec3::ZERO;
        match walker.mode {
            _ if self.is_on_link() => AgentStatus::OnLink,
            Mode::Done if walker.is(Marks::PARTIAL) => AgentStatus::Partial,
            Mode::Done => AgentStatus::Arrived,
            _ if walker.is(Marks::STOPPED) && !is_driven => AgentStatus::Stopped,
            Mode::Pending => AgentStatus::Pending,
            Mode::Walking if walker.is(Marks::BLOCKED) => AgentStatus::Blocked,
            Mode::Walking => AgentStatus::Moving,
            Mode::Idle if is_driven => AgentStatus::Moving,
            Mode::Idle => AgentStatus::Idle,
        }
    }

    /// Its destination on the mesh, if it has one. Arriving keeps it.
    pub fn destination(&self) -> Option<Vec3> {
        (self.walker().mode != Mode::Idle).then(|| self.order().goal.position)
    }

    /// The agent that it follows.
    pub fn target(&self) -> Option<AgentId> {
        Some(self.order().target).filter(|&target| self.crowd.contains(target))
    }

    /// Whether the agent that it follows was within its range at the last step or order, in a straight line,
    /// whatever is between them. Without a [range](crate::NavMeshAgentMut::follow_within) of its own, that is one
    /// radius more than where it stops.
    pub fn is_target_in_range(&self) -> bool {
        self.walker().is(Marks::IN_RANGE) && self.target().is_some()
    }

    /// The corners still to come, the route's end last.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + use<'a> {
        self.crowd.state.agents.routes[self.row].iter().rev().map(|corner| corner.position)
    }

    /// The point that it is heading for.
    pub fn next_corner(&self) -> Option<Vec3> {
        self.corners().next()
    }

    /// Metres from where it is now along the rest of its route. `None` without a destination, and while
    /// the route is pending. At the end, the straight distance to that end.
    pub fn remaining_distance(&self) -> Option<f32> {
        matches!(self.walker().mode, Mode::Walking | Mode::Done)
            .then(|| self.walker().remaining(self.footing().foot))
    }

    /// For code ported from Unity: the remaining distance, but infinite while it is unknown or the end
    /// lies beyond the next three corners.
    pub fn remaining_distance_in_view(&self) -> f32 {
        self.remaining_distance().filter(|_| self.corners().len() <= HELD_CORNERS).unwrap_or(f32::INFINITY)
    }

    /// Whether its route reaches the destination. `None` while it has none and has not failed to find one.
    pub fn path_status(&self) -> Option<PathStatus> {
        let walker = self.walker();
        match walker.mode {
            Mode::Walking | Mode::Done if walker.is(Marks::PARTIAL) => Some(PathStatus::Partial),
            Mode::Walking | Mode::Done => Some(PathStatus::Complete),
            Mode::Idle | Mode::Pending => walker.is(Marks::FAILED).then_some(PathStatus::Invalid),
        }
    }

    /// Whether it waits for a route.
    pub fn is_pending(&self) -> bool {
        self.walker().mode == Mode::Pending
    }

    /// Whether it has a route with some way still to go.
    pub fn has_path(&self) -> bool {
        self.walker().mode == Mode::Walking
    }

    /// Whether its velocity is not zero.
    pub fn is_moving(&self) -> bool {
        self.velocity() != Vec3::ZERO
    }

    /// Whether it is at its destination, or as near as the crowd there allows.
    pub fn has_arrived(&self) -> bool {
        self.status() == AgentStatus::Arrived
    }

    /// Whether it has made no progress along its route for three seconds.
    pub fn is_blocked(&self) -> bool {
        self.walker().is(Marks::BLOCKED)
    }

    /// Whether it was halted or paused, and not resumed.
    pub fn is_stopped(&self) -> bool {
        self.walker().is(Marks::STOPPED)
    }

    /// Whether it takes part at all.
    pub fn is_enabled(&self) -> bool {
        !self.footing().is(Traits::DISABLED)
    }

    /// Whether it stands on the mesh: not on a link, not on ground that is gone, not carried off by the host.
    pub fn is_on_mesh(&self) -> bool {
        self.footing().polygon != PolygonId::NONE && !self.footing().is(Traits::ON_LINK | Traits::STRAYED)
    }

    /// The surface that it stands on.
    pub fn surface(&self) -> Option<SurfaceId> {
        self.order().surface.filter(|_| self.is_on_mesh())
    }

    /// Whether it is crossing a link.
    pub fn is_on_link(&self) -> bool {
        self.footing().is(Traits::ON_LINK)
    }

    /// The link that it is crossing.
    pub fn link(&self) -> Option<LinkCrossing> {
        let rest = &self.crowd.state.rest;
        Some(rest.crossings[rest.crossing_of(self.id()).ok()?].way)
    }

    /// The agents that it avoided in the last step, nearest first. Empty from a restore to the next step.
    pub fn neighbours(&self) -> impl Iterator<Item = AgentId> + use<'a> {
        let ids = self.crowd.ids();
        self.crowd
            .scratch
            .avoiders
            .neighbours(self.footing(), self.row)
            .filter_map(|row| ids.get(row).copied())
    }
}
