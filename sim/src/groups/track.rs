//! A group's route as a row of stations, each of which knows how wide a formation can be there.

use glam::{Vec2, Vec3};
use throng_nav::Location;

use crate::agents::{AgentBody, NavQuery};
use crate::base::math::{max, min};
use crate::base::stored::{are_in_range, is_in_range, stored_as_tuple};

/// A longer route has its stations further apart.
const MOST_STATIONS: f32 = 1024.0;

/// The metres by which each side of a formation closes in for a metre of route before a gap, and opens after it.
const CLOSING: f32 = 0.35;
const OPENING: f32 = 1.0;

/// A formation parts round what is no longer than this many of its widths.
const LONGEST_PILLAR: f32 = 1.5;

#[derive(Clone, Copy)]
pub(crate) struct Station {
    centre: Vec3,
    /// The route's direction, with its corners rounded.
    forward: Vec3,
    /// Metres of route before it.
    along: f32,
    /// The same, with each metre counted by the share of the formation's width that fits there. Ranks keep their
    /// distance in this measure, so a formation grows longer as it narrows.
    depth: f32,
    /// A slot `x` metres to the right is at `shift + x * scale` here.
    shift: f32,
    scale: f32,
}

#[derive(Clone, Default)]
pub(crate) struct Track {
    stations: Vec<Station>,
    /// From where the route starts. The stations go on straight past both ends, for the front and the rear.
    corners: Vec<Vec3>,
    /// The station at the route's end.
    end: u32,
    up: Vec3,
    /// That of the mesh on which the corners were last known to be open.
    pub revision: u64,
}

stored_as_tuple!(Station { centre: Vec3, forward: Vec3, along: f32, depth: f32, shift: f32, scale: f32 });
stored_as_tuple!(Track { stations: Vec<Station>, corners: Vec<Vec3>, end: u32, up: Vec3, revision: u64 });

/// The mesh as a group's widest member sees it, and the room that its formation takes.
pub(super) struct Survey<'a> {
    pub query: NavQuery<'a>,
    pub body: &'a AgentBody,
    /// The corners of the box round the slots, and the metres between the nearest of those.
    pub low: Vec2,
    pub high: Vec2,
    pub pitch: f32,
    /// Metres that members look ahead.
    pub look: f32,
}

impl Survey<'_> {
    /// Up to `metres` straight on from `from`, without that.
    fn straight_on(&self, from: Location, direction: Vec3, metres: f32, step: f32) -> Vec<Vec3> {
        let next = |&at: &Location| self.query.reach(self.body, at, at.position + direction * step);
        let points = std::iter::successors(Some(from), next)
            .skip(1)
            .take(min(metres / step + 1.0, MOST_STATIONS) as usize);
        points.map(|at| at.position).collect()
    }

    /// The centres of the stations, and the index of the one at the route's end.
    fn centres(&self, corners: &[Vec3], step: f32) -> (Vec<Vec3>, usize) {
        let (mut at, mut along) = (self.body.location(), vec![self.body.foot()]);
        let backward = self.body.flatten(corners[0] - corners[1]).normalize_or_zero();
        let mut centres = self.straight_on(at, backward, self.look - self.low.y, step);
        centres.reverse();
        for leg in corners.windows(2) {
            let parts = max((leg[0].distance(leg[1]) / step).round(), 1.0);
            for part in 1..=parts as u32 {
                let point = leg[0].lerp(leg[1], part as f32 / parts);
                at = self
                    .query
                    .reach(self.body, at, point)
                    .or_else(|| self.query.locate(self.body, point).ok())
                    .unwrap_or(at);
                along.push(at.position);
            }
        }
        centres.append(&mut along);
        let (end, last) = (centres.len() - 1, corners.len() - 1);
        let onward = self.body.flatten(corners[last] - corners[last - 1]).normalize_or_zero();
        centres.extend(self.straight_on(at, onward, self.look + self.high.y, step));
        (centres, end)
    }

    /// The free metres to one `side` of each station, where 1 is the right.
    fn room(&self, stations: &[Station], side: f32) -> Vec<f32> {
        let (width, up) = (self.high.x - self.low.x, self.body.up());
        let across = |station: &Station| station.forward.cross(up) * side;
        let most = max(self.high.x, -self.low.x) + width * 0.5 + self.pitch;
        let mut room: Vec<_> = stations
            .iter()
            .map(|station| self.query.room_along(self.body, station.centre, across(station), most))
            .collect();

        // What the outermost file can walk past in a straight line is a pillar, and takes no room away.
        let (outermost, mut next) = (if side > 0.0 { self.high.x } else { -self.low.x }, 0);
        while let Some(first) = (next..room.len()).find(|&index| room[index] < outermost) {
            next = (first..room.len()).find(|&index| room[index] >= outermost).unwrap_or(room.len());
            let passes = |&lane: &f32| {
                let ends = (0..first)
                    .rfind(|&index| room[index] >= lane)
                    .zip((next..room.len()).find(|&index| room[index] >= lane));
                ends.map(|(before, after)| [stations[before], stations[after]]).is_some_and(
                    |[before, after]| {
                        let start = self.query.locate(self.body, before.centre).ok();
                        let start = start.and_then(|start| {
                            self.query.reach(self.body, start, before.centre + across(&before) * lane)
                        });
                        after.along - before.along <= (width + self.pitch * 4.0) * LONGEST_PILLAR
                            && start
                                .and_then(|start| {
                                    self.query.reach(self.body, start, after.centre + across(&after) * lane)
                                })
                                .is_some()
                    },
                )
            };
            if let Some(lane) = [1.0, 1.3, 0.7].map(|share| outermost * share).into_iter().find(passes) {
                room[first..next].iter_mut().for_each(|metres| *metres = max(*metres, lane));
            }
        }

        let gap = |index: usize| stations[index].along - stations[index - 1].along;
        (1..room.len())
            .for_each(|index| room[index] = min(room[index], room[index - 1] + gap(index) * OPENING));
        (1..room.len())
            .rev()
            .for_each(|index| room[index - 1] = min(room[index - 1], room[index] + gap(index) * CLOSING));
        room
    }

    /// `corners` start where the member stands, and are at least two.
    pub fn track(&self, corners: Vec<Vec3>) -> Track {
        let length: f32 = corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let (width, step) = (self.high.x - self.low.x, max(self.body.radius() * 2.0, length / MOST_STATIONS));
        let ((centres, end), rounding) =
            (self.centres(&corners, step), ((width * 0.25 / step) as usize).clamp(1, 8));
        let (mut stations, mut along, mut forward) = (Vec::with_capacity(centres.len()), 0.0, Vec3::X);
        for (index, &centre) in centres.iter().enumerate() {
            let chord =
                centres[(index + rounding).min(centres.len() - 1)] - centres[index.saturating_sub(rounding)];
            forward = self.body.flatten(chord).normalize_or(forward);
            along += centre.distance(centres[index.saturating_sub(1)]);
            stations.push(Station { centre, forward, along, depth: 0.0, shift: 0.0, scale: 1.0 });
        }
        let (lefts, rights) = (self.room(&stations, -1.0), self.room(&stations, 1.0));
        let (mut depth, mut before) = (0.0, 0.0);
        for ((station, left), right) in stations.iter_mut().zip(lefts).zip(rights) {
            let [left, right] = [left, right].map(|room| max(room - self.body.radius() * 0.1, 0.0));
            station.scale = if left + right < width { (left + right) / width } else { 1.0 };
            station.shift =
                max(min(0.0, right - self.high.x * station.scale), -left - self.low.x * station.scale);
            depth += (station.along - before) * (width * station.scale + self.pitch) / (width + self.pitch);
            (station.depth, before) = (depth, station.along);
        }
        Track { stations, corners, end: end as u32, up: self.body.up(), revision: self.query.nav.revision() }
    }
}

impl Track {
    pub fn len(&self) -> usize {
        self.stations.len()
    }

    pub fn corners(&self) -> &[Vec3] {
        &self.corners
    }

    /// The depth at the route's end, and the direction there.
    pub fn end(&self) -> (f32, Vec3) {
        let station = &self.stations[self.end as usize];
        (station.depth, station.forward)
    }

    /// Where the lane of a slot `x` metres to the right crosses a station.
    pub fn lane(&self, station: usize, x: f32) -> Vec3 {
        let Station { centre, forward, shift, scale, .. } = self.stations[station];
        centre + forward.cross(self.up) * (shift + x * scale)
    }

    pub fn centre(&self, station: usize) -> Vec3 {
        self.stations[station].centre
    }

    /// The first station that is `metres` on from the one after `station`, or else the last.
    pub fn ahead(&self, station: usize, metres: f32) -> usize {
        let along = self.stations[(station + 1).min(self.len() - 1)].along + metres;
        self.stations.partition_point(|station| station.along < along).min(self.len() - 1)
    }

    /// The station at which somebody at `foot` joins: the nearest if that `is_in_view`, or else the nearest of those that
    /// are up to `metres` past the route's start.
    pub fn join(&self, foot: Vec3, metres: f32, is_in_view: impl Fn(Vec3) -> bool) -> usize {
        let distance = |point: Vec3, station: usize| self.centre(station).distance_squared(point);
        let nearest = |point: Vec3, count: usize| {
            (0..count).min_by(|&a, &b| distance(point, a).total_cmp(&distance(point, b))).unwrap_or(0)
        };
        let any = nearest(foot, self.len());
        if is_in_view(self.centre(any)) {
            any
        } else {
            nearest(foot, self.ahead(nearest(self.corners[0], self.len()), metres) + 1)
        }
    }

    /// Moves `station` on to the last that somebody at `foot` has passed. Returns where that one is in the formation's
    /// measure, and the metres of that measure in a metre of route.
    pub fn follow(&self, foot: Vec3, station: &mut u32) -> (Vec2, f32) {
        let past = |index: usize| (foot - self.stations[index].centre).dot(self.stations[index].forward);
        let mut index = *station as usize;
        if index > 0 && past(index) < 0.0 {
            index -= 1;
        } else if index + 1 < self.len() && past(index + 1) >= 0.0 {
            index += 1;
        }
        *station = index as u32;
        let (here, next) = (self.stations[index], self.stations[(index + 1).min(self.len() - 1)]);
        let rate = if next.along > here.along + 1e-3 {
            (next.depth - here.depth) / (next.along - here.along)
        } else {
            1.0
        };
        let onward =
            if index + 1 < self.len() { min(past(index), next.along - here.along) } else { past(index) };
        let x = ((foot - here.centre).dot(here.forward.cross(self.up)) - here.shift) / max(here.scale, 0.05);
        (Vec2::new(x, here.depth + onward * rate), max(rate, 1e-3))
    }

    /// Whether the route can still be walked from `station` on.
    pub fn is_open(&self, station: usize, query: NavQuery<'_>, body: &AgentBody) -> bool {
        let mut centres = self.stations[station.min(self.end as usize)..=self.end as usize]
            .iter()
            .map(|station| station.centre);
        let start = centres.next().and_then(|start| query.locate(body, start).ok());
        start.and_then(|start| centres.try_fold(start, |at, centre| query.reach(body, at, centre))).is_some()
    }

    pub fn memory_bytes(&self) -> usize {
        self.stations.capacity() * size_of::<Station>() + self.corners.capacity() * size_of::<Vec3>()
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |station: &Station| {
            is_in_range(station.centre)
                && station.forward.is_normalized()
                && (0.0..=1.0).contains(&station.scale)
                && are_in_range([station.along, station.depth, station.shift])
        };
        self.stations.iter().all(is_sound)
            && self.corners.iter().copied().all(is_in_range)
            && (self.len() == 0
                || (self.end as usize) < self.len() && self.up.is_normalized() && !self.corners.is_empty())
    }
}
