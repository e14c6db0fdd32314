//! Bakes surfaces from the world's geometry and modifiers, and moves them.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::{Entity, World};
use throng_nav::{self as nav, Baker, NavMesh, NavMeshData, Pose, SurfaceId};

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
    /// Whether its data were made from that recipe.
    is_fresh: bool,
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
            entry.handle.is_fresh &= !is_new;
            if is_new || changed.has(entry.entity) {
                problems.note(entry.entity, bake_and_place(entry, mesh));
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
) -> Result<(), ComponentError> {
    let Entry { component, pose, handle, .. } = entry;
    let id = handle.id.filter(|&id| mesh.surface(id).is_some());
    let previous = id.and_then(|id| mesh.surface(id)).map(|surface| surface.data.clone());
    let settings = component.settings.clone().with_joinable(component.settings.joinable || component.join);
    let baked_at = if component.has_own_geometry() { Pose::IDENTITY } else { *pose };
    let bake = |previous: Option<&NavMeshData>| {
        let level = handle.recipe.level();
        previous.into_iter().fold(Baker::new(&level, &settings).with_pose(baked_at), Baker::reusing).bake()
    };
    let (data, result) = match previous {
        Some(data) if handle.is_fresh && (data.settings(), data.pose()) == (&settings, baked_at) => {
            (data, Ok(()))
        }
        previous => match (bake(previous.as_ref()), previous) {
            (Ok(data), _) => (data, Ok(())),
            // A lift goes on running with the deck that it had.
            (Err(error), Some(data)) if component.has_own_geometry() => (data, Err(error.into())),
            (Err(error), _) => return Err(error.into()),
        },
    };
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
    handle.is_fresh = result.is_ok();
    result
}
