//! Finding agents by where they are. Each call looks at every agent's position.

use glam::Vec3;
use throng_nav::Bounds;

use super::agent::NavMeshAgent;
use super::crowd::Crowd;
use crate::agents::Traits;
use crate::model::AgentId;

impl Crowd {
    fn agents_where(&self, holds: impl Fn(Vec3) -> bool) -> impl Iterator<Item = NavMeshAgent<'_>> {
        let rows = self.positions().iter().enumerate().filter(move |(_, position)| holds(**position));
        rows.map(|(row, _)| NavMeshAgent::new(self, row))
    }

    /// The agents whose positions are in `bounds`, in the order of [`ids`](Self::ids).
    pub fn agents_in(&self, bounds: Bounds) -> impl Iterator<Item = NavMeshAgent<'_>> {
        self.agents_where(move |position| bounds.contains(position))
    }

    /// The agents whose positions are within `distance` metres of `point`, in the order of [`ids`](Self::ids).
    pub fn agents_near(
        &self,
        point: impl Into<Vec3>,
        distance: f32,
    ) -> impl Iterator<Item = NavMeshAgent<'_>> {
        let point = point.into();
        self.agents_where(move |position| position.distance(point) <= distance)
    }

    /// The first agent that a ray meets within `max_distance` metres, such as a click from a camera, and the
    /// metres to it. Walkers are upright cylinders and flyers spheres. Walls do not stop the ray: for that, pass
    /// the distance from your own physics.
    pub fn pick(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        max_distance: f32,
    ) -> Option<(AgentId, f32)> {
        let (origin, direction) = (origin.into(), direction.into().try_normalize()?);
        let hits =
            self.agents().filter_map(|agent| Some((agent.id(), agent.distance_along(origin, direction)?)));
        hits.filter(|&(_, distance)| distance <= max_distance)
            .min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
    }
}

impl NavMeshAgent<'_> {
    /// Where a ray along the unit `direction` enters the body; 0 if it starts inside.
    fn distance_along(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let (body, settings) = (self.body(), self.query().settings());
        let (enters, leaves) = if body.is(Traits::FLIES) {
            span_within(origin - self.position(), direction, body.radius())?
        } else {
            let (up, half) = (body.up(), settings.height * 0.5);
            let from = origin - (self.position() + up * (half - settings.base_offset));
            let (rise, climb) = (up * from.dot(up), up * direction.dot(up));
            let (round, tall) = (
                span_within(from - rise, direction - climb, body.radius())?,
                span_within(rise, climb, half)?,
            );
            (round.0.max(tall.0), round.1.min(tall.1))
        };
        Some(enters.max(0.0)).filter(|&enters| enters <= leaves)
    }
}

/// The range of `t` for which `from + along * t` is within `radius` of the origin.
fn span_within(from: Vec3, along: Vec3, radius: f32) -> Option<(f32, f32)> {
    let rate = along.length_squared();
    if rate < 1e-12 {
        return (from.length() <= radius).then_some((f32::NEG_INFINITY, f32::INFINITY));
    }
    // Measured from the nearest point, which stays exact for a camera that is far away.
    let nearest = -from.dot(along) / rate;
    let half_squared = (radius * radius - (from + along * nearest).length_squared()) / rate;
    (half_squared >= 0.0).then(|| (nearest - half_squared.sqrt(), nearest + half_squared.sqrt()))
}
