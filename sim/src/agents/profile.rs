//! Settings, stored once for all the agents that share them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use throng_avoidance::{Agent, Model};

use crate::base::archive::Archive;
use crate::base::math::salt64;
use crate::base::stored::Stored;
use crate::model::{AgentSettings, Body, Preset};

/// The seconds that people leave to whoever walks ahead.
const PEDESTRIAN_TIME_GAP: f32 = 0.37;

/// Radius, speed and acceleration vary from agent to agent, so they are in the columns and not here.
#[derive(Clone)]
pub(crate) struct Profile {
    pub settings: AgentSettings,
    /// The settings as avoidance takes them.
    pub template: Agent,
    /// The same for agents that walk in streams together.
    pub stream_class: Option<u64>,
    /// The same for agents to whom the same ways are open, at the same prices.
    pub route_class: u64,
    /// Loaded as one: the [turn rate](Self::turn_rate), the wall time horizon, and 1 if it is immovable.
    pub(super) for_steering: [f32; 4],
    users: u32,
}

impl Profile {
    fn new(settings: AgentSettings, users: u32) -> Self {
        let mut template = Agent::default();
        template.height = settings.height;
        template.neighbours = settings.neighbours;
        template.neighbour_range = settings.neighbour_range;
        template.time_horizon = settings.time_horizon;
        template.wall_time_horizon = settings.wall_time_horizon;
        template.priority = settings.priority;
        template.immovable = settings.immovable;
        template.layers = settings.avoidance_layers;
        template.mask = settings.avoidance_mask;
        match settings.preset {
            Preset::Default => {}
            Preset::Pedestrian => {
                (template.model, template.time_gap) = (Model::Pedestrian, PEDESTRIAN_TIME_GAP)
            }
            Preset::Orca => template.model = Model::Orca,
        }
        let class = salt64(u64::from(template.layers.0) << 32 | u64::from(template.mask.0));
        let sees_its_kind = template.layers.intersects(template.mask) && template.neighbours > 0;
        let route_class =
            salt64(u64::from(crc32fast::hash(&settings.filter.to_wire())) << 32 | u64::from(template.mask.0));
        let turn_rate = if settings.vehicle { 0.0 } else { settings.angular_speed.to_radians() };
        let for_steering = [turn_rate, settings.wall_time_horizon, f32::from(settings.immovable), 0.0];
        let mut profile = Self { settings, template, stream_class: None, route_class, for_steering, users };
        if sees_its_kind && profile.is_sociable() {
            profile.stream_class = Some(class ^ u64::from(template.priority) << 56);
        }
        profile
    }

    /// Radians per second at which steering turns it. A vehicle is turned by a pass of its own.
    #[inline(always)]
    pub(super) fn turn_rate(&self) -> f32 {
        self.for_steering[0]
    }

    pub fn crosses_by_itself(&self) -> bool {
        self.settings.auto_traverse_links && self.settings.body == Body::Crowd
    }

    /// Whether it takes lanes, turns and other ways.
    #[inline]
    pub fn heeds_traffic(&self) -> bool {
        self.settings.reroute_round_jams && self.is_sociable()
    }

    /// Whether it gives way, gathers round a shared destination and returns home.
    #[inline]
    pub fn is_sociable(&self) -> bool {
        self.settings.avoidance && self.settings.preset != Preset::Orca && !self.settings.immovable
    }
}

#[derive(Clone, Default)]
pub(crate) struct Profiles {
    entries: Vec<Profile>,
    /// Only ever looked up, so its order cannot matter.
    by_key: HashMap<Vec<u8>, u32>,
    free: Vec<u32>,
    /// Agents tend to be spawned in runs of one kind.
    last: u32,
    /// How many agents are vehicles.
    vehicles: u32,
    /// Two that have the same one have the same entries, also if they are of different crowds.
    revision: u64,
}

fn new_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

impl Profiles {
    pub(super) fn acquire(&mut self, settings: &AgentSettings) -> u32 {
        let settings = settings.clone().with_radius(1.0).with_speed(1.0).with_acceleration(0.0);
        let is_last = self
            .entries
            .get(self.last as usize)
            .is_some_and(|last| last.users > 0 && last.settings == settings);
        if !is_last {
            self.last = *self.by_key.entry(settings.key()).or_insert_with(|| {
                self.revision = new_revision();
                let index = self.free.pop().unwrap_or(self.entries.len() as u32);
                match self.entries.get_mut(index as usize) {
                    Some(entry) => *entry = Profile::new(settings, 0),
                    None => self.entries.push(Profile::new(settings, 0)),
                }
                index
            });
        }
        let profile = &mut self.entries[self.last as usize];
        profile.users += 1;
        self.vehicles += u32::from(profile.settings.vehicle);
        self.last
    }

    pub(super) fn release(&mut self, index: u32) {
        let profile = &mut self.entries[index as usize];
        profile.users -= 1;
        self.vehicles -= u32::from(profile.settings.vehicle);
        if profile.users == 0 {
            self.by_key.remove(&profile.settings.key());
            self.free.push(index);
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> &Profile {
        &self.entries[index as usize]
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn has_vehicles(&self) -> bool {
        self.vehicles > 0
    }

    /// One more than the highest index.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn archive(&mut self, archive: &mut Archive<'_>) {
        let blank = Profile::new(AgentSettings::default(), 0);
        archive.key_column("profile.users", &mut self.entries, blank, |profile| &mut profile.users);
        AgentSettings::archive(archive, &mut self.entries, |profile| &mut profile.settings);
        archive.value("profiles.free", &mut self.free);
        archive.value("profiles.last", &mut self.last);
    }

    /// False unless each profile is valid, and counted as often as `used` names it.
    pub(super) fn finish_loading(&mut self, mut used: impl Iterator<Item = u32>) -> bool {
        self.revision = new_revision();
        for (profile, index) in self.entries.iter_mut().zip(0..) {
            *profile = Profile::new(profile.settings.clone(), profile.users);
            if profile.users > 0 {
                self.by_key.insert(profile.settings.key(), index);
                self.vehicles =
                    self.vehicles.saturating_add(profile.users * u32::from(profile.settings.vehicle));
            }
        }
        let mut counts = vec![0; self.entries.len()];
        let mut free = self.free.clone();
        free.sort_unstable();
        self.entries.iter().all(|profile| profile.settings.validate().is_ok())
            && used.all(|index| counts.get_mut(index as usize).map(|count| *count += 1).is_some())
            && counts.iter().zip(&self.entries).all(|(&count, profile)| count == profile.users)
            && free.into_iter().eq((0..counts.len() as u32).filter(|&index| counts[index as usize] == 0))
    }

    pub fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Profile>() + self.by_key.keys().map(Vec::capacity).sum::<usize>()
    }
}
