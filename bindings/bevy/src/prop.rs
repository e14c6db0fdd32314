//! Links and obstacles, which move with their entities.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::helper::TransformHelper;
use throng::nav::Carver;
use throng::{CarverId, Crowd, LinkId, Obstacle, ObstacleId, ObstacleShape, Outline};

use crate::messages::report;
use crate::space::{place_point, place_pose};
use crate::{Refusal, ThrongCrowd, ThrongError};

/// A jump, ladder or door. Its ends are in the space of its entity.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct NavMeshLink(pub throng::NavMeshLink);

/// Something in the agents' way, placed in the space of its entity. Its sizes are metres, whatever the scale.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub enum NavMeshObstacle {
    /// Agents steer round it. Its velocity, in world space, tells them how the game is moving it.
    Avoid(Obstacle),
    /// It cuts a hole in the mesh, so routes go round it.
    Carve(Carver),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Handle {
    Link(LinkId),
    Obstacle(ObstacleId),
    Carver(CarverId),
}

impl Handle {
    /// The game may have removed it from the crowd itself, so a stale handle is no error.
    fn remove(self, crowd: &mut Crowd) {
        match self {
            Self::Link(id) => _ = crowd.nav_mesh_mut().remove_link(id),
            Self::Obstacle(id) => _ = crowd.remove_obstacle(id),
            Self::Carver(id) => _ = crowd.nav_mesh_mut().remove_carver(id),
        }
    }
}

pub(crate) trait Prop: Component {
    /// Changes `old` if that is of the same kind, and adds a new one if not.
    fn apply(
        &self,
        crowd: &mut Crowd,
        place: &GlobalTransform,
        old: Option<Handle>,
    ) -> Result<Handle, ThrongError>;

    /// Whether a step moves it away from its entity.
    fn drifts(&self) -> bool {
        false
    }
}

impl Prop for NavMeshLink {
    fn apply(
        &self,
        crowd: &mut Crowd,
        place: &GlobalTransform,
        old: Option<Handle>,
    ) -> Result<Handle, ThrongError> {
        let mut link = self.0.clone();
        let ends = [(link.from, link.from_platform), (link.to, link.to_platform)];
        [link.from, link.to] =
            ends.map(|(end, platform)| platform.map_or_else(|| place_point(place, end), |_| end));
        Ok(Handle::Link(match old {
            Some(Handle::Link(id)) => crowd.nav_mesh_mut().set_link(id, link).map(|()| id)?,
            _ => crowd.nav_mesh_mut().add_link(link)?,
        }))
    }
}

impl Prop for NavMeshObstacle {
    fn apply(
        &self,
        crowd: &mut Crowd,
        place: &GlobalTransform,
        old: Option<Handle>,
    ) -> Result<Handle, ThrongError> {
        match self.clone() {
            Self::Avoid(mut obstacle) => {
                place_shape(place, &mut obstacle.shape)?;
                Ok(Handle::Obstacle(match old {
                    Some(Handle::Obstacle(id)) => crowd.set_obstacle(id, &obstacle).map(|()| id)?,
                    _ => crowd.add_obstacle(&obstacle)?,
                }))
            }
            Self::Carve(mut carver) => {
                let pose = place_pose(place, carver.volume.pose());
                carver.volume = carver.volume.with_pose(pose);
                Ok(Handle::Carver(match old {
                    Some(Handle::Carver(id)) => crowd.nav_mesh_mut().set_carver(id, carver).map(|()| id)?,
                    _ => crowd.nav_mesh_mut().add_carver(carver)?,
                }))
            }
        }
    }

    fn drifts(&self) -> bool {
        matches!(self, Self::Avoid(obstacle) if obstacle.velocity != throng::Vec3::ZERO)
    }
}

fn place_shape(place: &GlobalTransform, shape: &mut ObstacleShape) -> Result<(), ThrongError> {
    match shape {
        ObstacleShape::Disc { center, .. } | ObstacleShape::Sphere { center, .. } => {
            *center = place_point(place, *center)
        }
        ObstacleShape::Outline(outline) => {
            let points = outline.points().iter().map(|&point| place_point(place, point));
            *outline = Outline::new(points, outline.height(), outline.keep())?.with_layers(outline.layers());
        }
        _ => {}
    }
    Ok(())
}

/// What the crowd was last told of one entity.
#[derive(Default)]
pub(crate) struct Applied {
    place: Option<GlobalTransform>,
    handle: Option<Handle>,
}

pub(crate) fn follow<P: Prop>(
    mut crowd: ResMut<ThrongCrowd>,
    mut known: Local<BTreeMap<Entity, Applied>>,
    props: Query<(Entity, Ref<P>)>,
    transforms: TransformHelper,
    mut refusals: MessageWriter<Refusal>,
) {
    for (_, gone) in known.extract_if(.., |&entity, _| !props.contains(entity)) {
        gone.handle.into_iter().for_each(|handle| handle.remove(&mut crowd));
    }
    for (entity, prop) in &props {
        // `GlobalTransform` is a frame old in the fixed schedule.
        let place = transforms.compute_global_transform(entity).ok();
        let applied = known.entry(entity).or_default();
        let drifted = prop.drifts() && applied.handle.is_some();
        if !prop.is_changed() && !drifted && applied.place == place {
            continue;
        }
        applied.place = place;
        let result = place
            .ok_or(ThrongError::MissingTransform)
            .and_then(|place| prop.apply(&mut crowd, &place, applied.handle));
        if let Some(new) = report(&mut refusals, entity, result)
            && let Some(old) = applied.handle.replace(new)
            && old != new
        {
            old.remove(&mut crowd);
        }
    }
}
