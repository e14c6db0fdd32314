//! A gate as one who is bound for it sees it, and the part of it that its stream has.

use glam::{Vec2, Vec3};
use throng_nav::internal::Gate;

use super::load::{Load, span_of};
use super::scene::Walker;
use crate::base::math::{max, min};

/// A stream takes this many times the width that it would fill as a queue.
const ROOM: f32 = 2.0;

/// A stream that needs less than this many body widths opposes nobody.
const FAINT: f32 = 0.2;

/// The least share of a full gate that the weaker stream gets.
const LEAST_SHARE: f32 = 0.3;

/// A stream opposes another fully once it needs one part in this many of the gate.
const OPPOSITION: f32 = 3.0;

/// One stream through a gate of fewer body widths than this goes straight.
const DOORWAY: f32 = 2.0;

/// Lanes are laid out for at least the arrivals up to this span.
const NEAR_SPAN: usize = 3;

/// Places across it count from the side that agents keep to.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    origin: Vec3,
    across: Vec3,
    pub forward: Vec3,
    pub width: f32,
    /// Whether `origin` is the gate's first end.
    is_from_first: bool,
    /// Where the agent is: metres across, and metres before the gate.
    pub aside: f32,
    pub before: f32,
}

impl Approach {
    #[inline(always)]
    pub fn new(gate: &Gate, is_forward: bool, walker: &Walker<'_>, hand: f32) -> Self {
        let forward = if is_forward { gate.forward } else { -gate.forward };
        let is_from_first = is_forward == (hand > 0.0);
        let (origin, across) =
            (gate.ends[usize::from(!is_from_first)], walker.body.up().cross(forward) * hand);
        let offset = walker.body.foot() - origin;
        let (aside, before) = (across.dot(offset), -forward.dot(offset));
        Self { origin, across, forward, width: gate.width, is_from_first, aside, before }
    }

    /// Metres to the nearest point of the gate.
    #[inline(always)]
    pub fn distance(&self) -> f32 {
        Vec2::new(max(max(-self.aside, self.aside - self.width), 0.0), self.before).length()
    }

    #[inline(always)]
    pub fn is_in_line(&self) -> bool {
        (0.0..=self.width).contains(&self.aside)
    }

    /// The place that is `along` metres from the gate's first end.
    #[inline(always)]
    pub fn place(&self, along: f32) -> f32 {
        if self.is_from_first { along } else { self.width - along }
    }

    #[inline(always)]
    pub fn middle(&self) -> Vec3 {
        self.origin + self.across * (self.width * 0.5)
    }

    /// A vector that is given as across and forward.
    #[inline(always)]
    pub fn to_world(self, vector: Vec2) -> Vec3 {
        self.across * vector.x + self.forward * vector.y
    }
}

/// The part of a gate that one stream has.
pub(super) struct Band {
    /// From the side that agents keep to, up to here.
    pub limit: f32,
    /// The metres of that which it needs.
    pub needed: f32,
    /// How strong the stream against it is, from 0 to 1.
    pub opposed: f32,
    /// Metres from the gate to the back of its queue, if it is opposed.
    pub queue: f32,
    /// Whether it comes round one end of the gate, and not from all sides.
    pub is_turning: bool,
}

impl Band {
    /// Where one crosses who has this `share` of the stream on the side that agents keep to: as near to its `shortest`
    /// way as leaves room for the others.
    #[inline(always)]
    pub fn place(&self, shortest: f32, share: f32) -> f32 {
        min(max(shortest, self.needed * share), self.limit - self.needed * (1.0 - share))
    }

    /// `None` if there is so little traffic that avoidance can deal with it.
    #[inline(always)]
    pub fn of(load: &Load, approach: &Approach, walker: &Walker<'_>) -> Option<Self> {
        let (share, body, width) = (walker.share_of_width(approach.width), walker.diameter(), approach.width);
        let span = span_of(approach.distance() / walker.speed()).max(NEAR_SPAN);
        let usages = [load.along.usage_until(span, share.seconds), load.against.usage_until(span, 0.0)];
        let [own, other] = usages.map(|usage| usage * (width + body) * ROOM);
        let queue = || {
            let own_part = load.along.near() / max(load.along.near() + load.against.near(), 1e-6);
            let waiting = load.longest_wait(share.abreast) * own_part / share.seconds;
            (waiting * 1.5).sqrt() * body
        };
        if walker.is_single_file(width) && other > 0.0 {
            return Some(Self { limit: width, needed: 0.0, opposed: 1.0, queue: queue(), is_turning: false });
        }
        if own + other < body {
            return None;
        }
        if other < body * FAINT {
            let needed = if width < body * DOORWAY { 0.0 } else { min(max(own - body, 0.0), width) };
            let along = load.along.near_along / max(load.along.near(), 1e-6);
            let is_turning = min(along, width - along) < body;
            return Some(Self { limit: width, needed, opposed: 0.0, queue: 0.0, is_turning });
        }
        // From wall to wall, each stream has room for one at least.
        let (room, [own, other]) = (width + body, [own, other].map(|needed| max(needed, body)));
        let least = max(body, room * LEAST_SHARE);
        let parting = min(max(room * own / (own + other), least), room - least);
        let (limit, opposed) = (max(parting - body, 0.0), min(usages[1] * OPPOSITION, 1.0));
        Some(Self {
            limit,
            needed: min(max(own - body, 0.0), limit),
            opposed,
            queue: queue(),
            is_turning: false,
        })
    }
}
