//! Links and obstacles, which move with their entities.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use throng::nav::Carver;
use throng::{CarverId, Crowd, LinkId, Obstacle, ObstacleId, ObstacleShape, Outline, SurfaceId};

use crate::messages::report;
use crate::parts::Hierarchy;
use crate::space::{place_point, place_pose};
use crate::surface::SurfaceEntities;
use crate::{Refusal, ThrongCrowd, ThrongError};

/// A jump, ladder or door. Its ends are in the space of its entity.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct NavMeshLink(pub throng::NavMeshLink);

/// Puts ends of its entity's [`NavMeshLink`] on platforms. Such an end is given in the space of its platform's entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gangway {
    /// The entity of the platform that the link starts on.
    pub from: Option<Entity>,
    /// The one that it ends on.
    pub to: Option<Entity>,
}

impl Gangway {
    /// For a link that ends on `platform`.
    pub fn onto(platform: Entity) -> Self {
        Self { from: None, to: Some(platform) }
    }

    /// For a link from one platform to another.
    pub fn between(from: Entity, to: Entity) -> Self {
        Self { from: Some(from), to: Some(to) }
    }
}

/// A transform in the space of a platform, or else of the world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    transform: GlobalTransform,
    platform: Option<SurfaceId>,
}

/// Why there is no [`Place`].
#[derive(Clone, Copy, PartialEq)]
enum Missing {
    Transform,
    Platform(Entity),
    /// Its platform is still loading, or has had a refusal of its own.
    Bake,
}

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
    pub fn remove(self, crowd: &mut Crowd) {
        match self {
            Self::Link(id) => _ = crowd.nav_mesh_mut().remove_link(id),
            Self::Obstacle(id) => _ = crowd.remove_obstacle(id),
            Self::Carver(id) => _ = crowd.nav_mesh_mut().remove_carver(id),
        }
    }
}

pub(crate) trait Prop: Component {
    /// Changes `old` if that is of the same kind, and adds a new one if not. Only a link uses the second place.
    fn apply(
        &self,
        crowd: &mut Crowd,
        places: [Place; 2],
        old: Option<Handle>,
    ) -> Result<Handle, ThrongError>;

    /// Whether it is given in the space of a platform that it is a part of.
    fn stays_aboard(&self) -> bool {
        true
    }

    /// The platforms of its two places, if a gangway names them.
    fn platforms(_: Option<&Gangway>) -> [Option<Entity>; 2] {
        [None; 2]
    }

    /// Whether a step moves it away from its entity.
    fn drifts(&self) -> bool {
        false
    }
}

impl Prop for NavMeshLink {
    fn platforms(gangway: Option<&Gangway>) -> [Option<Entity>; 2] {
        gangway.map_or([None; 2], |gangway| [gangway.from, gangway.to])
    }

    fn apply(
        &self,
        crowd: &mut Crowd,
        [from, to]: [Place; 2],
        old: Option<Handle>,
    ) -> Result<Handle, ThrongError> {
        let mut link = self.0.clone();
        for (end, platform, place) in
            [(&mut link.from, &mut link.from_platform, from), (&mut link.to, &mut link.to_platform, to)]
        {
            // An end that names its platform itself is in that one's space already.
            if platform.is_none() {
                (*end, *platform) = (place_point(&place.transform, *end), place.platform);
            }
        }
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
        [Place { transform: ref place, platform }, _]: [Place; 2],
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
                (carver.volume, carver.platform) =
                    (carver.volume.with_pose(pose), carver.platform.or(platform));
                Ok(Handle::Carver(match old {
                    Some(Handle::Carver(id)) => crowd.nav_mesh_mut().set_carver(id, carver).map(|()| id)?,
                    _ => crowd.nav_mesh_mut().add_carver(carver)?,
                }))
            }
        }
    }

    fn stays_aboard(&self) -> bool {
        matches!(self, Self::Carve(_))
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
    places: Option<Result<[Place; 2], Missing>>,
    handle: Option<Handle>,
}

/// The entities that have one kind of component.
#[derive(Resource)]
pub(crate) struct Props<P: Prop>(BTreeMap<Entity, Applied>, PhantomData<P>);

impl<P: Prop> Default for Props<P> {
    fn default() -> Self {
        Self(BTreeMap::new(), PhantomData)
    }
}

impl<P: Prop> Props<P> {
    pub fn handles(&self) -> impl Iterator<Item = (Entity, Handle)> {
        self.0.iter().filter_map(|(&entity, applied)| Some((entity, applied.handle?)))
    }

    /// The next step gives it what the entity says, or removes it.
    pub fn adopt(&mut self, entity: Entity, handle: Handle) {
        self.0.insert(entity, Applied { places: None, handle: Some(handle) });
    }
}

pub(crate) fn follow<P: Prop>(
    mut crowd: ResMut<ThrongCrowd>,
    mut known: ResMut<Props<P>>,
    props: Query<(Entity, Ref<P>, Option<&Gangway>)>,
    hierarchy: Hierarchy,
    surfaces: Res<SurfaceEntities>,
    mut refusals: MessageWriter<Refusal>,
) {
    let known = &mut known.0;
    for (_, gone) in known.extract_if(.., |&entity, _| !props.contains(entity)) {
        gone.handle.into_iter().for_each(|handle| handle.remove(&mut crowd));
    }
    for (entity, prop, gangway) in &props {
        let [from, to] = P::platforms(gangway).map(|named| {
            let stays_aboard = prop.stays_aboard();
            let (owner, transform) =
                hierarchy.locate(named.unwrap_or(entity), |own| stays_aboard && own.is_platform);
            if let Some(named) = named.filter(|&named| owner != Some(named)) {
                return Err(Missing::Platform(named));
            }
            let platform = owner.map(|owner| surfaces.id_of(owner).ok_or(Missing::Bake)).transpose()?;
            Ok(Place { transform: transform.ok_or(Missing::Transform)?, platform })
        });
        let (places, applied) = (from.and_then(|from| Ok([from, to?])), known.entry(entity).or_default());
        let drifted = prop.drifts() && applied.handle.is_some();
        if applied.places.replace(places) == Some(places) && !prop.is_changed() && !drifted {
            continue;
        }
        let result = match places {
            Ok(places) => prop.apply(&mut crowd, places, applied.handle),
            Err(Missing::Transform) => Err(ThrongError::MissingTransform),
            Err(Missing::Platform(named)) => Err(ThrongError::NotAPlatform(named)),
            Err(Missing::Bake) => continue,
        };
        if let Some(new) = report(&mut refusals, entity, result)
            && let Some(old) = applied.handle.replace(new)
            && old != new
        {
            old.remove(&mut crowd);
        }
    }
}
