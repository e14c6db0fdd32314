//! Where agents stand: idle, arrived or halted.

use glam::Vec2;
use hashbrown::HashTable;

use crate::agents::AgentBody;
use crate::base::archive::Archive;
use crate::base::frame::Frame;
use crate::base::math::{hash64, max, mix64, salt64};
use crate::base::stored::{DecodeError, Stored};

/// A cell is at least this many radii wide, and less than twice that.
const CELL: f32 = 8.0;

/// The cell that an agent stands in, or 0. The low byte tells the cell's size, and the rest is a hash.
pub(super) type Standing = u32;

/// Slots whose cells are held together, if one of them has ever stood.
const PAGE: usize = 64;

/// By slot.
#[derive(Clone, Default)]
struct Standings(Vec<Option<Box<[Standing; PAGE]>>>);

impl Standings {
    #[inline(always)]
    fn get(&self, slot: u32) -> Standing {
        self.0.get(slot as usize / PAGE).and_then(Option::as_ref).map_or(0, |page| page[slot as usize % PAGE])
    }

    fn replace(&mut self, slot: u32, standing: Standing) -> Standing {
        self.0.resize(self.0.len().max(slot as usize / PAGE + 1), None);
        let page = self.0[slot as usize / PAGE].get_or_insert_with(|| Box::new([0; PAGE]));
        std::mem::replace(&mut page[slot as usize % PAGE], standing)
    }

    /// Those who stand, with their slots.
    fn iter(&self) -> impl Iterator<Item = (u32, Standing)> {
        (0..(self.0.len() * PAGE) as u32)
            .map(|slot| (slot, self.get(slot)))
            .filter(|&(_, standing)| standing != 0)
    }
}

impl Stored for Standings {
    /// Up to the last who stands.
    type Wire = Vec<Standing>;

    fn to_wire(&self) -> Self::Wire {
        (0..self.iter().last().map_or(0, |(slot, _)| slot + 1)).map(|slot| self.get(slot)).collect()
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        let mut standings = Self::default();
        (0..)
            .zip(wire)
            .filter(|&(_, standing)| standing != 0)
            .for_each(|(slot, standing)| _ = standings.replace(slot, standing));
        Ok(standings)
    }
}

/// A grid for each size of body, in one table. It says only where to look: places are read from the agents.
#[derive(Clone, Default)]
pub(super) struct Standers {
    standings: Standings,
    /// Both follow from that: the slots by cell, and how many there are of each size.
    slots: HashTable<u32>,
    sizes: Vec<(u8, u32)>,
}

#[inline(always)]
fn hash(standing: Standing) -> u64 {
    mix64(standing.into())
}

/// Metres, a power of two.
#[inline(always)]
fn side(size: u8) -> f32 {
    f32::from_bits(u32::from(size) << 23)
}

#[inline(always)]
fn key([x, y]: [i32; 2], size: u8) -> Standing {
    (salt64(hash64(u64::from(x as u32)) ^ u64::from(y as u32)) >> 32) as u32 & !0xff | u32::from(size)
}

/// The cell of a body that stands.
#[inline]
pub(super) fn cell_of(body: &AgentBody) -> Standing {
    let size = ((body.radius() * CELL * 1.999).to_bits() >> 23) as u8;
    let cell = (Frame::new(body.up()).to_ground(body.foot()) / side(size)).floor();
    key(cell.to_array().map(|cell| cell as i32), size)
}

impl Standers {
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    #[inline]
    pub fn standing(&self, slot: u32) -> Standing {
        self.standings.get(slot)
    }

    pub fn note(&mut self, slot: u32, standing: Standing) {
        let old = self.standings.replace(slot, standing);
        if let Ok(entry) = self.slots.find_entry(hash(old), |&other| other == slot) {
            entry.remove();
            self.sizes.iter_mut().for_each(|(size, count)| *count -= u32::from(*size == old as u8));
            self.sizes.retain(|&(_, count)| count > 0);
        }
        if standing != 0 {
            self.slots.insert_unique(hash(standing), slot, |&slot| hash(self.standings.get(slot)));
            match self.sizes.binary_search_by_key(&(standing as u8), |&(size, _)| size) {
                Ok(place) => self.sizes[place].1 += 1,
                Err(place) => self.sizes.insert(place, (standing as u8, 1)),
            }
        }
    }

    /// Calls `visit`, in no fixed order and perhaps twice, with the slots of all whose bodies may come within `reach`
    /// metres of a line in their plane. Returns how many cells and agents that took.
    #[inline]
    pub fn near(&self, [from, to]: [Vec2; 2], reach: f32, mut visit: impl FnMut(u32)) -> u32 {
        const MOST_CELLS_ACROSS: f32 = 8.0;
        let mut work = 0;
        // Bodies that are tiny beside the reach are left to avoidance.
        for &(size, _) in self.sizes.iter().filter(|(size, _)| reach < side(*size) * MOST_CELLS_ACROSS) {
            let (scale, reach) = (1.0 / side(size), reach / side(size) + 1.0 / CELL);
            if (self.slots.len() as f32) < (to - from).abs().max_element() * scale {
                // They are fewer than the cells along the line.
                let slots = self.slots.iter().filter(|&&slot| self.standings.get(slot) as u8 == size);
                slots.for_each(|&slot| visit(slot));
                work += self.slots.len() as u32;
                continue;
            }
            let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
            let [a, b] =
                [from, to].map(|point| if is_steep { Vec2::new(point.y, point.x) } else { point } * scale);
            let (a, b) = if a.x <= b.x { (a, b) } else { (b, a) };
            let slope = (b.y - a.y) / max(b.x - a.x, 1e-6);
            for x in ((a.x - reach).floor() as i32..=(b.x + reach).floor() as i32).take(1 << 12) {
                let ends = [x as f32 - reach, x as f32 + 1.0 + reach]
                    .map(|x| a.y + (x.clamp(a.x, b.x) - a.x) * slope);
                let [low, high] = if slope < 0.0 { [ends[1], ends[0]] } else { ends };
                for y in (low - reach).floor() as i32..=(high + reach).floor() as i32 {
                    let key = key(if is_steep { [y, x] } else { [x, y] }, size);
                    work += 1;
                    for &slot in
                        self.slots.iter_hash(hash(key)).filter(|&&slot| self.standings.get(slot) == key)
                    {
                        work += 1;
                        visit(slot);
                    }
                }
            }
        }
        work
    }

    pub fn memory_bytes(&self) -> usize {
        self.standings.0.capacity() * size_of::<usize>()
            + self.standings.0.iter().flatten().count() * size_of::<[Standing; PAGE]>()
            + self.slots.allocation_size()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("traffic.standing", &mut self.standings);
    }

    pub fn finish_loading(&mut self) -> bool {
        let loaded = std::mem::take(&mut self.standings);
        loaded.iter().for_each(|(slot, standing)| self.note(slot, standing));
        self.sizes.iter().all(|&(size, _)| (1e-3..1e6).contains(&side(size)))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use crate::base::math::hash32;
    use crate::traffic::standers::{Standers, key};

    #[test]
    fn all_beside_a_line_are_found_for_no_more_work_than_they_are_many() {
        // Cells of 4 m, and a line through 50 of them.
        let (size, line) =
            ((4.0_f32.to_bits() >> 23) as u8, [Vec2::new(0.0, 101.0), Vec2::new(200.0, 101.0)]);
        let place =
            |slot: u32| Vec2::new((hash32(slot) >> 24) as f32 * 0.75, 99.0 + (slot % 8 * 3) as f32 * 0.5);
        for count in [5, 49, 2000] {
            let (mut standers, mut found) = (Standers::default(), Vec::new());
            for slot in 0..count {
                standers.note(slot, key((place(slot) / 4.0).floor().as_ivec2().to_array(), size));
            }
            let work = standers.near(line, 1.0, |slot| found.push(slot));
            assert!(
                (0..count)
                    .filter(|&slot| (place(slot).y - 101.0).abs() <= 1.0)
                    .all(|slot| found.contains(&slot))
            );
            assert!(work <= count, "{work} for {count}");
        }
    }
}
