//! Follows the world's links and obstacles.

use glam::Vec3;
use hecs::{Entity, World};
use throng_avoidance::Outline;
use throng_nav::{CarverId, LinkId, NavMesh, NavMeshLink, Pose};

use super::components::NavMeshObstacle;
use super::mirror::{Entry, Mirror};
use super::parts::{Gangway, Place};
use super::problems::{ComponentError, Problems};
use super::space;
use super::surfaces::Surfaces;
use crate::api::Crowd;
use crate::model::{CrowdError, Obstacle, ObstacleId, ObstacleShape};

#[derive(Clone, Copy)]
pub(super) enum Placed {
    Avoided(ObstacleId),
    Carved(CarverId),
}

impl Placed {
    /// The game may have removed it from the crowd itself, which is no error.
    pub fn remove(self, crowd: &mut Crowd) {
        match self {
            Self::Avoided(id) => crowd.remove_obstacle(id).ok(),
            Self::Carved(id) => crowd.nav_mesh_mut().remove_carver(id).ok().map(drop),
        };
    }
}

/// What a component became, and where it was last put. That is `None` while the surface that it names is missing.
struct Applied<H, P> {
    id: Option<H>,
    place: Option<P>,
}

impl<H, P> Default for Applied<H, P> {
    fn default() -> Self {
        Self { id: None, place: None }
    }
}

#[derive(Default)]
pub(super) struct Props {
    links: Mirror<NavMeshLink, Applied<LinkId, [Place; 2]>>,
    gangways: Mirror<Gangway>,
    obstacles: Mirror<NavMeshObstacle, Applied<Placed, Place>>,
}

impl Props {
    pub fn link_of(&self, entity: Entity) -> Option<LinkId> {
        self.links.get(entity)?.handle.id
    }

    pub fn links(&self) -> impl Iterator<Item = (Entity, LinkId)> {
        self.links.entries().filter_map(|known| Some((known.entity, known.handle.id?)))
    }

    pub fn obstacles(&self) -> impl Iterator<Item = (Entity, Placed)> {
        self.obstacles.entries().filter_map(|known| Some((known.entity, known.handle.id?)))
    }

    /// The next update gives the link what the entity says. False if that has no link.
    pub fn adopt_link(&mut self, world: &mut World, entity: Entity, id: LinkId) -> bool {
        self.links.copy(world, entity).map(|known| known.handle.id = Some(id)).is_some()
    }

    pub fn adopt_obstacle(&mut self, world: &mut World, entity: Entity, placed: Placed) -> bool {
        self.obstacles.copy(world, entity).map(|known| known.handle.id = Some(placed)).is_some()
    }

    pub fn follow(
        &mut self,
        world: &mut World,
        crowd: &mut Crowd,
        surfaces: &Surfaces,
        dt: f32,
        problems: &mut Problems,
    ) {
        self.follow_links(world, crowd.nav_mesh_mut(), surfaces, problems);
        self.follow_obstacles(world, crowd, surfaces, dt, problems);
    }

    fn follow_links(
        &mut self,
        world: &mut World,
        mesh: &mut NavMesh,
        surfaces: &Surfaces,
        problems: &mut Problems,
    ) {
        for link in self.links.take_removed(world).into_iter().filter_map(|applied| applied.id) {
            mesh.remove_link(link).ok();
        }
        self.gangways.refresh(world);
        let changed = self.links.copy_changed(world);
        for Entry { entity, component, pose, handle } in self.links.entries_mut() {
            let gangway = self.gangways.get(*entity).map(|gangway| gangway.component);
            let [from, to] =
                gangway.map_or([None; 2], |gangway| [gangway.from, gangway.to]).map(|platform| {
                    platform.map_or_else(
                        || surfaces.place(*entity, *pose, true),
                        |platform| surfaces.aboard(platform),
                    )
                });
            let ends = from.and_then(|from| Ok([from, to?]));
            if handle.place.as_ref() == ends.as_ref().ok() && !changed.has(*entity) {
                continue;
            }
            handle.place = problems.note(*entity, ends);
            let Some([from, to]) = handle.place else {
                handle.id.take().into_iter().for_each(|id| _ = mesh.remove_link(id));
                continue;
            };
            let mut link = component.clone();
            for (end, platform, place) in
                [(&mut link.from, &mut link.from_platform, from), (&mut link.to, &mut link.to_platform, to)]
            {
                // An end that names its platform itself is in that one's space already.
                if platform.is_none() {
                    (*end, *platform) = (space::place_point(place.pose, *end), place.platform);
                }
            }
            let result = match handle.id {
                Some(id) => mesh.set_link(id, link).map(|()| id),
                None => mesh.add_link(link),
            };
            handle.id = problems.note(*entity, result).or(handle.id);
        }
    }

    fn follow_obstacles(
        &mut self,
        world: &mut World,
        crowd: &mut Crowd,
        surfaces: &Surfaces,
        dt: f32,
        problems: &mut Problems,
    ) {
        let removed = self.obstacles.take_removed(world);
        removed.into_iter().filter_map(|applied| applied.id).for_each(|placed| placed.remove(crowd));
        let changed = self.obstacles.copy_changed(world);
        for Entry { entity, component, pose, handle } in self.obstacles.entries_mut() {
            // A step moves an obstacle by its velocity, and here only the pose may.
            let drifts = handle.id.is_some()
                && matches!(component, NavMeshObstacle::Avoid(obstacle) if obstacle.velocity != Vec3::ZERO);
            let place = surfaces.place(*entity, *pose, matches!(component, NavMeshObstacle::Carve(_)));
            if handle.place.as_ref() == place.as_ref().ok() && !drifts && !changed.has(*entity) {
                continue;
            }
            handle.place = problems.note(*entity, place);
            match handle.place {
                Some(place) => _ = problems.note(*entity, put(component, place, &mut handle.id, crowd, dt)),
                None => handle.id.take().into_iter().for_each(|placed| placed.remove(crowd)),
            }
        }
    }
}

fn put(
    component: &NavMeshObstacle,
    place: Place,
    handle: &mut Option<Placed>,
    crowd: &mut Crowd,
    dt: f32,
) -> Result<(), ComponentError> {
    let placed = match component {
        NavMeshObstacle::Avoid(obstacle) => {
            let obstacle = in_world(obstacle, place.pose, dt)?;
            if let Some(Placed::Avoided(id)) = *handle {
                return Ok(crowd.set_obstacle(id, &obstacle)?);
            }
            Placed::Avoided(crowd.add_obstacle(&obstacle)?)
        }
        NavMeshObstacle::Carve(carver) => {
            let mut carver = carver.clone();
            carver.volume = space::place_volume(place.pose, &carver.volume);
            carver.platform = carver.platform.or(place.platform);
            if let Some(Placed::Carved(id)) = *handle {
                return Ok(crowd.nav_mesh_mut().set_carver(id, carver)?);
            }
            Placed::Carved(crowd.nav_mesh_mut().add_carver(carver)?)
        }
    };
    if let Some(other_kind) = handle.replace(placed) {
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
