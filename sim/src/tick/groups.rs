//! Agents with one destination arrive as a group: a disc round it, as large as their number needs.
//!
//! Newcomers all join on one side, so while they do, the group shuffles to keep itself round and centred.

use glam::{Vec2, Vec3};

use super::company::Response;
use crate::Crowd;
use crate::frame::{Frame, greater, limited};
use crate::state::{Deference, Footing, Marks, Mode, State, Traits, Walker};

/// The share of the ground that a group at rest covers.
const PACKING: f32 = 0.5;

/// Per second: how fast a group corrects its centre and its shape.
const CENTRING: f32 = 2.0;
const ROUNDING: f32 = 0.6;

/// The fastest shuffle, as a share of the top speed, and the seconds that it outlasts the last newcomer.
const SHUFFLE: f32 = 0.6;
const SHUFFLE_SECONDS: f32 = 0.4;

/// In summed radii: further than this from everyone, a member is not held out by the others.
const APART: f32 = 2.0;

/// Sums over the members in centimetres from the destination. They are whole numbers, so their order cannot matter.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    end: [u32; 3],
    members: i64,
    /// Of the squared radii, in square millimetres.
    size: i64,
    sum: [i64; 2],
    /// xx, xz, zz.
    moments: [i64; 3],
}

fn size_of_body(radius: f32) -> i64 {
    (radius * radius * 1e6) as i64
}

fn offset_of(footing: &Footing, walker: &Walker) -> Vec2 {
    Frame::new(footing.up).to_ground(footing.foot - walker.corner)
}

impl Group {
    fn add(&mut self, footing: &Footing, walker: &Walker) {
        let [x, z] =
            offset_of(footing, walker).to_array().map(|metres| (metres.clamp(-1e3, 1e3) * 100.0) as i64);
        self.members += 1;
        self.size = self.size.saturating_add(size_of_body(footing.radius));
        self.sum = [self.sum[0] + x, self.sum[1] + z];
        self.moments = [self.moments[0] + x * x, self.moments[1] + x * z, self.moments[2] + z * z];
    }

    /// The radius that it needs with one more member.
    fn radius_with(&self, radius: f32) -> f32 {
        (self.size.saturating_add(size_of_body(radius)) as f32 * 1e-6 / PACKING).sqrt() + radius
    }

    /// The velocity of a member at `offset`: a shift of the whole group, and a stretch that keeps its area.
    fn shuffle(&self, offset: Vec2) -> Vec2 {
        let count = self.members as f32;
        let centre = Vec2::from(self.sum.map(|sum| sum as f32 * 0.01 / count));
        let [xx, xz, zz] = self.moments.map(|moment| moment as f32 * 1e-4 / count);
        let (xx, xz, zz) = (xx - centre.x * centre.x, xz - centre.x * centre.y, zz - centre.y * centre.y);
        let (from_centre, uneven) = (offset - centre, (xx - zz) * 0.5);
        let stretch = Vec2::new(
            uneven * from_centre.x + xz * from_centre.y,
            xz * from_centre.x - uneven * from_centre.y,
        );
        -centre * CENTRING - stretch * (ROUNDING / greater(xx + zz, 0.01))
    }
}

/// The groups that someone wants to join in this step, sorted by destination.
#[derive(Default)]
pub(super) struct Groups(Vec<Group>);

impl Groups {
    fn find(&mut self, end: Vec3) -> Option<&mut Group> {
        let index = self.0.binary_search_by_key(&end.to_array().map(f32::to_bits), |group| group.end).ok()?;
        Some(&mut self.0[index])
    }
}

/// Lets in those who ask to join, if they are near enough.
pub(super) fn admit(crowd: &mut Crowd) {
    let (State { agents, rest }, groups) = (&mut crowd.state, &mut crowd.scratch.groups);
    let newcomers = || {
        let responses = crowd.scratch.chunks.iter().flat_map(|chunk| &chunk.responses);
        responses.filter_map(|&(row, response)| {
            if let Response::JoinGroup(member) = response {
                Some((row as usize, member as usize))
            } else {
                None
            }
        })
    };
    groups.0.clear();
    groups.0.extend(newcomers().map(|(_, member)| Group {
        end: agents.walkers[member].corner.to_array().map(f32::to_bits),
        ..Group::default()
    }));
    if groups.0.is_empty() {
        return;
    }
    groups.0.sort_unstable();
    groups.0.dedup();
    for (footing, walker) in
        agents.footings.iter().zip(&agents.walkers).filter(|(_, walker)| walker.mode == Mode::Done)
    {
        if let Some(group) = groups.find(walker.corner) {
            group.add(footing, walker);
        }
    }
    for index in 0..agents.len() {
        let (footing, walker) = (&agents.footings[index], &agents.walkers[index]);
        let is_free = walker.mode == Mode::Done && !walker.is(Marks::STOPPED | Marks::DRIVEN);
        if is_free
            && rest.profiles.get(footing.profile).is_sociable()
            && let Some(group) = groups.find(walker.corner)
        {
            let nearest =
                crowd.scratch.avoiders.neighbours(footing, index).next().map(|other| &agents.footings[other]);
            let is_alone = nearest.is_none_or(|other| {
                other.foot.distance(footing.foot) > (footing.radius + other.radius) * APART
            });
            let row = agents.row(index);
            // Whatever made it settle for a place further out is gone if nobody is near it.
            let allowed = if is_alone || row.walker.is(Marks::HAS_POST) { 0.0 } else { row.walker.milestone };
            row.walker.milestone = greater(allowed, group.radius_with(row.footing.radius) + row.walker.stop);
            // Whoever got to the very spot first stops insisting on it.
            row.walker.marks.remove(Marks::HAS_POST | Marks::RETURNING);
            row.walker.marks.insert(Marks::CROWDED_OUT);
            if row.footing.is(Traits::FLIES) {
                continue;
            }
            let shuffle =
                group.shuffle(offset_of(row.footing, row.walker)) / greater(row.footing.speed, 1e-3);
            let direction =
                limited(Frame::new(row.footing.up).to_world(Vec3::new(shuffle.x, 0.0, shuffle.y)), SHUFFLE);
            *row.deference = Deference { direction, seconds_left: SHUFFLE_SECONDS, ..Deference::NONE };
            row.walker.marks.insert(Marks::YIELDS);
            *row.calm = 0;
        }
    }
    for (index, member) in newcomers() {
        let Some(group) = groups.find(agents.walkers[member].corner) else { continue };
        let mut row = agents.row(index);
        // Walls can leave a group less room than a disc, so those who get no further settle for more.
        let reach = (group.radius_with(row.footing.radius) + row.walker.stop)
            * (1.0 + greater(row.walker.stalled - 1.0, 0.0) * 0.25);
        if row.walker.remaining(row.footing.foot) <= reach {
            row.finish(true, &mut rest.outbox);
        }
    }
}
