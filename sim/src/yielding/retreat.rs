//! Which way an agent backs off where there is room to step aside.

use glam::Vec3;

use super::contacts::Contacts;

impl Contacts<'_> {
    /// Away from whoever pushes, and off its line.
    pub(super) fn way_back(&self, row: usize, pusher: usize) -> Vec3 {
        let body = &self.bodies[row];
        let away = body.flatten(body.foot() - self.bodies[pusher].foot()).normalize_or_zero();
        // Stepping off the line lets the leader by as soon as there is room.
        let pressure = self.intents[pusher].velocity.normalize_or_zero();
        let kept_side = pressure.cross(body.up()) * self.hand;
        let aside = if away.dot(kept_side) > 0.05 { kept_side } else { -kept_side };
        (away * 1.5 + aside * 0.7).normalize_or(away)
    }
}
