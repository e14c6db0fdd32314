//! Which way an agent backs off.

use glam::Vec3;
use throng_nav::Corner;

use super::contacts::{Contacts, HOPELESS_AFTER};
use crate::agents::Traits;
use crate::base::math::hash32;

/// Seconds for which one way out of a hopeless place is tried.
const RETRY_INTERVAL: f32 = 1.5;

impl Contacts<'_> {
    /// Whether walls on both sides leave no room for two abreast.
    pub(super) fn is_in_single_file(&self, row: usize) -> bool {
        let body = &self.bodies[row];
        let room = body.radius() * 2.2;
        if !body.is(Traits::USES_MESH) || self.clearances[row].wall_distance() > room {
            return false;
        }
        let (mut sides, mut count, mut is_narrow) = ([(Vec3::ZERO, 0.0); 8], 0, false);
        self.nav.walls_near(body.location(), room, self.query(row).filter(), |from, to| {
            let inward = (to - from).cross(body.up()).normalize_or_zero();
            let distance = inward.dot(body.foot() - from);
            is_narrow |= sides.iter().any(|&(other, gap)| inward.dot(other) < -0.7 && distance + gap < room);
            sides[count % sides.len()] = (inward, distance);
            count += 1;
        });
        is_narrow
    }

    /// Away from whoever pushes, and along the leader's route, which is sure to lead out of a winding passage.
    pub(super) fn way_back(&self, row: usize, leader: usize, pusher: usize, is_in_single_file: bool) -> Vec3 {
        let (body, waited) = (&self.bodies[row], self.routes[leader].stalled());
        let away = body.flatten(body.foot() - self.bodies[pusher].foot()).normalize_or_zero();
        // The way back may lead into a hollow corner, so in the end every other try is to the side.
        let tries = (waited / RETRY_INTERVAL) as u32;
        if waited > HOPELESS_AFTER && tries % 2 == 1 {
            let draw = hash32(tries ^ self.ids[row].0.slot << 16) >> 30;
            let (back, aside) = [(0.7, 0.7), (0.7, -0.7), (0.0, 1.0), (0.0, -1.0)][draw as usize];
            return away * back + away.cross(body.up()) * aside;
        }
        let own_way = self.way(row);
        if self.routes[row].is_walking() && own_way.dot(self.way(leader)) > 0.0 {
            // Both want to go the same way, so it falls in behind.
            return (away - own_way).normalize_or(away);
        }
        let is_in_view = |corner: &&Corner| {
            body.is(Traits::USES_MESH) && self.query(row).is_in_view(body, corner.position)
        };
        let corners = &self.corner_lists[leader];
        let onward = corners[corners.len().saturating_sub(3)..]
            .iter()
            .find(is_in_view)
            .map(|corner| body.flatten(corner.position - body.foot()).normalize_or_zero());
        let onward = onward.filter(|onward| onward.dot(away) > -0.2).unwrap_or(away);
        if is_in_single_file {
            return onward;
        }
        // Stepping off the line lets the leader by as soon as there is room.
        let pressure = self.intents[pusher].velocity.normalize_or_zero();
        let right = pressure.cross(body.up());
        let aside = if away.dot(right) > 0.05 { right } else { -right };
        (onward + away * 0.5 + aside * 0.7).normalize_or(away)
    }
}
