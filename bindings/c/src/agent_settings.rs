//! What an agent is like.

use std::mem::MaybeUninit;

use throng::{AgentSettings, AvoidanceLayers, Body, Detail, Movement, NavMeshQueryFilter, Preset};

use crate::crowd::{order, read_agent};
use crate::error::{Outcome, ThrongResult, guard};
use crate::filter::{ThrongFilter, read_filter};
use crate::growable::{self, Growable};
use crate::memory::{give, null};
use crate::values::{ThrongAgentId, ThrongCrowd, choose, constant, narrow};

/// Keeps to one side, gives way in narrow places, arrives as a group and goes round jams.
pub const THRONG_PRESET_DEFAULT: u32 = 0;
/// The same, and slows down in a crowd as people do.
pub const THRONG_PRESET_PEDESTRIAN: u32 = 1;
/// Plain ORCA, which can deadlock.
pub const THRONG_PRESET_ORCA: u32 = 2;
/// On the mesh.
pub const THRONG_MOVEMENT_WALK: u32 = 0;
/// Straight to its destination at its own height.
pub const THRONG_MOVEMENT_FREE: u32 = 1;
/// Straight to its destination in three dimensions.
pub const THRONG_MOVEMENT_FLY: u32 = 2;
/// Each step moves the agent.
pub const THRONG_BODY_CROWD: u32 = 0;
/// The host moves it by its velocity and writes its position back.
pub const THRONG_BODY_HOST: u32 = 1;
/// It is steered on every step.
pub const THRONG_DETAIL_FULL: u32 = 0;
/// On one step in two.
pub const THRONG_DETAIL_HALF: u32 = 1;
/// On one in four.
pub const THRONG_DETAIL_QUARTER: u32 = 2;
/// On one in eight.
pub const THRONG_DETAIL_EIGHTH: u32 = 3;

const DETAILS: [(u32, Detail); 4] = [
    (THRONG_DETAIL_FULL, Detail::Full),
    (THRONG_DETAIL_HALF, Detail::Half),
    (THRONG_DETAIL_QUARTER, Detail::Quarter),
    (THRONG_DETAIL_EIGHTH, Detail::Eighth),
];
const PRESETS: [(u32, Preset); 3] = [
    (THRONG_PRESET_DEFAULT, Preset::Default),
    (THRONG_PRESET_PEDESTRIAN, Preset::Pedestrian),
    (THRONG_PRESET_ORCA, Preset::Orca),
];
const MOVEMENTS: [(u32, Movement); 3] = [
    (THRONG_MOVEMENT_WALK, Movement::Walk),
    (THRONG_MOVEMENT_FREE, Movement::Free),
    (THRONG_MOVEMENT_FLY, Movement::Fly),
];
const BODIES: [(u32, Body); 2] = [(THRONG_BODY_CROWD, Body::Crowd), (THRONG_BODY_HOST, Body::Host)];

/// What an agent is like. All but `movement` can change while it walks.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAgentSettings {
    /// `sizeof` this struct.
    pub size: u32,
    /// Metres; 0.5.
    pub radius: f32,
    /// Metres; 2.
    pub height: f32,
    /// How far its position is above the mesh, in metres; 0.
    pub base_offset: f32,
    /// The top speed, in metres per second; 3.5.
    pub speed: f32,
    /// Metres per second squared; 8. With 0 there is no limit.
    pub acceleration: f32,
    /// Degrees per second; 120. With 0, turning is left to the host.
    pub angular_speed: f32,
    /// It arrives this many metres before the end of its route; 0.
    pub stopping_distance: f32,
    /// Whether it slows down before it arrives; 1.
    pub auto_brake: u32,
    /// Whether it searches again when the mesh changes under its route; 1.
    pub auto_repath: u32,
    /// Whether the crowd carries it over links; 1.
    pub auto_traverse_links: u32,
    /// Whether it heeds traffic: takes the quickest way through the crowd, keeps to lanes and waits its turn; 1.
    pub reroute_round_jams: u32,
    /// Whether it walks back to where it stood after making way; 1.
    pub holds_post: u32,
    /// A `THRONG_MOVEMENT_` constant.
    pub movement: u32,
    /// A `THRONG_BODY_` constant.
    pub body: u32,
    /// A `THRONG_PRESET_` constant.
    pub preset: u32,
    /// Whether it avoids others, and they it; 1.
    pub avoidance: u32,
    /// Whether it never gives way; 0.
    pub immovable: u32,
    /// From 0 to 99; 50. It avoids only agents whose number is the same or lower.
    pub priority: u32,
    /// The avoidance layers that it is on; 1.
    pub avoidance_layers: u32,
    /// The avoidance layers that it steers round; all.
    pub avoidance_mask: u32,
    /// How many of the nearest agents it avoids, up to 64; 10.
    pub neighbours: u32,
    /// How far it looks for them, in metres; 5.
    pub neighbour_range: f32,
    /// How far it looks ahead for agents, in seconds; 2.
    pub time_horizon: f32,
    /// How far it looks ahead for walls, in seconds; 0.25.
    pub wall_time_horizon: f32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongAgentSettings {}

impl Default for ThrongAgentSettings {
    fn default() -> Self {
        AgentSettings::default().into()
    }
}

/// Both conversions from one list, so that they cannot disagree.
macro_rules! conversions {
    (same: $($same:ident),+; flags: $($flag:ident),+; choices: $($choice:ident in $options:ident),+) => {
        impl From<AgentSettings> for ThrongAgentSettings {
            fn from(settings: AgentSettings) -> Self {
                Self {
                    size: size_of::<Self>() as u32,
                    $($same: settings.$same,)+
                    $($flag: settings.$flag.into(),)+
                    $($choice: constant(settings.$choice, &$options),)+
                    priority: settings.priority.into(),
                    avoidance_layers: settings.avoidance_layers.0,
                    avoidance_mask: settings.avoidance_mask.0,
                }
            }
        }

        impl ThrongAgentSettings {
            pub(crate) fn to_rust(self, filter: NavMeshQueryFilter) -> Outcome<AgentSettings> {
                let mut settings = AgentSettings::default().with_filter(filter);
                $(settings.$same = self.$same;)+
                $(settings.$flag = self.$flag != 0;)+
                $(settings.$choice = choose(stringify!($choice), self.$choice, &$options)?;)+
                settings.priority = narrow("priority", self.priority)?;
                settings.avoidance_layers = AvoidanceLayers(self.avoidance_layers);
                settings.avoidance_mask = AvoidanceLayers(self.avoidance_mask);
                Ok(settings)
            }
        }
    };
}

conversions! {
    same: radius, height, base_offset, speed, acceleration, angular_speed, stopping_distance, neighbours,
        neighbour_range, time_horizon, wall_time_horizon;
    flags: auto_brake, auto_repath, auto_traverse_links, reroute_round_jams, holds_post, avoidance, immovable;
    choices: movement in MOVEMENTS, body in BODIES, preset in PRESETS
}

/// Sets the defaults of a `THRONG_PRESET_` constant. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_settings_init(
    settings: *mut ThrongAgentSettings,
    size: usize,
    preset: u32,
) -> ThrongResult {
    guard(|| {
        let defaults = AgentSettings::from_preset(choose("preset", preset, &PRESETS)?);
        // SAFETY: the caller passes null or `size` bytes to write.
        unsafe { growable::write_sized("settings", settings, size, defaults.into()) }
    })
}

/// Reads an agent's settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_get_settings(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    settings: *mut ThrongAgentSettings,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| {
            // SAFETY: the caller passes null or a struct that is as long as its `size` says.
            unsafe { growable::write("settings", settings, agent.settings().into()) }
        })
    })
}

/// Replaces an agent's settings, and keeps its filter and whether it is a vehicle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_set_settings(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    settings: *const ThrongAgentSettings,
) -> ThrongResult {
    order(crowd, agent, |agent| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let settings = unsafe { growable::read("settings", settings) }?;
        let old = agent.view().settings();
        let mut new = settings.to_rust(old.filter)?;
        (new.vehicle, new.turning_radius) = (old.vehicle, old.turning_radius);
        Ok(agent.set_settings(&new)?)
    })
}

/// Has an agent steered less often, which suits those who are far from the camera. It still moves on every step and stays
/// off walls. `detail` is a `THRONG_DETAIL_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_detail(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    detail: u32,
) -> ThrongResult {
    order(crowd, agent, |agent| {
        agent.set_detail(choose("detail", detail, &DETAILS)?);
        Ok(())
    })
}

/// Reads what `throng_agent_set_detail` has set.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_get_detail(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    detail: Option<&mut MaybeUninit<u32>>,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| give("detail", detail, || Ok(constant(agent.detail(), &DETAILS))))
    })
}

/// Sets whether an agent moves only along its heading. `turning_radius` is that of its tightest circle in metres, or 0 to
/// turn on the spot.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_vehicle(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    vehicle: u32,
    turning_radius: f32,
) -> ThrongResult {
    order(crowd, agent, |agent| {
        Ok(agent.change_settings(|settings| {
            (settings.vehicle, settings.turning_radius) = (vehicle != 0, turning_radius);
        })?)
    })
}

/// Reads what `throng_agent_set_vehicle` has set.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_get_vehicle(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    vehicle: Option<&mut MaybeUninit<u32>>,
    turning_radius: Option<&mut MaybeUninit<f32>>,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| {
            let (settings, turning_radius) =
                (agent.settings(), turning_radius.ok_or_else(|| null("turning_radius"))?);
            give("vehicle", vehicle, || Ok(settings.vehicle.into()))?;
            turning_radius.write(settings.turning_radius);
            Ok(())
        })
    })
}

/// Replaces an agent's filter. It is put on the mesh that the filter allows, and searches again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_set_filter(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    filter: *const ThrongFilter,
) -> ThrongResult {
    order(crowd, agent, |agent| {
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        let filter = unsafe { read_filter(filter) }?;
        Ok(agent.change_settings(|settings| settings.filter = filter)?)
    })
}
