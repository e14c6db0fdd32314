//! Where and when agents were held up, over every tick and every agent of a run.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value, json};

/// Cells start 1 m wide and this many metres high, which keeps floors apart.
const STOREY: f32 = 2.0;
/// Cells grow in height too once they are this many metres wide, so that they always become few enough.
const WIDE: f32 = 16.0;
/// That leaves at most one cell on each side of each axis.
const FEWEST_CELLS: usize = 8;

/// The time lost in each cell of a grid.
#[derive(Default)]
pub struct Jams {
    cells: BTreeMap<[i32; 3], Cell>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    agent_ticks: u64,
    /// The sum of their heights.
    heights: f64,
    /// The first tick of the present unbroken hold-up, the last so far, and the agent ticks in it.
    spell: (u64, u64, u64),
    /// The middle tick of the worst such spell, and its agent ticks.
    worst: (u64, u64),
}

impl Jams {
    /// Notes one agent that is held up. Ticks must not go back.
    pub fn add(&mut self, tick: u64, position: Vec3) {
        let key = (position / Vec3::new(1.0, STOREY, 1.0)).floor().to_array().map(|at| at as i32);
        let cell = self.cells.entry(key).or_default();
        let (first, last, lost) = cell.spell;
        cell.spell = if lost > 0 && tick <= last + 1 { (first, tick, lost + 1) } else { (tick, tick, 1) };
        if cell.spell.2 > cell.worst.1 {
            cell.worst = (cell.spell.0.midpoint(tick), cell.spell.2);
        }
        cell.agent_ticks += 1;
        cell.heights += f64::from(position.y);
    }

    /// The cells, worst first, merged into larger ones until there are at most `most`.
    pub fn to_json(&self, most: usize, dt: f32) -> Value {
        let (mut cells, mut size) = (self.cells.clone(), 1.0);
        while cells.len() > most.max(FEWEST_CELLS) {
            for ([x, y, z], part) in std::mem::take(&mut cells) {
                let whole = cells.entry([x >> 1, y >> u8::from(size >= WIDE), z >> 1]).or_default();
                whole.agent_ticks += part.agent_ticks;
                whole.heights += part.heights;
                whole.worst = if part.worst.1 > whole.worst.1 { part.worst } else { whole.worst };
            }
            size *= 2.0;
        }
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.sort_by_key(|(_, cell)| std::cmp::Reverse(cell.agent_ticks));
        let rounded = |value: f64| (value * 100.0).round() / 100.0;
        let cells = cells.into_iter().map(|([x, _, z], cell)| {
            let [x, z] = [x, z].map(|at| (f64::from(at) + 0.5) * f64::from(size));
            let (height, seconds) =
                (cell.heights / cell.agent_ticks as f64, cell.agent_ticks as f64 * f64::from(dt));
            json!([x, rounded(height), z, rounded(seconds).max(0.01), cell.worst.0])
        });
        json!({"size": size, "cells": Value::from_iter(cells)})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_cells_loses_no_time_and_keeps_the_worst_spell() {
        let mut jams = Jams::default();
        for tick in 0..100 {
            jams.add(tick, Vec3::new(tick as f32, 0.0, 0.0));
            if (40..=60).contains(&tick) || tick == 90 {
                jams.add(tick, Vec3::new(3.2, 1.0, 70.0));
            }
        }
        for (most, size, x, z) in [(200, 1.0, 3.5, 70.5), (30, 4.0, 2.0, 70.0)] {
            let map = jams.to_json(most, 0.5);
            assert_eq!((&map["size"], &map["cells"][0]), (&json!(size), &json!([x, 1.0, z, 11.0, 50])));
            let seconds = map["cells"].as_array().unwrap().iter().map(|cell| cell[3].as_f64().unwrap());
            assert_eq!(seconds.sum::<f64>(), 61.0);
        }
    }
}
