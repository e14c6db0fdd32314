//! What an agent is like.

use throng_avoidance::{AvoidanceLayers, MAX_NEIGHBOURS};
use throng_nav::NavMeshQueryFilter;

use super::error::{CrowdError, check_range};
use crate::base::archive::Archive;
use crate::base::stored::{Stored, stored_as_byte};

/// How an agent behaves among others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Passes on the right unless the crowd [keeps left](crate::CrowdSettings::keep_left), gives way in narrow
    /// places, gathers round a shared destination and goes round jams.
    #[default]
    Default,
    /// The same, and slows down in a crowd as people do.
    Pedestrian,
    /// Plain ORCA and nothing else. It can deadlock, and never rests at a shared goal.
    Orca,
}

/// Where an agent moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Movement {
    /// On the crowd's mesh, or like [`Movement::Free`] in a crowd without one.
    #[default]
    Walk,
    /// Straight to its destination at its own height, whatever the mesh. It avoids walkers.
    Free,
    /// Straight to its destination in three dimensions. It is a sphere, and avoids only other flyers.
    Fly,
}

/// Who moves an agent's body.
#[doc(alias("updatePosition", "kinematic", "MotionOwner"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Body {
    /// Each step moves it.
    #[default]
    Crowd,
    /// The host reads its velocity, moves it through its own physics and writes the position back.
    Host,
}

stored_as_byte!(Preset { Default = 0, Pedestrian = 1, Orca = 2 });
stored_as_byte!(Movement { Walk = 0, Free = 1, Fly = 2 });
stored_as_byte!(Body { Crowd = 0, Host = 1 });

macro_rules! settings {
    ($($(#[$doc:meta])* $field:ident / $with:ident: $kind:ty = $default:expr,)+) => {
        /// What an agent is like. All but `movement` can change while it walks.
        ///
        /// ```
        /// let scout = throng::AgentSettings::default().with_radius(0.3).with_speed(5.0);
        /// assert_eq!(scout.validate(), Ok(()));
        /// ```
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct AgentSettings {
            $($(#[$doc])* pub $field: $kind,)+
        }

        impl Default for AgentSettings {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl AgentSettings {
            $(
                #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
                #[must_use]
                pub fn $with(mut self, $field: $kind) -> Self {
                    self.$field = $field;
                    self
                }
            )+

            /// Bytes that are equal only for equal settings.
            pub(crate) fn key(&self) -> Vec<u8> {
                let mut bytes = Vec::new();
                $(Stored::write(&self.$field, &mut bytes);)+
                bytes
            }

            /// A section for each setting, so that a new one has its default in older snapshots.
            pub(crate) fn archive<R>(archive: &mut Archive<'_>, rows: &mut [R], of: impl Fn(&mut R) -> &mut Self) {
                $(archive.full_column(concat!("profile.", stringify!($field)), rows, |row| &mut of(row).$field);)+
            }
        }
    };
}

settings! {
    /// Metres; 0.5. Walls are kept off by the radius that the mesh was baked with.
    radius / with_radius: f32 = 0.5,
    /// Metres; 2. Walkers avoid each other only where their heights meet.
    height / with_height: f32 = 2.0,
    /// How far its position is above the mesh, in metres; 0.
    base_offset / with_base_offset: f32 = 0.0,
    /// The top speed, in metres per second; 3.5.
    speed / with_speed: f32 = 3.5,
    /// Metres per second squared; 8. With 0 there is no limit and no early braking.
    acceleration / with_acceleration: f32 = 8.0,
    /// How fast its heading turns, in degrees per second; 120. With 0, turning is left to the host.
    angular_speed / with_angular_speed: f32 = 120.0,
    /// It arrives this many metres before the end of its route; 0.
    stopping_distance / with_stopping_distance: f32 = 0.0,
    /// Whether it slows down before it arrives; true.
    auto_brake / with_auto_brake: bool = true,
    /// Whether it searches again when the mesh changes under its route, or stops at the break; true.
    auto_repath / with_auto_repath: bool = true,
    /// Whether the crowd carries it over links, or the host does; true. The host always carries its own bodies.
    auto_traverse_links / with_auto_traverse_links: bool = true,
    /// Whether it heeds traffic: takes the quickest way through the crowd, keeps to lanes and waits its turn; true.
    #[doc(alias("reroute_around_jams", "congestion", "traffic"))]
    reroute_round_jams / with_reroute_round_jams: bool = true,
    /// Whether it walks back to where it stood after making way; true.
    #[doc(alias("return_home", "anchor", "hold_position"))]
    holds_post / with_holds_post: bool = true,
    /// Where it moves.
    movement / with_movement: Movement = Movement::Walk,
    /// Who moves it.
    body / with_body: Body = Body::Crowd,
    /// The surfaces and areas that its routes may use, and their costs.
    filter / with_filter: NavMeshQueryFilter = NavMeshQueryFilter::default(),
    /// How it behaves among others.
    preset / with_preset: Preset = Preset::Default,
    /// With false it neither avoids nor is avoided; true.
    avoidance / with_avoidance: bool = true,
    /// Whether it never gives way, so that others take the whole dodge; false.
    immovable / with_immovable: bool = false,
    /// From 0 to 99; 50. The higher number dodges and waits. Except in plain ORCA, neither walks into the other.
    priority / with_priority: u8 = 50,
    /// The avoidance layers that it is on; the first.
    avoidance_layers / with_avoidance_layers: AvoidanceLayers = AvoidanceLayers::DEFAULT,
    /// The avoidance layers that it steers round; all.
    avoidance_mask / with_avoidance_mask: AvoidanceLayers = AvoidanceLayers::ALL,
    /// How many of the nearest agents it avoids, up to 64; 10.
    neighbours / with_neighbours: u32 = 10,
    /// How far it looks for them, in metres between centres; 5. Except in plain ORCA, at least four radii,
    /// and as far as it could run into anyone in one step.
    neighbour_range / with_neighbour_range: f32 = 5.0,
    /// How far it looks ahead for agents, in seconds; 2.
    time_horizon / with_time_horizon: f32 = 2.0,
    /// How far it looks ahead for walls, in seconds; 0.25.
    wall_time_horizon / with_wall_time_horizon: f32 = 0.25,
    /// Whether it moves only along its heading, and so turns before it sets off; false.
    #[doc(alias("tank", "car"))]
    vehicle / with_vehicle: bool = false,
    /// The tightest circle that a vehicle drives, as a radius in metres; 0, for one that turns on the spot.
    turning_radius / with_turning_radius: f32 = 0.0,
}

impl AgentSettings {
    /// A preset with the body and pace that it was tuned for.
    pub fn from_preset(preset: Preset) -> Self {
        let settings = Self::default().with_preset(preset);
        match preset {
            Preset::Pedestrian => settings.with_radius(0.185).with_height(1.75).with_speed(1.34),
            Preset::Default | Preset::Orca => settings,
        }
    }

    /// Names the first setting that is out of range.
    pub fn validate(&self) -> Result<(), CrowdError> {
        let ranges = [
            ("radius", self.radius, 1e-3, 1e4),
            ("height", self.height, 1e-3, 1e4),
            ("base_offset", self.base_offset, -1e4, 1e4),
            ("speed", self.speed, 0.0, 1e4),
            ("acceleration", self.acceleration, 0.0, 1e6),
            ("angular_speed", self.angular_speed, 0.0, 1e6),
            ("stopping_distance", self.stopping_distance, 0.0, 1e6),
            ("priority", f32::from(self.priority), 0.0, 99.0),
            ("neighbours", self.neighbours as f32, 0.0, MAX_NEIGHBOURS as f32),
            ("neighbour_range", self.neighbour_range, 0.0, 1e6),
            ("time_horizon", self.time_horizon, 1e-3, 1e3),
            ("wall_time_horizon", self.wall_time_horizon, 1e-3, 1e3),
            ("turning_radius", self.turning_radius, 0.0, 1e4),
        ];
        ranges
            .into_iter()
            .try_for_each(|(name, value, min, max)| check_range(name, value, min, max).map(drop))
    }
}
