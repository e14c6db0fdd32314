//! Handles, and the generational store behind them.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::codec::{Codec, Reader};
use crate::error::DataError;

/// Which size of agent a surface was baked for. A query sees only surfaces of its filter's type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentType(pub u16);

/// A slot in the low half, its generation in the high half.
pub(crate) type Key = u64;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        // Aligned as a float is, so that it needs no padding beside a position.
        #[repr(C, packed(4))]
        pub struct $name(pub(crate) u64);

        impl $name {
            /// The handle as a number, for files and foreign code.
            #[inline]
            pub const fn to_bits(self) -> u64 {
                self.0
            }

            /// The inverse of [`to_bits`](Self::to_bits). Any other number gives a stale handle.
            #[inline]
            pub const fn from_bits(bits: u64) -> Self {
                Self(bits)
            }
        }
    };
}

handle!(
    /// A surface of a [`NavMesh`](crate::NavMesh). Stale once the surface is removed.
    SurfaceId
);
handle!(
    /// A link of a [`NavMesh`](crate::NavMesh). Stale once the link is removed.
    LinkId
);
handle!(
    /// A carver of a [`NavMesh`](crate::NavMesh). Stale once the carver is removed.
    CarverId
);
handle!(
    /// A polygon. Stale once its tile is rebuilt or unloaded, or its surface switched off or, unless that is a
    /// platform, moved.
    PolygonId
);

const POLYGON_BITS: u32 = 18;
const TILE_BITS: u32 = 20;
pub(crate) const POLYGONS_PER_TILE: usize = 1 << POLYGON_BITS;
pub(crate) const MAX_SALT: u32 = (1 << (64 - POLYGON_BITS - TILE_BITS)) - 1;

impl PolygonId {
    /// No polygon. It is never current.
    pub const NONE: Self = Self(u64::MAX);

    #[inline]
    pub(crate) fn new(at: Place, salt: u32) -> Self {
        Self((u64::from(salt) << TILE_BITS | u64::from(at.tile)) << POLYGON_BITS | u64::from(at.polygon))
    }

    #[inline]
    pub(crate) fn place(self) -> Place {
        Place {
            tile: (self.0 >> POLYGON_BITS) as u32 & ((1 << TILE_BITS) - 1),
            polygon: self.0 as u32 & ((1 << POLYGON_BITS) - 1),
        }
    }

    #[inline]
    pub(crate) fn salt(self) -> u32 {
        (self.0 >> (POLYGON_BITS + TILE_BITS)) as u32
    }
}

impl Default for PolygonId {
    fn default() -> Self {
        Self::NONE
    }
}

/// A polygon known to be current.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub tile: u32,
    pub polygon: u32,
}

impl Place {
    pub const NONE: Self = Self { tile: u32::MAX, polygon: u32::MAX };
}

/// Values under generational keys. The lowest free slot is always reused first, so that the keys
/// to come follow from the contents alone.
#[derive(Clone, Debug)]
pub(crate) struct Slots<T> {
    entries: Vec<(u32, Option<T>)>,
    free: BTreeSet<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: BTreeSet::new() }
    }
}

impl<T> Slots<T> {
    pub fn insert(&mut self, value: T) -> Key {
        let slot = self.free.pop_first().unwrap_or_else(|| {
            self.entries.push((0, None));
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[slot as usize];
        *entry = (entry.0 + 1, Some(value));
        self.key(slot)
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.get(key)?;
        let entry = &mut self.entries[key as u32 as usize];
        // A slot whose generations are used up is retired.
        if entry.0 < u32::MAX {
            self.free.insert(key as u32);
        }
        entry.1.take()
    }

    #[inline]
    pub fn key(&self, slot: u32) -> Key {
        u64::from(self.entries[slot as usize].0) << 32 | u64::from(slot)
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        self.entries.get(key as u32 as usize).filter(|entry| entry.0 == (key >> 32) as u32)?.1.as_ref()
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.entries.get_mut(key as u32 as usize).filter(|entry| entry.0 == (key >> 32) as u32)?.1.as_mut()
    }

    #[inline]
    pub fn at(&self, slot: u32) -> Option<&T> {
        self.entries.get(slot as usize)?.1.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        (0..).zip(&self.entries).filter_map(|(slot, entry)| Some((self.key(slot), entry.1.as_ref()?)))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|entry| entry.1.as_mut())
    }

    pub fn put_with(&self, out: &mut Vec<u8>, put: impl Fn(&T, &mut Vec<u8>)) {
        (self.entries.len() as u32).put(out);
        for (generation, value) in &self.entries {
            (*generation, value.is_some()).put(out);
            value.iter().for_each(|value| put(value, out));
        }
    }

    /// `take` is also given the slots from the one that it reads to the last.
    pub fn take_with<'a>(
        input: &mut Reader<'a>,
        mut take: impl FnMut(&mut Reader<'a>, Range<u32>) -> Result<T, DataError>,
    ) -> Result<Self, DataError> {
        let (mut slots, count) = (Self::default(), input.count(5)? as u32);
        for slot in 0..count {
            let (generation, filled): (u32, bool) = input.take()?;
            slots.push(generation, if filled { Some(take(input, slot..count)?) } else { None });
        }
        Ok(slots)
    }

    /// Other values under the same keys. A key for which `map` has none becomes stale.
    pub fn filter_map<U>(&self, mut map: impl FnMut(u32, &T) -> Option<U>) -> Slots<U> {
        let mut slots = Slots::default();
        for (slot, (generation, value)) in (0..).zip(&self.entries) {
            slots.push(*generation, value.as_ref().and_then(|value| map(slot, value)));
        }
        slots
    }

    /// Whether the key named a value that has been removed.
    pub fn has_removed(&self, key: Key) -> bool {
        (key as u32 as usize) < self.entries.len() && self.key(key as u32) >= key && self.get(key).is_none()
    }

    fn push(&mut self, generation: u32, value: Option<T>) {
        if value.is_none() && generation < u32::MAX {
            self.free.insert(self.entries.len() as u32);
        }
        self.entries.push((generation, value));
    }
}
