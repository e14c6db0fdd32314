//! What will not make way for one walker: agents, discs that lie still, and the edges of outlines.

use std::f32::consts::SQRT_2;

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_avoidance::Outline;
use wide::f32x4;

use super::scene::Walker;
use super::sight::{GAP, Member, Sight, distance_to_line};
use crate::base::math::{max, min};
use crate::model::{Obstacle, ObstacleShape};
use crate::obstacles::Obstacles;

/// In contacts: the distance from which a blocker leaves all the room that a walker wants.
pub(super) const ROOMY: f32 = 1.25;

/// An edge is cut into this many pieces for the width of the ground that is listed.
const PIECES: f32 = 16.0;

/// A segment in the walker's plane. An agent or a disc has both ends at its centre.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Blocker {
    ends: [Vec2; 2],
    /// The distance at which the walker's centre touches it.
    pub contact: f32,
}

impl Blocker {
    pub fn is_edge(&self) -> bool {
        self.ends[0] != self.ends[1]
    }

    /// From its nearest point to `point`.
    pub fn offset(&self, point: Vec2) -> Vec2 {
        point - self.ends[0].lerp(self.ends[1], distance_to_line(point, self.ends).1)
    }

    /// Its distance from a line, in contacts.
    pub fn room(&self, line: [Vec2; 2]) -> f32 {
        let from_ends = |[a, b]: [Vec2; 2], to| min(distance_to_line(a, to).0, distance_to_line(b, to).0);
        let straddles =
            |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| (d - c).perp_dot(a - c) * (d - c).perp_dot(b - c) < 0.0;
        if !self.is_edge() {
            distance_to_line(self.ends[0], line).0 / self.contact
        } else if straddles(line, self.ends) && straddles(self.ends, line) {
            0.0
        } else {
            min(from_ends(self.ends, line), from_ends(line, self.ends)) / self.contact
        }
    }

    /// The corners of the box outside which it is roomy.
    fn bounds(&self) -> [Vec2; 2] {
        let ([a, b], margin) = (self.ends, self.contact * ROOMY);
        [a.min(b) - margin, a.max(b) + margin]
    }
}

/// The least room that `blockers` leave a line, up to [`ROOMY`].
pub(super) fn room<'a>(blockers: impl IntoIterator<Item = &'a Blocker>, line: [Vec2; 2]) -> f32 {
    blockers.into_iter().map(|blocker| blocker.room(line)).fold(ROOMY, min)
}

/// Those round the walker.
pub(super) struct Blockers {
    /// By the lowest x of their bounds, and the most that those are wide.
    all: Vec<Blocker>,
    widest: f32,
    pub work: u32,
}

impl Blockers {
    /// Lists those within about `reach` metres. Discs have no index, so the rows of those to look at are given.
    pub fn new(sight: &Sight<'_>, (obstacles, discs): (&Obstacles, &[u32]), reach: f32) -> Self {
        let (mut all, foot) = (Vec::new(), sight.walker.body.foot());
        let (here, mut outlines) = (sight.frame.to_ground(foot), Vec::new());
        let mut work = sight.scene.standers.near([here; 2], reach, |slot| {
            let stays = |member: &Member| !member.makes_way() && sight.is_on_floor(member.foot, foot);
            let member = sight.member(slot).filter(stays);
            all.extend(member.map(|member| Blocker { ends: [member.centre; 2], contact: member.contact }));
        }) / 4;
        if sight.frame.up == Vec3::Y {
            let is_near = |disc: &Blocker| disc.ends[0].distance(here) < reach + disc.contact;
            let discs = discs.iter().map(|&row| &obstacles.all()[row as usize]);
            work += discs.len() as u32 / 16;
            all.extend(discs.filter_map(|obstacle| disc(sight, obstacle)).filter(is_near));
            if !obstacles.outlines().is_empty() {
                obstacles.outlines().near(here - reach, here + reach, |_| !f32x4::ZERO, &mut outlines);
            }
        }
        outlines.sort_unstable();
        outlines.dedup();
        let outlines = outlines.iter().filter_map(|&row| obstacles.all()[row as usize].as_outline());
        for outline in outlines.filter(|outline| is_avoided(sight.walker, outline)) {
            work += outline.points().len() as u32 / 16 + 1;
            add_edges(sight.walker, outline, reach, &mut all);
        }
        // The order has to be total, as those who stand are found in any order and some twice.
        let key = |blocker: &Blocker| {
            let [a, b] = blocker.ends;
            [blocker.bounds()[0].x, a.x, a.y, b.x, b.y, blocker.contact]
        };
        all.sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        all.dedup();
        let widest = all.iter().map(Blocker::bounds).map(|[low, high]| high.x - low.x).fold(0.0, max);
        Self { all, widest, work }
    }

    /// At least those who leave the box round two points less than [`ROOMY`].
    pub fn beside(&self, [a, b]: [Vec2; 2]) -> impl Iterator<Item = &Blocker> {
        let (low, high) = (a.min(b), a.max(b));
        let first = self.all.partition_point(|blocker| blocker.bounds()[0].x < low.x - self.widest);
        let strip = self.all[first..].iter().take_while(move |blocker| blocker.bounds()[0].x <= high.x);
        strip.filter(move |blocker| (blocker.bounds()[0].cmple(high) & blocker.bounds()[1].cmpge(low)).all())
    }

    pub fn room(&self, line: [Vec2; 2]) -> f32 {
        room(self.beside(line), line)
    }
}

/// A disc counts if it lies still and does not cover the destination.
fn disc(sight: &Sight<'_>, obstacle: &Obstacle) -> Option<Blocker> {
    let (&ObstacleShape::Disc { center, radius, .. }, walker) = (&obstacle.shape, sight.walker) else {
        return None;
    };
    let contact = radius + walker.body.radius();
    let counts = obstacle.velocity == Vec3::ZERO
        && obstacle.layers.intersects(walker.profile.template.mask)
        && sight.is_on_floor(center, walker.body.foot())
        && center.xz().distance(sight.goal.xz()) > contact * GAP + walker.route.stop();
    counts.then_some(Blocker { ends: [center.xz(); 2], contact })
}

fn is_avoided(walker: &Walker<'_>, outline: &Outline) -> bool {
    let (height, (low, high)) = (walker.body.foot().y, outline.bounds());
    outline.layers().intersects(walker.profile.template.mask)
        && height < high.y
        && low.y < height + walker.profile.settings.height
}

/// Adds the parts of the edges that lie within about `reach` metres of the walker.
fn add_edges(walker: &Walker<'_>, outline: &Outline, reach: f32, all: &mut Vec<Blocker>) {
    let (here, diagonal) = (walker.body.foot().xz(), reach * SQRT_2);
    let corners = outline.points().iter().map(|point| point.xz());
    for (from, to) in corners.clone().zip(corners.cycle().skip(1)) {
        let (distance, share) = distance_to_line(here, [from, to]);
        if distance < diagonal {
            let span = diagonal / from.distance(to);
            let [first, last] = [max(share - span, 0.0), min(share + span, 1.0)].map(|at| from.lerp(to, at));
            let count = (first.distance(last) * PIECES / (reach * 2.0)).ceil();
            all.extend((0..count as u32).map(|piece| Blocker {
                ends: [piece, piece + 1].map(|end| first.lerp(last, end as f32 / count)),
                contact: walker.body.radius(),
            }));
        }
    }
}
