//! glTF 2 and GLB: the triangles of the default scene. Materials, images and animation are skipped.
//!
//! The `gltf` crate parses the document. Its typed accessors trust indices and ranges, so those are
//! followed here, with every step checked.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use glam::{DAffine3, DMat4, DQuat, Vec3};
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Node, Root};

use super::Fault;
use crate::NavMeshBuildSource;
use crate::level::source::{Mesh, Shape};
use crate::limits::{MAX_NESTING, MAX_TRIANGLES};

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Vec<NavMeshBuildSource>, Fault> {
    let (json, blob) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = super::text::decode(json);
    let json = json.trim_end_matches('\0');
    // Compressed accessors lack fields that the parser insists on, so this check comes first.
    refuse_unsupported(json)?;
    let root = Root::from_str(json).map_err(|error| Fault::new(format_args!("not valid glTF 2: {error}")))?;
    let mut file = File { root: &root, path, blob, buffers: BTreeMap::new() };
    let mut meshes: BTreeMap<usize, Arc<Mesh>> = BTreeMap::new();
    let mut sources = Vec::new();
    let (mut triangles, mut vertices) = (0, 0);
    let mut seen = vec![false; root.nodes.len()];
    let mut stack: Vec<_> =
        roots(&root)?.into_iter().rev().map(|node| (node, DAffine3::IDENTITY, 0)).collect();
    while let Some((index, parent, depth)) = stack.pop() {
        let fault = |cause: String| Fault::at(format_args!("node {index}"), cause);
        let node = root.nodes.get(index).ok_or_else(|| fault("it does not exist".into()))?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(fault("it has two parents, or is its own ancestor".into()));
        }
        if depth > MAX_NESTING {
            return Err(fault(format!("nodes are nested more than {MAX_NESTING} deep")));
        }
        let transform = parent * local_transform(node);
        stack.extend(node.children.iter().flatten().rev().map(|child| (child.value(), transform, depth + 1)));
        let Some(number) = node.mesh.map(|mesh| mesh.value()) else { continue };
        if let std::collections::btree_map::Entry::Vacant(entry) = meshes.entry(number) {
            let mesh = file.mesh(number).map_err(|cause| Fault::at(format_args!("mesh {number}"), cause))?;
            entry.insert(Arc::new(mesh));
        }
        let mesh = meshes[&number].clone();
        triangles += mesh.triangles.len();
        vertices += mesh.vertices.len();
        if triangles > MAX_TRIANGLES || vertices > 3 * MAX_TRIANGLES {
            return Err(fault(too_many()));
        }
        sources.push(NavMeshBuildSource {
            transform,
            tag: index as u64,
            ..NavMeshBuildSource::new(Shape::Mesh(mesh))
        });
    }
    if triangles == 0 { Err(Fault::new("the scene has no triangles")) } else { Ok(sources) }
}

fn too_many() -> String {
    format!("the level is over the limit of {MAX_TRIANGLES} triangles")
}

fn refuse_unsupported(json: &str) -> Result<(), Fault> {
    let Ok(document) = json.parse::<gltf::json::Value>() else { return Ok(()) };
    if document["asset"]["version"].as_str().is_some_and(|version| version.starts_with('1')) {
        return Err(Fault::new("this is glTF 1; export it as glTF 2"));
    }
    let names =
        |key: &str, name: &str| document[key].as_array().is_some_and(|list| list.iter().any(|n| n == name));
    let compressions = [
        ("KHR_draco_mesh_compression", "Draco"),
        ("EXT_meshopt_compression", "meshopt"),
        ("KHR_meshopt_compression", "meshopt"),
    ];
    if let Some((name, kind)) = compressions.iter().find(|(name, _)| names("extensionsRequired", name)) {
        return Err(Fault::new(format_args!(
            "the meshes are {kind}-compressed ({name}), which is not supported; export without compression, \
             or unpack with `gltf-transform copy IN OUT`"
        )));
    }
    if names("extensionsUsed", "EXT_mesh_gpu_instancing") {
        return Err(Fault::new(
            "EXT_mesh_gpu_instancing is not supported; export with GPU instances turned off",
        ));
    }
    Ok(())
}

/// The JSON and binary chunks of a GLB file.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| {
        let contents = word(at).and_then(|length| bytes.get(at + 8..)?.get(..length));
        contents.ok_or_else(|| Fault::at(format_args!("byte {at}"), "the file is cut short"))
    };
    if word(4).is_some_and(|version| version != 2) {
        return Err(Fault::at("byte 4", "only GLB version 2 is supported"));
    }
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_blob = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, has_blob.then(|| chunk(next)).transpose()?))
}

/// The nodes of the default scene or, in a file without scenes, those without a parent.
fn roots(root: &Root) -> Result<Vec<usize>, Fault> {
    if root.scenes.is_empty() {
        let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children: std::collections::BTreeSet<usize> = children.map(Index::value).collect();
        return Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).collect());
    }
    let index = root.scene.map_or(0, |scene| scene.value());
    let scene = root
        .scenes
        .get(index)
        .ok_or_else(|| Fault::at(format_args!("scene {index}"), "it does not exist"))?;
    Ok(scene.nodes.iter().map(Index::value).collect())
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
    }
    let rotation =
        node.rotation.map_or(DQuat::IDENTITY, |turn| DQuat::from_array(turn.0.map(f64::from)).normalize());
    let vector = |value: Option<[f32; 3]>, default| Vec3::from(value.unwrap_or([default; 3])).as_dvec3();
    DAffine3::from_scale_rotation_translation(
        vector(node.scale, 1.0),
        rotation,
        vector(node.translation, 0.0),
    )
}

struct File<'a> {
    root: &'a Root,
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

impl File<'_> {
    fn mesh(&mut self, index: usize) -> Result<Mesh, String> {
        let mut mesh = Mesh::default();
        for (number, primitive) in
            self.root.meshes.get(index).ok_or("it does not exist")?.primitives.iter().enumerate()
        {
            self.primitive(primitive, &mut mesh).map_err(|cause| format!("primitive {number}: {cause}"))?;
        }
        Ok(mesh)
    }

    fn primitive(&mut self, primitive: &Primitive, mesh: &mut Mesh) -> Result<(), String> {
        let Valid(mode) = primitive.mode else { return Err("its mode is unknown".into()) };
        let positions = primitive.attributes.get(&Valid(Semantic::Positions));
        let is_surface = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let Some(positions) = positions.filter(|_| is_surface) else { return Ok(()) };
        let positions = self.accessor(positions.value(), Type::Vec3, |value| value as f32)?;
        if positions.iter().any(|value| !value.is_finite()) {
            return Err("a position is not finite".into());
        }
        let (first, count) = (mesh.vertices.len() as u32, (positions.len() / 3) as u32);
        let indices: Vec<u32> = match primitive.indices {
            Some(indices) => self.accessor(indices.value(), Type::Scalar, |value| value as u32)?,
            None => (0..count).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index >= count) {
            return Err(format!("it uses vertex {index}, but has only {count}"));
        }
        let total = if mode == Mode::Triangles { indices.len() / 3 } else { indices.len().saturating_sub(2) };
        if mesh.triangles.len() + total > MAX_TRIANGLES || (first + count) as usize > 3 * MAX_TRIANGLES {
            return Err(too_many());
        }
        mesh.vertices.extend(positions.as_chunks().0.iter().copied().map(Vec3::from_array));
        mesh.triangles.extend((0..total).map(|i| {
            let corners = match mode {
                Mode::Triangles => [3 * i, 3 * i + 1, 3 * i + 2],
                Mode::TriangleStrip => [i, i + 1 + i % 2, i + 2 - i % 2],
                _ => [0, i + 1, i + 2],
            };
            corners.map(|corner| first + indices[corner])
        }));
        Ok(())
    }

    fn accessor<T: Copy>(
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
        true => crate::codec::read_file(&path),
        false => Err(std::io::Error::other("not a regular file")),
    };
    read().map_err(|error| format!("{}: {error}", path.display()))
}
