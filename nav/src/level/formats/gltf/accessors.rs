//! The numbers behind a glTF document: accessors, buffer views and buffers.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;

use super::document::{Root, Whole};
use super::too_many;
use crate::limits::MAX_TRIANGLES;

pub(super) struct File<'a> {
    pub root: &'a Root,
    path: &'a Path,
    blob: Option<&'a [u8]>,
    /// Read on first use, so that buffers with only images or animation need not exist.
    buffers: BTreeMap<usize, Cow<'a, [u8]>>,
    /// The files of those buffers.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn from_code(Whole(code): Whole) -> Option<Self> {
        Some(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// Where a run of numbers lies in a buffer view.
struct Run {
    view: usize,
    offset: usize,
    count: usize,
    components: usize,
    kind: ComponentType,
}

impl<'a> File<'a> {
    pub fn new(root: &'a Root, path: &'a Path, blob: Option<&'a [u8]>) -> Self {
        Self { root, path, blob, buffers: BTreeMap::new(), files: Vec::new() }
    }

    /// The numbers of an accessor whose elements have `components` each.
    pub fn accessor<T: Copy>(
        &mut self,
        Whole(index): Whole,
        components: usize,
        cast: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, String> {
        let accessor =
            self.root.accessors.get(index).ok_or_else(|| format!("accessor {index} does not exist"))?;
        let wrong_type = || format!("accessor {index} has the wrong type");
        let shape = (accessor.shape.as_str(), components);
        let kind = ComponentType::from_code(accessor.component_type)
            .filter(|_| matches!(shape, ("SCALAR", 1) | ("VEC3", 3) | ("VEC4", 4) | ("MAT4", 16)))
            .ok_or_else(wrong_type)?;
        let count = accessor.count.0;
        if count > 3 * MAX_TRIANGLES || count * components > 12 * MAX_TRIANGLES {
            return Err(too_many());
        }
        let full_scale = match kind {
            ComponentType::I8 if accessor.normalized => 127.0,
            ComponentType::U8 if accessor.normalized => 255.0,
            ComponentType::I16 if accessor.normalized => 32767.0,
            ComponentType::U16 if accessor.normalized => 65535.0,
            _ => 1.0,
        };
        let cast = |value: f64| cast(if full_scale > 1.0 { (value / full_scale).max(-1.0) } else { value });
        let mut values = match accessor.buffer_view {
            Some(Whole(view)) => {
                self.read(Run { view, offset: accessor.byte_offset.0, count, components, kind }, cast)?
            }
            None => vec![cast(0.0); count * components],
        };
        if let Some(sparse) = &accessor.sparse {
            let index_kind =
                ComponentType::from_code(sparse.indices.component_type).ok_or_else(wrong_type)?;
            let count = sparse.count.0.min(count);
            let (view, offset) = (sparse.indices.buffer_view.0, sparse.indices.byte_offset.0);
            let places =
                self.read(Run { view, offset, count, components: 1, kind: index_kind }, |at| at as u32)?;
            let (view, offset) = (sparse.values.buffer_view.0, sparse.values.byte_offset.0);
            let changes = self.read(Run { view, offset, count, components, kind }, cast)?;
            for (place, change) in places.into_iter().zip(changes.chunks(components)) {
                let slot = values.chunks_mut(components).nth(place as usize);
                slot.ok_or_else(|| format!("accessor {index} has a sparse index past its end"))?
                    .copy_from_slice(change);
            }
        }
        Ok(values)
    }

    fn read<T>(&mut self, run: Run, cast: impl Fn(f64) -> T) -> Result<Vec<T>, String> {
        let index = run.view;
        let view =
            self.root.buffer_views.get(index).ok_or_else(|| format!("buffer view {index} does not exist"))?;
        let size = run.kind.size();
        let item = size * run.components;
        let stride = if view.byte_stride.0 > 0 { view.byte_stride.0 } else { item };
        let buffer = self.buffer(view.buffer.0)?;
        let bytes = (|| {
            let bytes = buffer.get(view.byte_offset.0..)?.get(run.offset..view.byte_length.0)?;
            let needed = run
                .count
                .checked_sub(1)
                .map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(item))?;
            bytes.get(..needed).filter(|_| stride >= item)
        })();
        let bytes = bytes
            .ok_or_else(|| format!("buffer view {index} is shorter than its contents; is the file cut?"))?;
        let number = |b: &[u8]| match run.kind {
            ComponentType::I8 => f64::from(b[0] as i8),
            ComponentType::U8 => f64::from(b[0]),
            ComponentType::I16 => f64::from(i16::from_le_bytes([b[0], b[1]])),
            ComponentType::U16 => f64::from(u16::from_le_bytes([b[0], b[1]])),
            ComponentType::U32 => f64::from(u32::from_le_bytes([b[0], b[1], b[2], b[3]])),
            ComponentType::F32 => f64::from(f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
        };
        Ok(bytes
            .chunks(stride)
            .flat_map(|element| element[..item].chunks(size))
            .map(|b| cast(number(b)))
            .collect())
    }

    fn buffer(&mut self, index: usize) -> Result<&[u8], String> {
        if !self.buffers.contains_key(&index) {
            let buffer =
                self.root.buffers.get(index).ok_or_else(|| format!("buffer {index} does not exist"))?;
            let bytes = match &buffer.uri {
                None => {
                    self.blob.map(Cow::Borrowed).ok_or_else(|| "it has no data; is the file cut?".to_owned())
                }
                Some(uri) => fetch(uri, self.path, &mut self.files).map(Cow::Owned),
            };
            self.buffers.insert(index, bytes.map_err(|cause| format!("buffer {index}: {cause}"))?);
        }
        Ok(&self.buffers[&index])
    }
}

/// A data URI, or a file named relative to the document.
fn fetch(uri: &str, document: &Path, files: &mut Vec<PathBuf>) -> Result<Vec<u8>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("its data URI is not base64")?;
        let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        return decoded.map_err(|error| format!("its data URI is not valid base64: {error}"));
    }
    if uri.contains("://") {
        return Err("it is given by URL; only files beside the level and data URIs are read".into());
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let path = document.parent().unwrap_or(Path::new("")).join(name);
    files.push(path.clone());
    let read = || match std::fs::metadata(&path)?.is_file() {
        true => crate::envelope::read_file(&path),
        false => Err(std::io::Error::other("not a regular file")),
    };
    read().map_err(|error| format!("{}: {error}", path.display()))
}
