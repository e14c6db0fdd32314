//! The scene file's tables and keys. Units are metres, seconds and degrees.
#![allow(missing_docs, reason = "each field is a key of the scene file, and docs/command.md describes it")]

use std::path::PathBuf;

use serde::Deserialize;

use super::area_speed::Shares;
use super::drawn::Drawn;
use super::values::{Bounds, Goals, NonNegative, Point, Positive};

/// A level, the agents on it and what happens to them.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The file or built-in name that errors mention.
    #[serde(skip)]
    pub source: String,
    pub name: String,
    pub dt: Positive,
    pub duration: NonNegative,
    pub seed: u64,
    pub keep_left: bool,
    pub level: Option<Surface>,
    #[serde(rename = "surface")]
    pub surfaces: Vec<Surface>,
    pub bake: Bake,
    pub agent: AgentKeys,
    #[serde(rename = "group")]
    pub groups: Vec<Group>,
    #[serde(rename = "exit")]
    pub exits: Vec<Exit>,
    #[serde(rename = "link")]
    pub links: Vec<Link>,
    #[serde(rename = "obstacle")]
    pub obstacles: Vec<Obstacle>,
    #[serde(rename = "area")]
    pub areas: Vec<Area>,
    #[serde(rename = "volume")]
    pub volumes: Vec<Volume>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            source: String::new(),
            name: String::new(),
            dt: Positive(1.0 / 30.0),
            duration: NonNegative(60.0),
            seed: 1,
            keep_left: false,
            level: None,
            surfaces: Vec::new(),
            bake: Bake::default(),
            agent: AgentKeys::default(),
            groups: Vec::new(),
            exits: Vec::new(),
            links: Vec::new(),
            obstacles: Vec::new(),
            areas: Vec::new(),
            volumes: Vec::new(),
        }
    }
}

/// `[level]`, and each further `[[surface]]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Surface {
    pub file: Option<PathBuf>,
    pub wkt: Option<String>,
    pub scale: Option<Positive>,
    pub z_up: bool,
    pub flip: bool,
    pub boxes: Vec<Bounds>,
    pub position: Point,
    pub rotation: Point,
    pub route_layers: Option<u32>,
    pub join: bool,
    pub join_margin: Option<NonNegative>,
    pub travel: Option<Vec<Point>>,
    pub speed: Option<Positive>,
    pub wait: Option<NonNegative>,
}

/// `[bake]`, and the same settings as options.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
#[command(about = None, long_about = None)]
pub struct Bake {
    /// The agents' radius in metres (default 0.5)
    #[arg(long)]
    pub radius: Option<NonNegative>,
    /// The agents' height in metres (default 2)
    #[arg(long)]
    pub height: Option<Positive>,
    /// The highest step in metres (default 0.75)
    #[arg(long)]
    pub climb: Option<NonNegative>,
    /// The steepest slope in degrees (default 45)
    #[arg(long)]
    pub slope: Option<NonNegative>,
    /// A voxel's width in metres (default a third of the radius)
    #[arg(long)]
    pub cell_size: Option<Positive>,
    /// A voxel's height in metres (default half its width)
    #[arg(long)]
    pub cell_height: Option<Positive>,
    /// A tile's width in voxels (default 256)
    #[arg(long)]
    pub tile_size: Option<u32>,
    /// The smallest island that is kept, in square metres (default 2)
    #[arg(long)]
    pub min_region_area: Option<NonNegative>,
    /// Keep the true height of the ground, stairs included
    #[arg(long)]
    pub height_mesh: bool,
    /// Make links down from ledges up to this many metres high (default 0: none)
    #[arg(long)]
    pub drop_height: Option<NonNegative>,
    /// Make links across gaps up to this many metres wide (default 0: none)
    #[arg(long)]
    pub jump_distance: Option<NonNegative>,
}

/// Declares the agent keys once for `[agent]` and `[[group]]`; serde's `flatten` would lose both
/// the check for unknown keys and the place of an error.
macro_rules! agent_keys {
    ($($key:ident: $kind:ty,)*) => {
        /// `[agent]`.
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        pub struct AgentKeys {
            $(pub $key: Option<$kind>,)*
        }

        /// `[[group]]`.
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        pub struct Group {
            pub name: Option<String>,
            pub at: Option<std::sync::Arc<[Point]>>,
            pub count: Option<usize>,
            pub within: Option<Bounds>,
            pub to: Option<Goals>,
            pub to_within: Option<Bounds>,
            pub via: Vec<Point>,
            pub on_arrival: OnArrival,
            pub formation: Option<FormationName>,
            pub spacing: Option<Positive>,
            pub files: Option<u32>,
            pub keep_pace: Option<bool>,
            pub facing: Option<Point>,
            pub start: Option<NonNegative>,
            pub delay: Option<Drawn<NonNegative>>,
            pub rate: Option<Positive>,
            pub exits: Option<Vec<String>>,
            $(pub $key: Option<$kind>,)*
        }

        impl Group {
            /// The group's own agent keys, with `defaults` for the rest.
            pub fn agent_keys(&self, defaults: &AgentKeys) -> AgentKeys {
                AgentKeys { $($key: self.$key.as_ref().or(defaults.$key.as_ref()).cloned(),)* }
            }
        }
    };
}

agent_keys! {
    radius: Drawn<Positive>,
    height: Drawn<Positive>,
    speed: Drawn<NonNegative>,
    acceleration: Drawn<NonNegative>,
    angular_speed: Drawn<NonNegative>,
    stopping_distance: Drawn<NonNegative>,
    auto_brake: bool,
    priority: Drawn<u8>,
    immovable: bool,
    neighbours: Drawn<u32>,
    neighbour_range: Drawn<NonNegative>,
    time_horizon: Drawn<Positive>,
    avoidance: bool,
    preset: PresetName,
    movement: MovementName,
    avoidance_layers: u32,
    avoidance_mask: u32,
    route_layers: u32,
    forbidden_areas: Vec<String>,
    reroute_round_jams: bool,
    vehicle: bool,
    turning_radius: Drawn<NonNegative>,
}

/// What an agent does at its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnArrival {
    #[default]
    Stay,
    Remove,
    Wander,
    Patrol,
    Hold,
}

/// The shape in which a group marches and stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FormationName {
    Loose,
    Grid,
    Line,
    Column,
    Wedge,
    Keep,
}

/// A set of behaviour defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum PresetName {
    Default,
    Pedestrian,
    Orca,
}

/// How an agent gets about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MovementName {
    Walk,
    Fly,
}

/// `[[exit]]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "ExitKeys")]
pub struct Exit {
    pub name: Option<String>,
    pub bounds: Bounds,
    pub start: Option<NonNegative>,
    pub end: Option<NonNegative>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct ExitKeys {
    name: Option<String>,
    min: Point,
    max: Point,
    start: Option<NonNegative>,
    end: Option<NonNegative>,
}

impl TryFrom<ExitKeys> for Exit {
    type Error = String;

    fn try_from(ExitKeys { name, min, max, start, end }: ExitKeys) -> Result<Self, String> {
        Ok(Self { name, bounds: Bounds::checked(min.0, max.0)?, start, end })
    }
}

impl From<Bounds> for Exit {
    fn from(bounds: Bounds) -> Self {
        Self { name: None, bounds, start: None, end: None }
    }
}

/// `[[link]]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Link {
    pub from: Point,
    pub to: Point,
    pub two_way: Option<bool>,
    pub width: Option<NonNegative>,
    pub capacity: Option<u32>,
    pub duration: Option<NonNegative>,
    pub area: Option<String>,
    pub cost: Option<NonNegative>,
}

/// `[[obstacle]]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Obstacle {
    pub min: Option<Point>,
    pub max: Option<Point>,
    pub center: Option<Point>,
    pub radius: Option<Positive>,
    pub height: Option<Positive>,
    pub carve: Option<bool>,
    pub start: Option<NonNegative>,
    pub end: Option<NonNegative>,
}

/// `[[area]]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Area {
    pub name: String,
    pub cost: Option<Positive>,
    pub speed: Option<Shares>,
}

/// `[[volume]]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Volume {
    pub min: Point,
    pub max: Point,
    pub area: String,
}
