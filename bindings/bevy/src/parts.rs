//! Which surface an entity belongs to, and where it is in that one's space.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::helper::TransformHelper;

use crate::NavMeshSurface;

type Node = (Option<&'static Transform>, Option<&'static ChildOf>, Option<&'static NavMeshSurface>);

/// It reads `Transform`s, as `GlobalTransform` is a frame old in the fixed schedule.
#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    nodes: Query<'w, 's, Node>,
    transforms: TransformHelper<'w, 's>,
}

impl Hierarchy<'_, '_> {
    /// `None` if a `Transform` is missing.
    pub fn in_world(&self, entity: Entity) -> Option<GlobalTransform> {
        self.transforms.compute_global_transform(entity).ok()
    }

    /// The nearest surface from `entity` up that `has_own_space`, and the entity's place there, which no move of that
    /// surface changes by a bit. Or else its place in the world.
    pub fn locate(
        &self,
        entity: Entity,
        has_own_space: impl Fn(&NavMeshSurface) -> bool,
    ) -> (Option<Entity>, Option<GlobalTransform>) {
        let mut place = Some(GlobalTransform::IDENTITY);
        for node in self.lineage(entity) {
            let Ok((transform, _, surface)) = self.nodes.get(node) else { break };
            if surface.is_some_and(&has_own_space) {
                return (Some(node), place.map(|place| self.scale_of(node) * place));
            }
            place = transform.zip(place).map(|(&own, place)| GlobalTransform::from(own) * place);
        }
        (None, self.in_world(entity))
    }

    /// A pose has no scale, so that goes into what lies on the surface.
    fn scale_of(&self, entity: Entity) -> GlobalTransform {
        let scales = self.lineage(entity).filter_map(|node| Some(self.nodes.get(node).ok()?.0?.scale));
        GlobalTransform::from_scale(scales.product::<Vec3>())
    }

    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&node| Some(self.nodes.get(node).ok()?.1?.parent()))
    }
}
