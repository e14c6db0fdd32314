//! Static obstacles for flat avoidance.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Agent, AvoidanceError, AvoidanceLayers, MAX_MAGNITUDE, Wall};

/// Which side of an [`Outline`] agents stay on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("Side", "Containment", "KeepOut", "KeepIn"))]
pub enum Keep {
    /// Outside: a pillar.
    Out,
    /// Inside: a fence.
    In,
}

/// Edges share a box in runs of this many.
const RUN: usize = 16;

/// A closed outline, concave or not, that flat agents do not cross.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// Wound so that the open side is on the right.
    points: Vec<Vec3>,
    /// The lowest and highest x and z of each run of edges.
    runs: Vec<[Vec2; 2]>,
    height: f32,
    keep: Keep,
    min: Vec3,
    max: Vec3,
    layers: AvoidanceLayers,
}

impl Outline {
    /// An outline through `points`, in either order, that rises `height` metres above the highest of them.
    pub fn new<P: Into<Vec3>>(
        points: impl IntoIterator<Item = P>,
        height: f32,
        keep: Keep,
    ) -> Result<Self, AvoidanceError> {
        let mut points: Vec<Vec3> = points.into_iter().map(Into::into).collect();
        if !points.iter().all(|point| point.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all()) {
            return Err(AvoidanceError::InvalidOutline(
                "a point is not finite or is too far from the origin",
            ));
        }
        if !(height > 0.0 && height <= MAX_MAGNITUDE) {
            return Err(AvoidanceError::InvalidOutline("the height must be a positive number of metres"));
        }
        points.dedup_by_key(|point| point.xz());
        if points.len() > 1 && points[0].xz() == points[points.len() - 1].xz() {
            points.pop();
        }
        let min = points.iter().copied().fold(Vec3::MAX, Vec3::min);
        let max = points.iter().copied().fold(Vec3::MIN, Vec3::max) + Vec3::Y * height;
        let spoke = |point: Vec3| (point - points[0]).xz();
        let area: f32 = points.windows(2).map(|pair| spoke(pair[0]).perp_dot(spoke(pair[1]))).sum();
        if area == 0.0 {
            return Err(AvoidanceError::InvalidOutline("it needs three points that are not on one line"));
        }
        if (area > 0.0) == (keep == Keep::Out) {
            points.reverse();
        }
        let run = |first: usize| {
            let ends = (first..=points.len().min(first + RUN)).map(|index| points[index % points.len()].xz());
            ends.fold([Vec2::MAX, Vec2::MIN], |[low, high], end| [low.min(end), high.max(end)])
        };
        let runs = (0..points.len()).step_by(RUN).map(run).collect();
        Ok(Self { points, runs, height, keep, min, max, layers: AvoidanceLayers::DEFAULT })
    }

    /// Puts it on other layers than the first.
    #[must_use]
    pub fn with_layers(mut self, layers: AvoidanceLayers) -> Self {
        self.layers = layers;
        self
    }

    /// Its corners, in metres.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// How far it rises above its highest corner, in metres.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// The lowest and highest corner of its bounding box.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        (self.min, self.max)
    }

    /// Which side agents stay on.
    pub fn keep(&self) -> Keep {
        self.keep
    }

    /// The layers that it is on.
    pub fn layers(&self) -> AvoidanceLayers {
        self.layers
    }

    /// Boxes in x and z, each given by its lowest and highest corner, that hold all of its edges between them.
    #[doc(hidden)]
    pub fn edge_boxes(&self) -> &[[Vec2; 2]] {
        &self.runs
    }

    /// At least those within `reach` metres of `point`.
    #[inline]
    fn edges_near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = (Vec2, Vec2)> {
        let is_near = move |(_, [low, high]): &(usize, &[Vec2; 2])| {
            (low.cmple(point + reach) & high.cmpge(point - reach)).all()
        };
        let runs = self.runs.iter().enumerate().filter(is_near);
        runs.flat_map(|(run, _)| run * RUN..self.points.len().min((run + 1) * RUN)).map(|index| {
            (self.points[index].xz(), self.points.get(index + 1).unwrap_or(&self.points[0]).xz())
        })
    }

    fn concerns(&self, agent: &Agent, reach: f32) -> bool {
        let position = agent.position;
        agent.mask.intersects(self.layers)
            && position.y < self.max.y
            && self.min.y < position.y + agent.height
            && position.xz().clamp(self.min.xz(), self.max.xz()).distance_squared(position.xz())
                <= reach * reach
    }

    /// Appends the edges that face `agent` and that it could reach within `seconds`.
    pub fn walls_near(&self, agent: &Agent, seconds: f32, walls: &mut Vec<Wall>) {
        let (position, reach) = (agent.position.xz(), agent.radius + agent.max_speed * seconds);
        if self.concerns(agent, reach) {
            let is_near = |&(from, to): &(Vec2, Vec2)| {
                (to - from).perp_dot(position - from) >= 0.0
                    && distance_to_segment(position, from, to) <= reach
            };
            walls.extend(
                self.edges_near(position, reach)
                    .filter(is_near)
                    .map(|(from, to)| Wall::new(from, to, agent.radius)),
            );
        }
    }

    /// If walking `distance` metres along its desired velocity would run `agent` into this outline, the
    /// direction in (x, z) that just clears the nearer side. Fences and pockets have no such direction.
    pub fn way_round(&self, agent: &Agent, distance: f32) -> Option<Vec2> {
        if self.keep == Keep::In || !self.concerns(agent, distance + agent.radius) {
            return None;
        }
        let (position, heading) = (agent.position.xz(), agent.desired_velocity.xz().try_normalize()?);
        let end = position + heading * distance;
        let is_in_the_way = |(from, to): (Vec2, Vec2)| {
            let crosses = heading.perp_dot(from - position) * heading.perp_dot(to - position) <= 0.0
                && (to - from).perp_dot(position - from) > 0.0
                && (to - from).perp_dot(end - from) < 0.0;
            crosses
                || (heading.dot(from - position) > 0.0
                    && distance_to_segment(from, position, end) < agent.radius)
        };
        if !self.edges_near(position, distance + agent.radius).any(is_in_the_way) {
            return None;
        }
        // Walk round the outline and add up how far each corner lies to the side, to find its two extremes.
        let bearing = |point: Vec3| turn(heading, point.xz() - position);
        let nearest =
            |a: &usize, b: &usize| bearing(self.points[*a]).abs().total_cmp(&bearing(self.points[*b]).abs());
        let start = (0..self.points.len()).min_by(nearest)?;
        let (mut total, mut previous) = (0.0, heading);
        let mut extremes = [(f32::MIN, heading); 2];
        for &point in self.points.iter().cycle().skip(start).take(self.points.len()) {
            let (towards, length) = (point.xz() - position).normalize_and_length();
            total += turn(previous, towards);
            previous = towards;
            let sine = if agent.radius * 1.02 < length { agent.radius * 1.02 / length } else { 1.0 };
            for (side, extreme) in [1.0, -1.0].into_iter().zip(&mut extremes) {
                let tangent = towards * (1.0 - sine * sine).sqrt() + towards.perp() * (sine * side);
                let swing = (total + turn(towards, tangent)) * side;
                if swing > extreme.0 {
                    *extreme = (swing, tangent);
                }
            }
        }
        // Leaning to the side that it already walks on keeps it from dithering.
        let lean = heading.perp_dot(agent.velocity.xz().normalize_or_zero()) * 0.3 + 0.01;
        let (swing, direction) =
            if extremes[0].0 - lean <= extremes[1].0 + lean { extremes[0] } else { extremes[1] };
        (swing < 3.0).then_some(direction)
    }
}

/// The angle from one direction to another in radians, to within 0.005, from exactly rounded arithmetic.
fn turn(from: Vec2, to: Vec2) -> f32 {
    use std::f32::consts::{FRAC_PI_2, PI};
    let (x, y) = (from.dot(to), from.perp_dot(to));
    let arctangent = |ratio: f32| ratio / (1.0 + 0.28 * ratio * ratio);
    if y.abs() >= x.abs() {
        if y == 0.0 { 0.0 } else { FRAC_PI_2.copysign(y) - arctangent(x / y) }
    } else {
        arctangent(y / x) + if x < 0.0 { PI.copysign(y) } else { 0.0 }
    }
}

fn distance_to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = to - from;
    let share = ((point - from).dot(along) / along.length_squared().max(1e-20)).clamp(0.0, 1.0);
    point.distance(from + along * share)
}
