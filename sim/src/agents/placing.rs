//! Every way in which an agent's body can change.

use glam::Vec3;
use throng_nav::internal::{Carry, WallList, joined_surface_of, walls_from_above};
use throng_nav::{Location, PolygonId};

use super::body::{Clearance, Control, Traits};
use super::query::NavQuery;
use super::table::{AgentRow, LastSurface};
use crate::base::frame::Frame;
use crate::model::{AgentSettings, Body};

/// As a share of the top speed.
const BRACING_SPEED: f32 = 0.25;

impl AgentRow<'_> {
    /// Copies the settings that live in the columns.
    pub(super) fn copy_settings(&mut self, settings: &AgentSettings) {
        (self.body.radius, self.body.speed, self.body.acceleration) =
            (settings.radius, settings.speed, settings.acceleration);
        self.body.traits.set(Traits::HOST_MOVES, settings.body == Body::Host);
        self.body.traits.set(Traits::IGNORES_OTHERS, !settings.avoidance);
        if settings.body != Body::Host {
            self.set_strayed(false);
        }
    }

    /// Stands it at `location`, which may be far from where it was.
    pub fn place(&mut self, query: NavQuery<'_>, location: Location) {
        if let Some(up) = query.nav.up_axis(location.polygon) {
            (self.body.up, *self.surface) = (up, LastSurface::new(query.nav.surface_of(location.polygon)));
            self.body.traits.set(Traits::TILTED, up != Vec3::Y);
        }
        *self.clearance = Clearance::UNKNOWN;
        self.step_to(query, location, 0.0, 0.0);
    }

    /// Stands it at `location` on the same surface or a joined one, at most `distance` metres from where it was. From there the
    /// ground is level and of one polygon for `in_polygon` metres.
    #[inline(always)]
    pub fn step_to(&mut self, query: NavQuery<'_>, location: Location, distance: f32, in_polygon: f32) {
        if location.polygon != self.body.polygon()
            && let Some(surface) = joined_surface_of(query.nav, location.polygon)
        {
            *self.surface = LastSurface::new(Some(surface));
        }
        (self.body.foot, self.body.polygon) = (location.position, location.polygon);
        *self.clearance = Clearance { wall_distance: self.clearance.wall_distance - distance, in_polygon };
        if !self.body.is(Traits::HOST_MOVES) {
            self.raise_position(query);
        }
    }

    /// [`step_to`](Self::step_to) for a body that the crowd moves, to this x and z on the level ground of its polygon.
    #[inline(always)]
    pub fn step_within_polygon(
        &mut self,
        query: NavQuery<'_>,
        [x, z]: [f32; 2],
        distance: f32,
        in_polygon: f32,
    ) {
        *self.position = Vec3::new(x, self.body.foot.y, z) + self.body.up * query.settings().base_offset;
        (self.body.foot.x, self.body.foot.z) = (x, z);
        *self.clearance = Clearance { wall_distance: self.clearance.wall_distance - distance, in_polygon };
    }

    /// Brings the public position to the foot, also if the host moves the body.
    #[inline(always)]
    pub fn raise_position(&mut self, query: NavQuery<'_>) {
        *self.position = self.body.foot + self.body.up * query.settings().base_offset;
    }

    /// The platform that it stands on has moved.
    pub fn carry(&mut self, carry: &Carry) {
        (self.body.foot, *self.position) = (carry.point(self.body.foot), carry.point(*self.position));
        if carry.turns() {
            let forward = Frame::new(self.body.up).to_world(Vec3::new(
                libm::sinf(self.heading.yaw),
                0.0,
                libm::cosf(self.heading.yaw),
            ));
            let forward = Frame::new(carry.up()).to_local(carry.vector(forward));
            (self.body.up, self.heading.yaw) = (carry.up(), libm::atan2f(forward.x, forward.z));
            self.body.traits.set(Traits::TILTED, carry.up() != Vec3::Y);
            (*self.velocity, self.intent.velocity) =
                (carry.vector(*self.velocity), carry.vector(self.intent.velocity));
        }
        self.sleep.wake();
    }

    /// The host carries it over a link.
    pub fn hold_in_the_air(&mut self, position: Vec3, foot: Vec3) {
        (*self.position, self.body.foot) = (position, foot);
    }

    pub fn lose_ground(&mut self) {
        (self.body.polygon, *self.velocity) = (PolygonId::NONE, Vec3::ZERO);
    }

    /// The mesh has changed, and any new wall could be the nearest.
    pub fn forget_clearance(&mut self) {
        *self.clearance = Clearance::UNKNOWN;
        self.cadence.stop_coasting();
        self.sleep.wake();
    }

    /// Calls `visit` with the ends of each wall of the mesh within `reach` metres. Their heights mean nothing. `list` is that of
    /// its polygon.
    #[inline(always)]
    pub fn find_walls(
        &mut self,
        query: NavQuery<'_>,
        list: Option<&WallList>,
        reach: f32,
        mut visit: impl FnMut(Vec3, Vec3),
    ) {
        let listed = list.and_then(|list| list.near(self.body.foot, reach, query.filter(), &mut visit));
        self.clearance.wall_distance = listed.unwrap_or_else(|| {
            walls_from_above(query.nav, self.body.location(), reach, query.filter(), visit)
        });
    }

    pub fn set_on_link(&mut self, is_on_link: bool) {
        self.body.traits.set(Traits::ON_LINK, is_on_link);
    }

    pub fn set_strayed(&mut self, has_strayed: bool) {
        self.body.traits.set(Traits::STRAYED, has_strayed);
    }

    /// Has it stand its ground for `reason`, once it is slow enough to stop at once.
    pub fn brace(&mut self, reason: Control) {
        let is_slow = self.velocity.length() <= self.body.speed * BRACING_SPEED;
        if is_slow && !self.body.has(reason) && !self.body.is(Traits::ON_LINK) {
            self.body.set_control(reason, true);
            *self.velocity = Vec3::ZERO;
            self.sleep.wake();
        }
    }

    pub fn unbrace(&mut self, reason: Control) {
        if self.body.has(reason) {
            self.body.set_control(reason, false);
            self.sleep.wake();
        }
    }

    /// Either way it is then at rest, and its route is not overridden.
    pub fn set_enabled(&mut self, is_enabled: bool) {
        self.body.control = Control::empty();
        self.body.traits.set(Traits::DISABLED, !is_enabled);
        (*self.velocity, self.intent.velocity, *self.is_in_company) = (Vec3::ZERO, Vec3::ZERO, false);
    }
}
