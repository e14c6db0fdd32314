//! Many sparse arrays of 64 in one list. Each holds only the members that it has, side by side and in their order.

use std::hint::select_unpredictable;

use throng_nav::internal::make_room;

pub(super) const MEMBERS: u32 = u64::BITS;

/// An array gets room for so many more members at a time.
const STEP: usize = 4;

/// Room for so many items is always kept, so that a small crowd does not allocate as it changes.
const SPARE: usize = 1024;

/// One such array. It is packed, so that a record of several needs no padding.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(super) struct PackedArray {
    /// A bit for each member that it has.
    members: u64,
    first: u32,
}

impl PackedArray {
    #[inline(always)]
    pub fn has(self, member: u32) -> bool {
        self.members >> member & 1 == 1
    }

    #[inline(always)]
    fn index_of(self, member: u32) -> usize {
        (self.first + (self.members & ((1 << member) - 1)).count_ones()) as usize
    }
}

/// The first item is blank, and stands for all that are missing.
#[derive(Clone)]
pub(super) struct PackedArrays<T> {
    items: Vec<T>,
    /// By their number of steps less one, the places that arrays have outgrown.
    vacant: [Vec<u32>; MEMBERS as usize / STEP],
}

impl<T: Default> Default for PackedArrays<T> {
    fn default() -> Self {
        Self { items: vec![T::default()], vacant: Default::default() }
    }
}

impl<T: Copy + Default> PackedArrays<T> {
    /// No [`PackedArray`] from before holds after this. Room that was needed once, as when a crowd sets off, is given back.
    pub fn clear(&mut self) {
        if self.items.capacity() > self.items.len() + self.items.len() / 4 + SPARE {
            self.items.shrink_to_fit();
        }
        self.items.truncate(1);
        self.vacant.iter_mut().for_each(Vec::clear);
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.items.clone_from(&source.items);
        self.vacant.clone_from(&source.vacant);
    }

    pub fn memory_bytes(&self) -> usize {
        self.vacant.iter().map(Vec::capacity).sum::<usize>() * size_of::<u32>()
            + self.items.capacity() * size_of::<T>()
    }

    /// A member that `array` has if it `is_wanted`, and else a blank. It takes no branch.
    #[inline(always)]
    pub fn get_if(&self, is_wanted: bool, array: PackedArray, member: u32) -> T {
        self.items[select_unpredictable(is_wanted, array.index_of(member), 0)]
    }

    /// A member of `array`, which is blank if it is new.
    #[inline(always)]
    pub fn entry(&mut self, array: &mut PackedArray, member: u32) -> &mut T {
        if !array.has(member) {
            let count = array.members.count_ones() as usize;
            if count.is_multiple_of(STEP) {
                array.first = self.move_to_larger(array.first, count / STEP);
            }
            let place = array.index_of(member);
            self.items.copy_within(place..array.first as usize + count, place + 1);
            (self.items[place], array.members) = (T::default(), array.members | 1 << member);
        }
        &mut self.items[array.index_of(member)]
    }

    /// Copies so many `steps` of members to a place that has one more, and returns where that begins.
    fn move_to_larger(&mut self, from: u32, steps: usize) -> u32 {
        let to = self.vacant[steps].pop().unwrap_or_else(|| {
            let (first, end) = (self.items.len(), self.items.len() + (steps + 1) * STEP);
            make_room(&mut self.items, end);
            self.items.resize(end, T::default());
            first as u32
        });
        if steps > 0 {
            self.items.copy_within(from as usize..from as usize + steps * STEP, to as usize);
            self.vacant[steps - 1].push(from);
        }
        to
    }
}
