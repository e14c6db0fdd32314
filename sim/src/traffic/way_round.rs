//! Ways round agents who stand so close together that a walker does not fit between them.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use hashbrown::HashTable;
use throng_avoidance::AvoidanceLayers;
use throng_nav::{Corner, Location, PathStatus, Planner};

use super::scene::{Scene, Walker};
use super::sight::{BERTH, GAP, Member, PUSHING, Sight};
use crate::base::math::{hash64, length_through, min};
use crate::routing::with_search;

/// Seconds of walking within which those who stand are looked for, and within which a route goes round them.
const SEEN_WITHIN: f32 = 90.0;
const PASSED_WITHIN: f32 = 25.0;

/// The most that are followed through one cluster, clusters on one route, and corners round one.
const LARGEST_CLUSTER: usize = 1024;
const MOST_CLUSTERS: usize = 4;
const MOST_TURNS: usize = 8;

/// The most search work for a leg that has to go round a wall.
const LEG_WORK: u32 = 100;

/// A place where the way is blocked, or the way round is long.
#[derive(Clone, Copy)]
pub(super) struct Obstruction {
    pub at: Location,
    pub ahead: Vec3,
    pub layers: AvoidanceLayers,
    /// What it adds to the route.
    pub seconds: f32,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// The worst that is left on the route.
    pub obstruction: Option<Obstruction>,
    /// Whether [`WayRound::corners`] is a better route.
    pub is_changed: bool,
    pub work: u32,
}

/// Scratch space.
#[derive(Default)]
pub(super) struct WayRound {
    corners: Vec<Corner>,
    cluster: Vec<Member>,
    /// The slots of all that have been dealt with on this route.
    seen: HashTable<u32>,
    bearings: Vec<f32>,
    work: u32,
}

impl WayRound {
    pub fn memory_bytes(&self) -> usize {
        self.corners.capacity() * size_of::<Corner>()
            + self.cluster.capacity() * size_of::<Member>()
            + self.seen.allocation_size()
            + self.bearings.capacity() * size_of::<f32>()
    }

    /// The next one first.
    pub fn corners(&self) -> &[Corner] {
        &self.corners
    }

    /// Looks along a route, and takes it round the clusters that are near and quicker to pass than to push through.
    pub fn find(
        &mut self,
        scene: &Scene<'_>,
        walker: &Walker<'_>,
        corners: impl Iterator<Item = Corner>,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        if scene.standers.is_empty() {
            return outcome;
        }
        self.corners.clear();
        self.corners.extend(corners);
        self.seen.clear();
        self.work = 0;
        let Some(sight) = Sight::new(scene, walker) else { return outcome };
        let (mut from, mut leg, mut walked, mut clusters) = (walker.body.foot(), 0, 0.0, 0);
        // The last corner that a way round has rejoined.
        let mut reached = 0;
        while let Some(&corner) = self.corners.get(leg)
            && walked < walker.speed() * SEEN_WITHIN
            && clusters < MOST_CLUSTERS
        {
            let is_on_link = leg > 0 && self.corners[leg - 1].link.is_some();
            let to = from + (corner.position - from).clamp_length_max(walker.speed() * SEEN_WITHIN - walked);
            let Some((hit, point)) = self.first_hit(&sight, from, to).filter(|_| !is_on_link) else {
                (walked, from, leg) = (walked + from.distance(corner.position), corner.position, leg + 1);
                continue;
            };
            clusters += 1;
            self.gather(&sight, hit);
            let Some((seconds, way)) = self.pass(&sight, from, leg) else { continue };
            let is_near = walked + from.distance(point) < walker.speed() * PASSED_WITHIN;
            if let Some((rejoins, way)) = way.filter(|_| is_near) {
                reached = reached.max(rejoins) + way.len() - (rejoins - leg);
                self.corners.splice(leg..rejoins, way);
                outcome.is_changed = true;
            } else if seconds > outcome.obstruction.map_or(walker.headway() * 2.0, |worst| worst.seconds)
                && let Some(at) = sight.place(point)
                && let Some(row) = scene.agents.slots.row_in(hit.slot)
            {
                let layers = scene.agents.profiles.get(scene.agents.bodies[row].profile()).template.layers;
                outcome.obstruction =
                    Some(Obstruction { at, ahead: corner.position - from, layers, seconds });
            }
        }
        if outcome.is_changed {
            self.pull_tight(&sight, (reached + 1).min(self.corners.len() - 1));
        }
        Outcome { work: self.work / 4, ..outcome }
    }

    /// Drops those of the corners up to `last` that an open line leads past. A corner round one cluster may lie so that
    /// the way round another goes in a loop to reach it.
    fn pull_tight(&mut self, sight: &Sight<'_>, mut last: usize) {
        let (nav, filter) = (sight.scene.nav, sight.walker.filter());
        let (mut from, mut next) = (sight.walker.body.foot(), 0);
        self.seen.clear();
        while next < last {
            let on_foot = self.corners[next..last].iter().take_while(|corner| corner.link.is_none()).count();
            let is_off_link = next == 0 || self.corners[next - 1].link.is_none();
            let start = sight.place(from).filter(|_| is_off_link);
            let furthest = (next + 1..=next + on_foot.min(MOST_TURNS)).rev().find(|&index| {
                let (to, by) = (self.corners[index].position, &self.corners[next..=index]);
                let metres = length_through(from, by.iter().map(|corner| corner.position));
                self.work += 16;
                start
                    .and_then(|start| nav.sight(start, to, filter))
                    .is_some_and(|direct| direct.cost <= metres)
                    && self.first_hit(sight, from, to).is_none()
            });
            last -= self.corners.drain(next..furthest.unwrap_or(next)).len();
            (from, next) = (self.corners[next].position, next + 1);
        }
    }

    /// The first that a leg runs into, of those who have not been dealt with, and the point of the leg beside it.
    fn first_hit(&mut self, sight: &Sight<'_>, from: Vec3, to: Vec3) -> Option<(Member, Vec3)> {
        let (line, mut first) = ([from, to].map(|point| sight.frame.to_ground(point)), None::<(f32, Member)>);
        self.work += sight.scene.standers.near(line, sight.walker.body.radius(), |slot| {
            let Some(member) = sight.member(slot) else { return };
            if let Some(share) = member.hit_by(line)
                && first.is_none_or(|(least, other)| (share, slot) < (least, other.slot))
                && sight.is_on_floor(member.foot, from + (to - from) * share)
                && self.seen.find(hash64(slot.into()), |&other| other == slot).is_none()
            {
                first = Some((share, member));
            }
        });
        first.map(|(share, member)| (member, from + (to - from) * share))
    }

    /// Collects all who are joined to `first` by gaps that are too narrow.
    fn gather(&mut self, sight: &Sight<'_>, first: Member) {
        let Self { cluster, seen, work, .. } = self;
        let mut is_new = |slot: u32| {
            let (hash, count) = (|&slot: &u32| hash64(slot.into()), seen.len());
            seen.entry(hash(&slot), |&other| other == slot, hash).or_insert(slot);
            seen.len() > count
        };
        cluster.clear();
        cluster.push(first);
        is_new(first.slot);
        let (mut next, spare) = (0, sight.walker.diameter() * (GAP - 1.0));
        while let Some(&member) = cluster.get(next).filter(|_| cluster.len() < LARGEST_CLUSTER) {
            let (known, reach) = (cluster.len(), member.contact + sight.walker.body.radius() + spare);
            *work += sight.scene.standers.near([member.centre; 2], reach, |slot| {
                let is_joined = |(centre, contact): (Vec2, f32)| {
                    centre.distance(member.centre) < contact + member.contact + spare
                };
                let other = sight.disc(slot).is_some_and(is_joined).then(|| sight.member(slot)).flatten();
                let other = other.filter(|other| sight.is_on_floor(other.foot, member.foot) && is_new(slot));
                cluster.extend(other.map(|other| Member { parent: next as u32, ..other }));
            });
            cluster[known..].sort_unstable_by_key(|member| member.slot);
            next += 1;
        }
    }

    /// The members that a line runs into.
    fn in_the_way(&self, line: [Vec2; 2]) -> impl Iterator<Item = (usize, &Member)> {
        self.cluster.iter().enumerate().filter(move |(_, member)| member.hit_by(line).is_some())
    }

    /// The seconds that the cluster adds to the route from `from` to the corner `leg`. If going round is the quicker,
    /// also the corner at which that rejoins and the corners up to it. `None` if avoidance can deal with it.
    #[expect(clippy::type_complexity)]
    fn pass(
        &mut self,
        sight: &Sight<'_>,
        from: Vec3,
        leg: usize,
    ) -> Option<(f32, Option<(usize, Vec<Corner>)>)> {
        let ground = |point: Vec3| sight.frame.to_ground(point);
        let is_covered = |corner: &Corner| {
            let covers =
                |member: &Member| member.centre.distance(ground(corner.position)) < member.contact * GAP;
            corner.link.is_none() && self.cluster.iter().any(covers)
        };
        let before_end = &self.corners[leg..self.corners.len() - 1];
        let rejoins = leg + before_end.iter().take_while(|corner| is_covered(corner)).count();
        let (mut last, mut length, mut pushing) = (from, 0.0, 0.0);
        for corner in &self.corners[leg..=rejoins] {
            let line = [ground(last), ground(corner.position)];
            pushing += self.in_the_way(line).map(|(_, member)| member.pushing).sum::<f32>();
            (length, last) = (length + last.distance(corner.position), corner.position);
        }
        let start = sight.place(from)?;
        let ways = [1.0, -1.0].map(|side| self.skirt(sight, start, last, side));
        if self.cluster.len() == 1 && rejoins == leg && ways.iter().all(Option::is_some) {
            return None;
        }
        let shortest = ways.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
        let round = shortest.map(|(metres, way)| ((metres - length) / sight.walker.speed(), way));
        Some(match round.filter(|(seconds, _)| *seconds < pushing) {
            Some((seconds, way)) => (seconds, Some((rejoins, way))),
            None => (min(pushing, PUSHING[2]), None),
        })
    }

    /// The metres and the corners of a way from `at` to `to` that passes the cluster on one side, without `to`.
    fn skirt(
        &mut self,
        sight: &Sight<'_>,
        mut at: Location,
        to: Vec3,
        side: f32,
    ) -> Option<(f32, Vec<Corner>)> {
        let (end, mut way, mut metres) = (sight.frame.to_ground(to), Vec::new(), 0.0);
        for _ in 0..MOST_TURNS {
            let here = sight.frame.to_ground(at.position);
            let by_distance = |a: &(usize, &Member), b: &(usize, &Member)| {
                a.1.centre.distance_squared(here).total_cmp(&b.1.centre.distance_squared(here))
            };
            let hit = self.in_the_way([here, end]).min_by(by_distance).map(|(index, _)| index);
            self.work += self.cluster.len() as u32 + 16;
            let next = match hit {
                None => sight.place(to)?,
                Some(hit) => self.beside(sight, here, end, hit, side)?,
            };
            let (first, mut last) = (way.len(), at.position);
            self.walk(sight, at, next, &mut way)?;
            for corner in &way[first..] {
                let line = [last, corner.position].map(|point| sight.frame.to_ground(point));
                if self.in_the_way(line).next().is_some() {
                    return None;
                }
                (metres, last) = (metres + last.distance(corner.position), corner.position);
            }
            if hit.is_none() {
                way.pop();
                return Some((metres, way));
            }
            at = next;
        }
        None
    }

    /// The ground beside the member that lies furthest round on one side, as seen from `here`. Bearings are followed
    /// from member to member, so they go on past a half turn where the cluster bends round the walker.
    fn beside(
        &mut self,
        sight: &Sight<'_>,
        here: Vec2,
        end: Vec2,
        hit: usize,
        side: f32,
    ) -> Option<Location> {
        let (ahead, range) = (end - here).normalize_and_length();
        let bearing = |member: &Member| {
            libm::atan2f(ahead.perp_dot(member.centre - here) * side, ahead.dot(member.centre - here))
        };
        self.bearings.clear();
        for member in &self.cluster {
            let (own, near) = (bearing(member), self.bearings.get(member.parent as usize).copied());
            self.bearings.push(near.map_or(own, |near| own + libm::roundf((near - own) / TAU) * TAU));
        }
        let turns = self.bearings[hit] - bearing(&self.cluster[hit]);
        let edges = self.cluster.iter().zip(&self.bearings).filter_map(|(member, bearing)| {
            let (distance, berth) = (member.centre.distance(here), member.contact * BERTH);
            (distance < range + berth)
                .then(|| (bearing - turns + libm::asinf(min(berth / distance, 1.0)), member))
        });
        let (angle, member) =
            edges.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(angle, _)| *angle < PI * 1.75)?;
        let (sine, cosine) = libm::sincosf(angle * side);
        let direction = ahead * cosine + ahead.perp() * sine;
        let offset = here - member.centre
            + direction * (direction.dot(member.centre - here) + member.contact * BERTH * 0.6);
        let (nav, filter) = (sight.scene.nav, sight.walker.filter());
        let ground = nav.locate(member.foot, filter).ok().or_else(|| nav.relocate(member.foot, filter))?;
        let beside = nav.slide(
            ground,
            member.foot + sight.frame.to_world(Vec3::new(offset.x, 0.0, offset.y)) - ground.position,
            filter,
        )?;
        (sight.frame.to_ground(beside.position).distance(member.centre) >= member.contact * GAP)
            .then_some(beside)
    }

    /// Adds the corners from `from` up to `to`.
    fn walk(&mut self, sight: &Sight<'_>, from: Location, to: Location, way: &mut Vec<Corner>) -> Option<()> {
        with_search(Planner::Throng, |search| {
            search.begin(sight.scene.nav, from, to, sight.walker.filter(), &[]);
            let progress = search.advance(sight.scene.nav, LEG_WORK);
            self.work += progress.work * 4;
            let is_on_foot = search.corners().iter().all(|corner| corner.link.is_none());
            (progress.status == Some(PathStatus::Complete) && is_on_foot)
                .then(|| way.extend(search.corners()))
        })
    }
}
