//! Bakes surfaces from the world's geometry and modifiers, and moves them.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::{Entity, World};
use throng_nav::{self as nav, BakeTask, Baker, NavMesh, NavMeshBuildSettings, NavMeshData, Pose, SurfaceId};

use super::components::{Geometry, NavMeshModifier, NavMeshModifierVolume, NavMeshSurface};
use super::mirror::{Entry, Mirror};
use super::parts::{PartOf, Place};
use super::problems::{ComponentError, Problems};
use super::recipe::Recipe;
use super::space;

#[derive(Default)]
struct Baked {
    id: Option<SurfaceId>,
    recipe: Arc<Recipe>,
    /// What the last bake was given, whether or not it has succeeded.
    tried: Option<(Arc<Recipe>, NavMeshBuildSettings, Pose)>,
    task: Option<BakeTask>,
    data: Option<NavMeshData>,
    /// A restore may have put it elsewhere.
    is_displaced: bool,
}

impl Baked {
    fn has_news(&self) -> bool {
        self.is_displaced || self.task.as_ref().is_some_and(BakeTask::is_done)
    }
}

#[derive(Default)]
pub(super) struct Surfaces {
    surfaces: Mirror<NavMeshSurface, Baked>,
    parts: Mirror<PartOf>,
    geometry: Mirror<Geometry>,
    modifiers: Mirror<NavMeshModifier>,
    volumes: Mirror<NavMeshModifierVolume>,
}

impl Surfaces {
    pub fn id_of(&self, entity: Entity) -> Option<SurfaceId> {
        self.surfaces.get(entity)?.handle.id
    }

    pub fn is_baking(&self) -> bool {
        self.surfaces.entries().any(|entry| entry.handle.task.is_some())
    }

    /// Waits for the bakes in the background.
    pub fn finish_baking(&mut self, mesh: &mut NavMesh, problems: &mut Problems) {
        for entry in self.surfaces.entries_mut().filter(|entry| entry.handle.task.is_some()) {
            problems.note(entry.entity, bake_and_place(entry, mesh, true));
        }
    }

    pub fn handles(&self) -> impl Iterator<Item = (Entity, SurfaceId)> {
        self.surfaces.entries().filter_map(|entry| Some((entry.entity, entry.handle.id?)))
    }

    pub fn adopt(&mut self, entity: Entity, id: SurfaceId) {
        self.surfaces
            .get_mut(entity)
            .into_iter()
            .for_each(|entry| (entry.handle.id, entry.handle.is_displaced) = (Some(id), true));
    }

    pub fn follow(&mut self, world: &mut World, mesh: &mut NavMesh, problems: &mut Problems) {
        let removed = self.surfaces.take_removed(world);
        for surface in removed.iter().filter_map(|baked| baked.id) {
            // The game may have removed it from the mesh itself.
            mesh.remove_surface(surface).ok();
        }
        let (changed, has_lost_parts) =
            (self.surfaces.copy_changed(world), !self.parts.take_removed(world).is_empty());
        let new_parts = self.parts.copy_changed(world);
        let is_level_new =
            self.geometry.refresh(world) | self.modifiers.refresh(world) | self.volumes.refresh(world);
        if changed.is_empty()
            && removed.is_empty()
            && new_parts.is_empty()
            && !has_lost_parts
            && !is_level_new
            && !self.surfaces.entries().any(|entry| entry.handle.has_news())
        {
            return;
        }
        for part in self.parts.entries().filter(|part| !removed.is_empty() || new_parts.has(part.entity)) {
            problems.note(part.entity, self.surface(part.component.0));
        }
        let recipes = self.recipes();
        for entry in self.surfaces.entries_mut() {
            let owner = entry.component.has_own_geometry().then_some(entry.entity);
            let recipe = recipes.get(&owner).cloned().unwrap_or_default();
            let is_new = recipe != entry.handle.recipe;
            entry.handle.recipe = recipe;
            if is_new || changed.has(entry.entity) || entry.handle.has_news() {
                problems.note(entry.entity, bake_and_place(entry, mesh, false));
            }
        }
    }

    fn surface(&self, entity: Entity) -> Result<&Entry<NavMeshSurface, Baked>, ComponentError> {
        self.surfaces.get(entity).ok_or(ComponentError::NotASurface(entity))
    }

    /// The space of a platform's entity.
    pub fn aboard(&self, entity: Entity) -> Result<Place, ComponentError> {
        let id = self.id_of(entity).ok_or(ComponentError::NotASurface(entity))?;
        Ok(Place { pose: Pose::IDENTITY, platform: Some(id) })
    }

    /// Where an entity with this pose is. With `stays_aboard`, a part of a platform is given in that one's space.
    pub fn place(&self, entity: Entity, pose: Pose, stays_aboard: bool) -> Result<Place, ComponentError> {
        Ok(match self.resolve(entity, pose, |surface| stays_aboard && surface.is_platform)? {
            (Some(platform), pose) => Place { pose, ..self.aboard(platform)? },
            (None, pose) => Place { pose, platform: None },
        })
    }

    /// The surface that an entity belongs to if that `has_own_space`, and its pose there. Or else its pose in the world.
    fn resolve(
        &self,
        entity: Entity,
        pose: Pose,
        has_own_space: impl Fn(&NavMeshSurface) -> bool,
    ) -> Result<(Option<Entity>, Pose), ComponentError> {
        if let Some(own) = self.surfaces.get(entity) {
            let is_own = has_own_space(&own.component);
            return Ok(if is_own { (Some(entity), Pose::IDENTITY) } else { (None, pose) });
        }
        let Some(part) = self.parts.get(entity) else { return Ok((None, pose)) };
        let whole = self.surface(part.component.0)?;
        Ok(match has_own_space(&whole.component) {
            true => (Some(whole.entity), pose),
            false => (None, space::place_pose(whole.pose, pose)),
        })
    }

    /// By the surface that has geometry of its own. The other surfaces share that of `None`.
    fn recipes(&self) -> BTreeMap<Option<Entity>, Arc<Recipe>> {
        let mut recipes = BTreeMap::<_, Recipe>::new();
        let resolve = |entity, pose| self.resolve(entity, pose, NavMeshSurface::has_own_geometry).ok();
        for &Entry { entity, ref component, pose, .. } in self.geometry.entries() {
            let Some((owner, pose)) = resolve(entity, pose) else { continue };
            let modifier = self.modifiers.get(entity).map(|modifier| modifier.component.clone());
            recipes.entry(owner).or_default().geometry.push((entity, component.clone(), pose, modifier));
        }
        for &Entry { entity, ref component, pose, .. } in self.volumes.entries() {
            let Some((owner, pose)) = resolve(entity, pose) else { continue };
            recipes.entry(owner).or_default().volumes.push((component.clone(), pose));
        }
        recipes.into_iter().map(|(owner, recipe)| (owner, Arc::new(recipe))).collect()
    }
}

fn bake_and_place(
    entry: &mut Entry<NavMeshSurface, Baked>,
    mesh: &mut NavMesh,
    must_wait: bool,
) -> Result<(), ComponentError> {
    let Entry { component, pose, handle, .. } = entry;
    let id = handle.id.filter(|&id| mesh.surface(id).is_some());
    let settings = component.settings.clone().with_joinable(component.settings.joinable || component.join);
    let baked_at = if component.has_own_geometry() { Pose::IDENTITY } else { *pose };
    let (wanted, waits) = (
        Some((handle.recipe.clone(), settings.clone(), baked_at)),
        must_wait || !component.bakes_in_background,
    );
    handle.is_displaced = false;
    let mut result = Ok(());
    if let Some(task) = handle.task.take_if(|task| waits || task.is_done()) {
        result = task.finish().map(|(data, _)| handle.data = Some(data));
    }
    if handle.task.is_none() && handle.tried != wanted {
        let level = handle.recipe.level();
        (handle.tried, result) = (wanted, Ok(()));
        if waits {
            let baker =
                handle.data.iter().fold(Baker::new(&level, &settings).with_pose(baked_at), Baker::reusing);
            let baked = baker.bake();
            drop(baker);
            result = baked.map(|data| handle.data = Some(data));
        } else {
            handle.task = Some(BakeTask::start(level, settings, baked_at, handle.data.clone()));
        }
    }
    // A lift goes on running with the deck that it had. Other ground stays where it was baked.
    let is_placed = |data: &NavMeshData| component.has_own_geometry() || data.pose() == *pose;
    let Some(data) = handle.data.clone().filter(is_placed) else { return Ok(result?) };
    let surface = nav::NavMeshSurface::from(data)
        .with_pose(*pose)
        .with_route_layers(component.route_layers)
        .with_enabled(component.enabled)
        .with_platform(component.is_platform)
        .with_join(component.join)
        .with_join_margin(component.join_margin);
    match id {
        Some(id) => mesh.set_surface(id, surface)?,
        None => handle.id = Some(mesh.add_surface(surface)?),
    }
    Ok(result?)
}
