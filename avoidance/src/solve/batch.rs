//! A batch of agents, and their neighbours one rank at a time.

use super::members::Members;
use crate::lanes::{COUNTER, Column, Lanes, Mask, Quad, V2, V3, set_bits};
use crate::neighbours::{Hidden, Layout};
use crate::records::{BESIDE, EXTRA_STEP, EXTRA_STEPS, Kind, PLAIN_ORCA, QUEUEING, RANK};

/// Centres closer than this, squared, have no direction between them.
pub(super) const COINCIDENT: f32 = 1e-12;

/// An agent is held up below this share of the speed that it wants.
const HELD_UP: f32 = 0.25;

/// What all agents of a step share.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Step {
    /// Seconds.
    pub dt: f32,
    /// The most seconds for which an agent may be moved by its answer.
    pub longest_next: f32,
    /// 1 to keep right, -1 to keep left.
    pub hand: f32,
}

pub(super) struct Batch<'a, L: Lanes> {
    pub layout: &'a Layout,
    /// Each lane's slot.
    pub own_slots: &'a [u32],
    /// The batch's first lane among the members.
    pub first: usize,
    /// The seconds for which the velocity is chosen, and one over that.
    pub dt: L,
    pub step_rate: L,
    step: Step,
    pub hand: f32,
    pub position: V2<L>,
    pub velocity: V2<L>,
    pub wish: V2<L>,
    pub wish_z: L,
    pub radius: L,
    pub max_speed: L,
    /// The most that the velocity should change in this step.
    pub velocity_step: L,
    pub time_horizon: L,
    pub wall_time_horizon: L,
    pub time_gap: L,
    pub is_movable: L::Mask,
    pub is_orca: L::Mask,
    pub is_pedestrian: L::Mask,
    pub is_queueing: L::Mask,
    /// The longest list of neighbours in the batch.
    pub ranks: usize,
    rank: L,
    ranks_differ: bool,
    layers: Option<L>,
    hidden: Option<&'a Hidden>,
    count: L,
    neighbours: &'a [Column],
    bodies: &'a [[Quad; 2]],
    members: &'a Members<'a>,
}

/// Each lane's neighbour of one rank.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<L> {
    /// From the agent to the neighbour.
    pub offset: V2<L>,
    pub velocity: V2<L>,
    pub wish: V2<L>,
    /// The sum of the radii.
    pub contact: L,
    pub rank_and_flags: L,
}

/// Who heeds whom, of an agent and its neighbour.
#[derive(Clone, Copy)]
pub(super) struct Relation<L: Lanes> {
    pub exists: L::Mask,
    /// Whether it is in view, and whether the agent steers round it. If not, the agent only stops at its body.
    is_seen: L::Mask,
    pub is_dodged: L::Mask,
    /// Whether the neighbour steers round the agent, and whether it at least stops at the agent's body.
    pub is_mutual: L::Mask,
    pub keeps_off: L::Mask,
    rank_and_flags: L,
}

impl<L: Lanes> Relation<L> {
    /// `flags`, and in its low bits the neighbour's too if it all but touches the agent.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add_flags(&self, flags: L, distance: L, contact: L) -> L {
        let is_beside = self.is_seen & distance.le(contact.times(BESIDE));
        flags.bit_or(L::select(is_beside, self.rank_and_flags, L::zero()))
    }
}

impl<'a, L: Lanes> Batch<'a, L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(layout: &'a Layout, members: &'a Members<'a>, first: usize, step: Step) -> Self {
        let (columns, counts) = (members.columns, members.counts);
        let bodies: &[[Quad; 2]] = bytemuck::cast_slice(&members.bodies[first..]);
        let [x, y, velocity_x, velocity_y] = L::transpose(bodies, 0);
        let [wish_x, wish_y, radius, rank_and_flags] = L::transpose(bodies, 1);
        let [_, time_horizon, time_gap, wall_time_horizon, is_orca, is_pedestrian, ..] =
            members.settings::<L>(layout, first, Kind::LIMITS);
        let rank = rank_and_flags.bit_and(L::splat_bits(RANK));
        // From 2²³ on, the low bits of a float count whole numbers.
        let whole = L::splat(COUNTER);
        let steps = (rank_and_flags.bit_and(L::splat_bits(EXTRA_STEPS)).bit_or(whole) - whole)
            .times(1.0 / EXTRA_STEP as f32);
        let dt = (steps + L::one()).times(step.dt);
        Self {
            layout,
            own_slots: &members.slots[first..],
            first,
            dt,
            step_rate: L::one() / dt,
            step,
            hand: step.hand,
            position: V2::new(x, y),
            velocity: V2::new(velocity_x, velocity_y),
            wish: V2::new(wish_x, wish_y),
            wish_z: columns.wish_z.get(first),
            radius,
            max_speed: columns.max_speed.get(first),
            velocity_step: columns.acceleration.get::<L>(first) * dt,
            time_horizon,
            wall_time_horizon,
            time_gap,
            is_movable: L::zero().int_lt(rank),
            is_orca: L::zero().int_lt(is_orca),
            is_pedestrian: L::zero().int_lt(is_pedestrian),
            is_queueing: rank_and_flags.shares_a_bit(L::splat_bits(QUEUEING)),
            ranks: counts.bits()[first..][..L::WIDTH].iter().copied().fold(0, u32::max) as usize,
            rank,
            ranks_differ: layout.summary.ranks_matter(),
            hidden: members.hidden,
            layers: if layout.summary.layers_matter() {
                Some(members.settings::<L>(layout, first, Kind::SEARCH)[1])
            } else {
                None
            },
            count: counts.get(first),
            neighbours: members.neighbours,
            bodies: layout.body_table(),
            members,
        }
    }

    /// Its lanes from `first` on among the members, at a width that divides its own.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn part<P: Lanes>(&self, first: usize) -> Batch<'a, P> {
        Batch { ranks: self.ranks, ..Batch::new(self.layout, self.members, first, self.step) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn slots(&self, rank: usize) -> &'a [u32] {
        &self.neighbours[rank].bits()[self.first..][..L::WIDTH]
    }

    /// The most metres that an answer can move an agent.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn longest_move(&self) -> L {
        self.max_speed * self.dt.max(L::splat(self.step.longest_next))
    }

    /// A speed that is next to none: a centimetre a second, or a hundredth of the top speed if that is less.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn creep(&self) -> L {
        self.max_speed.min(L::one()).times(0.01)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn neighbour(&self, rank: usize) -> Neighbour<L> {
        let [x, y, velocity_x, velocity_y, wish_x, wish_y, radius, rank_and_flags] =
            L::gather(self.bodies, self.slots(rank), 0);
        Neighbour {
            offset: V2::new(x, y) - self.position,
            velocity: V2::new(velocity_x, velocity_y),
            wish: V2::new(wish_x, wish_y),
            contact: self.radius + radius,
            rank_and_flags,
        }
    }

    /// The lanes that have a neighbour of this rank.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn has(&self, rank: usize) -> L::Mask {
        L::splat_bits(rank as u32).int_lt(self.count)
    }

    /// `rank_and_flags` are the neighbour's.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn relation(&self, rank: usize, rank_and_flags: L) -> Relation<L> {
        let mut is_mutual = !rank_and_flags.int_lt(self.rank);
        let exists = self.has(rank);
        let mut is_seen = exists;
        if let Some(hidden) = self.hidden {
            is_seen = exists
                & !hidden[rank / 32].get::<L>(self.first).shares_a_bit(L::splat_bits(1 << (rank % 32)));
        }
        let (mut is_dodged, mut keeps_off) = (is_seen, is_mutual);
        if self.ranks_differ {
            let theirs = rank_and_flags.bit_and(L::splat_bits(RANK));
            // One that has been brought to a stand goes round whoever has not made way.
            let is_held_up = self.velocity.dot(self.wish).lt(self.wish.length_squared().times(HELD_UP));
            is_dodged = is_seen & (!self.rank.int_lt(theirs) | is_held_up);
            keeps_off = is_mutual
                | (L::zero().int_lt(theirs) & !rank_and_flags.shares_a_bit(L::splat_bits(PLAIN_ORCA)));
        }
        if let Some(layers) = self.layers {
            let sees_agent = layers.shares_a_bit(masks_of(self.layout, self.slots(rank)).get(0));
            (is_mutual, keeps_off) = (is_mutual & sees_agent, keeps_off & sees_agent);
        }
        Relation { exists, is_seen, is_dodged, keeps_off, is_mutual, rank_and_flags }
    }

    /// The `offset` to the neighbour of a rank, and its square. Agents on one point get a tiny made-up offset.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn distinct_offset(&self, rank: usize, offset: V2<L>) -> (V2<L>, L) {
        let squared = offset.length_squared();
        let is_coincident = self.has(rank) & squared.lt(L::splat(COINCIDENT));
        if !is_coincident.any() {
            return (offset, squared);
        }
        let made_up = self.made_up_offset(rank, is_coincident);
        let offset = V2::select(is_coincident, V2::new(made_up.x, made_up.y), offset);
        (offset, offset.length_squared())
    }

    /// A tiny offset that comes from the two keys alone, and is opposite for the two agents.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn made_up_offset(&self, rank: usize, lanes: L::Mask) -> V3<L> {
        let theirs = self.slots(rank);
        let mut offset = [Column::ZERO; 3];
        for lane in set_bits(lanes.bits()) {
            let own_key = self.layout.key(self.own_slots[lane] as usize);
            let their_key = self.layout.key(theirs[lane] as usize);
            for (axis, value) in offset_between(own_key, their_key).into_iter().enumerate() {
                offset[axis].0[lane] = value;
            }
        }
        V3::new(offset[0].get(0), offset[1].get(0), offset[2].get(0))
    }
}

#[inline(never)]
fn masks_of(layout: &Layout, slots: &[u32]) -> Column {
    let mut masks = Column::ZERO;
    for (mask, &slot) in masks.bits_mut().iter_mut().zip(slots) {
        *mask = layout.kind(slot as usize).mask;
    }
    masks
}

/// Each key stands for a point in a small cube, so that a pile bursts in all directions.
#[cold]
fn offset_between(own_key: u32, their_key: u32) -> [f32; 3] {
    let nudge = if own_key < their_key { 0.5 } else { -0.5 };
    [0xd1b5_4a33_u32, 0xabc9_8389, 0x8cb9_2ba7].map(|stride| {
        let coordinate = |key: u32| (key.wrapping_mul(stride) >> 22) as f32;
        (coordinate(their_key) - coordinate(own_key) + nudge) * 2e-6
    })
}
