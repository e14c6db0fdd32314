//! Everything that can be read about an agent.

use glam::Vec3;
use throng_nav::{PathStatus, PolygonId, SurfaceId};

use super::borrow::NavMeshAgent;
use crate::agents::Traits;
use crate::model::{AgentId, AgentSettings, AgentStatus, Detail, LinkCrossing};
use crate::routing::{Mode, RouteFlags};

/// The corners that Unity's agents hold at a time.
const HELD_CORNERS: usize = 3;

impl<'a> NavMeshAgent<'a> {
    /// What [`set_velocity`](crate::NavMeshAgentMut::set_velocity) has set, while that holds.
    pub fn given_velocity(&self) -> Option<Vec3> {
        self.body().is_driven().then(|| self.crowd.world.agents.drives[self.row])
    }

    /// The surface that it last stood on.
    pub(super) fn last_surface(&self) -> Option<SurfaceId> {
        self.crowd.world.agents.surfaces[self.row].get()
    }

    /// Its handle.
    #[inline]
    pub fn id(&self) -> AgentId {
        self.crowd.world.agents.ids[self.row]
    }

    /// Metres: its place on the mesh plus the base offset, or whatever the host last wrote for its own body.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.crowd.world.agents.positions[self.row]
    }

    /// The safe velocity, in metres per second: what the next step applies, or what the host should.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.crowd.world.agents.velocities[self.row]
    }

    /// The length of [`velocity`](Self::velocity).
    pub fn speed(&self) -> f32 {
        self.velocity().length()
    }

    /// What its route or the host asked for in the last step, before acceleration and avoidance, in metres per second.
    pub fn desired_velocity(&self) -> Vec3 {
        self.crowd.world.agents.intents[self.row].velocity
    }

    /// Where it faces, in radians about its up axis from +Z towards +X, between -π and π.
    pub fn heading(&self) -> f32 {
        self.crowd.world.agents.headings[self.row].yaw()
    }

    /// Where it faces, as a unit vector.
    pub fn forward(&self) -> Vec3 {
        self.crowd.world.agents.headings[self.row].forward(self.up())
    }

    /// The up axis of the surface that it stands on.
    pub fn up(&self) -> Vec3 {
        self.body().up()
    }

    /// Metres.
    pub fn radius(&self) -> f32 {
        self.body().radius()
    }

    /// A copy of its settings.
    pub fn settings(&self) -> AgentSettings {
        let speed = self.crowd.world.area_speeds.own_speed(self.id(), self.body());
        self.query()
            .settings()
            .clone()
            .with_radius(self.radius())
            .with_speed(speed)
            .with_acceleration(self.body().acceleration())
    }

    /// Its [level of detail](crate::NavMeshAgentMut::set_detail).
    pub fn detail(&self) -> Detail {
        self.crowd.world.agents.cadences[self.row].detail()
    }

    /// What it is doing, in one word.
    pub fn status(&self) -> AgentStatus {
        let route = self.route();
        let is_driven = self.given_velocity().is_some_and(|drive| drive != Vec3::ZERO);
        match route.mode() {
            _ if self.is_on_link() => AgentStatus::OnLink,
            Mode::Done if route.is(RouteFlags::PARTIAL) => AgentStatus::Partial,
            Mode::Done => AgentStatus::Arrived,
            _ if self.is_stopped() && !is_driven => AgentStatus::Stopped,
            Mode::Pending => AgentStatus::Pending,
            Mode::Walking if route.is(RouteFlags::BLOCKED) => AgentStatus::Blocked,
            Mode::Walking => AgentStatus::Moving,
            Mode::Idle if is_driven => AgentStatus::Moving,
            Mode::Idle => AgentStatus::Idle,
        }
    }

    /// Its destination on the mesh, if it has one. Arriving keeps it.
    pub fn destination(&self) -> Option<Vec3> {
        (self.route().mode() != Mode::Idle).then(|| self.goal().location().position)
    }

    /// The agent that it follows.
    pub fn target(&self) -> Option<AgentId> {
        Some(self.pursuit().target()).filter(|&target| self.crowd.contains(target))
    }

    /// The metres that [`follow_within`](crate::NavMeshAgentMut::follow_within) or an attack has given it.
    pub fn target_range(&self) -> Option<f32> {
        self.target().map(|_| self.pursuit().range()).filter(|&range| range > 0.0)
    }

    /// Whether the agent that it follows was in range at the last step or order. The distance is a straight line,
    /// whatever is between them, unless the order was to [attack in sight](crate::Order::attack_in_sight). After [`follow_within`](crate::NavMeshAgentMut::follow_within), the range is the one
    /// given there. After [`follow`](crate::NavMeshAgentMut::follow), it is the distance at which this agent stops,
    /// plus its radius.
    pub fn is_target_in_range(&self) -> bool {
        self.route().is(RouteFlags::IN_RANGE) && self.target().is_some()
    }

    /// The corners still to come, the route's end last.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + use<'a> {
        self.crowd.world.routing.corner_lists[self.row].ahead().map(|corner| corner.position)
    }

    /// The point that it is heading for.
    pub fn next_corner(&self) -> Option<Vec3> {
        self.corners().next()
    }

    /// Metres from where it is now along the rest of its route. `None` without a destination, and while
    /// the route is pending. At the end, the straight distance to that end.
    pub fn remaining_distance(&self) -> Option<f32> {
        matches!(self.route().mode(), Mode::Walking | Mode::Done)
            .then(|| self.route().remaining(self.body().foot()))
    }

    /// For code ported from Unity: the remaining distance, but infinite while it is unknown or the end
    /// lies beyond the next three corners.
    pub fn remaining_distance_in_view(&self) -> f32 {
        self.remaining_distance().filter(|_| self.corners().len() <= HELD_CORNERS).unwrap_or(f32::INFINITY)
    }

    /// Whether its route reaches the destination. `None` while it has none and has not failed to find one.
    pub fn path_status(&self) -> Option<PathStatus> {
        let route = self.route();
        match route.mode() {
            Mode::Walking | Mode::Done if route.is(RouteFlags::PARTIAL) => Some(PathStatus::Partial),
            Mode::Walking | Mode::Done => Some(PathStatus::Complete),
            Mode::Idle | Mode::Pending => route.is(RouteFlags::FAILED).then_some(PathStatus::Invalid),
        }
    }

    /// Whether it waits for a route.
    pub fn is_pending(&self) -> bool {
        self.route().mode() == Mode::Pending
    }

    /// Whether it has a route with some way still to go.
    pub fn has_path(&self) -> bool {
        self.route().mode() == Mode::Walking
    }

    /// Whether its velocity is not zero.
    pub fn is_moving(&self) -> bool {
        self.velocity() != Vec3::ZERO
    }

    /// Whether it is at its destination, or as near as the crowd there allows.
    pub fn has_arrived(&self) -> bool {
        self.status() == AgentStatus::Arrived
    }

    /// Whether it has arrived and is within its radius of where it would stop if it were alone. One that has arrived
    /// and is not is as near as the crowd allows.
    pub fn is_at_destination(&self) -> bool {
        let (body, route) = (self.body(), self.route());
        self.has_arrived()
            && body.foot().distance(self.goal().location().position)
                <= route.stop() + body.radius() + body.tolerance()
    }

    /// Whether its radius is larger than the one that its surface was baked for. It then cuts into walls, and takes
    /// doors that are too narrow for it. [`Crowd::spawn_fitting`](crate::Crowd::spawn_fitting) avoids that.
    pub fn is_wider_than_mesh(&self) -> bool {
        let surface = self.last_surface().and_then(|surface| self.crowd.nav.surface(surface));
        surface.is_some_and(|surface| self.radius() > surface.data.settings().radius)
    }

    /// Whether it has made no progress along its route for three seconds.
    pub fn is_blocked(&self) -> bool {
        self.route().is(RouteFlags::BLOCKED)
    }

    /// Whether it was halted or paused, and not resumed.
    pub fn is_stopped(&self) -> bool {
        self.body().is_stopped()
    }

    /// Whether it takes part at all.
    pub fn is_enabled(&self) -> bool {
        !self.body().is(Traits::DISABLED)
    }

    /// Whether it stands on the mesh: not on a link, not on ground that is gone, not carried off by the host.
    pub fn is_on_mesh(&self) -> bool {
        self.body().polygon() != PolygonId::NONE && !self.body().is(Traits::ON_LINK | Traits::STRAYED)
    }

    /// The surface that it stands on.
    pub fn surface(&self) -> Option<SurfaceId> {
        self.last_surface().filter(|_| self.is_on_mesh())
    }

    /// Whether it is crossing a link.
    pub fn is_on_link(&self) -> bool {
        self.body().is(Traits::ON_LINK)
    }

    /// The link that it is crossing.
    pub fn link(&self) -> Option<LinkCrossing> {
        self.crowd.world.links.way_of(self.id())
    }

    /// The agents that it avoided in the last step, nearest first. That includes those of less priority that it could touch, and those
    /// behind a thin wall only while both stand still. Empty from a restore to the next step, and after a step in which its [detail](Self::detail) left it unsteered.
    pub fn neighbours(&self) -> impl Iterator<Item = AgentId> + use<'a> {
        let ids = self.crowd.ids();
        self.crowd.scratch.solvers.neighbours(self.body(), self.row).filter_map(|row| ids.get(row).copied())
    }
}
