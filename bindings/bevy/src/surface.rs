//! Surfaces, which are baked from sources and move with their entities.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use throng::nav::{self, BakeTask, Baker, Pose};
use throng::{BakeError, Level, NavMesh, NavMeshBuildSettings, NavMeshData, SurfaceId};

use crate::messages::report;
use crate::parts::Hierarchy;
use crate::sources::Sources;
use crate::space::place_pose;
use crate::{BakeWarning, Refusal, ThrongCrowd, ThrongError};

/// Bakes every [`NavMeshSource`](crate::NavMeshSource), with its entity's Y as up, once their meshes have loaded. After a
/// change, the tiles that differ are baked again: for what moves often, use an obstacle.
///
/// A platform or a joined surface bakes only the sources on its own entity and its descendants, which other surfaces
/// leave out. Moving it bakes nothing.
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
    /// Whether it carries those on it when it moves, and the links and carvers among its descendants; false.
    pub is_platform: bool,
    /// Whether it is walkable across the edges that it shares with others that have this set; false.
    pub join: bool,
    /// The widest crack that joining closes, in metres; 0.05.
    pub join_margin: f32,
    /// Whether it is baked while frames go on with the mesh that it had; false. The step in which the new one arrives then
    /// depends on the machine, so runs no longer replay.
    pub bakes_in_background: bool,
}

impl NavMeshSurface {
    /// An enabled surface on the first route layer.
    pub fn new(settings: NavMeshBuildSettings) -> Self {
        let join_margin = nav::NavMeshSurface::DEFAULT_JOIN_MARGIN;
        Self {
            settings,
            route_layers: 1,
            enabled: true,
            is_platform: false,
            join: false,
            join_margin,
            bakes_in_background: false,
        }
    }

    /// Sets [`is_platform`](Self::is_platform).
    #[must_use]
    pub fn with_platform(self, is_platform: bool) -> Self {
        Self { is_platform, ..self }
    }

    /// Sets [`join`](Self::join).
    #[must_use]
    pub fn with_join(self, join: bool) -> Self {
        Self { join, ..self }
    }

    /// Sets [`bakes_in_background`](Self::bakes_in_background).
    #[must_use]
    pub fn with_background_bake(self, bakes_in_background: bool) -> Self {
        Self { bakes_in_background, ..self }
    }

    pub(crate) fn has_own_sources(&self) -> bool {
        self.is_platform || self.join
    }
}

impl Default for NavMeshSurface {
    fn default() -> Self {
        Self::new(NavMeshBuildSettings::default())
    }
}

#[derive(Default)]
struct Baked {
    /// What it was last told, with the version of its level.
    inputs: Option<(NavMeshSurface, Option<GlobalTransform>, u64)>,
    /// What the last bake was given, whether or not it has succeeded.
    tried: Option<(u64, NavMeshBuildSettings, Pose)>,
    data: Option<NavMeshData>,
    id: Option<SurfaceId>,
    /// Of its last bake.
    warnings: Vec<String>,
    task: Option<BakeTask>,
}

/// From the entities of surfaces to what they have become in the crowd.
#[derive(Resource, Default)]
pub struct SurfaceEntities(BTreeMap<Entity, Baked>);

impl SurfaceEntities {
    /// Whether one is being baked [in the background](NavMeshSurface::bakes_in_background).
    pub fn is_baking(&self) -> bool {
        self.0.values().any(|baked| baked.task.is_some())
    }

    pub(crate) fn handles(&self) -> impl Iterator<Item = (Entity, SurfaceId)> {
        self.0.iter().filter_map(|(&entity, baked)| Some((entity, baked.id?)))
    }

    pub(crate) fn adopt(&mut self, entity: Entity, id: SurfaceId) {
        self.0.entry(entity).and_modify(|baked| (baked.id, baked.inputs) = (Some(id), None));
    }

    /// The surface's handle, once it has been baked.
    pub fn id_of(&self, entity: Entity) -> Option<SurfaceId> {
        self.0.get(&entity)?.id
    }
}

pub(crate) fn bake(
    mut crowd: ResMut<ThrongCrowd>,
    mut known: ResMut<SurfaceEntities>,
    surfaces: Query<(Entity, &NavMeshSurface)>,
    mut sources: Sources,
    hierarchy: Hierarchy,
    mut refusals: MessageWriter<Refusal>,
    mut warnings: MessageWriter<BakeWarning>,
) {
    let (mesh, empty) = (crowd.nav_mesh_mut(), Level::new());
    for (_, gone) in known.0.extract_if(.., |&entity, _| !surfaces.contains(entity)) {
        if let Some(id) = gone.id {
            // The game may have removed it from the crowd itself.
            mesh.remove_surface(id).ok();
        }
    }
    sources.refresh(&hierarchy, &mut refusals);
    for (entity, surface) in &surfaces {
        let group = sources.of(surface.has_own_sources().then_some(entity));
        // One that has its own goes on moving with the level that it had.
        if group.is_some_and(|group| group.is_loading) && !surface.has_own_sources() {
            continue;
        }
        let (level, version) = group.map_or((&empty, 0), |group| (&group.level, group.version));
        let place = hierarchy.in_world(entity);
        let (baked, inputs) = (known.0.entry(entity).or_default(), Some((surface.clone(), place, version)));
        if baked.inputs != inputs || baked.task.as_ref().is_some_and(BakeTask::is_done) {
            baked.inputs = inputs;
            let told = baked.warnings.clone();
            report(&mut refusals, entity, baked.update(mesh, (level, version), surface, place));
            for text in baked.warnings.iter().filter(|text| !told.contains(text)) {
                warnings.write(BakeWarning { entity, text: text.clone() });
            }
        }
    }
}

impl Baked {
    fn take(
        &mut self,
        baked: Option<Result<(NavMeshData, Vec<String>), BakeError>>,
    ) -> Result<(), ThrongError> {
        if let Some((data, warnings)) = baked.transpose()? {
            (self.data, self.warnings) = (Some(data), warnings);
        }
        Ok(())
    }

    fn update(
        &mut self,
        mesh: &mut NavMesh,
        (level, version): (&Level, u64),
        surface: &NavMeshSurface,
        place: Option<GlobalTransform>,
    ) -> Result<(), ThrongError> {
        self.id = self.id.filter(|&id| mesh.surface(id).is_some());
        if level.sources.is_empty() {
            (self.warnings, self.task, self.tried, self.data) = Default::default();
            return Ok(self.id.take().map_or(Ok(()), |id| mesh.remove_surface(id).map(drop))?);
        }
        let pose = place_pose(&place.ok_or(ThrongError::MissingTransform)?, Pose::IDENTITY);
        let baked_at = if surface.has_own_sources() { Pose::IDENTITY } else { pose };
        let settings = surface.settings.clone().with_joinable(surface.settings.joinable || surface.join);
        let (wanted, waits) = (Some((version, settings.clone(), baked_at)), !surface.bakes_in_background);
        let mut baked = self.task.take_if(|task| waits || task.is_done()).map(BakeTask::finish);
        if self.task.is_none() && self.tried != wanted {
            // What has just failed is out of date.
            self.take(baked.take()).ok();
            self.tried = wanted;
            if waits {
                let baker =
                    self.data.iter().fold(Baker::new(level, &settings).with_pose(baked_at), Baker::reusing);
                baked = Some(baker.bake().map(|data| (data, baker.warnings())));
            } else {
                self.task = Some(BakeTask::start(level.clone(), settings, baked_at, self.data.clone()));
            }
        }
        let result = self.take(baked);
        // A lift goes on running with the deck that it had. Other ground stays where it was baked.
        let is_placed = |data: &NavMeshData| surface.has_own_sources() || data.pose() == pose;
        let Some(data) = self.data.clone().filter(is_placed) else { return result };
        let placed = nav::NavMeshSurface::from(data)
            .with_pose(pose)
            .with_route_layers(surface.route_layers)
            .with_enabled(surface.enabled)
            .with_platform(surface.is_platform)
            .with_join(surface.join)
            .with_join_margin(surface.join_margin);
        match self.id {
            Some(id) => mesh.set_surface(id, placed)?,
            None => self.id = Some(mesh.add_surface(placed)?),
        }
        result
    }
}
