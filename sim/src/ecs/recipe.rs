//! What one surface is baked from.

use hecs::Entity;
use throng_nav::{self as nav, Level, Pose};

use super::components::{Geometry, NavMeshModifier, NavMeshModifierVolume};
use super::space;

/// Each list is in the order of the entities' ids.
#[derive(Default, PartialEq)]
pub(super) struct Recipe {
    pub geometry: Vec<(Entity, Geometry, Pose, Option<NavMeshModifier>)>,
    pub volumes: Vec<(NavMeshModifierVolume, Pose)>,
}

impl Recipe {
    pub fn level(&self) -> Level {
        let mut level = Level::new();
        for (entity, geometry, pose, modifier) in &self.geometry {
            let tag = entity.to_bits().get();
            for source in geometry.0.iter() {
                level.add_source(source.clone().with_transform(space::matrix(*pose)).with_tag(tag));
            }
            let Some(NavMeshModifier { area, agent_types }) = modifier else { continue };
            let modifier = match *area {
                Some(area) => nav::NavMeshModifier::set_area(tag, area),
                None => nav::NavMeshModifier::ignore(tag),
            };
            level.add_modifier(match agent_types.clone() {
                Some(types) => modifier.with_agent_types(types),
                None => modifier,
            });
        }
        for (NavMeshModifierVolume { volume, area, agent_types }, pose) in &self.volumes {
            let volume = nav::NavMeshModifierVolume::set_area(space::place_volume(*pose, volume), *area);
            level.add_volume(match agent_types.clone() {
                Some(types) => volume.with_agent_types(types),
                None => volume,
            });
        }
        level
    }
}
