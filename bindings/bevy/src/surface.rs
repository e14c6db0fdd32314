//! Baking from Bevy's meshes.

use std::collections::BTreeMap;

use bevy_asset::{AssetEvent, AssetId, Assets};
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::helper::TransformHelper;
use throng::nav::{self, Baker, NavMeshBuildSource, Pose};
use throng::{Level, NavMesh, NavMeshBuildSettings, SurfaceId};

use crate::messages::report;
use crate::space::place_pose;
use crate::{BakeWarning, Refusal, ThrongCrowd, ThrongError};

/// Bakes every [`NavMeshSource`], with its entity's Y as up, once their meshes have loaded. After a change,
/// the tiles that differ are baked again within the step: for what moves often, use an obstacle.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavMeshSurface {
    /// The agent type and the resolution.
    pub settings: NavMeshBuildSettings,
    /// A filter uses the surface if it shares one of these bits; 1.
    pub route_layers: u32,
    /// Whether agents and queries see it; true.
    pub enabled: bool,
}

impl NavMeshSurface {
    /// An enabled surface on the first route layer.
    pub fn new(settings: NavMeshBuildSettings) -> Self {
        Self { settings, route_layers: 1, enabled: true }
    }
}

impl Default for NavMeshSurface {
    fn default() -> Self {
        Self::new(NavMeshBuildSettings::default())
    }
}

/// Has surfaces bake this entity's `Mesh3d`, which must stay in the main world.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavMeshSource {
    /// The [area](throng::nav::area) of the ground on top of it; walkable.
    pub area: u8,
}

impl NavMeshSource {
    /// A source of this [area](throng::nav::area).
    pub fn new(area: u8) -> Self {
        Self { area }
    }
}

#[derive(PartialEq)]
pub(crate) struct PlacedSource {
    entity: Entity,
    mesh: AssetId<Mesh>,
    place: Option<GlobalTransform>,
    area: u8,
}

/// Keeps a level in step with the world's sources.
#[derive(SystemParam)]
pub(crate) struct Sources<'w, 's> {
    sources: Query<'w, 's, (Entity, &'static NavMeshSource, &'static Mesh3d)>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    mesh_events: Option<Res<'w, Messages<AssetEvent<Mesh>>>>,
    cursor: Local<'s, MessageCursor<AssetEvent<Mesh>>>,
    /// What `level` was made from; `None` while it is out of date.
    placed: Local<'s, Option<Vec<PlacedSource>>>,
    level: Local<'s, Level>,
}

impl Sources<'_, '_> {
    /// Whether the level has changed, or `None` while a mesh is loading.
    fn refresh(
        &mut self,
        transforms: &TransformHelper,
        refusals: &mut MessageWriter<Refusal>,
    ) -> Option<bool> {
        let mut placed: Vec<_> = self
            .sources
            .iter()
            .map(|(entity, source, mesh)| PlacedSource {
                entity,
                mesh: mesh.id(),
                place: transforms.compute_global_transform(entity).ok(),
                area: source.area,
            })
            .collect();
        placed.sort_by_key(|source| source.entity);
        if let Some(events) = &self.mesh_events {
            for event in self.cursor.read(events) {
                if placed.iter().any(|source| event.is_modified(source.mesh)) {
                    *self.placed = None;
                }
            }
        }
        if self.placed.as_ref() == Some(&placed) {
            return Some(false);
        }
        let meshes: Vec<_> =
            placed.iter().map(|source| self.meshes.as_ref()?.get(source.mesh)).collect::<Option<_>>()?;
        let sources = placed
            .iter()
            .zip(meshes)
            .filter_map(|(source, mesh)| report(refusals, source.entity, source.triangles(mesh)));
        self.level.sources = sources.collect();
        *self.placed = Some(placed);
        Some(true)
    }
}

impl PlacedSource {
    fn triangles(&self, mesh: &Mesh) -> Result<NavMeshBuildSource, ThrongError> {
        let place = self.place.ok_or(ThrongError::MissingTransform)?;
        let triangles = mesh.triangles().map_err(|error| ThrongError::UnreadableMesh(error.to_string()))?;
        let vertices: Vec<_> = triangles
            .flat_map(|triangle| triangle.vertices)
            .map(|vertex| place.transform_point(vertex).to_array())
            .collect();
        // A mirror would turn floors into ceilings.
        let winding = if place.affine().matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        let indices = (0..vertices.len() as u32).step_by(3).map(|first| winding.map(|corner| first + corner));
        Ok(NavMeshBuildSource::mesh(vertices, indices).with_area(self.area))
    }
}

/// What one surface was last baked from.
#[derive(Default)]
pub(crate) struct Baked {
    inputs: Option<(NavMeshSurface, Option<GlobalTransform>)>,
    id: Option<SurfaceId>,
    warnings: Vec<String>,
}

pub(crate) fn bake(
    mut crowd: ResMut<ThrongCrowd>,
    mut known: Local<BTreeMap<Entity, Baked>>,
    surfaces: Query<(Entity, &NavMeshSurface)>,
    mut sources: Sources,
    transforms: TransformHelper,
    mut refusals: MessageWriter<Refusal>,
    mut warnings: MessageWriter<BakeWarning>,
) {
    let mesh = crowd.nav_mesh_mut();
    for (_, gone) in known.extract_if(.., |&entity, _| !surfaces.contains(entity)) {
        if let Some(id) = gone.id {
            // The game may have removed it from the crowd itself.
            mesh.remove_surface(id).ok();
        }
    }
    let Some(level_changed) = sources.refresh(&transforms, &mut refusals) else { return };
    for (entity, surface) in &surfaces {
        let place = transforms.compute_global_transform(entity).ok();
        let (baked, inputs) = (known.entry(entity).or_default(), Some((surface.clone(), place)));
        if level_changed || baked.inputs != inputs {
            baked.inputs = inputs;
            let result = bake_one(mesh, &sources.level, surface, place, baked.id);
            let Some((id, found)) = report(&mut refusals, entity, result) else { continue };
            for text in found.iter().filter(|text| !baked.warnings.contains(text)) {
                warnings.write(BakeWarning { entity, text: text.clone() });
            }
            (baked.id, baked.warnings) = (id, found);
        }
    }
}

/// The surface, unless there are no sources, and the warnings of its bake.
fn bake_one(
    mesh: &mut NavMesh,
    level: &Level,
    surface: &NavMeshSurface,
    place: Option<GlobalTransform>,
    id: Option<SurfaceId>,
) -> Result<(Option<SurfaceId>, Vec<String>), ThrongError> {
    let previous = id.and_then(|id| Some((id, mesh.surface(id)?.data.clone())));
    if level.sources.is_empty() {
        previous.map(|(id, _)| mesh.remove_surface(id)).transpose()?;
        return Ok((None, Vec::new()));
    }
    let pose = place_pose(&place.ok_or(ThrongError::MissingTransform)?, Pose::IDENTITY);
    let mut baker = Baker::new(level, &surface.settings).with_pose(pose);
    if let Some((_, data)) = &previous {
        baker = baker.reusing(data);
    }
    let baked = nav::NavMeshSurface::from(baker.bake()?)
        .with_route_layers(surface.route_layers)
        .with_enabled(surface.enabled);
    let id = match previous {
        Some((id, _)) => mesh.set_surface(id, baked).map(|()| id)?,
        None => mesh.add_surface(baked)?,
    };
    Ok((Some(id), baker.warnings()))
}
