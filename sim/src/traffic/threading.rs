//! A way on for a walker that is caught on an obstacle, or on one who will not make way.
//!
//! Avoidance passes one obstacle at a time, and a way round is drawn for one cluster at a time. Either can lead into a notch.
//! Here the ground is searched in short steps instead, which is dear but misses little.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3};
use throng_nav::{Corner, Location};

use super::blockers::{Blocker, Blockers, ROOMY, room};
use super::scene::{Scene, Walker};
use super::sight::{BERTH, GAP, Sight};
use crate::base::math::{hash32, min};
use crate::base::profiler::zone;
use crate::obstacles::Obstacles;

/// Seconds without progress after which avoidance has had its chance.
const CAUGHT_AFTER: f32 = 1.0;

/// Seconds without progress that those beside a walker may be the cause of.
const CROWD_EXCUSES: f32 = 10.0;

/// The body widths of its route on which it looks for what holds it up.
const AHEAD: f32 = 6.0;

/// After so many seconds there is probably no way, and it searches ever more seldom.
const EAGER_FOR: u32 = 4;

/// In [scales](Search::scale): a cell, and the part of the route past the blocker on which the way may rejoin it.
const CELL: f32 = 0.3;
const REJOINS: [f32; 2] = [2.0, 15.0];

/// Cells are so many times as large in one second after another. Large ones reach round more, and miss narrow gaps.
const COARSER: [f32; 3] = [1.0, 2.0, 4.0];

/// The most cells that are searched, and those across the square round the walker that they lie in.
const MOST_CELLS: usize = 4096;
const ACROSS: usize = 128;

/// The work of the steps from one cell.
const CELL_WORK: u32 = 4;

/// The least room for a step, in contacts. The walker may have come in by a gap that it only just fits through.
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
    blockers: Blockers,
    /// Metres: the contact with what it is caught on, or its own width for an edge, made [coarser](COARSER).
    scale: f32,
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
    if scene.standers.is_empty() && discs.is_empty() && obstacles.outlines().is_empty() {
        return None;
    }
    zone!("threading");
    let sight = Sight::new(scene, walker)?;
    let near = Blockers::new(&sight, (obstacles, discs), walker.diameter() * AHEAD);
    *work += near.work;
    let (distance, blocker) = caught_on(&sight, &near)?;
    let scale = if blocker.is_edge() { walker.diameter() } else { blocker.contact };
    let scale = scale * COARSER[(stalled - CAUGHT_AFTER) as usize % COARSER.len()];
    let blockers = Blockers::new(&sight, (obstacles, discs), scale * (CELL * (ACROSS / 2) as f32 + BERTH));
    let mut search = Search { sight, work: blockers.work, blockers, scale };
    let corners = search.run(distance);
    *work += search.work;
    corners
}

/// The nearest that the next stretch of the walker's route runs into, and the metres to it.
fn caught_on(sight: &Sight<'_>, blockers: &Blockers) -> Option<(f32, Blocker)> {
    let walker = sight.walker;
    let [here, corner] =
        [walker.body.foot(), walker.route.corner()].map(|point| sight.frame.to_ground(point));
    let line = [here, here + (corner - here).clamp_length_max(walker.diameter() * AHEAD)];
    let is_hit =
        |blocker: &&Blocker| blocker.room(line) < GAP && blocker.offset(here).dot(corner - here) < 0.0;
    let hits = blockers.beside(line).filter(is_hit);
    hits.map(|&blocker| (blocker.offset(here).length(), blocker)).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// None of the eight steps may fit into a notch or a narrow gap. These lead along the closest blocker, if that is too close.
fn tight_steps(blockers: &[Blocker], point: Vec2) -> impl Iterator<Item = Vec2> {
    let rooms = blockers.iter().map(|blocker| (blocker.room([point; 2]), blocker));
    let closest = rooms.filter(|(room, _)| *room < GAP).min_by(|a, b| a.0.total_cmp(&b.0));
    let along = closest.map(|(_, blocker)| blocker.offset(point).normalize_or_zero().perp());
    along.into_iter().flat_map(|along| [along, -along])
}

/// The number of the cell that is so many from the walker's.
fn cell_at(cells: Vec2) -> Option<usize> {
    let [x, y] = (cells + (ACROSS / 2) as f32 + 0.5).floor().as_ivec2().to_array().map(|axis| axis as usize);
    (x < ACROSS && y < ACROSS).then(|| y * ACROSS + x)
}

impl Search<'_> {
    fn run(&mut self, distance: f32) -> Option<Vec<Corner>> {
        let walker = self.sight.walker;
        let (way, rejoin) = self.best_first(&self.rejoins(distance))?;
        let mut corners = self.straightened(&way);
        let mut rest = walker.ahead().skip(rejoin.passed).peekable();
        corners.pop_if(|_| rest.peek().is_some_and(|corner| corner.position == rejoin.point));
        corners.extend(rest);
        Some(corners)
    }

    fn ground(&self, point: Vec3) -> Vec2 {
        self.sight.frame.to_ground(point)
    }

    /// In the order of the route, which counts up to its first link.
    fn rejoins(&self, distance: f32) -> Vec<Rejoin> {
        let [nearest, furthest] = REJOINS.map(|contacts| distance + contacts * self.scale);
        let (mut rejoins, mut from, mut walked) = (Vec::new(), self.sight.walker.body.foot(), 0.0);
        let (mut corners, mut next) = (self.sight.walker.ahead().enumerate().peekable(), nearest);
        while next <= furthest
            && let Some((passed, corner)) = corners.next()
        {
            let length = from.distance(corner.position);
            while next < walked + length && next <= furthest {
                rejoins.push(Rejoin { point: from.lerp(corner.position, (next - walked) / length), passed });
                next += self.scale * CELL;
            }
            (from, walked) = (corner.position, walked + length);
            if walked <= furthest && (corner.link.is_some() || corners.peek().is_none()) {
                rejoins.push(Rejoin { point: corner.position, passed });
                break;
            }
        }
        rejoins.retain(|rejoin| self.blockers.room([self.ground(rejoin.point); 2]) >= GAP);
        rejoins
    }

    /// The steps from the walker to the last of `rejoins` that can be reached.
    fn best_first(&mut self, rejoins: &[Rejoin]) -> Option<(Vec<Location>, Rejoin)> {
        let (nav, filter, start) =
            (self.sight.scene.nav, self.sight.walker.filter(), self.sight.walker.body.location());
        let (origin, side, target) =
            (self.ground(start.position), self.scale * CELL, self.ground(rejoins.last()?.point));
        let mut nodes = vec![Node { at: start, cost: 0.0, parent: 0 }];
        let (mut open, mut seen) = (BinaryHeap::from([Reverse((0, 0))]), vec![false; ACROSS * ACROSS]);
        seen[cell_at(Vec2::ZERO)?] = true;
        let (mut best, mut near) = (None::<(usize, usize, Location)>, Vec::new());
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
            near.clear();
            near.extend(self.blockers.beside([here - side, here + side]));
            for step in
                STEPS.map(Vec2::from).into_iter().chain(tight_steps(&near, here)).map(|step| step * side)
            {
                let unseen = |point: Vec2| cell_at((point - origin) / side).filter(|&cell| !seen[cell]);
                let slide =
                    || nav.slide(at, self.sight.frame.to_world(Vec3::new(step.x, 0.0, step.y)), filter);
                let Some(end) = unseen(here + step).and_then(|_| slide()) else { continue };
                let there = self.ground(end.position);
                let Some(cell) = unseen(there) else { continue };
                let room = room(&near, [here, there]);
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
            let is_roomy = |blocker: &Blocker| {
                let steps =
                    way[from..=index + 1].iter().map(|at| blocker.room([self.ground(at.position); 2]));
                let room = blocker.room(line);
                room >= ROOMY || room >= steps.fold(f32::INFINITY, min) * 0.999
            };
            if !self.blockers.beside(line).all(is_roomy)
                || nav.sight(way[from], pair[1].position, filter).is_none()
            {
                corners.push(Corner { position: pair[0].position, link: None });
                from = index;
            }
        }
        self.work += way.len() as u32 * 2;
        corners.extend(way.last().map(|end| Corner { position: end.position, link: None }));
        corners
    }
}
