//! The numbers behind a glTF document: accessors, buffer views and buffers.
//!
//! The `gltf` crate's typed accessors trust indices and ranges, so those are followed here, with
//! every step checked.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use gltf::json::Root;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::Checked::Valid;

use super::too_many;
use crate::limits::MAX_TRIANGLES;

pub(super) struct File<'a> {
    pub root: &'a Root,
    path: &'a Path,
    blob: Option<&'a [u8]>,
    /// Read on first use, so that buffers with only images or animation need not exist.
    buffers: BTreeMap<usize, Cow<'a, [u8]>>,
}

/// Where a run of numbers lies in a buffer view.
struct Run {
    view: usize,
    offset: u64,
    count: usize,
    components: usize,
    kind: ComponentType,
}

impl<'a> File<'a> {
    pub fn new(root: &'a Root, path: &'a Path, blob: Option<&'a [u8]>) -> Self {
        Self { root, path, blob, buffers: BTreeMap::new() }
    }

    pub fn accessor<T: Copy>(
        &mut self,
        index: usize,
        shape: Type,
        cast: impl Fn(f64) -> T,
    ) -> Result<Vec<T>, String> {
        let accessor =
            self.root.accessors.get(index).ok_or_else(|| format!("accessor {index} does not exist"))?;
        let wrong_type = || format!("accessor {index} has the wrong type");
        let (Valid(kind), true) = (accessor.component_type, accessor.type_ == Valid(shape)) else {
            return Err(wrong_type());
        };
        if accessor.count.0 > 3 * MAX_TRIANGLES as u64 {
            return Err(too_many());
        }
        let (kind, count, components) = (kind.0, accessor.count.0 as usize, shape.multiplicity());
        let full_scale = match kind {
            ComponentType::I8 if accessor.normalized => 127.0,
            ComponentType::U8 if accessor.normalized => 255.0,
            ComponentType::I16 if accessor.normalized => 32767.0,
            ComponentType::U16 if accessor.normalized => 65535.0,
            _ => 1.0,
        };
        let cast = |value: f64| cast(value / full_scale);
        let mut values = match accessor.buffer_view.map(|view| view.value()) {
            Some(view) => {
                let offset = accessor.byte_offset.unwrap_or_default().0;
                self.read(Run { view, offset, count, components, kind }, cast)?
            }
            None if accessor.sparse.is_some() => vec![cast(0.0); count * components],
            None => return Err(format!("accessor {index} has no data")),
        };
        if let Some(sparse) = &accessor.sparse {
            let Valid(index_kind) = sparse.indices.component_type else { return Err(wrong_type()) };
            let count = sparse.count.0.min(count as u64) as usize;
            let (view, offset) = (sparse.indices.buffer_view.value(), sparse.indices.byte_offset.0);
            let places =
                self.read(Run { view, offset, count, components: 1, kind: index_kind.0 }, |at| at as u32)?;
            let (view, offset) = (sparse.values.buffer_view.value(), sparse.values.byte_offset.0);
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
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0).unwrap_or(item);
        let buffer = self.buffer(view.buffer.value())?;
        let bytes = (|| {
            let bytes = buffer.get(usize::try_from(view.byte_offset.unwrap_or_default().0).ok()?..)?;
            let bytes =
                bytes.get(usize::try_from(run.offset).ok()?..usize::try_from(view.byte_length.0).ok()?)?;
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
                Some(uri) => fetch(uri, self.path).map(Cow::Owned),
            };
            self.buffers.insert(index, bytes.map_err(|cause| format!("buffer {index}: {cause}"))?);
        }
        Ok(&self.buffers[&index])
    }
}

/// A data URI, or a file named relative to the document.
fn fetch(uri: &str, document: &Path) -> Result<Vec<u8>, String> {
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
    let read = || match std::fs::metadata(&path)?.is_file() {
        true => crate::envelope::read_file(&path),
        false => Err(std::io::Error::other("not a regular file")),
    };
    read().map_err(|error| format!("{}: {error}", path.display()))
}
