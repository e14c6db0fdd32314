//! The header round mesh files and saved state, and reading and writing whole files.

use std::io::{self, Read, Write};
use std::path::Path;

use crate::DataError;
use crate::codec::{Codec, Reader};
use crate::limits::MAX_FILE_BYTES;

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
        self.open_since(self.version, bytes).map(|(input, _)| input)
    }

    /// Opens any version from `oldest` on, and says which it is.
    pub fn open_since<'a>(&self, oldest: u32, bytes: &'a [u8]) -> Result<(Reader<'a>, u32), DataError> {
        let mut input = Reader::new(bytes);
        input.check(!bytes.is_empty(), "it is empty")?;
        if !bytes.starts_with(&self.magic) {
            return Err(input.damaged(format_args!("this is not {}", self.name)));
        }
        let (_, found): ([u8; 8], u32) = input.take()?;
        if !(oldest..=self.version).contains(&found) {
            return Err(DataError::Version { path: None, found, supported: self.version });
        }
        let (length, checksum): (u64, u32) = input.take()?;
        input.check(length <= input.remaining() as u64, "the data is cut short")?;
        input.check(length == input.remaining() as u64, "there are bytes after the end")?;
        input.check(checksum == crc32fast::hash(&bytes[input.offset()..]), "the checksum does not match")?;
        Ok((input, found))
    }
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
