//! Everyone's shortest route touches the same corners. Where many are on their way to one, they spread
//! over the ground beside it: those who turn right on the inside, those who turn left outside them.

use glam::Vec3;
use throng_nav::{Corner, NavMesh, NavMeshQueryFilter};

use super::table::Table;
use crate::agents::AgentBody;
use crate::base::math::{hash32, hash64, max, min, salt64};
use crate::model::AgentId;

/// Traffic at a corner counts those who are due there within this many seconds, among their next few corners.
const FORESIGHT: f32 = 15.0;
const CORNERS_AHEAD: usize = 4;

/// The ground that a walker takes in a brisk stream, in squared radii.
const ELBOW_ROOM: f32 = 30.0;

/// The share of the open ground beside a corner that a stream may take, alone and with one that it meets.
const SHARE_OF_ROOM: [f32; 2] = [0.5, 0.9];

/// The share of a stream's width that is walked on. The rest keeps it apart from the other stream.
const WIDTH_IN_USE: f32 = 0.8;

/// Through a gap of fewer radii than this, everyone goes straight.
const DOORWAY: f32 = 4.0;

/// The sine of the sharpest turn away from a corner.
const WIDEST: f32 = 0.8;

#[derive(Clone, Copy, Default)]
struct Load {
    /// The metres that those who turn right need, and those who turn left.
    widths: [f32; 2],
    /// The metres of open ground beside the corner, once the traffic is heavy enough to ask.
    room: Option<f32>,
}

#[derive(Default)]
pub(super) struct CornerSpread {
    all: Table<Load>,
    /// The few whose room is known.
    busy: Table<Load>,
}

fn key(corner: Vec3, class: u64) -> u64 {
    let [x, y, z] = corner.to_array().map(|axis| u64::from(axis.to_bits()));
    hash64((x << 32 | z) ^ salt64(y ^ class))
}

/// Whether a walker's next corner is near enough to count it there.
#[inline(always)]
pub(super) fn is_due(body: &AgentBody, corner: Vec3) -> bool {
    body.foot().distance(corner) < body.speed() * FORESIGHT
}

impl CornerSpread {
    pub fn clear(&mut self) {
        self.all.clear();
        self.busy.clear();
    }

    /// Ends the counting.
    pub fn close(&mut self) {
        for (key, load) in self.all.iter().filter(|(_, load)| load.room.is_some()) {
            *self.busy.entry(key) = load;
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.all.memory_bytes() + self.busy.memory_bytes()
    }

    /// Counts a walker at the corners that it is about to pass.
    #[inline]
    pub fn add(
        &mut self,
        body: &AgentBody,
        corners: &[Corner],
        class: u64,
        nav: &NavMesh,
        filter: &NavMeshQueryFilter,
    ) {
        let reach = body.speed() * FORESIGHT;
        let width = body.radius() * body.radius() * ELBOW_ROOM / reach;
        let (mut from, mut distance) = (body.foot(), 0.0);
        for index in (1..corners.len()).rev().take(CORNERS_AHEAD) {
            let (corner, before) = (corners[index], from);
            (from, distance) = (corner.position, distance + before.distance(corner.position));
            if distance >= reach || corner.link.is_some() {
                break;
            }
            let turns_left = (corner.position - before)
                .cross(body.up())
                .dot(corners[index - 1].position - corner.position)
                < 0.0;
            let load = self.all.entry(key(corner.position, class));
            load.widths[usize::from(turns_left)] += width;
            if load.room.is_none() && load.widths[0] + load.widths[1] > body.radius() * 2.0 {
                load.room = Some(room_beside(before, &corners[..=index], body, nav, filter));
            }
        }
    }

    /// The tangent of the turn to the right that takes a walker past `corner` on a line of its own.
    #[inline]
    pub fn turn(&self, agent: AgentId, body: &AgentBody, corner: Vec3, inside: Vec3, class: u64) -> f32 {
        let Load { widths: [inner, outer], room: Some(room) } = self.busy.get(key(corner, class)) else {
            return 0.0;
        };
        let ahead = body.flatten(corner - body.foot());
        let turns_left = ahead.cross(body.up()).dot(inside) < 0.0;
        let is_two_way = min(inner, outer) > (inner + outer) * 0.1;
        let fit = min(
            max(room - body.radius() * DOORWAY, 0.0) * SHARE_OF_ROOM[usize::from(is_two_way)]
                / (inner + outer),
            1.0,
        );
        // Each agent keeps to the same part of every stream.
        let across = (hash32(agent.0.slot) >> 24) as f32 / 256.0 * WIDTH_IN_USE;
        let offset = fit * if turns_left { inner + outer * (1.0 - across) } else { inner * across };
        let sine = min(offset / max(ahead.length(), 1e-3), WIDEST);
        sine / (1.0 - sine * sine).sqrt() * if turns_left { 1.0 } else { -1.0 }
    }
}

/// The least open ground beside the last corner of `corners` and those just after it: a doorway has several.
#[cold]
fn room_beside(
    mut before: Vec3,
    corners: &[Corner],
    body: &AgentBody,
    nav: &NavMesh,
    filter: &NavMeshQueryFilter,
) -> f32 {
    let (start, mut room) = (corners[corners.len() - 1].position, body.speed() * FORESIGHT * 2.0);
    for leg in corners.windows(2).rev().take(CORNERS_AHEAD) {
        let (corner, after) = (leg[1].position, leg[0].position);
        if corner.distance(start) > body.radius() * DOORWAY * 2.0 || leg[1].link.is_some() {
            break;
        }
        let [coming, going] =
            [corner - before, after - corner].map(|way| way.normalize_or_zero().cross(body.up()));
        let side = if coming.dot(after - corner) < 0.0 { 1.0 } else { -1.0 };
        for across in [going, (coming + going).normalize_or_zero()] {
            let hit = nav.raycast(corner, corner + across * (side * room), filter);
            room = min(hit.map_or(0.0, |hit| hit.distance), room);
        }
        before = corner;
    }
    room
}
