//! A half-plane for each wall. Standing still satisfies all of them, so walls alone are never infeasible.

use super::batch::Batch;
use super::plane::{Plane, Planes};
use crate::Wall;
use crate::lanes::{Column, Lanes, Mask, V2};
use crate::neighbours::LEAF;

/// The walls of one leaf's members, in columns.
#[derive(Default)]
pub(super) struct LeafWalls {
    /// From x, from y, to x, to y, clearance.
    columns: Vec<[Column; 5]>,
    counts: [u32; LEAF],
}

impl LeafWalls {
    #[inline]
    pub fn clear(&mut self) {
        self.counts = [0; LEAF];
    }

    #[inline]
    pub fn set(&mut self, lane: usize, walls: &[Wall]) {
        self.counts[lane] = walls.len() as u32;
        if walls.len() > self.columns.len() {
            self.columns.resize(walls.len().max(32), [Column::ZERO; 5]);
        }
        for (columns, wall) in self.columns.iter_mut().zip(walls) {
            for (column, value) in
                columns.iter_mut().zip([wall.from.x, wall.from.y, wall.to.x, wall.to.y, wall.clearance])
            {
                column.0[lane] = value;
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn add_planes<L: Lanes>(&self, batch: &Batch<'_, L>, planes: &mut Planes) {
        let first = batch.first;
        let counts = L::load(bytemuck::cast_slice(&self.counts[first..]));
        let rate = L::one() / batch.wall_time_horizon.max(batch.dt);
        let magnitude = batch.position.x.max(-batch.position.x).max(batch.position.y.max(-batch.position.y));
        let touching = magnitude.times(Wall::TOUCHING[1]).max(L::splat(Wall::TOUCHING[0]));
        for (index, [from_x, from_y, to_x, to_y, clearance]) in self.columns.iter().enumerate() {
            let exists = L::splat_bits(index as u32).int_lt(counts);
            if !exists.any() {
                break;
            }
            let from = V2::new(from_x.get(first), from_y.get(first)) - batch.position;
            let to = V2::new(to_x.get(first), to_y.get(first)) - batch.position;
            planes.push(
                wall_plane(from, to, clearance.get(first), rate, batch.wish, touching, batch.creep())
                    .only(exists),
            );
        }
    }
}

/// Three planes each keep an agent at the origin off the wall: the one that faces its nearest point and
/// the two that graze its ends. One that grazes is taken if `wish` passes it, so that agents round corners at
/// speed, and only then, as two of them can leave no way out. Routes run along walls and aim at their ends to within
/// rounding, so a velocity may cut an end by the speed `graze`.
#[cfg_attr(not(unoptimised), inline(always))]
fn wall_plane<L: Lanes>(
    from: V2<L>,
    to: V2<L>,
    clearance: L,
    rate: L,
    wish: V2<L>,
    touching: L,
    graze: L,
) -> Plane<L> {
    let (along, length) = (to - from).direction_and_length();
    let foot = -from.dot(along);
    let (away, distance) = (-(from + along * foot.clamp(L::zero(), length))).direction_and_length();
    let is_beside = foot.gt(L::zero()) & foot.lt(length);
    let is_touching = distance.lt(touching);
    let normal = V2::select(is_beside | is_touching, along.right(), away);
    // Far from the origin an agent may stand centimetres inside the wall, which is no room to go further.
    let is_inside = is_touching & from.dot(normal).gt(L::splat(Wall::TOUCHING[0]));
    let room = L::select(is_inside, L::zero(), distance);
    let mut best = Plane { normal, offset: (clearance - room).min(L::zero()) * rate };
    let is_clear = distance.gt(clearance) & !is_touching;
    for (end, other, side) in [(from, to, -1.0), (to, from, 1.0)] {
        let squared = end.length_squared();
        let leg = (squared - clearance * clearance).max(L::zero()).sqrt().times(side);
        let grazing =
            Plane { normal: (end.right() * leg - end * clearance) * (L::one() / squared), offset: -graze };
        let hides_other_end = grazing.normal.dot(other - end).le(L::zero());
        let is_better =
            is_clear & hides_other_end & grazing.violation(wish).lt(best.violation(wish).min(L::zero()));
        best = Plane {
            normal: V2::select(is_better, grazing.normal, best.normal),
            offset: L::select(is_better, grazing.offset, best.offset),
        };
    }
    // On a corner itself, either of its walls may be the one that the agent is leaving behind.
    let is_on_end = from.length_squared().min(to.length_squared()).lt(touching * touching);
    best.only(!is_on_end)
}
