//! Stopping, pushing and placing an agent.

use glam::Vec3;

use super::borrow::NavMeshAgentMut;
use crate::agents::{Control, Expiry, Traits};
use crate::base::math::limited;
use crate::model::{CrowdError, Facing, check_range, check_vector};
use crate::routing::Mode;

/// Moved by more than this many radii to where it cannot see its corner, an agent searches anew.
const LONGEST_STUMBLE: f32 = 8.0;

impl NavMeshAgentMut<'_> {
    /// Sets the velocity that it desires, in metres per second, in place of its route's.
    ///
    /// It needs no destination, goes through acceleration and avoidance, and holds until it is changed,
    /// cleared, or ended by a new destination, a halt or a pause. It takes an arrived agent away from its
    /// destination, so that is dropped.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # let player = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// # let stick = throng::Vec3::X;
    /// crowd.agent_mut(player)?.set_velocity(stick * 3.5)?;
    /// crowd.step(1.0 / 30.0)?;
    /// assert!(crowd.agent(player)?.velocity().x > 0.0);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn set_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), CrowdError> {
        let velocity = check_vector("velocity", velocity)?;
        self.require_enabled()?;
        self.drop_orders();
        let mut row = self.edit();
        row.agent.unbrace(Control::BESIEGED);
        if row.routing.route.mode() == Mode::Done && velocity != Vec3::ZERO {
            row.route(|router| router.drop_destination());
        }
        row.resting.give_up_home();
        row.yielding.stop_giving_way();
        row.agent.body.set_control(Control::DRIVEN, true);
        row.agent.drive.set(velocity);
        Ok(())
    }

    /// Lets its route steer it again.
    pub fn clear_velocity(&mut self) {
        let mut row = self.edit();
        if row.agent.body.is_driven() && row.routing.route.is_walking() {
            row.routing.route.check_sight();
        }
        row.agent.body.set_control(Control::DRIVEN, false);
        row.agent.drive.clear();
    }

    /// Replaces the velocity that it has, up to its top speed, as after a teleport. The next step applies it as it is.
    pub fn force_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), CrowdError> {
        let velocity = check_vector("velocity", velocity)?;
        self.require_enabled()?;
        self.require_off_link()?;
        let agent = self.edit().agent;
        *agent.velocity = limited(agent.body.movable_part(velocity), agent.body.speed());
        *agent.expiry = Expiry::default();
        Ok(())
    }

    /// Brakes to rest and keeps the route. A link is crossed to its end first.
    pub fn pause(&mut self) {
        let mut row = self.edit();
        row.route(|router| router.forget_stall());
        row.resting.pause();
        row.yielding.stop_giving_way();
        row.agent.body.set_control(Control::DRIVEN, false);
        row.agent.body.set_control(Control::STOPPED, true);
    }

    /// Like [`pause`](Self::pause), but its speed is zero at once.
    pub fn halt(&mut self) {
        self.pause();
        if !self.view().is_on_link() {
            *self.edit().agent.velocity = Vec3::ZERO;
        }
    }

    /// Goes on after a halt or a pause.
    pub fn resume(&mut self) {
        self.edit().agent.body.set_control(Control::STOPPED, false);
    }

    /// Puts it at rest on the mesh at `point`, and drops its destination.
    pub fn warp(&mut self, point: impl Into<Vec3>) -> Result<(), CrowdError> {
        let point = check_vector("position", point)?;
        let (body, query) = (self.view().body(), self.view().query());
        let below = point - body.up() * query.settings().base_offset;
        let first_try = if body.is(Traits::USES_MESH) { point } else { below };
        let location = query
            .locate(body, first_try)
            .or_else(|_| query.locate(body, below))
            .map_err(|error| query.explain(error))?;
        self.traverse(|links, row| links.leave(row));
        self.crowd.world.cancel_orders(self.row);
        self.crowd.trail.cut(self.view().id());
        let mut row = self.edit();
        row.route(|router| router.drop_destination());
        row.place(location);
        row.agent.set_strayed(false);
        row.agent.raise_position(row.query);
        *row.agent.velocity = Vec3::ZERO;
        row.settle();
        Ok(())
    }

    /// Moves it by `offset` metres, sliding along walls, and keeps its route.
    pub fn move_by(&mut self, offset: impl Into<Vec3>) -> Result<(), CrowdError> {
        let offset = check_vector("offset", offset)?;
        self.require_off_link()?;
        let (body, query) = (self.view().body(), self.view().query());
        check_vector("position", body.foot() + offset)?;
        let end = query
            .current(body, self.view().last_surface())
            .and_then(|start| query.slide(body, start, offset));
        let end = end.ok_or(CrowdError::WrongState("the agent is not on the mesh"))?;
        self.crowd.world.spatial.forget();
        let mut row = self.edit();
        row.place(end);
        row.agent.set_strayed(false);
        row.agent.raise_position(row.query);
        row.settle_after_shove();
        Ok(())
    }

    /// Tells it where its body is now, and keeps its destination. A small shift needs no search.
    ///
    /// A body that the crowd moves is put on the mesh, and a point too far from that is refused. A host's
    /// body, and any body that the host carries over a link, is taken to be exactly there.
    pub fn set_position(&mut self, position: impl Into<Vec3>) -> Result<(), CrowdError> {
        let position = check_vector("position", position)?;
        self.crowd.world.spatial.forget();
        let (body, query) = (self.view().body(), self.view().query());
        let point = position - body.up() * query.settings().base_offset;
        if body.is(Traits::ON_LINK) {
            if query.profile.crosses_by_itself() {
                return Err(CrowdError::WrongState("the crowd is carrying the agent over a link"));
            }
            self.edit().agent.hold_in_the_air(position, point);
            return Ok(());
        }
        let shifted = query.shift(body, body.location(), point);
        let found = shifted.map_or_else(|| query.locate(body, point), Ok);
        let is_hosts = body.is(Traits::HOST_MOVES);
        let (has_strayed, distance) = (found.is_err(), point.distance(body.foot()));
        let location = match found {
            Err(_) if is_hosts => {
                query.slide(body, body.location(), point - body.foot()).unwrap_or(body.location())
            }
            found => found.map_err(|error| query.explain(error))?,
        };
        let (radius, uses_mesh) = (body.radius(), body.is(Traits::USES_MESH));
        let mut row = self.edit();
        if shifted.is_some() && distance <= radius {
            row.agent.step_to(row.query, location, distance, 0.0);
        } else {
            row.place(location);
            let has_lost_its_way = shifted.is_none()
                && distance > radius * LONGEST_STUMBLE
                && row.routing.route.is_walking()
                && uses_mesh
                && !has_strayed
                && row.query.sight(location, row.routing.route.corner()).is_none();
            if has_lost_its_way {
                row.route(|router| router.await_route());
            }
        }
        row.agent.set_strayed(has_strayed);
        if is_hosts {
            *row.agent.position = position;
        }
        // A host's body moves like this on every tick, also when it is only making way.
        if !is_hosts || distance > radius || row.routing.route.mode() == Mode::Pending {
            row.settle_after_shove();
        }
        Ok(())
    }

    /// Turns it to face `radians` about its up axis, from +Z towards +X.
    pub fn set_heading(&mut self, radians: f32) -> Result<(), CrowdError> {
        let radians = check_range("heading", radians, -1e6, 1e6)?;
        self.edit().agent.heading.face(radians);
        self.crowd.world.gazes.set_at_rest(self.view().id(), Facing::Travel);
        Ok(())
    }

    /// Disabling stops it, drops its destination and takes it out of avoidance. Once enabled, it waits for a new order.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled == self.view().is_enabled() {
            return;
        }
        if self.view().is_on_link() {
            self.land(false);
        }
        self.crowd.world.cancel_orders(self.row);
        let mut row = self.edit();
        row.route(|router| router.drop_destination());
        row.agent.set_enabled(enabled);
    }
}
