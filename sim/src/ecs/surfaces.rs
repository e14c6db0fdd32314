//! Bakes surfaces from the world's geometry and modifiers.

use hecs::{Entity, World};
use throng_nav::{self as nav, Baker, Level, NavMesh, SurfaceId};

use super::components::{Geometry, NavMeshModifier, NavMeshModifierVolume, NavMeshSurface};
use super::mirror::{Entry, Mirror};
use super::problems::{ComponentError, Problems};
use super::space;

#[derive(Default)]
pub(super) struct Surfaces {
    surfaces: Mirror<NavMeshSurface, Option<SurfaceId>>,
    geometry: Mirror<Geometry>,
    modifiers: Mirror<NavMeshModifier>,
    volumes: Mirror<NavMeshModifierVolume>,
}

impl Surfaces {
    pub fn id_of(&self, entity: Entity) -> Option<SurfaceId> {
        self.surfaces.get(entity)?.handle
    }

    pub fn follow(&mut self, world: &mut World, mesh: &mut NavMesh, problems: &mut Problems) {
        for surface in self.surfaces.take_removed(world).into_iter().flatten() {
            // The game may have removed it from the mesh itself.
            mesh.remove_surface(surface).ok();
        }
        let is_level_new =
            self.geometry.refresh(world) | self.modifiers.refresh(world) | self.volumes.refresh(world);
        let changed = self.surfaces.changed(world);
        if changed.is_empty() && !is_level_new {
            return;
        }
        for &entity in &changed {
            self.surfaces.copy(world, entity);
        }
        let level = self.level();
        for entry in
            self.surfaces.entries_mut().filter(|entry| is_level_new || changed.contains(&entry.entity))
        {
            problems.note(entry.entity, bake(entry, &level, mesh));
        }
    }

    fn level(&self) -> Level {
        let (mut level, tag) = (Level::new(), |entity: Entity| entity.to_bits().get());
        for Entry { entity, component, pose, .. } in self.geometry.entries() {
            for source in component.0.iter() {
                level.add_source(source.clone().with_transform(space::matrix(*pose)).with_tag(tag(*entity)));
            }
        }
        for Entry { entity, component, .. } in self.modifiers.entries() {
            let modifier = match component.area {
                Some(area) => nav::NavMeshModifier::set_area(tag(*entity), area),
                None => nav::NavMeshModifier::ignore(tag(*entity)),
            };
            level.add_modifier(match component.agent_types.clone() {
                Some(types) => modifier.with_agent_types(types),
                None => modifier,
            });
        }
        for Entry { component, pose, .. } in self.volumes.entries() {
            let volume = nav::NavMeshModifierVolume::set_area(
                space::place_volume(*pose, &component.volume),
                component.area,
            );
            level.add_volume(match component.agent_types.clone() {
                Some(types) => volume.with_agent_types(types),
                None => volume,
            });
        }
        level
    }
}

fn bake(
    entry: &mut Entry<NavMeshSurface, Option<SurfaceId>>,
    level: &Level,
    mesh: &mut NavMesh,
) -> Result<(), ComponentError> {
    let NavMeshSurface { settings, route_layers, enabled } = &entry.component;
    let previous = entry.handle.and_then(|id| Some((id, mesh.surface(id)?.data.clone())));
    let baker = Baker::new(level, settings).with_pose(entry.pose);
    let data = match &previous {
        Some((_, data)) => baker.reusing(data).bake()?,
        None => baker.bake()?,
    };
    let surface = nav::NavMeshSurface::from(data).with_route_layers(*route_layers).with_enabled(*enabled);
    match previous {
        Some((id, _)) => mesh.set_surface(id, surface)?,
        None => entry.handle = Some(mesh.add_surface(surface)?),
    }
    Ok(())
}
