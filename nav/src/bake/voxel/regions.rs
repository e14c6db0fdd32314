//! Divides a tile's floors into regions, each of which can be drawn from above without touching itself.
//!
//! Most connected ground is one region. Elsewhere a region grows by whole terraces: connected floors of one height and area. A terrace that would lie
//! over or against another part of the region is left for a later one, so a spiral is cut along a step.

use std::ops::Range;

use super::floors::{CORNERS, Floor, Floors, NONE, SIDES};
use crate::math::Sets;

pub(super) struct Regions {
    /// The region of each floor, or [`NONE`].
    pub of: Vec<u32>,
    /// The floors of each region. One that was divided has none.
    pub members: Vec<Vec<u32>>,
    /// For each floor, whether it is at an edge of its region.
    pub is_edge: Vec<bool>,
}

/// One region from above: its floor in each column.
pub(super) struct Plan<'a> {
    floors: &'a Floors,
    columns: Vec<u32>,
}

impl<'a> Plan<'a> {
    pub fn new(floors: &'a Floors) -> Self {
        Self { floors, columns: vec![NONE; (floors.side * floors.side) as usize] }
    }

    pub fn floors(&self) -> &'a Floors {
        self.floors
    }

    pub fn at(&self, x: i32, z: i32) -> u32 {
        self.floors.column(x, z).map_or(NONE, |column| self.columns[column])
    }

    /// True if that puts two floors into one column.
    pub fn add(&mut self, members: &[u32]) -> bool {
        members.iter().filter(|&&floor| std::mem::replace(self.slot(floor), floor) != NONE).count() > 0
    }

    pub fn remove(&mut self, members: &[u32]) {
        members.iter().for_each(|&floor| *self.slot(floor) = NONE);
    }

    fn slot(&mut self, floor: u32) -> &mut u32 {
        let floor = self.floors.at(floor);
        &mut self.columns[usize::from(floor.z) * self.floors.side as usize + usize::from(floor.x)]
    }

    /// Whether the floor's column holds no other, and all that the plan holds round it is a step away.
    fn admits(&self, number: u32) -> bool {
        let (floors, floor) = (self.floors, self.floors.at(number));
        let (x, z) = (i32::from(floor.x), i32::from(floor.z));
        [NONE, number].contains(&self.at(x, z))
            && (0..4).all(|side| {
                let beside = self.at(x + SIDES[side][0], z + SIDES[side][1]);
                let across = self.at(x + 2 * CORNERS[side][0] - 1, z + 2 * CORNERS[side][1] - 1);
                (beside == NONE || beside == floor.links[side])
                    && (across == NONE
                        || across == floors.beside(floor.links[side], side + 1)
                        || across == floors.beside(floor.links[(side + 1) % 4], side))
            })
    }
}

impl Regions {
    /// Of the floors whose column and row are in `tile`. No region crosses a multiple of `square` from its start.
    pub fn new(floors: &Floors, tile: Range<i32>, square: i32) -> Self {
        let mut regions = Self::connected(floors, tile, square);
        let mut plan = Plan::new(floors);
        // The last region that looked at each floor.
        let mut tried = Vec::new();
        for whole in 0..regions.members.len() {
            let members = &regions.members[whole];
            let is_stacked = plan.add(members);
            let is_plain = !is_stacked
                && members.iter().all(|&floor| !regions.is_edge[floor as usize] || plan.admits(floor));
            plan.remove(members);
            if !is_plain {
                tried.resize(floors.all.len(), NONE);
                for seed in std::mem::take(&mut regions.members[whole]) {
                    if regions.of[seed as usize] == whole as u32 {
                        regions.grow(seed, &mut plan, &mut tried);
                    }
                }
            }
        }
        regions
    }

    /// The connected ground of each area and square.
    fn connected(floors: &Floors, tile: Range<i32>, square: i32) -> Self {
        let squares: Vec<Option<u8>> = (0..floors.side)
            .map(|at| tile.contains(&at).then(|| ((at - tile.start) / square) as u8))
            .collect();
        let kind = |floor: &Floor| match (squares[usize::from(floor.x)], squares[usize::from(floor.z)]) {
            (Some(x), Some(z)) if floor.area != 0 => u32::from_le_bytes([floor.area, x, z, 0]),
            _ => 0,
        };
        let kinds: Vec<u32> = floors.all.iter().map(kind).collect();
        let (mut of, mut is_edge) = (vec![NONE; kinds.len()], vec![false; kinds.len()]);
        let (mut count, mut meetings) = (0, Vec::new());
        for (index, floor) in floors.all.iter().enumerate().filter(|&(index, _)| kinds[index] != 0) {
            let is_joined = |side: usize| kinds.get(floor.links[side] as usize) == Some(&kinds[index]);
            is_edge[index] = !(0..4).all(is_joined);
            let earlier = |side: usize| is_joined(side).then(|| of[floor.links[side] as usize]);
            of[index] = match (earlier(2), earlier(3)) {
                (Some(left), Some(above)) if left != above => {
                    meetings.push((left, above));
                    above
                }
                (Some(label), _) | (_, Some(label)) => label,
                (None, None) => {
                    count += 1;
                    count - 1
                }
            };
        }
        let mut sets = Sets::new(count as usize);
        meetings.into_iter().for_each(|(a, b)| sets.join(a, b));
        let (labels, count) = sets.labels();
        let mut members = vec![Vec::new(); count];
        for (floor, label) in (0..).zip(&mut of).filter(|(_, label)| **label != NONE) {
            *label = labels[*label as usize];
            members[*label as usize].push(floor);
        }
        Self { of, members, is_edge }
    }

    /// Moves as much as fits from the region of `seed` into a new one.
    fn grow(&mut self, seed: u32, plan: &mut Plan, tried: &mut [u32]) {
        let (floors, whole, region) = (plan.floors, self.of[seed as usize], self.members.len() as u32);
        let (mut members, mut frontier, mut next) = (Vec::new(), vec![seed], 0);
        while let Some(&first) = frontier.get(next) {
            next += 1;
            if std::mem::replace(&mut tried[first as usize], region) == region {
                continue;
            }
            let (start, known) = (members.len(), frontier.len());
            members.push(first);
            let mut reached = start;
            while let Some(floor) = members.get(reached).map(|&floor| floors.at(floor)) {
                reached += 1;
                for other in floor.links {
                    if self.of.get(other as usize) != Some(&whole) || tried[other as usize] == region {
                        continue;
                    }
                    if floors.at(other).top == floor.top {
                        tried[other as usize] = region;
                        members.push(other);
                    } else {
                        frontier.push(other);
                    }
                }
            }
            if members[start..].iter().all(|&floor| plan.admits(floor)) {
                plan.add(&members[start..]);
            } else {
                members.truncate(start);
                frontier.truncate(known);
            }
        }
        plan.remove(&members);
        members.iter().for_each(|&floor| self.of[floor as usize] = region);
        for &floor in &members {
            let is_outside = |&other: &u32| self.of.get(other as usize) != Some(&region);
            self.is_edge[floor as usize] = floors.at(floor).links.iter().any(is_outside);
        }
        self.members.push(members);
    }
}
