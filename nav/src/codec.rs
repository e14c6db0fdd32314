//! Little-endian bytes for mesh files and saved state.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use smallvec::SmallVec;

use crate::error::{DataError, InvalidValue};
use crate::{AgentType, Bounds, Pose};

pub(crate) trait Codec: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut Reader) -> Result<Self, DataError>;
}

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.offset
    }

    pub fn damaged(&self, cause: impl ToString) -> DataError {
        DataError::Damaged { path: None, offset: self.offset, cause: cause.to_string() }
    }

    pub fn check(&self, holds: bool, cause: &str) -> Result<(), DataError> {
        if holds { Ok(()) } else { Err(self.damaged(cause)) }
    }

    pub fn accept(&self, validity: Result<(), InvalidValue>) -> Result<(), DataError> {
        validity.map_err(|error| self.damaged(error))
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], DataError> {
        self.check(count <= self.remaining(), "the data ends too soon")?;
        self.offset += count;
        Ok(&self.bytes[self.offset - count..self.offset])
    }

    pub fn take<T: Codec>(&mut self) -> Result<T, DataError> {
        T::take(self)
    }

    /// Reads a count of items that take at least `item_size` bytes each.
    pub fn count(&mut self, item_size: usize) -> Result<usize, DataError> {
        let count = self.take::<u32>()? as usize;
        self.check(count <= self.remaining() / item_size, "a count is larger than the data that follows")?;
        Ok(count)
    }

    pub fn finish(&self) -> Result<(), DataError> {
        self.check(self.remaining() == 0, "there are bytes left over")
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Codec for $type {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn take(input: &mut Reader) -> Result<Self, DataError> {
                let mut bytes = [0; size_of::<$type>()];
                bytes.copy_from_slice(input.bytes(size_of::<$type>())?);
                Ok(Self::from_le_bytes(bytes))
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, i32, f32);

/// Encodes a struct as its fields, in the order given. Those after the semicolon are stored elsewhere.
macro_rules! fields {
    ($type:ty { $($field:tt),* $(; $($other:tt),*)? }) => {
        impl $crate::codec::Codec for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::codec::Codec::put(&self.$field, out);)*
            }

            fn take(input: &mut $crate::codec::Reader) -> Result<Self, $crate::DataError> {
                Ok(Self { $($field: input.take()?,)* $($($other: Default::default(),)*)? })
            }
        }
    };
}
pub(crate) use fields;

fields!(Vec2 { x, y });
fields!(Vec3 { x, y, z });
fields!(Bounds { min, max });
fields!(Pose { position, rotation });
fields!(AgentType { 0 });

impl Codec for Quat {
    fn put(&self, out: &mut Vec<u8>) {
        self.to_array().put(out);
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        input.take().map(Self::from_array)
    }
}

impl Codec for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        let byte: u8 = input.take()?;
        input.check(byte < 2, "a flag is neither 0 nor 1")?;
        Ok(byte == 1)
    }
}

impl<A: Codec, B: Codec> Codec for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        Ok((input.take()?, input.take()?))
    }
}

impl<T: Codec + Default + Copy, const N: usize> Codec for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = input.take()?;
        }
        Ok(items)
    }
}

impl<T: Codec> Codec for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        input.take::<bool>()?.then(|| input.take()).transpose()
    }
}

impl<T: Codec> Codec for Arc<T> {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        input.take().map(Arc::new)
    }
}

macro_rules! lists {
    ($($type:ty),*) => {$(
        impl<T: Codec> Codec for $type {
            fn put(&self, out: &mut Vec<u8>) {
                (self.len() as u32).put(out);
                self.iter().for_each(|item| item.put(out));
            }

            fn take(input: &mut Reader) -> Result<Self, DataError> {
                (0..input.count(1)?).map(|_| input.take()).collect()
            }
        }
    )*};
}
lists!(Vec<T>, Box<[T]>, std::collections::VecDeque<T>, SmallVec<[T; 2]>, SmallVec<[T; 6]>);

/// A stable 64-bit digest. It detects change, not tampering.
pub(crate) fn digest(bytes: &[u8]) -> u64 {
    bytes.chunks(8).fold(bytes.len() as u64, |hash, chunk| {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        crate::math::mix(hash ^ u64::from_le_bytes(word)).wrapping_add(crate::math::GOLDEN_STEP)
    })
}
