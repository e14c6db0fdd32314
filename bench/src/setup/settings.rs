//! From a scene's keys to the library's settings.

use anyhow::{Context, Result, ensure};
use throng::nav::area;
use throng::{AgentSettings, AvoidanceLayers, Movement, Preset};

use crate::scene::{self, AgentKeys, MovementName, PresetName, Scene};

/// The area of baked drops, unless a scene that bakes none has one of its own by this name.
const DROP: &str = "drop";

/// The names of the areas, by number.
pub struct Areas<'a>(Vec<&'a str>);

impl<'a> Areas<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self> {
        let mut names = vec!["walkable", "not_walkable", "jump"];
        for area in &scene.areas {
            let is_baked = area.name == DROP && scene.bake.drop_height.is_some();
            if !is_baked && !names.contains(&area.name.as_str()) {
                names.push(&area.name);
            }
        }
        ensure!(names.len() <= area::COUNT, "a mesh has {} areas, three of them built in", area::COUNT);
        Ok(Self(names))
    }

    pub fn number(&self, name: &str) -> Result<u8> {
        let number = self.0.iter().position(|&known| known == name);
        let number = number.or((name == DROP).then_some(area::DROP.into()));
        Ok(number.with_context(|| scene::unknown("area", name, &self.0))? as u8)
    }
}

pub fn agent_settings(keys: &AgentKeys, areas: &Areas) -> Result<AgentSettings> {
    let mut settings = AgentSettings::from_preset(match keys.preset {
        None | Some(PresetName::Default) => Preset::Default,
        Some(PresetName::Pedestrian) => Preset::Pedestrian,
        Some(PresetName::Orca) => Preset::Orca,
    });
    macro_rules! take {
        ($($key:ident),* => |$value:ident| $convert:expr) => {
            $(if let Some($value) = keys.$key { settings.$key = $convert; })*
        };
    }
    take!(radius, height, speed, acceleration, angular_speed => |number| number.0);
    take!(stopping_distance, neighbour_range, time_horizon, turning_radius => |number| number.0);
    take!(auto_brake, priority, immovable, neighbours, avoidance, reroute_round_jams, vehicle => |value| value);
    take!(avoidance_layers, avoidance_mask => |bits| AvoidanceLayers(bits));
    if keys.movement == Some(MovementName::Fly) {
        settings.movement = Movement::Fly;
    }
    let mut mask = settings.filter.area_mask();
    for name in keys.forbidden_areas.iter().flatten() {
        mask &= !(1 << areas.number(name)?);
    }
    let layers = keys.route_layers.unwrap_or(settings.filter.route_layers());
    settings.filter = settings.filter.with_area_mask(mask).with_route_layers(layers);
    // A turning circle is a vehicle's, so giving one is enough.
    settings.vehicle = keys.vehicle.unwrap_or(settings.turning_radius > 0.0);
    settings.validate()?;
    Ok(settings)
}
