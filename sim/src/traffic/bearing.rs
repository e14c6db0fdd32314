//! Where no gate tells them a side, walkers bear away before they meet a stream or a gridlock, and spread from a crush
//! into free ground. Each reads the grid of flow about twice a second.

use wide::f32x4;

use super::flow_grid::{Flow, FlowGrid};
use super::flows::{Flows, Walkers, is_walker};
use super::lane::{Lane, Note};
use super::steering::{FourSteerings, Steering};
use super::stretch::{Crush, STRETCH};
use super::table::TrafficTable;
use crate::agents::Agents;
use crate::base::chunks::{self, Shortlist};
use crate::base::clock::Step;
use crate::base::profiler::zone;
use crate::base::simd::{gather, mask};
use crate::routing::Route;

/// How many cells ahead a walker looks.
const SAMPLES: [f32; 5] = [1.0, 2.5, 4.5, 7.0, 10.0];

/// A cell with no more oncoming walkers than this is left to ordinary avoidance.
const STRAGGLERS: f32 = 1.0;

/// The bias for each further oncoming walker, and at most.
const PASSING: f32 = 0.3;
const SHARPEST_PASSING: f32 = 0.8;

/// A cell's gridlock is its held-up walkers, less those who go the reader's way. This is the weight of one who crosses.
const CROSSING: f32 = 0.3;

/// The bias round a gridlock for each walker in it, and at most. Everyone circling one way unwinds it.
const CIRCLING: f32 = 1.8;
const SHARPEST_CIRCLING: f32 = 2.0;

/// The bias for each walker by which one side is more of a crush than the other, and at most.
const SPREADING: f32 = 0.35;
const SHARPEST_SPREADING: f32 = 0.8;

/// Those who are held up count for up to this many times those who cross. So a block that sets off stays a block.
const DISORDER: f32 = 8.0;

/// Within this many cells of its corner, a walker does not spread.
const AT_CORNER: f32 = 4.0;

/// Gives this step's share of the crowd their biases.
pub(super) fn advance(
    table: &mut TrafficTable,
    flows: &Flows,
    agents: &Agents,
    routes: &[Route],
    step: Step,
) {
    let Some((grid, rows)) = flows.readers(agents.len(), step) else { return };
    zone!("bearings");
    let tasks = (&mut table.steerings[rows.clone()], &table.lanes[rows.clone()]);
    chunks::for_each(rows.len(), tasks, step.parallel, |first, own| {
        step.simd.run(
            #[inline(always)]
            || bear_away(grid, rows.start + first, own, agents, routes, step.hand),
        );
    });
}

#[inline(always)]
fn bear_away(
    grid: &FlowGrid,
    first: usize,
    (steerings, lanes): (&mut [Steering], &[Lane]),
    agents: &Agents,
    routes: &[Route],
    hand: f32,
) {
    let mut walkers = Shortlist::new();
    for (index, steering) in steerings.iter_mut().enumerate() {
        let is_walker = is_walker(agents, routes, first + index);
        walkers.push_if(index, is_walker);
        steering.bias = if is_walker { steering.bias } else { 0.0 };
    }
    for (indices, _) in walkers.by_four() {
        let four = FourSteerings::new(|lane| steerings[indices[lane]]);
        let walkers = Walkers::new(agents, routes, indices.map(|index| first + index));
        let noted = |note| mask(|lane| lanes[indices[lane]].is(note));
        // A crush at its goal is what it has come for.
        let remaining = walkers.distances + gather(|lane| routes[first + indices[lane]].after_corner());
        let spreads = noted(Note::InTheOpen)
            & walkers.distances.simd_gt(f32x4::splat(AT_CORNER * grid.side()))
            & remaining.simd_gt(f32x4::splat(STRETCH * grid.side()));
        let mut wanted = passing_bias(grid, four, &walkers, noted(Note::OnOwnSide)) * hand;
        if spreads.any() {
            wanted += spreading_bias(grid, four, &walkers) & spreads;
        }
        // Some of the old bias stays, so that it does not flick.
        let blend = (four.bias + (wanted & four.bear_away())) * 0.5;
        for (index, blend) in indices.into_iter().zip(blend.to_array()) {
            steerings[index].bias = if blend.abs() > 0.02 { blend } else { 0.0 };
        }
    }
}

/// To the side that agents keep to, from how many come the other way and how many are in gridlock, as far as each goes its present way.
#[inline(always)]
fn passing_bias(grid: &FlowGrid, steerings: FourSteerings, walkers: &Walkers, on_own_side: f32x4) -> f32x4 {
    let ([x, y, z], [to_x, to_y, to_z], zero) = (walkers.positions, walkers.directions, f32x4::ZERO);
    let ([way_x, way_z], way_y) = (steerings.headings([to_x, to_z]), steerings.lanes()[0].select(zero, to_y));
    let along = |[x, z]: [f32x4; 2]| x * way_x + z * way_z;
    let (mut oncoming, mut gridlock) = (zero, zero);
    for cells in SAMPLES {
        let metres = f32x4::splat(cells * grid.side());
        let points = [x + way_x * metres, y + way_y * metres, z + way_z * metres];
        let Flow { direction, held_up, held_way: held_way @ [held_x, held_z] } =
            grid.at(points, walkers.classes);
        let is_before_corner = metres.simd_lt(walkers.distances);
        oncoming += (-along(direction) - STRAGGLERS).fast_max(zero) & is_before_corner;
        // A stream that all comes one way is no gridlock.
        let agreement = along(held_way).fast_max((held_x * held_x + held_z * held_z).sqrt() * 0.5);
        gridlock += (held_up * CROSSING - agreement * 0.5).fast_max(zero) & is_before_corner;
    }
    // Bearing away from a stream that keeps to the other side would only leave a strip of the gate empty.
    let passing = (oncoming * PASSING).fast_min(f32x4::splat(SHARPEST_PASSING)) & !on_own_side;
    passing.fast_max((gridlock * CIRCLING).fast_min(f32x4::splat(SHARPEST_CIRCLING)))
}

/// To the right, from the cells half left and half right of the way that each goes. Without it, crossing streams pack
/// themselves into a gridlock beside empty ground. Those who come the other way are left to [`passing_bias`].
#[inline(always)]
fn spreading_bias(grid: &FlowGrid, steerings: FourSteerings, walkers: &Walkers) -> f32x4 {
    let ([x, y, z], [to_x, _, to_z]) = (walkers.positions, walkers.directions);
    let way @ [way_x, way_z] = steerings.turn([to_x, to_z]);
    let mut bias = f32x4::ZERO;
    for right in [-1.0, 1.0] {
        let points =
            [x + (way_x - way_z * right) * grid.side(), y, z + (way_z + way_x * right) * grid.side()];
        let Crush { crossing, held_up, .. } = Crush::at(grid, walkers.classes, points, way);
        bias -= (crossing + held_up.fast_min(crossing * DISORDER)) * (SPREADING * right);
    }
    bias.fast_max(f32x4::splat(-SHARPEST_SPREADING)).fast_min(f32x4::splat(SHARPEST_SPREADING))
}

#[cfg(test)]
mod tests {
    use wide::{f32x4, u32x4};

    use crate::traffic::bearing::spreading_bias;
    use crate::traffic::flow_grid::{Flow, FlowGrid};
    use crate::traffic::flows::Walkers;
    use crate::traffic::steering::{FourSteerings, Steering};

    /// For one who walks along x, with two others a cell ahead and `right` cells to its right.
    fn bias(right: f32, direction: [f32; 2], held_up: f32) -> f32 {
        let (mut grid, four, classes) = (FlowGrid::default(), f32x4::splat, u32x4::splat(0));
        grid.clear(2.0, 2.0);
        let flow = Flow { direction: direction.map(four), held_up: four(held_up), held_way: [four(0.0); 2] };
        let entries = grid.entries([3.0, 1.0, 1.0 + 2.0 * right].map(four), classes, &flow);
        entries[..2].iter().for_each(|entry| grid.add(entry));
        let walkers = Walkers {
            positions: [four(1.0); 3],
            directions: [1.0, 0.0, 0.0].map(four),
            distances: four(100.0),
            classes,
        };
        spreading_bias(&grid, FourSteerings::new(|_| Steering::default()), &walkers).to_array()[0]
    }

    #[test]
    fn a_walker_spreads_away_from_those_who_cross_and_from_nobody_else() {
        let across = [0.0, 1.0];
        assert!(bias(1.0, across, 0.0) < -0.1);
        assert_eq!(bias(-1.0, across, 0.0), -bias(1.0, across, 0.0));
        // A block that waits to go its way, and a stream that comes the other way.
        assert_eq!([bias(1.0, [1.0, 0.0], 1.0), bias(1.0, [-1.0, 0.0], 0.0)], [0.0; 2]);
    }
}
