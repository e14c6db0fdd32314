//! Follows the world's links and obstacles.

use glam::Vec3;
use hecs::{Entity, World};
use throng_avoidance::Outline;
use throng_nav::{CarverId, LinkId, NavMeshLink, Pose};

use super::components::NavMeshObstacle;
use super::mirror::{Entry, Mirror};
use super::problems::{ComponentError, Problems};
use super::space;
use crate::api::Crowd;
use crate::model::{CrowdError, Obstacle, ObstacleId, ObstacleShape};

#[derive(Clone, Copy)]
enum Placed {
    Avoided(ObstacleId),
    Carved(CarverId),
}

impl Placed {
    /// The game may have removed it from the crowd itself, which is no error.
    fn remove(self, crowd: &mut Crowd) {
        match self {
            Self::Avoided(id) => crowd.remove_obstacle(id).ok(),
            Self::Carved(id) => crowd.nav_mesh_mut().remove_carver(id).ok().map(drop),
        };
    }
}

#[derive(Default)]
pub(super) struct Props {
    links: Mirror<NavMeshLink, Option<LinkId>>,
    obstacles: Mirror<NavMeshObstacle, Option<Placed>>,
}

impl Props {
    pub fn link_of(&self, entity: Entity) -> Option<LinkId> {
        self.links.get(entity)?.handle
    }

    pub fn follow(&mut self, world: &mut World, crowd: &mut Crowd, dt: f32, problems: &mut Problems) {
        let mesh = crowd.nav_mesh_mut();
        for link in self.links.take_removed(world).into_iter().flatten() {
            mesh.remove_link(link).ok();
        }
        for entity in self.links.changed(world) {
            let Some(entry) = self.links.copy(world, entity) else { continue };
            let mut link = entry.component.clone();
            let ends = [(link.from, link.from_platform), (link.to, link.to_platform)];
            [link.from, link.to] = ends
                .map(|(end, platform)| platform.map_or_else(|| space::place_point(entry.pose, end), |_| end));
            let result = match entry.handle {
                Some(id) => mesh.set_link(id, link).map(|()| id),
                None => mesh.add_link(link),
            };
            entry.handle = problems.note(entity, result).or(entry.handle);
        }

        self.obstacles.take_removed(world).into_iter().flatten().for_each(|placed| placed.remove(crowd));
        let changed = self.obstacles.changed(world);
        for &entity in &changed {
            self.obstacles.copy(world, entity);
        }
        for entry in self.obstacles.entries_mut() {
            // A step moves an obstacle by its velocity, and here only the pose may.
            let drifts = entry.handle.is_some()
                && matches!(&entry.component, NavMeshObstacle::Avoid(obstacle) if obstacle.velocity != Vec3::ZERO);
            if drifts || changed.binary_search_by_key(&entry.entity.id(), |entity| entity.id()).is_ok() {
                problems.note(entry.entity, place(entry, crowd, dt));
            }
        }
    }
}

fn place(
    entry: &mut Entry<NavMeshObstacle, Option<Placed>>,
    crowd: &mut Crowd,
    dt: f32,
) -> Result<(), ComponentError> {
    let placed = match &entry.component {
        NavMeshObstacle::Avoid(obstacle) => {
            let obstacle = in_world(obstacle, entry.pose, dt)?;
            if let Some(Placed::Avoided(id)) = entry.handle {
                return Ok(crowd.set_obstacle(id, &obstacle)?);
            }
            Placed::Avoided(crowd.add_obstacle(&obstacle)?)
        }
        NavMeshObstacle::Carve(carver) => {
            let mut carver = carver.clone();
            carver.volume = space::place_volume(entry.pose, &carver.volume);
            if let Some(Placed::Carved(id)) = entry.handle {
                return Ok(crowd.nav_mesh_mut().set_carver(id, carver)?);
            }
            Placed::Carved(crowd.nav_mesh_mut().add_carver(carver)?)
        }
    };
    if let Some(other_kind) = entry.handle.replace(placed) {
        other_kind.remove(crowd);
    }
    Ok(())
}

/// The obstacle that a step of `dt` seconds brings to `pose`.
fn in_world(obstacle: &Obstacle, pose: Pose, dt: f32) -> Result<Obstacle, CrowdError> {
    let mut placed = obstacle.clone();
    match &mut placed.shape {
        ObstacleShape::Disc { center, .. } | ObstacleShape::Sphere { center, .. } => {
            *center = space::place_point(pose, *center) - obstacle.velocity * dt;
        }
        ObstacleShape::Outline(outline) => {
            let points: Vec<_> =
                outline.points().iter().map(|&point| space::place_point(pose, point)).collect();
            *outline = Outline::new(points, outline.height(), outline.keep())?.with_layers(outline.layers());
        }
    }
    Ok(placed)
}
