//! Between Bevy's vectors and Throng's, which may come from different releases of glam.

use bevy_math::{Quat, Vec3};
use bevy_transform::components::GlobalTransform;
use throng::nav::Pose;

pub(crate) fn to_bevy(vector: throng::Vec3) -> Vec3 {
    vector.to_array().into()
}

pub(crate) fn place_point(place: &GlobalTransform, point: throng::Vec3) -> throng::Vec3 {
    place.transform_point(to_bevy(point)).to_array().into()
}

pub(crate) fn place_pose(place: &GlobalTransform, pose: Pose) -> Pose {
    let rotation = place.rotation() * Quat::from_array(pose.rotation.to_array());
    Pose::at(place_point(place, pose.position)).with_rotation(rotation)
}
