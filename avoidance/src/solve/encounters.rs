//! What the [crowd model](super::crowd) makes of each neighbour by itself: a soft plane, and whether to follow it.

use super::batch::Batch;
use super::manner::Manner;
use super::orca::Obstacle;
use super::plane::Plane;
use super::sightings::{Sighting, look};
use crate::lanes::{Column, Lanes, V2};
use crate::records::GIVING_WAY;

/// The overlap at which the hard layer stops an agent, as a share of the summed radii.
pub(super) const GIVE: f32 = 0.02;

/// The distance that two agents like to keep. `activity` is 0 when both want to stand.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn room<L: Lanes>(contact: L, activity: L, comfort: L) -> L {
    contact * (L::splat(1.0 - GIVE * 0.5) + activity.min(L::one()) * comfort)
}

/// How an agent means to get past one neighbour.
#[derive(Clone, Copy)]
pub(super) struct Encounter {
    /// The velocity that it plans round, and that less the neighbour's.
    planned: V2<Column>,
    relative: V2<Column>,
    room: Column,
    /// Its share of the dodge.
    share: Column,
    /// An [`Obstacle`].
    from_cap: V2<Column>,
    cap_radius: Column,
    is_on_leg: Column,
    root: Column,
    /// Its normal. Masking that in place would compile to masked stores, which take AMD's processors tens of cycles.
    escape: V2<Column>,
    /// The soft plane, and the push that it has given.
    normal: V2<Column>,
    offset: Column,
    pub push: Column,
}

impl Encounter {
    const NONE: Self = Self {
        planned: V2::ZERO,
        relative: V2::ZERO,
        room: Column::ZERO,
        share: Column::ZERO,
        from_cap: V2::ZERO,
        cap_radius: Column::ZERO,
        is_on_leg: Column::ZERO,
        root: Column::ZERO,
        escape: V2::ZERO,
        normal: V2::ZERO,
        offset: Column::ZERO,
        push: Column::ZERO,
    };

    #[cfg_attr(not(unoptimised), inline(always))]
    fn obstacle<L: Lanes>(&self, first: usize) -> Obstacle<L> {
        Obstacle {
            from_cap: self.from_cap.get(first),
            cap_radius: self.cap_radius.get(first),
            is_on_leg: self.is_on_leg.mask::<L>(first),
            root: self.root.get(first),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn plane<L: Lanes>(&self, first: usize) -> Plane<L> {
        Plane { normal: self.normal.get(first), offset: self.offset.get(first) }
    }
}

/// What the neighbours ahead mean for an agent's own wish.
pub(super) struct Traffic<L> {
    /// Roughly how many come straight at it.
    pub oncoming: L,
    /// Metres to the nearest that it walks behind, plus what it counts on that one to walk in a time gap.
    pub headway: L,
    /// Metres by which that one is to the right.
    pub leader_aside: L,
    /// The least speed at which any of them wants to go its way, in its top speeds.
    pub accord: L,
}

/// One of each for every rank.
#[derive(Default)]
pub(super) struct Scratch {
    sightings: Vec<Sighting>,
    encounters: Vec<Encounter>,
}

pub(super) struct Survey<'a, L> {
    pub sightings: &'a [Sighting],
    pub encounters: &'a mut [Encounter],
    /// As in a [`Sight`](super::sightings::Sight).
    pub near: usize,
    pub flags: L,
    pub traffic: Traffic<L>,
}

/// No rank waits for another here, so it runs at the width `P` of one register.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn survey<'a, L: Lanes, P: Lanes>(
    batch: &Batch<'_, L>,
    heading: V2<L>,
    scratch: &'a mut Scratch,
) -> Survey<'a, L> {
    if scratch.sightings.len() < batch.ranks {
        scratch.sightings.resize(batch.ranks, Sighting::NOBODY);
        scratch.encounters.resize(batch.ranks, Encounter::NONE);
    }
    let (sightings, encounters) =
        (&mut scratch.sightings[..batch.ranks], &mut scratch.encounters[..batch.ranks]);
    let heading = V2 { x: Column::of(heading.x), y: Column::of(heading.y) };
    let (mut near, [mut flags, mut oncoming, mut headway, mut leader_aside, mut accord]) =
        (0, [Column::ZERO; 5]);
    for lane in (0..L::WIDTH).step_by(P::WIDTH) {
        let part = batch.part::<P>(batch.first + lane);
        let (sight, manner) = (look(&part, sightings), Manner::<P>::of(part.is_pedestrian));
        let traffic = weigh_up(&part, &manner, sightings, heading.get(lane), encounters);
        add_planes(&part, manner.parting_rate, sightings, encounters);
        near = near.max(sight.near);
        flags.set(lane, sight.flags);
        oncoming.set(lane, traffic.oncoming);
        headway.set(lane, traffic.headway);
        leader_aside.set(lane, traffic.leader_aside);
        accord.set(lane, traffic.accord);
    }
    let traffic = Traffic {
        oncoming: oncoming.get(0),
        headway: headway.get(0),
        leader_aside: leader_aside.get(0),
        accord: accord.get(0),
    };
    Survey { sightings, encounters, near, flags: flags.get(0), traffic }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn weigh_up<L: Lanes>(
    batch: &Batch<'_, L>,
    manner: &Manner<L>,
    sightings: &[Sighting],
    heading: V2<L>,
    encounters: &mut [Encounter],
) -> Traffic<L> {
    let (first, per_speed) = (batch.first, L::one() / batch.max_speed.max(L::splat(1e-3)));
    // Wishes in units of the top speed.
    let own_wish = batch.wish * per_speed;
    let (own_activity, own_change) = (own_wish.length_squared(), batch.wish - batch.velocity);
    let (off_line, reserve) = (manner.off_line / batch.radius.times(2.0), manner.reserve * batch.radius);
    let (bias, foresight) = (manner.bias.times(batch.hand), heading * (manner.foresight * batch.time_gap));
    let mut traffic =
        Traffic { oncoming: L::zero(), headway: L::splat(1e9), leader_aside: L::zero(), accord: L::one() };
    for (seen, encounter) in sightings.iter().zip(encounters) {
        let (velocity, wish) = (seen.velocity.get::<L>(first), seen.wish.get::<L>(first));
        // Those who go the same way plan round what they do, or a queue would press on whoever is stuck at its head.
        let their_wish = wish * per_speed;
        let alike = own_wish.dot(their_wish).max(L::zero());
        let intent = (manner.intent - alike * manner.intent_lost).max(L::zero());
        let planned = batch.velocity + own_change * intent;
        let their_intent = L::select(seen.keeps_off.mask::<L>(first), intent, L::zero());
        let relative = planned - (velocity + (wish - velocity) * their_intent);
        let walked = velocity.dot(foresight).max(L::zero());
        encounter.planned.set(first, planned);
        encounter.relative.set(first, relative + relative.right() * bias);
        let room = room(seen.contact.get(first), own_activity + their_wish.length_squared(), manner.comfort);
        encounter.room.set(first, room);
        // Opposite for the two of a pair, so that their shares add up to the whole dodge.
        let towards = seen.towards.get::<L>(first);
        let behind = (own_wish + their_wish).dot(towards);
        let extra = (behind * (manner.extra_share + alike * manner.extra_share_in_file))
            .clamp(-manner.most_extra_share, manner.most_extra_share);
        encounter
            .share
            .set(first, L::select(seen.is_mutual.mask::<L>(first), L::splat(0.5) + extra, L::one()));

        let (ahead, along) = (towards.dot(heading), their_wish.dot(heading));
        let is_dodged = seen.is_dodged.mask::<L>(first);
        traffic.accord = L::select(is_dodged, traffic.accord.min(along), traffic.accord);
        let is_ahead = is_dodged & ahead.gt(L::zero());
        traffic.oncoming =
            traffic.oncoming - L::select(is_ahead & along.lt(L::zero()), ahead * along, L::zero());
        // Someone ahead and to the side counts as further off, so that files can interleave.
        let aside = heading.cross(seen.offset.get(first));
        let gives_way = seen.rank_and_flags.get::<L>(first).shares_a_bit(L::splat_bits(GIVING_WAY));
        let gap = (seen.distance.get::<L>(first) - room - reserve).max(L::zero());
        let headway = gap + aside * aside * off_line + L::select(gives_way, L::zero(), walked);
        let leads =
            is_ahead & along.gt(L::zero()) & behind.gt(manner.least_ahead) & headway.lt(traffic.headway);
        traffic.headway = L::select(leads, headway, traffic.headway);
        traffic.leader_aside = L::select(leads, aside, traffic.leader_aside);
    }
    traffic
}

/// A loop of its own, so that the processor can work on several roots and quotients at once.
#[cfg_attr(not(unoptimised), inline(always))]
fn add_planes<L: Lanes>(
    batch: &Batch<'_, L>,
    parting_rate: L,
    sightings: &[Sighting],
    encounters: &mut [Encounter],
) {
    let (horizon_rate, parting_rate) = (L::one() / batch.time_horizon, parting_rate.min(batch.step_rate));
    let first = batch.first;
    for (seen, encounter) in sightings.iter().zip(&mut *encounters) {
        let obstacle = Obstacle::new(
            seen.offset.get(first),
            seen.squared.get(first),
            encounter.room.get(first),
            encounter.relative.get(first),
            horizon_rate,
            parting_rate,
        );
        encounter.from_cap.set(first, obstacle.from_cap);
        encounter.cap_radius.set(first, obstacle.cap_radius);
        encounter.is_on_leg.set_mask::<L>(first, obstacle.is_on_leg);
        encounter.root.set(first, obstacle.root);
    }
    for (seen, encounter) in sightings.iter().zip(&mut *encounters) {
        let (offset, squared) = (seen.offset.get(first), seen.squared.get(first));
        let normal = encounter.obstacle::<L>(first).normal(offset, squared, encounter.room.get(first));
        encounter.escape.set(first, normal);
    }
    for (seen, encounter) in sightings.iter().zip(encounters) {
        let normal = encounter.escape.get::<L>(first);
        let depth = encounter.obstacle(first).depth(normal);
        let offset = normal.dot(encounter.planned.get(first)) + encounter.share.get::<L>(first) * depth;
        let plane = Plane { normal, offset }.only(seen.is_dodged.mask::<L>(first));
        encounter.normal.set(first, plane.normal);
        encounter.offset.set(first, plane.offset);
    }
}
