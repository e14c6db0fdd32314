//! Those who stand, as one walker sees them.

use glam::{Vec2, Vec3};
use throng_nav::Location;

use super::scene::{Scene, Walker};
use crate::base::frame::Frame;
use crate::base::math::{max, min};
use crate::routing::Mode;

/// A walker fits through a gap of this many times its width, and goes round at this many times the summed radii.
pub(super) const GAP: f32 = 1.1;
pub(super) const BERTH: f32 = 1.5;

/// Within this many summed radii of its destination, a walker does not go round those who make way.
const COMPANY: f32 = 8.0;

/// The seconds that it takes to get past one who makes way, one who is halted or has priority, and one who is immovable.
pub(super) const PUSHING: [f32; 3] = [1.0, 4.0, 1000.0];

/// One who stands, in the walker's plane.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub slot: u32,
    pub foot: Vec3,
    pub centre: Vec2,
    /// The summed radii.
    pub contact: f32,
    pub pushing: f32,
    /// The member that it was reached from.
    pub parent: u32,
}

impl Member {
    /// The share of a line at which it passes too close, if it does. A line that only leads away does not.
    #[inline]
    pub fn hit_by(&self, line: [Vec2; 2]) -> Option<f32> {
        let (distance, share) = distance_to_line(self.centre, line);
        (distance < self.contact * GAP && share > 0.0).then_some(share)
    }

    /// Whether it steps aside when it is asked.
    pub fn makes_way(&self) -> bool {
        self.pushing == PUSHING[0]
    }
}

pub(super) struct Sight<'a> {
    pub scene: &'a Scene<'a>,
    pub walker: &'a Walker<'a>,
    pub frame: Frame,
    pub goal: Vec3,
}

/// Also the share of the line at which it is nearest.
pub(super) fn distance_to_line(point: Vec2, [from, to]: [Vec2; 2]) -> (f32, f32) {
    let share = min(max((point - from).dot(to - from) / max(from.distance_squared(to), 1e-12), 0.0), 1.0);
    (point.distance(from + (to - from) * share), share)
}

impl<'a> Sight<'a> {
    pub fn new(scene: &'a Scene<'a>, walker: &'a Walker<'a>) -> Option<Self> {
        let goal = walker.corners.iter().next()?.position;
        Some(Self { scene, walker, frame: Frame::new(walker.body.up()), goal })
    }

    /// The centre of whoever is in a slot, and the summed radii. That is quicker to tell than whether it is a member.
    #[inline]
    pub fn disc(&self, slot: u32) -> Option<(Vec2, f32)> {
        let body = &self.scene.agents.bodies[self.scene.agents.slots.row_in(slot)?];
        Some((self.frame.to_ground(body.foot()), body.radius() + self.walker.body.radius()))
    }

    /// Those who rest at the walker's own destination are not in its way: it joins them.
    #[inline]
    pub fn member(&self, slot: u32) -> Option<Member> {
        let row = self.scene.agents.slots.row_in(slot).filter(|&row| self.scene.stands(row))?;
        let (body, route) = (&self.scene.agents.bodies[row], &self.scene.routes.routes[row]);
        let (template, contact) = (
            &self.scene.agents.profiles.get(body.profile()).template,
            body.radius() + self.walker.body.radius(),
        );
        let is_avoided =
            template.layers.intersects(self.walker.profile.template.mask) && body.up() == self.frame.up;
        let is_fixed = template.immovable
            || body.is_braced()
            || body.speed() == 0.0
            || !template.mask.intersects(self.walker.profile.template.layers);
        let is_slow_to_move =
            body.is_overridden() || template.priority < self.walker.profile.template.priority;
        let pushing = PUSHING[if is_fixed { 2 } else { usize::from(is_slow_to_move) }];
        let near = contact * if is_fixed { GAP } else { COMPANY };
        let is_company = route.mode() == Mode::Done && route.corner().distance(self.goal) <= contact
            || body.foot().distance(self.goal) <= near + self.walker.route.stop();
        (is_avoided && !is_company).then(|| Member {
            slot,
            foot: body.foot(),
            centre: self.frame.to_ground(body.foot()),
            contact,
            pushing,
            parent: 0,
        })
    }

    pub fn is_on_floor(&self, foot: Vec3, point: Vec3) -> bool {
        (foot - point).dot(self.frame.up).abs() < self.walker.profile.settings.height
    }

    pub fn place(&self, point: Vec3) -> Option<Location> {
        let query = self.scene.agents.profiles.query(self.scene.nav, self.walker.body);
        if point == self.walker.body.foot() {
            Some(self.walker.body.location())
        } else {
            query.locate(self.walker.body, point).ok()
        }
    }
}
