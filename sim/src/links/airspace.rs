//! Those who are crossing links, by where their ways lead.

use std::collections::BTreeMap;

use glam::Vec3;

use super::crossings::Crossing;
use crate::agents::Agents;
use crate::base::grid::Grid;
use crate::base::math::min;

/// Rows by the middle of their ways. Ways of each order of length have a grid, so that a long one slows no other question.
#[derive(Default)]
pub(super) struct Airspace {
    /// By the metres from its middle within which a body stays.
    grids: BTreeMap<u64, Grid>,
}

impl Airspace {
    /// To be called when it sets off, and when it makes for another place.
    pub fn note(&mut self, agents: &Agents, row: usize, crossing: &Crossing) {
        let (start, to) = (crossing.start, crossing.way.to);
        let on_its_way = start.lerp(to, min(crossing.elapsed / crossing.duration, 1.0));
        // A host may take it by another way.
        let astray = agents.bodies[row].foot().distance(on_its_way);
        self.insert(
            row,
            start.midpoint(to),
            start.distance(to) * 0.5 + astray + agents.footprint_radius(row),
        );
    }

    fn insert(&mut self, row: usize, middle: Vec3, metres: f32) {
        let extent = (u64::from(metres as u32) + 1).next_power_of_two();
        let grid = self.grids.entry(extent).or_insert_with(|| Grid::new(extent as f32 * 2.0));
        grid.insert(middle, row as u32);
    }

    /// All whose bodies will come within `reach` metres of `point`, and some others. A row may come twice, or have landed.
    pub fn near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = usize> {
        self.grids.iter().flat_map(move |(&extent, grid)| grid.near(point, reach + extent as f32))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::links::airspace::Airspace;

    #[test]
    fn a_question_finds_the_ways_near_it_of_every_length_and_few_others() {
        // Short ways on a lattice, among a few that are up to a kilometre long.
        let way = |row: usize| {
            let metres =
                if row.is_multiple_of(500) { (row / 20) as f32 } else { 0.5 + (row % 7) as f32 * 0.5 };
            (Vec3::new((row % 100) as f32 - 50.0, 0.0, (row / 100) as f32 - 50.0) * 10.0, metres)
        };
        let mut airspace = Airspace::default();
        (0..10_000).for_each(|row| airspace.insert(row, way(row).0, way(row).1));
        for step in 0..200 {
            let (point, reach) = (Vec3::new(4.7, 0.0, -3.1) * (step - 100) as f32, (step % 5) as f32);
            let found: Vec<_> = airspace.near(point, reach).collect();
            let mut near = (0..10_000).filter(|&row| way(row).0.distance(point) < way(row).1 + reach);
            assert!(near.all(|row| found.contains(&row)), "at {point}");
            assert!(found.len() < 50, "{} at {point}", found.len());
        }
    }
}
