//! Levels from Bevy's meshes.

use std::collections::BTreeMap;
use std::fmt::Display;

use bevy_asset::{AssetEvent, AssetId, Assets};
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_mesh::{Indices, Mesh, Mesh3d};
use bevy_transform::components::{GlobalTransform, Transform};
use throng::Level;
use throng::nav::NavMeshBuildSource;

use crate::messages::report;
use crate::parts::Hierarchy;
use crate::{NavMeshSurface, Refusal, ThrongError};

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
struct PlacedSource {
    entity: Entity,
    mesh: AssetId<Mesh>,
    place: Option<GlobalTransform>,
    area: u8,
}

/// The sources of one surface that has its own, or those that all others share.
#[derive(Default)]
pub(crate) struct Group {
    /// What `level` was made from; `None` while it is out of date.
    placed: Option<Vec<PlacedSource>>,
    pub level: Level,
    /// No two levels with sources have the same.
    pub version: u64,
    pub is_loading: bool,
}

/// Keeps levels in step with the world's sources.
#[derive(SystemParam)]
pub(crate) struct Sources<'w, 's> {
    sources: Query<'w, 's, (Entity, &'static NavMeshSource, &'static Mesh3d)>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    mesh_events: Option<Res<'w, Messages<AssetEvent<Mesh>>>>,
    cursor: Local<'s, MessageCursor<AssetEvent<Mesh>>>,
    groups: Local<'s, BTreeMap<Option<Entity>, Group>>,
    last_version: Local<'s, u64>,
}

impl Sources<'_, '_> {
    pub fn of(&self, owner: Option<Entity>) -> Option<&Group> {
        self.groups.get(&owner)
    }

    pub fn refresh(&mut self, hierarchy: &Hierarchy, refusals: &mut MessageWriter<Refusal>) {
        let mut now = BTreeMap::<_, Vec<_>>::new();
        for (entity, source, mesh) in &self.sources {
            let (owner, place) = hierarchy.locate(entity, NavMeshSurface::has_own_sources);
            now.entry(owner).or_default().push(PlacedSource {
                entity,
                mesh: mesh.id(),
                place,
                area: source.area,
            });
        }
        self.groups.retain(|owner, _| now.contains_key(owner));
        if let Some(events) = &self.mesh_events {
            for event in self.cursor.read(events) {
                for group in self.groups.values_mut() {
                    group.placed.take_if(|placed| placed.iter().any(|source| event.is_modified(source.mesh)));
                }
            }
        }
        for (owner, mut placed) in now {
            placed.sort_by_key(|source| source.entity);
            let group = self.groups.entry(owner).or_default();
            group.is_loading = false;
            if group.placed.as_ref() == Some(&placed) {
                continue;
            }
            let meshes: Option<Vec<_>> =
                placed.iter().map(|source| self.meshes.as_ref()?.get(source.mesh)).collect();
            let Some(meshes) = meshes else {
                group.is_loading = true;
                continue;
            };
            let sources = placed.iter().zip(meshes);
            group.level.sources = sources
                .filter_map(|(source, mesh)| report(refusals, source.entity, source.triangles(mesh)))
                .collect();
            *self.last_version += 1;
            (group.placed, group.version) = (Some(placed), *self.last_version);
        }
    }
}

impl PlacedSource {
    fn triangles(&self, mesh: &Mesh) -> Result<NavMeshBuildSource, ThrongError> {
        let place = self.place.ok_or(ThrongError::MissingTransform)?;
        let unreadable = |error: &dyn Display| ThrongError::UnreadableMesh(error.to_string());
        // Bevy reads triangles only by their indices.
        let indexed = mesh.try_indices_option().map_err(|error| unreadable(&error))?.is_none().then(|| {
            mesh.clone().with_inserted_indices(Indices::U32((0..mesh.count_vertices() as u32).collect()))
        });
        let triangles = indexed.as_ref().unwrap_or(mesh).triangles().map_err(|error| unreadable(&error))?;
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
