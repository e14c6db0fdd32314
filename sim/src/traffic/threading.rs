//! A way on for a walker that is caught on a disc, or on one who will not make way.
//!
//! A way round is drawn from afar, one cluster at a time, and can lead into a notch between two of them or beside a wall.
//! Here the ground is searched in short steps instead, which is dear but misses little.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3};
use throng_nav::{Corner, Location};

use super::scene::{Scene, Walker};
use super::sight::{BERTH, GAP, Member, Sight, distance_to_line};
use crate::base::math::{hash32, max, min};
use crate::base::profiler::zone;
use crate::obstacles::Obstacles;

/// Seconds without progress after which avoidance has had its chance.
const CAUGHT_AFTER: f32 = 1.0;

/// Seconds without progress that those beside a walker may be the cause of.
const CROWD_EXCUSES: f32 = 10.0;

/// After so many seconds there is probably no way, and it searches ever more seldom.
const EAGER_FOR: u32 = 4;

/// In summed radii: a cell of the search, and the part of the route on which the way may rejoin it.
const CELL: f32 = 0.3;
const REJOINS: [f32; 2] = [3.0, 16.0];

/// The most cells that are searched, and those across the square round the walker that they lie in.
const MOST_CELLS: usize = 4096;
const ACROSS: usize = 128;

/// The work of the steps from one cell.
const CELL_WORK: u32 = 4;

/// Distances from another in summed radii: the least at which a step is as cheap as any, and the least of all. The walker may
/// have come in by a gap that it only just fits through.
const ROOMY: f32 = 1.25;
const NARROWEST: f32 = 0.96;

/// The steps that one costs more if it grazes somebody.
const SQUEEZING: f32 = 24.0;

/// In cells. Each leaves the cell that it starts in.
const STEPS: [[f32; 2]; 8] =
    [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [-1.0, 1.0], [-1.0, 0.0], [-1.0, -1.0], [0.0, -1.0], [1.0, -1.0]];

#[derive(Clone, Copy)]
struct Node {
    at: Location,
    cost: f32,
    parent: usize,
}

/// A point of the route that nobody stands on.
#[derive(Clone, Copy)]
struct Rejoin {
    point: Vec3,
    /// The corners that lie before it.
    passed: usize,
}

struct Search<'a> {
    sight: Sight<'a>,
    discs: Vec<Member>,
    /// Those who will not make way, by their x, and the largest summed radii among them.
    members: Vec<Member>,
    largest: f32,
    /// The summed radii of the walker and the one that it is caught on.
    contact: f32,
    work: u32,
}

/// The walker's whole new route, the next corner first, if it is caught and there is a way on. Adds to `work`.
pub(super) fn find(
    (scene, obstacles): (&Scene<'_>, &Obstacles),
    (row, walker): (usize, &Walker<'_>),
    work: &mut u32,
) -> Option<Vec<Corner>> {
    let stalled = walker.route.stalled();
    if stalled <= CAUGHT_AFTER || hash32(stalled.to_bits()) % (stalled as u32).max(1) >= EAGER_FOR {
        return None;
    }
    // Discs have no index, so those who only wait in a crowd do not go through them.
    let discs =
        if !scene.agents.in_company[row] || stalled > CROWD_EXCUSES { obstacles.round() } else { &[] };
    if scene.standers.is_empty() && discs.is_empty() {
        return None;
    }
    zone!("threading");
    let sight = Sight::new(scene, walker)?;
    *work += discs.len() as u32 / 16;
    let discs = discs.iter().filter_map(|&disc| sight.disc(&obstacles.all()[disc as usize])).collect();
    let mut search = Search { sight, discs, members: Vec::new(), largest: 0.0, contact: 0.0, work: 0 };
    let corners = search.run();
    *work += search.work;
    corners
}

/// The number of the cell that is so many from the walker's.
fn cell_at(cells: Vec2) -> Option<usize> {
    let [x, y] = (cells + (ACROSS / 2) as f32 + 0.5).floor().as_ivec2().to_array().map(|axis| axis as usize);
    (x < ACROSS && y < ACROSS).then(|| y * ACROSS + x)
}

impl Search<'_> {
    fn run(&mut self) -> Option<Vec<Corner>> {
        let walker = self.sight.walker;
        self.contact = self.caught_on()?.contact;
        self.gather(self.contact * (CELL * (ACROSS / 2) as f32 + BERTH));
        let (way, rejoin) = self.best_first(&self.rejoins())?;
        let mut corners = self.straightened(&way);
        let mut rest = walker.ahead().skip(rejoin.passed).peekable();
        corners.pop_if(|_| rest.peek().is_some_and(|corner| corner.position == rejoin.point));
        corners.extend(rest);
        Some(corners)
    }

    fn ground(&self, point: Vec3) -> Vec2 {
        self.sight.frame.to_ground(point)
    }

    /// Lists those within about `reach` of the walker.
    fn gather(&mut self, reach: f32) {
        let (sight, foot) = (&self.sight, self.sight.walker.body.foot());
        self.members.clear();
        self.work += sight.scene.standers.near([sight.frame.to_ground(foot); 2], reach, |slot| {
            let is_in_the_way = |member: &Member| !member.makes_way() && sight.is_on_floor(member, foot);
            self.members.extend(sight.member(slot).filter(is_in_the_way));
        }) / 4;
        let is_near = |disc: &&Member| {
            disc.centre.distance(sight.frame.to_ground(foot)) < reach + disc.contact
                && sight.is_on_floor(disc, foot)
        };
        self.members.extend(self.discs.iter().filter(is_near));
        self.members.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x).then(a.slot.cmp(&b.slot)));
        self.members.dedup_by_key(|member| (member.slot, member.centre, member.contact));
        self.largest = self.members.iter().map(|member| member.contact).fold(0.0, max);
    }

    /// At least those who leave a line less than [`ROOMY`].
    fn beside(&self, [from, to]: [Vec2; 2]) -> impl Iterator<Item = &Member> {
        let (low, high) = (from.min(to) - self.largest * ROOMY, from.max(to) + self.largest * ROOMY);
        let first = self.members.partition_point(|member| member.centre.x < low.x);
        let strip = self.members[first..].iter().take_while(move |member| member.centre.x <= high.x);
        strip.filter(move |member| (low.y..=high.y).contains(&member.centre.y))
    }

    /// One that the walker all but touches, and that is not behind it.
    fn caught_on(&mut self) -> Option<Member> {
        let walker = self.sight.walker;
        self.gather(walker.diameter() * BERTH);
        let [here, corner] = [walker.body.foot(), walker.route.corner()].map(|point| self.ground(point));
        self.members.iter().copied().find(|member| {
            member.centre.distance(here) < member.contact * ROOMY
                && (member.centre - here).dot(corner - here) > 0.0
        })
    }

    /// The least distance from a line to any of them, in summed radii, up to [`ROOMY`].
    fn room(&self, line: [Vec2; 2]) -> f32 {
        let room = |member: &Member| distance_to_line(member.centre, line).0 / member.contact;
        self.beside(line).map(room).fold(ROOMY, min)
    }

    /// The direction away from those who are too close to a point, if any are.
    fn way_back(&self, point: Vec2) -> Option<Vec2> {
        let close =
            self.beside([point; 2]).filter(|member| member.centre.distance(point) < member.contact * GAP);
        close.map(|member| (point - member.centre).normalize_or_zero()).sum::<Vec2>().try_normalize()
    }

    /// In the order of the route, which counts up to its first link.
    fn rejoins(&self) -> Vec<Rejoin> {
        let [nearest, furthest] = REJOINS.map(|contacts| contacts * self.contact);
        let (mut rejoins, mut from, mut walked) = (Vec::new(), self.sight.walker.body.foot(), 0.0);
        let (mut corners, mut next) = (self.sight.walker.ahead().enumerate().peekable(), nearest);
        while next <= furthest
            && let Some((passed, corner)) = corners.next()
        {
            let length = from.distance(corner.position);
            while next < walked + length && next <= furthest {
                rejoins.push(Rejoin { point: from.lerp(corner.position, (next - walked) / length), passed });
                next += self.contact * CELL;
            }
            (from, walked) = (corner.position, walked + length);
            if walked <= furthest && (corner.link.is_some() || corners.peek().is_none()) {
                rejoins.push(Rejoin { point: corner.position, passed });
                break;
            }
        }
        rejoins.retain(|rejoin| self.room([self.ground(rejoin.point); 2]) >= GAP);
        rejoins
    }

    /// The steps from the walker to the last of `rejoins` that can be reached.
    fn best_first(&mut self, rejoins: &[Rejoin]) -> Option<(Vec<Location>, Rejoin)> {
        let (nav, filter, start) =
            (self.sight.scene.nav, self.sight.walker.filter(), self.sight.walker.body.location());
        let (origin, side, target) =
            (self.ground(start.position), self.contact * CELL, self.ground(rejoins.last()?.point));
        let mut nodes = vec![Node { at: start, cost: 0.0, parent: 0 }];
        let (mut open, mut seen) = (BinaryHeap::from([Reverse((0, 0))]), vec![false; ACROSS * ACROSS]);
        seen[cell_at(Vec2::ZERO)?] = true;
        let mut best: Option<(usize, usize, Location)> = None;
        while let Some(Reverse((_, index))) = open.pop().filter(|_| nodes.len() < MOST_CELLS) {
            let Node { at, cost, .. } = nodes[index];
            let here = self.ground(at.position);
            self.work += CELL_WORK;
            if let Some(rank) =
                rejoins.iter().rposition(|rejoin| self.ground(rejoin.point).distance(here) < side)
                && best.is_none_or(|(known, ..)| rank > known)
                && let Some(sight) = nav.sight(at, rejoins[rank].point, filter)
            {
                best = Some((rank, index, sight.end));
                if rank + 1 == rejoins.len() {
                    break;
                }
            }
            // None of the eight may fit into a notch. The way out of that is straight back, or sliding along its wall.
            for step in STEPS.map(Vec2::from).into_iter().chain(self.way_back(here)).map(|step| step * side) {
                let unseen = |point: Vec2| cell_at((point - origin) / side).filter(|&cell| !seen[cell]);
                let slide =
                    || nav.slide(at, self.sight.frame.to_world(Vec3::new(step.x, 0.0, step.y)), filter);
                let Some(end) = unseen(here + step).and_then(|_| slide()) else { continue };
                let there = self.ground(end.position);
                let Some(cell) = unseen(there) else { continue };
                let room = self.room([here, there]);
                if room >= NARROWEST {
                    let squeeze = (ROOMY - room) / (ROOMY - 1.0);
                    let cost = cost + here.distance(there) * (1.0 + SQUEEZING * squeeze * squeeze * squeeze);
                    seen[cell] = true;
                    open.push(Reverse(((cost + there.distance(target)).to_bits(), nodes.len())));
                    nodes.push(Node { at: end, cost, parent: index });
                }
            }
        }
        let (rank, last, end) = best?;
        let back = std::iter::successors(Some(last), |&index| (index > 0).then(|| nodes[index].parent));
        let mut way: Vec<_> = [end].into_iter().chain(back.map(|index| nodes[index].at)).collect();
        way.reverse();
        Some((way, rejoins[rank]))
    }

    /// The corners of `way` after its start. A leg comes no closer to anybody than the steps that it stands for.
    fn straightened(&mut self, way: &[Location]) -> Vec<Corner> {
        let (nav, filter) = (self.sight.scene.nav, self.sight.walker.filter());
        let (mut corners, mut from) = (Vec::new(), 0);
        for (index, pair) in way.windows(2).enumerate().skip(1) {
            let line = [way[from], pair[1]].map(|at| self.ground(at.position));
            let is_roomy = |member: &Member| {
                let steps =
                    way[from..=index + 1].iter().map(|at| self.ground(at.position).distance(member.centre));
                let distance = distance_to_line(member.centre, line).0;
                distance >= member.contact * ROOMY || distance >= steps.fold(f32::INFINITY, min) * 0.999
            };
            if !self.beside(line).all(is_roomy) || nav.sight(way[from], pair[1].position, filter).is_none() {
                corners.push(Corner { position: pair[0].position, link: None });
                from = index;
            }
        }
        self.work += way.len() as u32 * 2;
        corners.extend(way.last().map(|end| Corner { position: end.position, link: None }));
        corners
    }
}
