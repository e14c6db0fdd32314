//! One gate, and when a step crosses it.

use glam::{Vec2, Vec3};

use crate::codec::fields;
use crate::ids::Place;
use crate::math::{cross, max, min, raised};
use crate::{LinkId, NavMesh};

/// Something that lets only so many through in a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passage {
    /// By its number in a [`GateMap`](super::GateMap).
    Gate(u32),
    /// Forward is from its start to its end.
    Link(LinkId),
}

/// A line across the ground.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Gate {
    // What a trace reads comes first.
    pub(super) plan: [Vec2; 2],
    /// Metres by which a step may miss an end and still cross.
    pub(super) slack: f32,
    /// Metres of mesh, which is one baked body less than from wall to wall.
    pub width: f32,
    /// The areas that counted as ground when it was found.
    pub area_mask: u32,
    /// The first is on the right of whoever crosses it forward.
    pub ends: [Vec3; 2],
    /// A unit vector in the surface's plane.
    pub forward: Vec3,
    pub(super) surface: u32,
    /// Whether it was asked for, and not found between two walls.
    pub is_temporary: bool,
}

fields!(Gate { ends, forward, width, area_mask, is_temporary, plan, slack, surface });

/// The metres that sizes on a polygon's surface are counted in: the radius that it was baked for.
pub(super) fn unit(nav: &NavMesh, at: Place) -> f32 {
    let settings = nav.surface_at(nav.tile(at)).settings();
    max(settings.radius, settings.voxel_width())
}

/// A polygon with one way in counts as a notch in a wall if that is at most this many metres wide.
pub(crate) fn notch_width(nav: &NavMesh, at: Place) -> f32 {
    unit(nav, at) * 6.0
}

/// Metres by which a route's corners are moved off the walls, so that it is plain which gates it crosses.
pub(super) fn nudge(nav: &NavMesh, at: Place) -> f32 {
    unit(nav, at) * 0.04 + nav.tile(at).tolerance * 4.0
}

impl Gate {
    pub(super) fn new(nav: &NavMesh, [(at, a), (other, b)]: [(Place, Vec2); 2], area_mask: u32) -> Self {
        let tile = nav.tile(at);
        Self {
            ends: [nav.location(at, a).position, nav.location(other, b).position],
            forward: nav.frame(tile).world_vector(raised((b - a).normalize_or_zero().perp(), 0.0)),
            width: a.distance(b),
            area_mask,
            is_temporary: false,
            plan: [a, b],
            slack: nudge(nav, at) * 2.0,
            surface: tile.surface,
        }
    }

    /// Halfway between its ends.
    #[inline]
    pub fn middle(&self) -> Vec3 {
        (self.ends[0] + self.ends[1]) * 0.5
    }

    /// If the step crosses it: whether forward, after what share of the step, and how many metres from the first end.
    #[inline(always)]
    pub(crate) fn crossing(&self, from: Vec2, to: Vec2) -> Option<(bool, f32, f32)> {
        let [a, b] = self.plan;
        let (before, after) = (cross(b - a, from - a), cross(b - a, to - a));
        // Which steps change sides cannot be foretold, so all is worked out without a branch.
        let share = before / (before - after);
        let along = (b - a).dot(from + (to - from) * share - a) / self.width;
        let is_within = (along >= -self.slack) & (along <= self.width + self.slack);
        (is_within & ((before < 0.0) != (after < 0.0))).then_some((
            before < 0.0,
            share,
            min(max(along, 0.0), self.width),
        ))
    }

    /// Whether the two measure one narrow place: alike, and one close behind the other.
    pub(super) fn repeats(&self, other: &Self, unit: f32) -> bool {
        let (narrow, wide) = (min(self.width, other.width), max(self.width, other.width));
        let offset = other.middle() - self.middle();
        let is_behind = |gate: &Self| {
            (offset - gate.forward * gate.forward.dot(offset)).length() <= gate.width * 0.5 + unit * 0.5
        };
        wide <= narrow * 1.5 + unit
            && self.forward.dot(other.forward).abs() > 0.75
            && offset.length() < wide + unit
            && (is_behind(self) || is_behind(other))
    }
}
