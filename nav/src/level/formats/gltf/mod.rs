//! glTF 2 and GLB: the triangles of the default scene. Materials, images and animation are skipped.

mod accessors;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, Vec3};
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Node, Root};

use self::accessors::File;
use super::Fault;
use crate::NavMeshBuildSource;
use crate::level::source::{Mesh, Shape};
use crate::limits::{MAX_NESTING, MAX_TRIANGLES};

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Vec<NavMeshBuildSource>, Fault> {
    let (json, blob) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = super::text::decode(json)?;
    let json = json.trim_end_matches('\0');
    // Compressed accessors lack fields that the parser insists on, so this check comes first.
    refuse_unsupported(json)?;
    let root = Root::from_str(json).map_err(|error| Fault::new(format_args!("not valid glTF 2: {error}")))?;
    let mut file = File::new(&root, path, blob);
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
}
