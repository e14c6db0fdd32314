//! From an entity's space to the world's. It is done in `f64`, for which glam has no platform-specific code.

use glam::{DMat3, DMat4, DQuat, Mat4, Quat, Vec3};
use throng_nav::{Pose, Volume};

use crate::base::frame::Frame;

fn rotation(pose: Pose) -> DQuat {
    pose.rotation.as_dquat().normalize()
}

pub(super) fn place_point(pose: Pose, point: Vec3) -> Vec3 {
    pose.position + (rotation(pose) * point.as_dvec3()).as_vec3()
}

pub(super) fn place_pose(pose: Pose, inner: Pose) -> Pose {
    Pose::at(place_point(pose, inner.position)).with_rotation((rotation(pose) * rotation(inner)).as_quat())
}

pub(super) fn place_volume(pose: Pose, volume: &Volume) -> Volume {
    volume.clone().with_pose(place_pose(pose, volume.pose()))
}

pub(super) fn matrix(pose: Pose) -> Mat4 {
    DMat4::from_rotation_translation(rotation(pose), pose.position.as_dvec3()).as_mat4()
}

/// The radians about `up` at which the pose's +Z points.
pub(super) fn heading(pose: Pose, up: Vec3) -> f32 {
    let forward = Frame::new(up).to_local((rotation(pose) * Vec3::Z.as_dvec3()).as_vec3());
    libm::atan2f(forward.x, forward.z)
}

/// The rotation that takes +Z to `forward` and +Y to `up`.
pub(super) fn facing(forward: Vec3, up: Vec3) -> Quat {
    let (forward, up) = (forward.as_dvec3(), up.as_dvec3());
    DQuat::from_mat3(&DMat3::from_cols(up.cross(forward), up, forward)).as_quat()
}
