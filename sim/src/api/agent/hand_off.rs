//! The four boundaries between the host and the crowd, for finding out why an agent does not move.

use glam::Vec3;

use super::borrow::{NavMeshAgent, NavMeshAgentMut};
use crate::agents::Traits;
use crate::base::math::{accelerate, limited};
use crate::model::{Boundary, HandOff, Withheld};
use crate::routing::{Mode, RouteFlags};

impl NavMeshAgentMut<'_> {
    /// Starts or stops recording what [`NavMeshAgent::hand_off`] shows. It changes no result.
    #[doc(alias("debug", "trace"))]
    pub fn set_watched(&mut self, watched: bool) {
        let world = &mut self.crowd.world;
        if watched {
            world.watches.start(&world.agents, self.row);
        } else {
            world.watches.stop(world.agents.ids[self.row]);
        }
    }

    #[inline]
    pub(crate) fn note_destination(&mut self, point: Vec3, was_accepted: bool) {
        let world = &mut self.crowd.world;
        if !world.watches.is_empty() {
            world.watches.note_destination(world.agents.ids[self.row], point, was_accepted);
        }
    }
}

fn boundary(value: Option<Vec3>, reasons: &[(bool, Withheld)]) -> Boundary {
    Boundary { value, withheld: reasons.iter().find(|(applies, _)| *applies).map(|&(_, reason)| reason) }
}

impl NavMeshAgent<'_> {
    /// The four boundaries, if the agent is [watched](NavMeshAgentMut::set_watched).
    ///
    /// ```
    /// # use throng::{Crowd, Withheld};
    /// # let mut crowd = Crowd::without_mesh();
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(agent)?.set_watched(true);
    /// crowd.step(1.0 / 30.0)?;
    /// let hand_off = crowd.agent(agent)?.hand_off().unwrap();
    /// assert_eq!(hand_off.desired_velocity.withheld, Some(Withheld::NoOrder)); // nobody has sent it anywhere
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias("diagnostics", "why"))]
    pub fn hand_off(&self) -> Option<HandOff> {
        let watch = self.crowd.world.watches.get(self.id())?;
        let (body, route, is_driven) = (self.body(), self.route(), self.body().is_driven());
        let is_limited = |drive| limited(body.movable_part(drive), body.speed()) != drive;
        let by_route = |applies: bool| applies && !is_driven;
        let disabled = (!self.is_enabled(), Withheld::Disabled);
        let on_link = (self.is_on_link(), Withheld::OnLink);
        let off_mesh = (body.is(Traits::USES_MESH) && !self.is_on_mesh(), Withheld::OffMesh);

        let submitted = self.request().or_else(|| self.destination());
        let target = boundary(
            watch.refused().or(submitted),
            &[
                (watch.refused().is_some(), Withheld::Refused),
                disabled,
                (route.is(RouteFlags::FAILED), Withheld::RouteFailed),
                (route.mode() == Mode::Idle, Withheld::NoOrder),
                (is_driven, Withheld::Overridden),
                (route.mode() == Mode::Pending, Withheld::Pending),
            ],
        );
        let desired = self.desired_velocity();
        let desired_velocity = boundary(
            Some(desired),
            &[
                disabled,
                on_link,
                (off_mesh.0 && !body.is(Traits::STRAYED), Withheld::OffMesh),
                (self.given_velocity().is_some_and(is_limited), Withheld::Limited),
                (by_route(body.is_stopped()), Withheld::Stopped),
                (by_route(self.crowd.world.yielding.stances[self.row].gives_way()), Withheld::GivingWay),
                (by_route(route.mode() == Mode::Idle), Withheld::NoOrder),
                (by_route(route.mode() == Mode::Pending), Withheld::Pending),
                (by_route(route.mode() == Mode::Done), Withheld::AtRouteEnd),
            ],
        );
        let differs = |a: Vec3, b: Vec3| a.distance(b) > 1e-4 * (1.0 + body.speed());
        let (beat, before) = (self.crowd.world.agents.intents[self.row].beat, watch.velocity_before());
        let most = body.acceleration() * watch.dt() * beat.steps_behind();
        let unhindered = if beat.coasts() { before } else { accelerate(before, desired, most) };
        let is_changed = differs(self.velocity(), desired);
        let is_last_stride = by_route(route.mode() == Mode::Walking)
            && self.speed() * watch.dt() >= route.remaining(body.foot()) * 0.999;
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
        let shortfall = body.movable_part(watch.velocity_before() * watch.dt() - watch.moved());
        let movement = boundary(
            Some(watch.moved()),
            &[
                disabled,
                (body.is(Traits::HOST_MOVES), Withheld::HostBody),
                (watch.was_on_link() || on_link.0, Withheld::OnLink),
                off_mesh,
                (watch.was_cut_short(), Withheld::Avoiding),
                (shortfall.length() > body.tolerance() * 0.5, Withheld::Wall),
            ],
        );
        Some(HandOff { target, desired_velocity, safe_velocity, movement })
    }
}
