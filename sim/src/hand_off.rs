//! The four boundaries between the host and the crowd, for finding out why an agent does not move.

use std::fmt;

use glam::Vec3;

use crate::snapshot::record;
use crate::state::{Marks, Mode, Request, State, Traits};
use crate::{AgentId, NavMeshAgent, NavMeshAgentMut};

/// Why a value was not passed on as it came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Withheld {
    /// There is no destination, and no velocity from the host.
    NoOrder,
    /// The last destination was refused.
    Refused,
    /// The route was lost or not found.
    RouteFailed,
    /// The search is not done yet.
    Pending,
    /// The route has ended, or ends within this step.
    AtRouteEnd,
    /// The host's velocity takes the place of the route's.
    Overridden,
    /// The agent was halted or paused.
    Stopped,
    /// The agent is disabled.
    Disabled,
    /// A link carries the agent.
    OnLink,
    /// The agent backs away from one that has right of way.
    GivingWay,
    /// The host asked for more than the top speed, or for a direction that leaves the mesh.
    Limited,
    /// The velocity can change only so fast.
    Accelerating,
    /// Agents, obstacles or walls are in the way.
    Avoiding,
    /// The host moves this body.
    HostBody,
    /// A wall cut the move short.
    Wall,
    /// The ground under the agent is gone.
    OffMesh,
}

/// One boundary: what came out of it, and why that is not what went in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Boundary {
    /// The value, if there is one.
    pub value: Option<Vec3>,
    /// `None` if it was passed on unchanged.
    pub withheld: Option<Withheld>,
}

/// The way from an order to a movement, for one agent and one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HandOff {
    /// The destination as it was submitted, in metres.
    pub target: Boundary,
    /// What the route or the host asked for, in metres per second.
    pub desired_velocity: Boundary,
    /// What acceleration and avoidance made of that, in metres per second. The next step applies it.
    pub safe_velocity: Boundary,
    /// How far the last step moved the agent, in metres.
    pub movement: Boundary,
}

impl fmt::Display for Boundary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Some(value) => write!(formatter, "{value:.2}")?,
            None => formatter.write_str("none")?,
        }
        self.withheld.map_or(Ok(()), |reason| write!(formatter, " ({reason:?})"))
    }
}

/// One line, for a log.
impl fmt::Display for HandOff {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, desired_velocity, safe_velocity, movement } = self;
        write!(
            formatter,
            "target {target} -> desired {desired_velocity} -> safe {safe_velocity} -> moved {movement}"
        )
    }
}

/// What has to be recorded, because it cannot be worked out later.
#[derive(Clone, Copy)]
pub(crate) struct Watch {
    pub agent: AgentId,
    was_refused: bool,
    /// The refused point; zero if it was not even finite.
    refused: Vec3,
    position_before: Vec3,
    velocity_before: Vec3,
    moved: Vec3,
    dt: f32,
    was_on_link: bool,
}

record!(Watch { agent, was_refused, refused, position_before, velocity_before, moved, dt, was_on_link });

impl State {
    pub(crate) fn watch_before_move(&mut self, dt: f32) {
        for watch in &mut self.rest.watches {
            let Some(row) = self.rest.slots.row(watch.agent.0) else { continue };
            (watch.position_before, watch.velocity_before) =
                (self.agents.positions[row], self.agents.velocities[row]);
            (watch.dt, watch.was_on_link) = (dt, self.agents.footings[row].is(Traits::ON_LINK));
        }
    }

    pub(crate) fn watch_after_move(&mut self) {
        for watch in &mut self.rest.watches {
            let Some(row) = self.rest.slots.row(watch.agent.0) else { continue };
            watch.moved = self.agents.positions[row] - watch.position_before;
        }
    }

    #[inline]
    fn watch_of(&self, agent: AgentId) -> Result<usize, usize> {
        self.rest.watches.binary_search_by_key(&agent, |watch| watch.agent)
    }
}

impl NavMeshAgentMut<'_> {
    /// Starts or stops recording what [`NavMeshAgent::hand_off`] shows. It changes no result.
    pub fn set_watched(&mut self, watched: bool) {
        let (agent, position_before, velocity_before) =
            (self.view().id(), self.view().position(), self.view().velocity());
        let state = &mut self.crowd.state;
        match state.watch_of(agent) {
            Ok(index) if !watched => drop(state.rest.watches.remove(index)),
            Err(index) if watched => {
                let (refused, moved) = (Vec3::ZERO, Vec3::ZERO);
                let watch = Watch {
                    agent,
                    was_refused: false,
                    refused,
                    position_before,
                    velocity_before,
                    moved,
                    dt: 0.0,
                    was_on_link: false,
                };
                state.rest.watches.insert(index, watch);
            }
            _ => {}
        }
    }

    #[inline]
    pub(crate) fn note_target(&mut self, point: Vec3, was_accepted: bool) {
        if !self.crowd.state.rest.watches.is_empty()
            && let Ok(index) = self.crowd.state.watch_of(self.view().id())
        {
            let watch = &mut self.crowd.state.rest.watches[index];
            (watch.was_refused, watch.refused) =
                (!was_accepted, if point.is_finite() { point } else { Vec3::ZERO });
        }
    }
}

fn boundary(value: Option<Vec3>, reasons: &[(bool, Withheld)]) -> Boundary {
    Boundary { value, withheld: reasons.iter().find(|(applies, _)| *applies).map(|&(_, reason)| reason) }
}

impl NavMeshAgent<'_> {
    /// The four boundaries, if the agent is [watched](NavMeshAgentMut::set_watched).
    pub fn hand_off(&self) -> Option<HandOff> {
        let watch = &self.crowd.state.rest.watches[self.crowd.state.watch_of(self.id()).ok()?];
        let (footing, walker, order) = (self.footing(), self.walker(), self.order());
        let is_driven = walker.is(Marks::DRIVEN);
        let by_route = |applies: bool| applies && !is_driven;
        let disabled = (!self.is_enabled(), Withheld::Disabled);
        let on_link = (self.is_on_link(), Withheld::OnLink);
        let off_mesh = (footing.is(Traits::USES_MESH) && !self.is_on_mesh(), Withheld::OffMesh);

        let submitted =
            if let Request::Point(point) = self.request() { Some(point) } else { self.destination() };
        let target = boundary(
            if watch.was_refused { Some(watch.refused) } else { submitted },
            &[
                (watch.was_refused, Withheld::Refused),
                disabled,
                (walker.is(Marks::FAILED), Withheld::RouteFailed),
                (walker.mode == Mode::Idle, Withheld::NoOrder),
                (is_driven, Withheld::Overridden),
                (walker.mode == Mode::Pending, Withheld::Pending),
            ],
        );
        let desired = self.desired_velocity();
        let desired_velocity = boundary(
            Some(desired),
            &[
                disabled,
                on_link,
                (off_mesh.0 && !footing.is(Traits::STRAYED), Withheld::OffMesh),
                (
                    is_driven
                        && crate::frame::limited(footing.movable_part(order.drive), footing.speed)
                            != order.drive,
                    Withheld::Limited,
                ),
                (by_route(walker.is(Marks::STOPPED)), Withheld::Stopped),
                (by_route(walker.is(Marks::YIELDS)), Withheld::GivingWay),
                (by_route(walker.mode == Mode::Idle), Withheld::NoOrder),
                (by_route(walker.mode == Mode::Pending), Withheld::Pending),
                (by_route(walker.mode == Mode::Done), Withheld::AtRouteEnd),
            ],
        );
        let differs = |a: Vec3, b: Vec3| a.distance(b) > 1e-4 * (1.0 + footing.speed);
        let unhindered = crate::tick::accelerate(
            watch.velocity_before,
            desired,
            self.ground().profile.settings.acceleration * watch.dt,
        );
        let is_changed = differs(self.velocity(), desired);
        let is_last_stride = by_route(walker.mode == Mode::Walking)
            && self.speed() * watch.dt >= walker.remaining(footing.foot) * 0.999;
        let safe_velocity = boundary(
            Some(self.velocity()),
            &[
                disabled,
                on_link,
                (is_changed && is_last_stride, Withheld::AtRouteEnd),
                (is_changed && differs(self.velocity(), unhindered), Withheld::Avoiding),
                (is_changed, Withheld::Accelerating),
            ],
        );
        let shortfall = footing.movable_part(watch.velocity_before * watch.dt - watch.moved);
        let movement = boundary(
            Some(watch.moved),
            &[
                disabled,
                (footing.is(Traits::HOST_MOVES), Withheld::HostBody),
                (watch.was_on_link || on_link.0, Withheld::OnLink),
                off_mesh,
                (shortfall.length() > footing.tolerance() * 0.5, Withheld::Wall),
            ],
        );
        Some(HandOff { target, desired_velocity, safe_velocity, movement })
    }
}
