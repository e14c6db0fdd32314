//! Scenes: read from a file, made by our own code, or wrapped round a bare level.

mod area_speed;
pub mod builtin;
mod drawn;
mod format;
mod geometry;
mod parse;
mod values;

use std::path::Path;

use anyhow::{Result, bail, ensure};

pub use drawn::{Drawn, Spread};
pub use format::*;
pub use geometry::Geometry;
pub use parse::{parse, unknown};
pub use values::{Bounds, Finite, Goals, NonNegative, Point, Positive};

/// Agents on a bare level when no number is given.
const WANDERERS: usize = 200;
/// The most agents that a scene may ask for; a mistyped count fails here, not by exhausting memory.
pub const MAX_AGENTS: usize = 50_000_000;

impl Scene {
    /// Opens a scene file, a built-in scene or a level file. `agents` scales the counted groups of
    /// a file and grows a built-in scene; `seed` replaces the scene's own.
    pub fn open(input: &Path, agents: Option<usize>, seed: Option<u64>) -> Result<Self> {
        check_size(agents.unwrap_or(0))?;
        let name = input.to_string_lossy();
        if let Some(scene) = builtin::make(&name, agents, seed.unwrap_or(1)) {
            return Ok(scene);
        }
        let mut scene = match input.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("toml") => parse::read(input)?,
            None if !input.exists() => {
                bail!("no such file, and {}", parse::unknown("built-in scene", &name, &builtin::names()))
            }
            _ => Self::wandering(input),
        };
        scene.seed = seed.unwrap_or(scene.seed);
        if let Some(agents) = agents {
            scene.scale_to(agents)?;
        }
        Ok(scene)
    }

    fn wandering(level: &Path) -> Self {
        Self {
            source: level.display().to_string(),
            name: level.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            level: Some(Surface { file: Some(level.to_owned()), ..Surface::default() }),
            groups: vec![Group::wanderers(WANDERERS)],
            ..Self::default()
        }
    }

    /// Scales the counted groups in proportion, so that together they hold `agents`.
    fn scale_to(&mut self, agents: usize) -> Result<()> {
        let total: u128 = self.groups.iter().filter_map(|group| group.count).map(|n| n as u128).sum();
        ensure!(total > 0, "{}: --agents scales the groups that have a `count`, and none has", self.source);
        let (mut counted, mut given) = (0, 0);
        for count in self.groups.iter_mut().filter_map(|group| group.count.as_mut()) {
            counted += *count as u128;
            *count = (counted * agents as u128 / total) as usize - given;
            given += *count;
        }
        Ok(())
    }

    /// Gives every agent `preset`, whatever the scene says.
    pub fn with_preset(mut self, preset: PresetName) -> Self {
        self.agent.preset = Some(preset);
        self.groups.iter_mut().for_each(|group| group.preset = None);
        self
    }

    /// The first tick that is not before `seconds`.
    pub fn tick_at(&self, seconds: f32) -> u64 {
        // The slack keeps a rounded dt such as 0.0333333 from costing one more tick.
        (f64::from(seconds) / f64::from(self.dt.0) * (1.0 - 2e-6)).ceil() as u64
    }

    /// Whether there is any ground to bake.
    pub fn has_level(&self) -> bool {
        self.level.is_some() || !self.surfaces.is_empty()
    }

    /// The number of agents in all groups.
    pub fn agent_count(&self) -> usize {
        self.groups.iter().map(Group::size).fold(0, usize::saturating_add)
    }
}

impl Group {
    /// `count` agents that walk from one random place to the next.
    pub fn wanderers(count: usize) -> Self {
        Self { count: Some(count), to: Some(Goals::Random), on_arrival: OnArrival::Wander, ..Self::default() }
    }

    /// Agents that start `at` the given points and go `to` the others.
    pub fn travelling(at: Vec<Point>, to: Vec<Point>) -> Self {
        Self { at: Some(at.into()), to: Some(Goals::Points(to.into())), ..Self::default() }
    }

    /// The number of its agents.
    pub fn size(&self) -> usize {
        self.at.as_ref().map_or(self.count.unwrap_or(0), |at| at.len())
    }
}

/// About what a run needs for each agent.
const BYTES_PER_AGENT: usize = 1000;

/// Refuses more than [`MAX_AGENTS`], or than this process can get memory for.
pub fn check_size(agents: usize) -> Result<()> {
    ensure!(agents <= MAX_AGENTS, "{agents} agents are more than the {MAX_AGENTS} that a scene can hold");
    let bytes = agents.saturating_mul(BYTES_PER_AGENT);
    let has_room = std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    ensure!(
        has_room,
        "{agents} agents need about {} MB, which is more than this process can get",
        bytes / 1_000_000
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counted_groups_scale_in_proportion_to_the_exact_total() {
        let text = "[[group]]\ncount = 10\n[[group]]\nat = [[0, 0, 0]]\n[[group]]\ncount = 20";
        let mut scene = parse(text, "a.toml").unwrap();
        scene.scale_to(100).unwrap();
        assert_eq!(scene.groups.iter().map(Group::size).collect::<Vec<_>>(), [33, 1, 67]);
    }

    #[test]
    fn a_rounded_time_step_gives_the_intended_ticks() {
        assert_eq!(parse("dt = 0.0333333", "a.toml").unwrap().tick_at(60.0), 1800);
        assert_eq!(Scene::default().tick_at(0.05), 2);
    }
}
