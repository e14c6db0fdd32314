//! Where agents wait: behind a link, and beside the mouth of a passage for one.

use glam::{Vec2, Vec3};
use throng_nav::internal::{Passage, is_walkable};

use super::approach::Approach;
use super::lane::turn_seconds;
use super::signals::Report;
use super::steering::Course;
use super::turn::Turn;
use crate::routing::RouteFlags;

/// In body widths: how near to a link its queue is kept in order, and how far behind the entry it joins.
const AT_LINK: f32 = 5.0;
const BEHIND_LINK: f32 = 1.5;

/// The cosine of the angle from straight behind within which it may come up to the entry.
const LINK_CONE: f32 = 0.75;

/// The way out of a passage is this many body widths to each side, and widens by this slope.
const WAY_OUT: f32 = 1.3;
const WAY_OUT_SLOPE: f32 = 0.15;

/// In body widths from the mouth: too near to stop at red, and where the first waits.
const COMMITTED: f32 = 0.5;
const HOLD: f32 = 2.5;

impl Turn<'_> {
    /// A queue for a link stands behind its entry, or whoever sets off would crush those in front against the edge.
    #[inline(always)]
    pub(super) fn way_to_link(&self) -> Option<Vec3> {
        let (body, width) = (self.walker.body, self.walker.diameter());
        let offset = body.flatten(body.foot() - self.walker.route.corner());
        if !self.walker.route.is(RouteFlags::LINK_AHEAD) || offset.length() > width * AT_LINK {
            return None;
        }
        let [entry, exit] = self.walker.corners.next_two()?;
        let (passage, mask) = (Passage::Link(entry.link?), self.walker.profile.template.mask);
        let (load, (share, _)) =
            self.scene.ledger.load(passage, true, mask).zip(self.scene.share(&self.walker, passage))?;
        let across = body.flatten(exit.position - entry.position).try_normalize()?;
        let is_beside = offset.length() > body.radius() && offset.dot(across) > -offset.length() * LINK_CONE;
        let to = -across * (width * BEHIND_LINK) - offset;
        let is_busy = load.along.near() + load.against.near() > share.seconds * 2.5;
        (is_beside
            && is_busy
            && is_walkable(self.scene.nav, body.location(), body.foot() + to, self.walker.filter()))
        .then(|| to.try_normalize())?
    }

    /// At a gate for one, it reports to the signal, and while that is red it waits beside the way out.
    pub(super) fn obey_signal(&mut self, gate: (u32, bool), approach: &Approach) -> Course {
        let band = self.band(approach);
        let (body, distance, speed) = (self.walker.oncoming, approach.distance(), self.walker.speed());
        let is_inside = !self.lane.is_at_mouth() || distance < body * COMMITTED;
        let is_near = distance < body * 4.0 + speed * 2.0 + band.as_ref().map_or(0.0, |band| band.queue);
        let is_opposed = band.is_some_and(|band| band.opposed > 0.0);
        if (is_inside || is_near) && self.signals.covers(self.scene.gates, gate.0)
            || is_opposed && is_near && !is_inside
        {
            let is_in_need = self.walker.meeting(0.0).is_single_file(approach.width);
            self.reports.push(Report {
                row: self.row as u32,
                gate,
                is_inside,
                diameter: is_in_need.then(|| self.walker.diameter()),
            });
        }
        if is_inside
            || !is_near
            || !is_opposed
            || self.signals.is_green(self.scene.gates, gate, turn_seconds(self.step) * 1.5)
        {
            return Course::Route;
        }
        let (off_axis, hold) = (approach.aside - approach.width * 0.5, body * HOLD + self.lead());
        if off_axis.abs() >= body * WAY_OUT + approach.before * WAY_OUT_SLOPE {
            return Course::Wait(None);
        }
        let (side, is_close) = (if off_axis > body * 0.5 { 1.0 } else { -1.0 }, distance < hold);
        let to = Vec2::new(side, if is_close { -0.5 } else { 0.0 }) * body;
        Course::Wait(self.open_way(approach, to * 0.25).or(is_close.then_some(-approach.forward)))
    }
}
