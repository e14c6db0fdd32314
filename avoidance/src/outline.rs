//! Static obstacles for flat avoidance.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::hint::select_unpredictable;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use smallvec::SmallVec;

use crate::lanes::Lanes;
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

/// The radii by which a way round passes a corner.
const CLEARANCE: f32 = 1.02;

/// A closed outline, concave or not, that flat agents do not cross.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// Wound so that the open side is on the right. Those of a box lie in place, which spares a cache miss.
    points: SmallVec<[Vec3; 4]>,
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
        Ok(Self {
            points: SmallVec::from_slice(&points),
            runs,
            height,
            keep,
            min,
            max,
            layers: AvoidanceLayers::DEFAULT,
        })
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

    /// Calls `visit` with the ends of at least the edges within `reach` metres of `point`.
    #[inline(always)]
    fn for_edges_near(&self, point: Vec2, reach: f32, mut visit: impl FnMut(Vec2, Vec2)) {
        let points = &self.points[..];
        for first in (0..points.len()).step_by(RUN) {
            let is_near =
                |[low, high]: [Vec2; 2]| (low.cmple(point + reach) & high.cmpge(point - reach)).all();
            if points.len() <= RUN || is_near(self.runs[first / RUN]) {
                for index in first..points.len().min(first + RUN) {
                    visit(
                        points[index].xz(),
                        points[if index + 1 == points.len() { 0 } else { index + 1 }].xz(),
                    );
                }
            }
        }
    }

    #[inline]
    fn concerns(&self, agent: &Agent, reach: f32) -> bool {
        let position = agent.position;
        agent.mask.intersects(self.layers)
            && position.y < self.max.y
            && self.min.y < position.y + agent.height
            && position.xz().clamp(self.min.xz(), self.max.xz()).distance_squared(position.xz())
                <= reach * reach
    }

    /// Appends the edges that face `agent` and that it could reach within `seconds`.
    #[inline]
    pub fn walls_near(&self, agent: &Agent, seconds: f32, walls: &mut Vec<Wall>) {
        let (position, reach) = (agent.position.xz(), agent.radius + agent.max_speed * seconds);
        if self.concerns(agent, reach) {
            self.for_edges_near(position, reach, |from, to| {
                let faces = (to - from).perp_dot(position - from) >= 0.0;
                if faces & (squared_distance_to_segment(position, from, to) <= reach * reach) {
                    walls.push(Wall::new(from, to, agent.radius));
                }
            });
        }
    }

    /// If walking `distance` metres along its desired velocity would run `agent` into this outline, the
    /// direction in (x, z) that just clears the nearer side. Fences and pockets have no such direction.
    #[inline]
    pub fn way_round(&self, agent: &Agent, distance: f32) -> Option<Vec2> {
        if self.keep == Keep::In || !self.concerns(agent, distance + agent.radius) {
            return None;
        }
        let (position, heading) = (agent.position.xz(), agent.desired_velocity.xz().try_normalize()?);
        // Here the agent is at the origin, and walks along x.
        let local =
            |point: Vec2| Vec2::new(heading.dot(point - position), heading.perp_dot(point - position));
        let mut is_in_the_way = false;
        self.for_edges_near(position, distance + agent.radius, |from, to| {
            let (from, to, end) = (local(from), local(to), Vec2::X * distance);
            let crosses =
                (from.y * to.y <= 0.0) & (from.perp_dot(to) > 0.0) & ((to - from).perp_dot(end - from) < 0.0);
            let beyond = Lanes::max(from.x - distance, 0.0);
            is_in_the_way |=
                crosses | (from.x > 0.0) & (beyond * beyond + from.y * from.y < agent.radius * agent.radius);
        });
        if !is_in_the_way {
            return None;
        }
        // Walk round the outline and add up how far each corner lies to the side, to find its two extremes.
        let (mut previous, mut turns, mut straightest) = (0.0, 0.0, (f32::MAX, 0.0));
        let mut extremes = [(f32::MIN, Vec2::X); 2];
        for corners in self.points.chunks(4) {
            let places = [0, 1, 2, 3].map(|lane| local(corners[lane.min(corners.len() - 1)].xz()));
            let (x, y) = (Vec4::from(places.map(|place| place.x)), Vec4::from(places.map(|place| place.y)));
            let (bearings, spreads) = (angle(x, y), spread(x * x + y * y, agent.radius));
            for (lane, place) in places.into_iter().enumerate() {
                let (bearing, change) = (bearings[lane], bearings[lane] - previous);
                turns += TAU * f32::from(i8::from(change < -PI) - i8::from(change > PI));
                previous = bearing;
                straightest =
                    select_unpredictable(bearing.abs() < straightest.0, (bearing.abs(), turns), straightest);
                for (side, extreme) in [1.0, -1.0].into_iter().zip(&mut extremes) {
                    let swing = (bearing + turns) * side + spreads[lane];
                    *extreme = select_unpredictable(swing > extreme.0, (swing, place), *extreme);
                }
            }
        }
        let swings = [extremes[0].0 - straightest.1, extremes[1].0 + straightest.1];
        // Leaning to the side that it already walks on keeps it from dithering.
        let lean = heading.perp_dot(agent.velocity.xz().normalize_or_zero()) * 0.3 + 0.01;
        let choice = usize::from(swings[0] - lean > swings[1] + lean);
        let (towards, length) = extremes[choice].1.normalize_and_length();
        let sine = Lanes::min(agent.radius * CLEARANCE / length, 1.0);
        let tangent = towards * (1.0 - sine * sine).sqrt() + towards.perp() * (sine * [1.0, -1.0][choice]);
        (swings[choice] < 3.0).then(|| heading.rotate(tangent))
    }
}

/// The angles of four directions in radians, to within 0.005, from exactly rounded arithmetic.
#[inline]
fn angle(x: Vec4, y: Vec4) -> Vec4 {
    let is_steep = y.abs().cmpge(x.abs());
    let ratio = Vec4::select(is_steep, x, y).abs() / (Vec4::select(is_steep, y, x).abs() + 1e-30);
    let small = ratio / (1.0 + 0.28 * ratio * ratio);
    let acute = Vec4::select(is_steep, FRAC_PI_2 - small, small);
    Vec4::select(x.cmplt(Vec4::ZERO), PI - acute, acute).copysign(y)
}

/// The radians by which a body of `radius` must aim past four points at these squared distances.
#[inline]
fn spread(squares: Vec4, radius: f32) -> Vec4 {
    let clearance = radius * CLEARANCE;
    let legs = squares - clearance * clearance;
    angle(Vec4::select(legs.cmpgt(Vec4::ZERO), legs, Vec4::ZERO).map(f32::sqrt), Vec4::splat(clearance))
}

#[inline]
fn squared_distance_to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = to - from;
    let share = ((point - from).dot(along) / along.length_squared().max(1e-20)).clamp(0.0, 1.0);
    point.distance_squared(from + along * share)
}
