//! A copy of one kind of component, to find what the game has changed.

use hecs::{Component, Entity, World};
use throng_nav::Pose;

pub(super) struct Entry<C, H> {
    pub entity: Entity,
    pub component: C,
    pub pose: Pose,
    /// What the component became in the crowd.
    pub handle: H,
}

/// Indexed by entity id, so that nothing depends on the order in which hecs keeps its entities.
pub(super) struct Mirror<C, H = ()>(Vec<Option<Box<Entry<C, H>>>>);

impl<C, H> Default for Mirror<C, H> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<C: Component + Clone + PartialEq, H: Default> Mirror<C, H> {
    pub fn get(&self, entity: Entity) -> Option<&Entry<C, H>> {
        self.0.get(entity.id() as usize)?.as_deref().filter(|entry| entry.entity == entity)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut Entry<C, H>> {
        self.0.get_mut(entity.id() as usize)?.as_deref_mut().filter(|entry| entry.entity == entity)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry<C, H>> {
        self.0.iter().flatten().map(|entry| &**entry)
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry<C, H>> {
        self.0.iter_mut().flatten().map(|entry| &mut **entry)
    }

    /// Forgets the components that are gone, and returns their handles.
    pub fn take_removed(&mut self, world: &World) -> Vec<H> {
        let gone =
            self.0.iter_mut().filter_map(|slot| slot.take_if(|entry| !world.satisfies::<&C>(entry.entity)));
        gone.map(|entry| entry.handle).collect()
    }

    /// The entities whose component or pose is new or differs from the copy, by id.
    pub fn changed(&self, world: &mut World) -> Vec<Entity> {
        let differs = |&(entity, component, pose): &(Entity, &C, Option<&Pose>)| {
            let pose = pose.unwrap_or(&Pose::IDENTITY);
            self.get(entity).is_none_or(|entry| entry.component != *component || entry.pose != *pose)
        };
        let all = world.query_mut::<(Entity, &C, Option<&Pose>)>().into_iter();
        let mut changed: Vec<_> = all.filter(differs).map(|(entity, ..)| entity).collect();
        changed.sort_unstable_by_key(|entity| entity.id());
        changed
    }

    /// Copies an entity's component and pose, and keeps its handle.
    pub fn copy(&mut self, world: &mut World, entity: Entity) -> Option<&mut Entry<C, H>> {
        let (component, pose) = world.query_one_mut::<(&C, Option<&Pose>)>(entity).ok()?;
        let (component, pose) = (component.clone(), pose.copied().unwrap_or(Pose::IDENTITY));
        let index = entity.id() as usize;
        self.0.resize_with(self.0.len().max(index + 1), || None);
        let handle = self.0[index].take().map(|entry| entry.handle).unwrap_or_default();
        Some(self.0[index].insert(Box::new(Entry { entity, component, pose, handle })))
    }

    /// Copies all that have [changed](Self::changed).
    pub fn copy_changed(&mut self, world: &mut World) -> Changed {
        let changed = self.changed(world);
        for &entity in &changed {
            self.copy(world, entity);
        }
        Changed(changed)
    }

    /// Brings the whole copy up to date, and returns whether anything had changed.
    pub fn refresh(&mut self, world: &mut World) -> bool {
        !(self.take_removed(world).is_empty() & self.copy_changed(world).is_empty())
    }
}

/// In the order of their ids.
pub(super) struct Changed(Vec<Entity>);

impl Changed {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, entity: Entity) -> bool {
        self.0.binary_search_by_key(&entity.id(), |listed| listed.id()).is_ok()
    }
}
