//! Stopping, pushing and placing an agent.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::error::{check_range, check_vector};
use crate::frame::limited;
use crate::state::{Marks, Mode, Traits};
use crate::{CrowdError, NavMeshAgentMut};

/// Moved by more than this many radii to where it cannot see its corner, an agent searches anew.
const LONGEST_STUMBLE: f32 = 8.0;

impl NavMeshAgentMut<'_> {
    /// Sets the velocity that it desires, in metres per second, in place of its route's.
    ///
    /// It needs no destination, goes through acceleration and avoidance, and holds until it is changed,
    /// cleared, or ended by a new destination, a halt or a pause. It takes an arrived agent away from its
    /// destination, so that is dropped.
    pub fn set_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), CrowdError> {
        let velocity = check_vector("velocity", velocity)?;
        self.require_enabled()?;
        let (mut row, _, outbox) = self.edit();
        if row.walker.mode == Mode::Done && velocity != Vec3::ZERO {
            row.drop_destination(outbox);
        }
        row.walker.marks.remove(Marks::HAS_POST | Marks::RETURNING | Marks::YIELDS);
        row.walker.marks.insert(Marks::DRIVEN);
        row.order.drive = velocity;
        Ok(())
    }

    /// Lets its route steer it again.
    pub fn clear_velocity(&mut self) {
        self.edit().0.walker.marks.remove(Marks::DRIVEN);
    }

    /// Replaces the velocity that it has, up to its top speed, as after a teleport. The next step applies it as it is.
    pub fn force_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<(), CrowdError> {
        let velocity = check_vector("velocity", velocity)?;
        self.require_enabled()?;
        self.require_off_link()?;
        let (row, ..) = self.edit();
        *row.velocity = limited(row.footing.movable_part(velocity), row.footing.speed);
        Ok(())
    }

    /// Brakes to rest and keeps the route. A link is crossed to its end first.
    pub fn pause(&mut self) {
        let (mut row, _, outbox) = self.edit();
        row.unblock(outbox);
        row.walker.marks.remove(Marks::DRIVEN | Marks::YIELDS | Marks::RETURNING);
        row.walker.marks.insert(Marks::STOPPED);
        row.walker.stalled = 0.0;
    }

    /// Like [`pause`](Self::pause), but its speed is zero at once.
    pub fn halt(&mut self) {
        self.pause();
        let (row, ..) = self.edit();
        if !row.footing.is(Traits::ON_LINK) {
            *row.velocity = Vec3::ZERO;
        }
    }

    /// Goes on after a halt or a pause.
    pub fn resume(&mut self) {
        self.edit().0.walker.marks.remove(Marks::STOPPED);
    }

    /// Puts it at rest on the mesh at `point`, and drops its destination.
    pub fn warp(&mut self, point: impl Into<Vec3>) -> Result<(), CrowdError> {
        let point = check_vector("position", point)?;
        let (footing, ground) = (self.view().footing(), self.view().ground());
        let below = point - footing.up * ground.profile.settings.base_offset;
        let first_try = if footing.is(Traits::USES_MESH) { point } else { below };
        let location = ground
            .locate(footing, first_try)
            .or_else(|_| ground.locate(footing, below))
            .map_err(|error| ground.explain(error))?;
        self.leave_link();
        let (mut row, ground, outbox) = self.edit();
        row.drop_destination(outbox);
        row.place(ground, location);
        row.footing.traits.remove(Traits::STRAYED);
        *row.position = location.position + row.footing.up * ground.profile.settings.base_offset;
        *row.velocity = Vec3::ZERO;
        row.take_post();
        Ok(())
    }

    /// Moves it by `offset` metres, sliding along walls, and keeps its route.
    pub fn move_by(&mut self, offset: impl Into<Vec3>) -> Result<(), CrowdError> {
        let offset = check_vector("offset", offset)?;
        self.require_off_link()?;
        let (footing, ground) = (self.view().footing(), self.view().ground());
        check_vector("position", footing.foot + offset)?;
        let end = ground
            .current(footing, self.view().order())
            .and_then(|start| ground.slide(footing, start, offset));
        let end = end.ok_or(CrowdError::WrongState("the agent is not on the mesh"))?;
        let (mut row, ground, outbox) = self.edit();
        row.place(ground, end);
        row.footing.traits.remove(Traits::STRAYED);
        *row.position = end.position + row.footing.up * ground.profile.settings.base_offset;
        row.settle_after_shove(outbox);
        Ok(())
    }

    /// Tells it where its body is now, and keeps its destination. A small shift needs no search.
    ///
    /// A body that the crowd moves is put on the mesh, and a point too far from that is refused. A host's
    /// body, and any body that the host carries over a link, is taken to be exactly there.
    pub fn set_position(&mut self, position: impl Into<Vec3>) -> Result<(), CrowdError> {
        let position = check_vector("position", position)?;
        let (footing, ground) = (self.view().footing(), self.view().ground());
        let point = position - footing.up * ground.profile.settings.base_offset;
        if footing.is(Traits::ON_LINK) {
            if ground.profile.crosses_by_itself() {
                return Err(CrowdError::WrongState("the crowd is carrying the agent over a link"));
            }
            let (row, ..) = self.edit();
            (*row.position, row.footing.foot) = (position, point);
            return Ok(());
        }
        let shifted = ground.shift(footing, footing.location(), point);
        let found = shifted.map_or_else(|| ground.locate(footing, point), Ok);
        let is_hosts = footing.is(Traits::HOST_MOVES);
        let (has_strayed, distance) = (found.is_err(), point.distance(footing.foot));
        let location = match found {
            Err(_) if is_hosts => {
                ground.slide(footing, footing.location(), point - footing.foot).unwrap_or(footing.location())
            }
            found => found.map_err(|error| ground.explain(error))?,
        };
        let (mut row, ground, outbox) = self.edit();
        if shifted.is_some() && distance <= row.footing.radius {
            row.step_to(ground, location);
            row.walker.clearance -= distance;
        } else {
            row.place(ground, location);
            let filter = &ground.profile.settings.filter;
            let has_lost_its_way = shifted.is_none()
                && distance > row.footing.radius * LONGEST_STUMBLE
                && row.walker.mode == Mode::Walking
                && row.footing.is(Traits::USES_MESH)
                && !has_strayed
                && ground.nav.sight(location, row.walker.corner, filter).is_none();
            if has_lost_its_way {
                row.await_route(outbox);
            }
        }
        row.footing.traits.set(Traits::STRAYED, has_strayed);
        if is_hosts {
            *row.position = position;
        }
        // A host's body moves like this on every tick, also when it is only making way.
        if !is_hosts || distance > row.footing.radius || row.walker.mode == Mode::Pending {
            row.settle_after_shove(outbox);
        }
        Ok(())
    }

    /// Turns it to face `radians` about its up axis, from +Z towards +X.
    pub fn set_heading(&mut self, radians: f32) -> Result<(), CrowdError> {
        let radians = check_range("heading", radians, -1e6, 1e6)?;
        self.edit().0.heading.yaw =
            if radians.abs() <= PI { radians } else { libm::remainderf(radians, TAU) };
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
        let (mut row, _, outbox) = self.edit();
        row.drop_destination(outbox);
        row.walker.marks.remove(Marks::DRIVEN | Marks::STOPPED);
        row.footing.traits.set(Traits::DISABLED, !enabled);
        (*row.velocity, row.wish.velocity) = (Vec3::ZERO, Vec3::ZERO);
    }
}
