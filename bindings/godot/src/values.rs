//! Between Godot's values and Throng's, which have the same axes.

use anyhow::{Result, ensure};
use godot::prelude::*;
use throng::{AgentId, Pose, Vec3};

pub fn point(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn vector(point: Vec3) -> Vector3 {
    Vector3::new(point.x, point.y, point.z)
}

pub fn points(vectors: &PackedVector3Array) -> impl ExactSizeIterator<Item = Vec3> {
    vectors.as_slice().iter().copied().map(point)
}

pub fn vectors(points: impl IntoIterator<Item = Vec3>) -> PackedVector3Array {
    points.into_iter().map(vector).collect::<Vec<_>>().as_slice().into()
}

pub fn agent(id: i64) -> AgentId {
    AgentId::from_bits(id as u64)
}

pub fn agents(ids: &PackedInt64Array) -> impl ExactSizeIterator<Item = AgentId> {
    ids.as_slice().iter().copied().map(agent)
}

pub fn ids(agents: impl IntoIterator<Item = AgentId>) -> PackedInt64Array {
    agents.into_iter().map(|agent| agent.to_bits() as i64).collect::<Vec<_>>().as_slice().into()
}

/// Each agent with its own vector.
pub fn paired(ids: &PackedInt64Array, each: &PackedVector3Array) -> Result<Vec<(AgentId, Vec3)>> {
    ensure!(ids.len() == each.len(), "there are {} vectors for {} agents", each.len(), ids.len());
    Ok(agents(ids).zip(points(each)).collect())
}

pub fn pose(position: Vector3, Quaternion { x, y, z, w }: Quaternion) -> Pose {
    Pose::at(point(position)).with_rotation([x, y, z, w])
}

/// The value of `call`. If that is refused, its cause goes to Godot's errors, and the value is empty.
pub fn told<T: Default>(name: &str, call: impl FnOnce() -> Result<T>) -> T {
    call().unwrap_or_else(|error| {
        godot_error!("Throng: {name}: {error:#}");
        T::default()
    })
}

/// The same for a call without a value: whether it was carried out.
pub fn done(name: &str, call: impl FnOnce() -> Result<()>) -> bool {
    told(name, || call().map(|()| true))
}

/// A variant's name in snake case, without its fields.
pub fn name_of(value: impl std::fmt::Debug) -> GString {
    let text = format!("{value:?}");
    GString::from(text.split('(').next().unwrap_or_default()).to_snake_case()
}
