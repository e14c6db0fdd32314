//! Little-endian bytes for mesh files and saved state, and the files themselves.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use smallvec::SmallVec;

use crate::error::{DataError, InvalidValue};
use crate::limits::MAX_FILE_BYTES;
use crate::{AgentType, Bounds, Pose};

pub(crate) trait Codec: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut Reader) -> Result<Self, DataError>;
}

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

/// Encodes a struct as its fields, in the order given.
macro_rules! fields {
    ($type:ty { $($field:tt),* }) => {
        impl $crate::codec::Codec for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::codec::Codec::put(&self.$field, out);)*
            }

            fn take(input: &mut $crate::codec::Reader) -> Result<Self, $crate::DataError> {
                Ok(Self { $($field: input.take()?),* })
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
lists!(Vec<T>, std::collections::VecDeque<T>, SmallVec<[T; 6]>);

/// A kind of checksummed block: magic, version, the body's length and CRC-32, then the body.
pub(crate) struct Envelope {
    pub magic: [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

impl Envelope {
    pub fn seal(&self, out: &mut Vec<u8>, body: impl FnOnce(&mut Vec<u8>)) {
        (self.magic, self.version).put(out);
        let summary = out.len();
        (0u64, 0u32).put(out);
        let start = out.len();
        body(out);
        let (length, checksum) = ((out.len() - start) as u64, crc32fast::hash(&out[start..]));
        out[summary..summary + 8].copy_from_slice(&length.to_le_bytes());
        out[summary + 8..start].copy_from_slice(&checksum.to_le_bytes());
    }

    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<Reader<'a>, DataError> {
        let mut input = Reader::new(bytes);
        input.check(!bytes.is_empty(), "it is empty")?;
        if !bytes.starts_with(&self.magic) {
            return Err(input.damaged(format_args!("this is not {}", self.name)));
        }
        let (_, found): ([u8; 8], u32) = input.take()?;
        if found != self.version {
            return Err(DataError::Version { path: None, found, supported: self.version });
        }
        let (length, checksum): (u64, u32) = input.take()?;
        input.check(length <= input.remaining() as u64, "the data is cut short")?;
        input.check(length == input.remaining() as u64, "there are bytes after the end")?;
        input.check(checksum == crc32fast::hash(&bytes[input.offset..]), "the checksum does not match")?;
        Ok(input)
    }
}

/// A stable 64-bit digest. It detects change, not tampering.
pub(crate) fn digest(bytes: &[u8]) -> u64 {
    bytes.chunks(8).fold(bytes.len() as u64, |hash, chunk| {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        crate::math::mix(hash ^ u64::from_le_bytes(word)).wrapping_add(0x9e37_79b9_7f4a_7c15)
    })
}

pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("the file is larger than the limit of {MAX_FILE_BYTES} bytes"));
    let file = std::fs::File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Writes beside `path`, then renames, so that a failure leaves any earlier file as it was.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A pipe or device must be written to, not replaced.
        return std::fs::write(path, bytes);
    }
    let path = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::metadata(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
