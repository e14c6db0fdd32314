//! The tagged sections of a snapshot. A system names its sections once, for both saving and loading.
//!
//! A section that is missing has its blank value, so that older snapshots open when a system gains state. One
//! that nobody asks for is an error, as it holds state that would be lost.

use std::collections::BTreeMap;

use bitflags::Flags;
use borsh::{BorshDeserialize, BorshSerialize};

use super::stored::{Stored, write_wire};

/// Why sections could not be loaded.
#[derive(Debug)]
pub(crate) enum ArchiveError {
    Damaged(String),
    UnknownSection(String),
}

pub(crate) enum Archive<'a> {
    Saving(&'a mut Vec<u8>),
    /// The sections that have not been asked for yet, and the first error.
    Loading(BTreeMap<String, &'a [u8]>, Option<ArchiveError>),
}

/// Appends a section: its tag, the length of its contents, and those.
fn write_section(out: &mut Vec<u8>, tag: &str, contents: impl FnOnce(&mut Vec<u8>)) {
    write_wire(&(tag, 0_u64), out);
    let start = out.len();
    contents(out);
    let length = (out.len() - start) as u64;
    out[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
}

/// Appends a section that is in its stored form already.
pub(crate) fn write_wire_section(out: &mut Vec<u8>, tag: &str, wire: &impl BorshSerialize) {
    write_section(out, tag, |out| write_wire(wire, out));
}

impl<'a> Archive<'a> {
    pub fn open(mut bytes: &'a [u8]) -> Result<Self, ArchiveError> {
        let damaged = |cause: &str| ArchiveError::Damaged(cause.to_owned());
        let mut sections = BTreeMap::new();
        while !bytes.is_empty() {
            let (tag, length) =
                <(String, u64)>::deserialize(&mut bytes).map_err(|_| damaged("a section has no tag"))?;
            let contents = usize::try_from(length).ok().and_then(|length| bytes.split_off(..length));
            if sections.insert(tag, contents.ok_or_else(|| damaged("a section ends too soon"))?).is_some() {
                return Err(damaged("two sections have one tag"));
            }
        }
        Ok(Self::Loading(sections, None))
    }

    pub fn finish(self) -> Result<(), ArchiveError> {
        let Self::Loading(sections, error) = self else { return Ok(()) };
        error.or_else(|| sections.into_keys().next().map(ArchiveError::UnknownSection)).map_or(Ok(()), Err)
    }

    /// A section with one value.
    pub fn value<T: Stored>(&mut self, tag: &str, value: &mut T) {
        if let Self::Saving(out) = self {
            write_section(out, tag, |out| value.write(out));
        } else if let Some(loaded) = self.load(tag) {
            *value = loaded;
        }
    }

    /// The same, left out while it `is_blank`.
    pub fn value_unless<T: Stored>(&mut self, tag: &str, is_blank: bool, value: &mut T) {
        if !(is_blank && matches!(self, Self::Saving(_))) {
            self.value(tag, value);
        }
    }

    /// The column of a table that tells how many rows it has. Loading fills `rows` with `blank` ones.
    pub fn key_column<R: Clone, T: Stored>(
        &mut self,
        tag: &str,
        rows: &mut Vec<R>,
        blank: R,
        field: impl Fn(&mut R) -> &mut T,
    ) {
        if let Self::Saving(out) = self {
            write_column(out, tag, rows, |row, out| field(row).write(out));
        } else if let Some(values) = self.load::<Vec<T>>(tag) {
            *rows = vec![blank; values.len()];
            rows.iter_mut().zip(values).for_each(|(row, value)| *field(row) = value);
        }
    }

    /// A column that is saved whatever it holds, because its blank value may change from release to release.
    pub fn full_column<R, T: Stored>(&mut self, tag: &str, rows: &mut [R], field: impl Fn(&mut R) -> &mut T) {
        if let Self::Saving(out) = self {
            write_column(out, tag, rows, |row, out| field(row).write(out));
        } else {
            self.load_column(tag, rows, |row, value| *field(row) = value);
        }
    }

    /// A column whose blank value is all zero bytes: 0, false, none or empty. It is left out if every row has that,
    /// so a crowd that makes no use of a system saves nothing of it.
    pub fn column<R, T: Stored>(&mut self, tag: &str, rows: &mut [R], field: impl Fn(&mut R) -> &mut T) {
        if let Self::Saving(out) = self {
            write_unless_blank(out, tag, rows, |row, out| field(row).write(out));
        } else {
            self.load_column(tag, rows, |row, value| *field(row) = value);
        }
    }

    /// A [`column`](Self::column) of switches for each flag.
    pub fn flags<R, F: Flags + Copy>(
        &mut self,
        tags: &[(&str, F)],
        rows: &mut [R],
        field: impl Fn(&mut R) -> &mut F,
    ) {
        debug_assert_eq!(tags.len(), F::FLAGS.len(), "every flag needs a tag");
        for &(tag, flag) in tags {
            if let Self::Saving(out) = self {
                write_unless_blank(out, tag, rows, |row, out| field(row).contains(flag).write(out));
            } else {
                self.load_column(tag, rows, |row, is_set| field(row).set(flag, is_set));
            }
        }
    }

    /// A section that older snapshots may have, and whose state means nothing any more.
    pub fn retire(&mut self, tag: &str) {
        if let Self::Loading(sections, _) = self {
            sections.remove(tag);
        }
    }

    fn load<T: Stored>(&mut self, tag: &str) -> Option<T> {
        let Self::Loading(sections, _) = self else { return None };
        let wire = borsh::from_slice(sections.remove(tag)?).map_err(|_| "it is malformed");
        let value = wire.and_then(|wire| T::from_wire(wire).map_err(|error| error.0));
        value.map_err(|cause| self.fail(tag, cause)).ok()
    }

    fn load_column<R, T: Stored>(&mut self, tag: &str, rows: &mut [R], set: impl Fn(&mut R, T)) {
        match self.load::<Vec<T>>(tag) {
            Some(values) if values.len() != rows.len() => self.fail(tag, "it has the wrong number of rows"),
            values => {
                rows.iter_mut().zip(values.into_iter().flatten()).for_each(|(row, value)| set(row, value))
            }
        }
    }

    fn fail(&mut self, tag: &str, cause: &str) {
        if let Self::Loading(_, error) = self {
            error.get_or_insert_with(|| ArchiveError::Damaged(format!("section `{tag}`: {cause}")));
        }
    }
}

/// Returns where the values start.
fn write_column<R>(
    out: &mut Vec<u8>,
    tag: &str,
    rows: &mut [R],
    write: impl Fn(&mut R, &mut Vec<u8>),
) -> usize {
    let mut first_value = 0;
    write_section(out, tag, |out| {
        write_wire(&(rows.len() as u32), out);
        first_value = out.len();
        rows.iter_mut().for_each(|row| write(row, out));
    });
    first_value
}

fn write_unless_blank<R>(out: &mut Vec<u8>, tag: &str, rows: &mut [R], write: impl Fn(&mut R, &mut Vec<u8>)) {
    let start = out.len();
    let first_value = write_column(out, tag, rows, write);
    if out[first_value..].iter().all(|&byte| byte == 0) {
        out.truncate(start);
    }
}
