//! A glTF mesh as triangles, shaped by its morph weights and its skin.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4, DVec3, Vec3};

use super::accessors::File;
use super::document::{Primitive, Whole};
use super::too_many;
use crate::level::source::Mesh;
use crate::limits::MAX_TRIANGLES;

/// The modes below these draw points and lines.
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

impl File<'_> {
    /// What each joint of a skin does to a vertex. `places` has the transforms of the scene's nodes.
    pub fn joints(
        &mut self,
        Whole(index): Whole,
        places: &BTreeMap<usize, DAffine3>,
    ) -> Result<Vec<DAffine3>, String> {
        let skin = self.root.skins.get(index).ok_or_else(|| format!("skin {index} does not exist"))?;
        let binds = skin.inverse_bind_matrices.map(|matrices| self.accessor(matrices, 16, |value| value));
        let binds = binds.transpose()?.unwrap_or_default();
        let joint = |(joint, node): (usize, &Whole)| {
            let bind = binds.as_chunks().0.get(joint).map_or(DMat4::IDENTITY, DMat4::from_cols_array);
            // A joint that an exporter left out of the scene holds its vertices as they were modelled.
            places.get(&node.0).map_or(DAffine3::IDENTITY, |&place| place * DAffine3::from_mat4(bind))
        };
        Ok(skin.joints.iter().enumerate().map(joint).collect())
    }

    /// `weights` replace the mesh's own.
    pub fn mesh(
        &mut self,
        index: usize,
        weights: Option<&[f32]>,
        joints: Option<&[DAffine3]>,
    ) -> Result<Mesh, String> {
        let (source, mut mesh) = (self.root.meshes.get(index).ok_or("it does not exist")?, Mesh::default());
        for (number, primitive) in source.primitives.iter().enumerate() {
            self.primitive(primitive, weights.unwrap_or(&source.weights), joints, &mut mesh)
                .map_err(|cause| format!("primitive {number}: {cause}"))?;
        }
        Ok(mesh)
    }

    fn primitive(
        &mut self,
        primitive: &Primitive,
        weights: &[f32],
        joints: Option<&[DAffine3]>,
        mesh: &mut Mesh,
    ) -> Result<(), String> {
        let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
        if mode > FAN {
            return Err("its mode is unknown".into());
        }
        let Some(&positions) = primitive.attributes.get("POSITION").filter(|_| mode >= TRIANGLES) else {
            return Ok(());
        };
        let mut positions = self.accessor(positions, 3, |value| value as f32)?;
        for (target, &weight) in primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let Some(&shifts) = target.get("POSITION") else { continue };
            let shifts = self.accessor(shifts, 3, |value| value as f32)?;
            positions.iter_mut().zip(shifts).for_each(|(value, shift)| *value += weight * shift);
        }
        let mut positions: Vec<Vec3> =
            positions.as_chunks().0.iter().copied().map(Vec3::from_array).collect();
        if let Some(joints) = joints {
            self.skin(primitive, joints, &mut positions)?;
        }
        if !positions.iter().all(|position| position.is_finite()) {
            return Err("a position is not finite".into());
        }
        let (first, count) = (mesh.vertices.len() as u32, positions.len() as u32);
        let indices: Vec<u32> = match primitive.indices {
            Some(indices) => self.accessor(indices, 1, |value| value as u32)?,
            None => (0..count).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index >= count) {
            return Err(format!("it uses vertex {index}, but has only {count}"));
        }
        let total = if mode == TRIANGLES { indices.len() / 3 } else { indices.len().saturating_sub(2) };
        if mesh.triangles.len() + total > MAX_TRIANGLES || (first + count) as usize > 3 * MAX_TRIANGLES {
            return Err(too_many());
        }
        mesh.vertices.extend(positions);
        mesh.triangles.extend((0..total).map(|i| {
            let corners = match mode {
                TRIANGLES => [3 * i, 3 * i + 1, 3 * i + 2],
                STRIP => [i, i + 1 + i % 2, i + 2 - i % 2],
                _ => [0, i + 1, i + 2],
            };
            corners.map(|corner| first + indices[corner])
        }));
        Ok(())
    }

    fn skin(
        &mut self,
        primitive: &Primitive,
        joints: &[DAffine3],
        positions: &mut [Vec3],
    ) -> Result<(), String> {
        let mut sums = vec![(DVec3::ZERO, 0.0); positions.len()];
        for set in 0.. {
            let attribute = |name: &str| primitive.attributes.get(&format!("{name}_{set}")).copied();
            let Some((numbers, weights)) = attribute("JOINTS").zip(attribute("WEIGHTS")) else { break };
            let numbers = self.accessor(numbers, 4, |value| value as u32)?;
            let pulls = numbers.into_iter().zip(self.accessor(weights, 4, |value| value as f32)?);
            for (index, (number, weight)) in pulls.take(4 * positions.len()).enumerate() {
                if weight != 0.0 {
                    let joint = joints
                        .get(number as usize)
                        .ok_or_else(|| format!("its skin has no joint {number}"))?;
                    sums[index / 4].0 +=
                        joint.transform_point3(positions[index / 4].as_dvec3()) * f64::from(weight);
                    sums[index / 4].1 += f64::from(weight);
                }
            }
        }
        for (position, (sum, weight)) in positions.iter_mut().zip(sums).filter(|(_, sum)| sum.1 != 0.0) {
            *position = (sum / weight).as_vec3();
        }
        Ok(())
    }
}
