//! glTF 2 and GLB: the triangles of the default scene, at rest. Materials, images and animation are skipped.

mod accessors;
mod document;
mod meshes;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3};

use self::accessors::File;
use self::document::{Instances, Node, Root, Whole};
use super::Fault;
use crate::level::source::{Mesh, Shape};
use crate::limits::{MAX_NESTING, MAX_TRIANGLES};
use crate::{Level, NavMeshBuildSource};

/// Extensions that are read, or that cannot change a shape, by how their names start.
const UNDERSTOOD: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_techniques_",
    "KHR_animation_",
    "KHR_audio",
    "KHR_xmp",
    "KHR_interactivity",
];

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Level, Fault> {
    let (json, blob) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = super::text::decode(json)?;
    let root = Root::read(json.trim_end_matches('\0')).map_err(Fault::new)?;
    let warnings = required_extensions(&root)?;
    let mut file = File::new(&root, path, blob);
    let nodes = placed_nodes(&root)?;
    let places: BTreeMap<usize, DAffine3> = nodes.iter().copied().collect();
    let mut shared: BTreeMap<usize, Arc<Mesh>> = BTreeMap::new();
    let mut sources = Vec::new();
    let (mut triangles, mut vertices) = (0usize, 0usize);
    for (index, transform) in nodes {
        let (node, fault) = (&root.nodes[index], |cause| Fault::at(format_args!("node {index}"), cause));
        let Some(Whole(number)) = node.mesh else { continue };
        let joints = node.skin.map(|skin| file.joints(skin, &places)).transpose().map_err(fault)?;
        let is_plain = joints.is_none() && node.weights.is_none();
        let mesh = match shared.get(&number).filter(|_| is_plain) {
            Some(mesh) => mesh.clone(),
            None => Arc::new(
                file.mesh(number, node.weights.as_deref(), joints.as_deref())
                    .map_err(|cause| Fault::at(format_args!("mesh {number}"), cause))?,
            ),
        };
        shared.extend(is_plain.then(|| (number, mesh.clone())));
        // Only its joints place a skinned mesh.
        let transform = if joints.is_some() { DAffine3::IDENTITY } else { transform };
        let copies = match &node.extensions.instances {
            _ if mesh.triangles.is_empty() => continue,
            Some(instances) => instance_transforms(&mut file, instances).map_err(fault)?,
            None => vec![DAffine3::IDENTITY],
        };
        triangles = triangles.saturating_add(mesh.triangles.len().saturating_mul(copies.len()));
        vertices = vertices.saturating_add(mesh.vertices.len().saturating_mul(copies.len()));
        if triangles > MAX_TRIANGLES || vertices > 3 * MAX_TRIANGLES {
            return Err(fault(too_many()));
        }
        sources.extend(copies.into_iter().map(|copy| NavMeshBuildSource {
            transform: transform * copy,
            tag: index as u64,
            ..NavMeshBuildSource::new(Shape::Mesh(mesh.clone()))
        }));
    }
    if triangles == 0 {
        let causes: Vec<String> = ["the scene has no triangles".into()].into_iter().chain(warnings).collect();
        return Err(Fault::new(causes.join("; ")));
    }
    Ok(Level { sources, warnings, files: file.files, ..Level::default() })
}

/// The nodes of the scene, parents first, each with its transform to the world.
fn placed_nodes(root: &Root) -> Result<Vec<(usize, DAffine3)>, Fault> {
    let (mut placed, mut seen) = (Vec::new(), vec![false; root.nodes.len()]);
    let mut stack: Vec<_> =
        roots(root)?.into_iter().rev().map(|node| (node, DAffine3::IDENTITY, 0)).collect();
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
        stack.extend(node.children.iter().rev().map(|child| (child.0, transform, depth + 1)));
        placed.push((index, transform));
    }
    Ok(placed)
}

fn too_many() -> String {
    format!("the level is over the limit of {MAX_TRIANGLES} triangles")
}

/// Refuses compressed meshes, and gives a warning for each other required extension that is not understood.
fn required_extensions(root: &Root) -> Result<Vec<String>, Fault> {
    let required = &root.extensions_required;
    let compressions = [
        ("KHR_draco_mesh_compression", "Draco"),
        ("EXT_meshopt_compression", "meshopt"),
        ("KHR_meshopt_compression", "meshopt"),
    ];
    if let Some((name, kind)) =
        compressions.iter().find(|(name, _)| required.iter().any(|other| other == name))
    {
        return Err(Fault::new(format_args!(
            "the meshes are {kind}-compressed ({name}), which is not supported; export without compression, \
             or unpack with `gltf-transform copy IN OUT`"
        )));
    }
    let unknown = required.iter().filter(|name| !UNDERSTOOD.iter().any(|known| name.starts_with(known)));
    let warning = |name: &String| {
        let name: String = name.chars().take(64).flat_map(char::escape_debug).collect();
        format!("it requires the extension {name}, which is ignored, so its geometry may be wrong")
    };
    Ok(unknown.map(warning).collect())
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
        let children = root.nodes.iter().flat_map(|node| &node.children);
        let children: std::collections::BTreeSet<usize> = children.map(|child| child.0).collect();
        return Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).collect());
    }
    let first_used = || root.scenes.iter().position(|scene| !scene.nodes.is_empty()).unwrap_or(0);
    let index = root.scene.map_or_else(first_used, |scene| scene.0);
    let scene = root
        .scenes
        .get(index)
        .ok_or_else(|| Fault::at(format_args!("scene {index}"), "it does not exist"))?;
    Ok(scene.nodes.iter().map(|node| node.0).collect())
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
    }
    transform_of(node.translation.as_slice(), node.rotation.as_slice(), node.scale.as_slice(), 0)
}

/// From the entries at `index`, where the lists have one.
fn transform_of(
    translations: &[[f32; 3]],
    rotations: &[[f32; 4]],
    scales: &[[f32; 3]],
    index: usize,
) -> DAffine3 {
    let vector = |value: &[f32; 3]| DVec3::from(value.map(f64::from));
    DAffine3::from_scale_rotation_translation(
        scales.get(index).map_or(DVec3::ONE, vector),
        rotations
            .get(index)
            .map_or(DQuat::IDENTITY, |turn| DQuat::from_array(turn.map(f64::from)).normalize()),
        translations.get(index).map_or(DVec3::ZERO, vector),
    )
}

fn instance_transforms(file: &mut File, instances: &Instances) -> Result<Vec<DAffine3>, String> {
    let mut read = |name: &str, components: usize| match instances.attributes.get(name) {
        Some(&accessor) => file.accessor(accessor, components, |value| value as f32),
        None => Ok(Vec::new()),
    };
    let (translations, rotations, scales) =
        (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
    let (translations, rotations, scales) =
        (translations.as_chunks().0, rotations.as_chunks().0, scales.as_chunks().0);
    let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
    if count > MAX_TRIANGLES {
        return Err(too_many());
    }
    Ok((0..count).map(|index| transform_of(translations, rotations, scales, index)).collect())
}
