//! Finding the agents in a shape.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};
use throng_avoidance::MAX_MAGNITUDE;
use throng_nav::Bounds;

use super::agent::NavMeshAgent;
use super::crowd::Crowd;
use crate::agents::Traits;
use crate::model::{AgentId, CrowdError, Traffic, check_range, check_vector};
use crate::spatial::{Cuboid, Probe, Ray};

impl Crowd {
    #[inline]
    fn agents_held_by(&self, probe: impl Probe) -> impl Iterator<Item = NavMeshAgent<'_>> {
        let rows = self.world.spatial.rows(&self.world.agents, &probe, None);
        rows.into_iter().map(|row| NavMeshAgent::new(self, row as usize))
    }

    /// The agents whose positions are in `bounds`, in the order of [`ids`](Self::ids).
    pub fn agents_in(&self, bounds: Bounds) -> impl Iterator<Item = NavMeshAgent<'_>> {
        self.agents_held_by(Cuboid::new(bounds.min, bounds.max))
    }

    /// The agents whose positions are within `distance` metres of `point`, in the order of [`ids`](Self::ids).
    pub fn agents_near(
        &self,
        point: impl Into<Vec3>,
        distance: f32,
    ) -> impl Iterator<Item = NavMeshAgent<'_>> {
        let rows =
            self.world.spatial.rows_near(&self.world.agents, self.simd(), point.into(), distance, None);
        rows.into_iter().map(|row| NavMeshAgent::new(self, row as usize))
    }

    /// The density, flow and mean speed on the level disc of `radius` metres round `point`.
    ///
    /// An agent counts, walking or standing, if its centre is over the disc and its feet are less than its own
    /// height above or below `point`, which leaves out other floors. Flyers, disabled agents and those with
    /// avoidance off do not count.
    ///
    /// A `point` that is not finite, or a `radius` under a millimetre, is [`CrowdError::OutOfRange`].
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// crowd.spawn([1.0, 0.0, 0.0], &Default::default())?;
    /// let traffic = crowd.traffic_at([0.0, 0.0, 0.0], 2.0)?;
    /// assert!(traffic.density > 0.07 && traffic.speed == 0.0);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias = "density", alias = "flow")]
    pub fn traffic_at(&self, point: impl Into<Vec3>, radius: f32) -> Result<Traffic, CrowdError> {
        let point = check_vector("point", point)?;
        check_range("radius", radius, 1e-3, MAX_MAGNITUDE)?;
        let reach = Vec3::splat(radius * 1.001 + point.abs().max_element() * 1e-6).with_y(f32::MAX);
        let over_square = self.agents_held_by(Cuboid::new(point - reach, point + reach));
        let over_disc = over_square.filter(|agent| (agent.position() - point).with_y(0.0).length() <= radius);
        // In `f64`, as a sum over a million agents would lose digits.
        let (mut count, mut velocities, mut speeds) = (0.0, DVec3::ZERO, 0.0);
        for agent in over_disc.filter(|agent| agent.takes_up_floor_at(point.y)) {
            count += 1.0;
            velocities += agent.velocity().as_dvec3();
            speeds += f64::from(agent.speed());
        }
        let area = PI * f64::from(radius) * f64::from(radius);
        Ok(Traffic {
            density: (count / area) as f32,
            flow: (velocities / area).as_vec3(),
            speed: (speeds / f64::max(count, 1.0)) as f32,
        })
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
        self.agents_along(origin, direction, max_distance)
            .next()
            .map(|(agent, distance)| (agent.id(), distance))
    }

    /// As [`pick`](Self::pick), but every agent that the ray meets, nearest first.
    #[doc(alias = "raycast_all")]
    pub fn agents_along(
        &self,
        origin: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        max_distance: f32,
    ) -> impl ExactSizeIterator<Item = (NavMeshAgent<'_>, f32)> {
        let (origin, mut hits) = (origin.into(), Vec::new());
        if let Some(direction) = direction.into().try_normalize() {
            let ray =
                Ray::new(origin, direction, max_distance, self.world.spatial.body_reach(&self.world.agents));
            let all = self
                .agents_held_by(ray)
                .filter_map(|agent| Some((agent, agent.distance_along(origin, direction)?)));
            hits.extend(all.filter(|&(_, distance)| distance <= max_distance));
        }
        hits.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.id().cmp(&b.0.id())));
        hits.into_iter()
    }
}

impl NavMeshAgent<'_> {
    /// Whether a walker of its own height, with feet at `y`, would have to avoid it.
    fn takes_up_floor_at(&self, y: f32) -> bool {
        let (body, settings) = (self.body(), self.query().settings());
        let feet = self.position() - body.up() * settings.base_offset;
        !body.is(Traits::FLIES | Traits::DISABLED | Traits::IGNORES_OTHERS)
            && (feet.y - y).abs() < settings.height
    }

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
