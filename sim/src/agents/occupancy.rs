//! Who stands round a few places, and where there is room for one more.

use glam::Vec3;
use throng_nav::{Location, NavMesh};

use super::body::Traits;
use super::store::Agents;
use crate::base::frame::Frame;
use crate::base::grid::Grid;
use crate::base::math::{hash32, max, min};

/// Bodies overlap when they are nearer than this share of their summed radii.
const OVERLAP: f32 = 0.98;

/// The cells round the places are marked in a table of this many bits, so that most of the crowd is passed over quickly.
const MARK_BITS: u32 = 14;

/// Room is looked for on rings this many radii apart, at sixteen points each.
const RING: f32 = 0.75;
const SIXTEENTH: glam::Vec2 = glam::Vec2::new(0.923_879_5, 0.382_683_43);

const NOT_ON_THE_GROUND: Traits = Traits::FLIES.union(Traits::ON_LINK);

impl Agents {
    /// Whether one of the two avoids the other where they meet.
    pub fn keep_apart(&self, row: usize, other: usize) -> bool {
        let bodies = [&self.bodies[row], &self.bodies[other]];
        let [own, theirs] = bodies.map(|body| &self.profiles.get(body.profile).template);
        row != other
            && bodies.iter().all(|body| !body.is(Traits::IGNORES_OTHERS | Traits::DISABLED | Traits::FLIES))
            && bodies[0].up == bodies[1].up
            && (own.mask.intersects(theirs.layers) || theirs.mask.intersects(own.layers))
    }

    /// The distance along the ground to `other` in summed radii, if the agent stood at `foot` and would meet it.
    pub fn spacing(&self, row: usize, foot: Vec3, other: usize) -> Option<f32> {
        let (body, theirs) = (&self.bodies[row], &self.bodies[other]);
        let (offset, height) = (theirs.foot - foot, |profile| self.profiles.get(profile).settings.height);
        let rise = offset.dot(body.up);
        (self.keep_apart(row, other) && rise < height(body.profile) && -rise < height(theirs.profile))
            .then(|| body.flatten(offset).length() / (body.radius + theirs.radius))
    }

    /// How far its body reaches from its foot, seen from above. On a surface that is turned, its height counts.
    pub fn footprint_radius(&self, row: usize) -> f32 {
        let body = &self.bodies[row];
        body.radius + self.profiles.get(body.profile).settings.height * body.up.with_y(0.0).length()
    }

    pub fn would_overlap(&self, row: usize, foot: Vec3, other: usize) -> bool {
        self.spacing(row, foot, other).is_some_and(|spacing| spacing < OVERLAP)
    }
}

pub(crate) struct Occupancy {
    grid: Grid,
    /// Bodies with a larger radius are not in the grid, and are near everywhere.
    ordinary: f32,
    /// The largest [footprint](Agents::footprint_radius) that is in it.
    widest: f32,
    large: Vec<u32>,
}

impl Occupancy {
    /// Notes the walkers who are within `reach` metres of one of `places`. It looks at every agent.
    pub fn survey(agents: &Agents, mut places: impl Iterator<Item = Vec3>, reach: f32) -> Self {
        let side = reach * 0.5;
        let mut found = Self { grid: Grid::new(side), ordinary: side, widest: 0.0, large: Vec::new() };
        let mark = |[x, z]: [i32; 2]| (hash32(hash32(x as u32) ^ z as u32) >> (32 - MARK_BITS)) as usize;
        let (mut marks, mut marked, mut takes_all) = (vec![false; 1 << MARK_BITS], 0, false);
        // A table that is half full passes over too few to pay.
        while !takes_all && let Some(place) = places.next() {
            let [low, high] = [-1.5, 1.5].map(|share| found.grid.cell(place + reach * share));
            for cell in (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |z| [x, z])) {
                marked += usize::from(!std::mem::replace(&mut marks[mark(cell)], true));
            }
            takes_all = marked * 2 > marks.len();
        }
        if takes_all {
            found.grid = Grid::with_capacity(side, agents.len());
        }
        for (row, body) in agents.bodies.iter().enumerate() {
            if takes_all || marks[mark(found.grid.cell(body.foot))] || body.radius > found.ordinary {
                found.note(agents, row);
            }
        }
        found
    }

    /// Notes one who has moved since the survey.
    pub fn note(&mut self, agents: &Agents, row: usize) {
        let body = &agents.bodies[row];
        if body.radius > self.ordinary {
            self.large.push(row as u32);
        } else if !body.is(NOT_ON_THE_GROUND) {
            self.grid.insert(body.foot, row as u32);
            self.widest = max(self.widest, agents.footprint_radius(row));
        }
    }

    /// Those on the ground whose bodies could be within `reach` metres of `point`.
    pub fn near<'a>(&'a self, agents: &'a Agents, point: Vec3, reach: f32) -> impl Iterator<Item = usize> {
        self.centred_within(agents, point, reach + self.ordinary)
    }

    fn centred_within<'a>(
        &'a self,
        agents: &'a Agents,
        point: Vec3,
        reach: f32,
    ) -> impl Iterator<Item = usize> {
        let rows = self.grid.near(point, reach).chain(self.large.iter().map(|&row| row as usize));
        rows.filter(|&row| !agents.bodies[row].is(NOT_ON_THE_GROUND))
    }

    /// Those whom the agent would overlap at `foot`.
    pub fn in_the_way<'a>(
        &'a self,
        agents: &'a Agents,
        row: usize,
        foot: Vec3,
    ) -> impl Iterator<Item = usize> {
        self.round(agents, row, foot, 1.0).filter(move |&other| agents.would_overlap(row, foot, other))
    }

    /// At least those from whom it would have less than this [spacing](Agents::spacing) at `foot`.
    pub fn round<'a>(
        &'a self,
        agents: &'a Agents,
        row: usize,
        foot: Vec3,
        spacing: f32,
    ) -> impl Iterator<Item = usize> {
        self.centred_within(agents, foot, (agents.footprint_radius(row) + self.widest) * spacing)
    }

    /// About the nearest place to `around` that `suits` the agent and at which it overlaps nobody, within a walk of `reach` metres.
    pub fn room(
        &self,
        agents: &Agents,
        nav: &NavMesh,
        row: usize,
        around: Location,
        reach: f32,
        suits: impl Fn(Vec3) -> bool,
    ) -> Option<Location> {
        let (place, spacing) = self.roomiest(agents, nav, row, around, reach, suits);
        (spacing >= OVERLAP).then_some(place)
    }

    /// That place, or else the one at which it overlaps least, and its least [spacing](Agents::spacing) there.
    pub fn roomiest(
        &self,
        agents: &Agents,
        nav: &NavMesh,
        row: usize,
        around: Location,
        reach: f32,
        suits: impl Fn(Vec3) -> bool,
    ) -> (Location, f32) {
        let (body, query) = (&agents.bodies[row], agents.query(nav, row));
        let frame = Frame::new(body.up);
        let on_ground = |point: Vec3| frame.to_ground(point - around.position);
        // Each with its distance, so that a place is compared only with those on about the same ring.
        let near = self.near(agents, around.position, reach + body.radius).map(|other| {
            let theirs = &agents.bodies[other];
            let at = on_ground(theirs.foot);
            (at.length(), at, body.radius + theirs.radius, other)
        });
        let mut near: Vec<_> =
            near.filter(|&(metres, _, contact, _)| metres < reach + body.radius + contact).collect();
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let widest = near.iter().map(|&(_, _, contact, _)| contact).fold(0.0, max);
        let rings =
            (1..=max(reach / (body.radius * RING), 1.0) as u32).map(|ring| ring as f32 * body.radius * RING);
        let offsets = rings.flat_map(|metres| {
            std::iter::successors(Some(glam::Vec2::X * metres), |&last| Some(SIXTEENTH.rotate(last))).take(16)
        });
        let places = offsets.filter_map(|offset| {
            query.slide(body, around, frame.to_world(Vec3::new(offset.x, 0.0, offset.y)))
        });
        let mut best = (around, -1.0);
        for place in std::iter::once(around).chain(places) {
            let point = on_ground(place.position);
            let [first, end] =
                [-widest, widest].map(|side| near.partition_point(|other| other.0 < point.length() + side));
            let touching = near[first..end]
                .iter()
                .filter(|(_, at, contact, _)| at.distance_squared(point) < contact * contact);
            let mut spacings = touching.filter_map(|&(.., other)| agents.spacing(row, place.position, other));
            let least = spacings.try_fold(OVERLAP, |least, next| (next > best.1).then_some(min(least, next)));
            best = least.filter(|_| suits(place.position)).map_or(best, |least| (place, least));
            if best.1 >= OVERLAP {
                break;
            }
        }
        best
    }
}
