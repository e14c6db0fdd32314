//! How values stand in a snapshot: as plain numbers, tuples and lists, which Borsh turns into bytes.

use std::collections::{BTreeMap, VecDeque};

use borsh::{BorshDeserialize, BorshSerialize};
use glam::{Vec2, Vec3};
use throng_avoidance::{AvoidanceLayers, MAX_MAGNITUDE};
use throng_nav::internal::{GateMap, TollField};
use throng_nav::{Corner, Jam, LinkId, Location, NavMeshQueryFilter, Planner, PolygonId, SurfaceId};

/// What is wrong with a stored value.
pub(crate) struct DecodeError(pub &'static str);

/// A type with a stored form. That form is part of the format and never changes: what a type gains goes into a
/// new section.
pub(crate) trait Stored: Sized {
    type Wire: BorshSerialize + BorshDeserialize;

    fn to_wire(&self) -> Self::Wire;
    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError>;

    fn write(&self, out: &mut Vec<u8>) {
        write_wire(&self.to_wire(), out);
    }
}

pub(crate) fn write_wire(wire: &impl BorshSerialize, out: &mut Vec<u8>) {
    wire.serialize(out).expect("floats are stored as their bits, and no list has 2³² items");
}

/// Whether a stored point or velocity is one that a step can work with.
pub(crate) fn is_in_range(vector: Vec3) -> bool {
    vector.abs().max_element() <= MAX_MAGNITUDE * 2.0
}

/// The same for a stored length, time or angle.
pub(crate) fn are_in_range<const N: usize>(values: [f32; N]) -> bool {
    values.iter().all(|value| value.abs() <= 1e9)
}

/// Stores a struct as a tuple of its fields.
macro_rules! stored_as_tuple {
    ($name:ty { $($field:ident: $kind:ty),+ $(,)? }) => {
        impl $crate::base::stored::Stored for $name {
            type Wire = ($(<$kind as $crate::base::stored::Stored>::Wire,)+);

            fn to_wire(&self) -> Self::Wire {
                ($($crate::base::stored::Stored::to_wire(&self.$field),)+)
            }

            fn from_wire(($($field,)+): Self::Wire) -> Result<Self, $crate::base::stored::DecodeError> {
                Ok(Self { $($field: $crate::base::stored::Stored::from_wire($field)?,)+ })
            }
        }
    };
}

/// Stores an enum without fields as one byte.
macro_rules! stored_as_byte {
    ($name:ty { $($variant:ident = $byte:literal),+ $(,)? }) => {
        impl $crate::base::stored::Stored for $name {
            type Wire = u8;

            fn to_wire(&self) -> u8 {
                match self { $(Self::$variant => $byte,)+ }
            }

            fn from_wire(wire: u8) -> Result<Self, $crate::base::stored::DecodeError> {
                match wire {
                    $($byte => Ok(Self::$variant),)+
                    _ => Err($crate::base::stored::DecodeError("a choice is unknown")),
                }
            }
        }
    };
}

/// Stores handles as their `to_bits`.
macro_rules! stored_as_bits {
    ($($name:ty),+) => {$(
        impl $crate::base::stored::Stored for $name {
            type Wire = u64;

            fn to_wire(&self) -> u64 {
                self.to_bits()
            }

            fn from_wire(wire: u64) -> Result<Self, $crate::base::stored::DecodeError> {
                Ok(Self::from_bits(wire))
            }
        }
    )+};
}

pub(crate) use {stored_as_bits, stored_as_byte, stored_as_tuple};

macro_rules! stored_as_is {
    ($($name:ty),+) => {$(
        impl Stored for $name {
            type Wire = Self;

            fn to_wire(&self) -> Self {
                *self
            }

            fn from_wire(wire: Self) -> Result<Self, DecodeError> {
                Ok(wire)
            }
        }
    )+};
}

macro_rules! stored_as_list {
    ($($list:ty),+) => {$(
        impl<T: Stored> Stored for $list {
            type Wire = Vec<T::Wire>;

            fn to_wire(&self) -> Self::Wire {
                self.iter().map(T::to_wire).collect()
            }

            fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
                wire.into_iter().map(T::from_wire).collect()
            }
        }
    )+};
}

stored_as_is!(bool, u8, i16, u16, u32, u64);
stored_as_list!(Vec<T>, VecDeque<T>, Box<[T]>);
stored_as_bits!(PolygonId, LinkId, SurfaceId);
stored_as_tuple!(Vec2 { x: f32, y: f32 });
stored_as_tuple!(Vec3 { x: f32, y: f32, z: f32 });
stored_as_tuple!(Location { position: Vec3, polygon: PolygonId });
stored_as_tuple!(Corner { position: Vec3, link: Option<LinkId> });
stored_as_tuple!(Jam { center: Vec3, radius: f32, cost: f32 });

impl Stored for f32 {
    type Wire = u32;

    fn to_wire(&self) -> u32 {
        self.to_bits()
    }

    fn from_wire(wire: u32) -> Result<Self, DecodeError> {
        Some(Self::from_bits(wire))
            .filter(|value| value.is_finite())
            .ok_or(DecodeError("a number is not finite"))
    }
}

impl<T: Stored> Stored for Option<T> {
    type Wire = Option<T::Wire>;

    fn to_wire(&self) -> Self::Wire {
        self.as_ref().map(T::to_wire)
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        wire.map(T::from_wire).transpose()
    }
}

impl Stored for AvoidanceLayers {
    type Wire = u32;

    fn to_wire(&self) -> u32 {
        self.0
    }

    fn from_wire(wire: u32) -> Result<Self, DecodeError> {
        Ok(Self(wire))
    }
}

impl Stored for Planner {
    type Wire = String;

    fn to_wire(&self) -> String {
        self.name().to_owned()
    }

    fn from_wire(wire: String) -> Result<Self, DecodeError> {
        wire.parse().map_err(|_| DecodeError("the planner is unknown"))
    }
}

impl Stored for NavMeshQueryFilter {
    type Wire = Vec<u8>;

    fn to_wire(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        NavMeshQueryFilter::write(self, &mut bytes);
        bytes
    }

    fn from_wire(wire: Vec<u8>) -> Result<Self, DecodeError> {
        let rest = &mut wire.as_slice();
        Self::read(rest).ok().filter(|_| rest.is_empty()).ok_or(DecodeError("a filter is invalid"))
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    type Wire = [T::Wire; N];

    fn to_wire(&self) -> Self::Wire {
        self.each_ref().map(T::to_wire)
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        let items: Vec<T> = wire.into_iter().map(T::from_wire).collect::<Result<_, _>>()?;
        items.try_into().map_err(|_| DecodeError("a list has the wrong length"))
    }
}

impl<K: Stored + Ord, T: Stored> Stored for BTreeMap<K, T> {
    type Wire = Vec<(K::Wire, T::Wire)>;

    fn to_wire(&self) -> Self::Wire {
        self.iter().map(|(key, value)| (key.to_wire(), value.to_wire())).collect()
    }

    fn from_wire(wire: Self::Wire) -> Result<Self, DecodeError> {
        wire.into_iter().map(|(key, value)| Ok((K::from_wire(key)?, T::from_wire(value)?))).collect()
    }
}

/// Stores what has bytes of its own.
macro_rules! stored_as_own_bytes {
    ($($name:ty: $cause:literal),+) => {$(
        impl Stored for $name {
            type Wire = Vec<u8>;

            fn to_wire(&self) -> Vec<u8> {
                self.to_bytes()
            }

            fn from_wire(wire: Vec<u8>) -> Result<Self, DecodeError> {
                Self::from_bytes(&wire).map_err(|_| DecodeError($cause))
            }
        }
    )+};
}

stored_as_own_bytes!(GateMap: "the gates are invalid", TollField: "a search is invalid");
