//! Static obstacles for flat avoidance.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::hint::select_unpredictable;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use smallvec::SmallVec;

use crate::lanes::{Lanes, set_bits};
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

/// The x and z of the ends of four edges, and a bit for each that exists.
struct Edges {
    from: [Vec4; 2],
    to: [Vec4; 2],
    exist: u32,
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

    /// Calls `visit` with at least the edges within `reach` metres of `point`, four at a time.
    #[inline(always)]
    fn for_edges_near(&self, point: Vec2, reach: f32, mut visit: impl FnMut(Edges)) {
        let count = self.points.len();
        for run in (0..count).step_by(RUN) {
            let is_near =
                |[low, high]: [Vec2; 2]| (low.cmple(point + reach) & high.cmpge(point - reach)).all();
            if count <= RUN || is_near(self.runs[run / RUN]) {
                for first in (run..count.min(run + RUN)).step_by(4) {
                    let exist = (1 << (count - first).min(4)) - 1;
                    visit(Edges { from: self.four(first, 0), to: self.four(first + 1, 0), exist });
                }
            }
        }
    }

    /// The x and z of four corners from `first` on. The one numbered `spare` stands in for those past the last.
    #[inline(always)]
    fn four(&self, first: usize, spare: usize) -> [Vec4; 2] {
        let points = &self.points[..];
        let at = |lane: usize| points[if first + lane < points.len() { first + lane } else { spare }];
        let [a, b, c, d] = [at(0), at(1), at(2), at(3)];
        [Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.z, b.z, c.z, d.z)]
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
    #[inline(always)]
    pub fn walls_near(&self, agent: &Agent, seconds: f32, walls: &mut Vec<Wall>) {
        let (position, reach) = (agent.position.xz(), agent.radius + agent.max_speed * seconds);
        if self.concerns(agent, reach) {
            self.for_edges_near(
                position,
                reach,
                #[inline(always)]
                |Edges { from: [from_x, from_y], to: [to_x, to_y], exist }| {
                    let ([along_x, along_y], [x, y]) =
                        ([to_x - from_x, to_y - from_y], [position.x - from_x, position.y - from_y]);
                    let share = (x * along_x + y * along_y)
                        / (along_x * along_x + along_y * along_y).max(Vec4::splat(1e-20));
                    let share = share.clamp(Vec4::ZERO, Vec4::ONE);
                    let [away_x, away_y] =
                        [position.x - (from_x + along_x * share), position.y - (from_y + along_y * share)];
                    let faces = (along_x * y - along_y * x).cmpge(Vec4::ZERO);
                    let is_near = (away_x * away_x + away_y * away_y).cmple(Vec4::splat(reach * reach));
                    for lane in set_bits((faces & is_near).bitmask() & exist) {
                        let point = |x: Vec4, y: Vec4| Vec2::new(x.as_ref()[lane % 4], y.as_ref()[lane % 4]);
                        walls.push(Wall::new(point(from_x, from_y), point(to_x, to_y), agent.radius));
                    }
                },
            );
        }
    }

    /// If walking `distance` metres along its desired velocity would run `agent` into this outline, the
    /// direction in (x, z) that just clears the nearer side. Fences and pockets have no such direction.
    #[inline(always)]
    pub fn way_round(&self, agent: &Agent, distance: f32) -> Option<Vec2> {
        if self.keep == Keep::In || !self.concerns(agent, distance + agent.radius) {
            return None;
        }
        let (position, heading) = (agent.position.xz(), agent.desired_velocity.xz().try_normalize()?);
        // Here the agent is at the origin, and walks along x.
        let local = |[x, y]: [Vec4; 2]| {
            let (x, y) = (x - position.x, y - position.y);
            [x * heading.x + y * heading.y, y * heading.x - x * heading.y]
        };
        let mut is_in_the_way = false;
        self.for_edges_near(
            position,
            distance + agent.radius,
            #[inline(always)]
            |edges| {
                let ([x, y], [to_x, to_y], zero) = (local(edges.from), local(edges.to), Vec4::ZERO);
                let crosses = (y * to_y).cmple(zero)
                    & (x * to_y - y * to_x).cmpgt(zero)
                    & ((to_x - x) * -y - (to_y - y) * (distance - x)).cmplt(zero);
                let beyond = (x - distance).max(zero);
                let grazes =
                    x.cmpgt(zero) & (beyond * beyond + y * y).cmplt(Vec4::splat(agent.radius * agent.radius));
                is_in_the_way |= (crosses | grazes).bitmask() & edges.exist != 0;
            },
        );
        if !is_in_the_way {
            return None;
        }
        // Walk round the outline and add up how far each corner lies to the side, to find its two extremes.
        let (mut previous, mut turns, mut straightest) = (0.0, 0.0, (f32::MAX, 0.0));
        let mut extremes = [(f32::MIN, Vec2::X); 2];
        for first in (0..self.points.len()).step_by(4) {
            let [x, y] = local(self.four(first, self.points.len() - 1));
            let (bearings, spreads) = (angle(x, y), spread(x * x + y * y, agent.radius));
            for lane in 0..4 {
                let place = Vec2::new(x[lane], y[lane]);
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
#[inline(always)]
fn angle(x: Vec4, y: Vec4) -> Vec4 {
    let is_steep = y.abs().cmpge(x.abs());
    let ratio = Vec4::select(is_steep, x, y).abs() / (Vec4::select(is_steep, y, x).abs() + 1e-30);
    let small = ratio / (1.0 + 0.28 * ratio * ratio);
    let acute = Vec4::select(is_steep, FRAC_PI_2 - small, small);
    Vec4::select(x.cmplt(Vec4::ZERO), PI - acute, acute).copysign(y)
}

/// The radians by which a body of `radius` must aim past four points at these squared distances.
#[inline(always)]
fn spread(squares: Vec4, radius: f32) -> Vec4 {
    let clearance = radius * CLEARANCE;
    let legs = squares - clearance * clearance;
    angle(Vec4::select(legs.cmpgt(Vec4::ZERO), legs, Vec4::ZERO).map(f32::sqrt), Vec4::splat(clearance))
}
