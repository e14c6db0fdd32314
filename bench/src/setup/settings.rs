//! From a scene's keys to the library's settings.

use anyhow::{Context, Result, ensure};
use throng::nav::area;
use throng::{AgentSettings, AvoidanceLayers, Movement, Preset};

use crate::random::Random;
use crate::scene::{self, AgentKeys, MovementName, PresetName, Scene, Spread};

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

type Setter = fn(&mut AgentSettings, f32);

/// The settings that are drawn for each agent of a group, each with a number that keys its draws.
#[derive(Clone, Default)]
pub struct Draws(Vec<(u64, Spread, Setter)>);

impl Draws {
    /// Whether its agents are all alike.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each setting has a sequence of its own, so that drawing one more leaves the others as they were.
    pub(super) fn settings(&self, typical: &AgentSettings, seed: u64, id: usize) -> AgentSettings {
        let mut settings = typical.clone();
        for &(key, spread, set) in &self.0 {
            set(&mut settings, spread.draw(&mut Random::keyed(&[seed, id as u64, u64::MAX, key])));
        }
        settings
    }
}

/// A group's typical settings, with the largest of its bodies, and how its agents differ from those.
pub fn agent_settings(keys: &AgentKeys, areas: &Areas) -> Result<(AgentSettings, Draws)> {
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
    let mut draws = Draws::default();
    macro_rules! draw {
        ($($key:ident),*) => {$(
            if let Some(drawn) = keys.$key {
                let (spread, set): (_, Setter) = (drawn.0, |settings, value| settings.$key = value as _);
                set(&mut settings, spread.typical());
                let key = crc32fast::hash(stringify!($key).as_bytes()).into();
                draws.0.extend((!spread.is_fixed()).then_some((key, spread, set)));
            }
        )*};
    }
    draw!(radius, height, speed, acceleration, angular_speed, stopping_distance);
    draw!(priority, neighbours, neighbour_range, time_horizon, turning_radius);
    take!(radius, height => |drawn| drawn.0.max);
    take!(auto_brake, immovable, avoidance, reroute_round_jams, vehicle => |value| value);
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
    for is_high in [false, true] {
        let mut extreme = settings.clone();
        draws
            .0
            .iter()
            .for_each(|(_, spread, set)| set(&mut extreme, if is_high { spread.max } else { spread.min }));
        extreme.validate()?;
    }
    Ok((settings, draws))
}
