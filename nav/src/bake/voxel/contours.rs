//! The outlines of regions: traced along their voxels, then straightened without closing any passage.

use glam::IVec2;

use super::floors::{CORNERS, Floors, NONE};
use super::regions::Regions;
use crate::math::ring;

/// How far an outline may stray from its voxels, in voxels. Below 1, diagonal walls keep their stairs.
const WALL_ERROR: f64 = 1.1;
/// How near, in voxels, a straightened stretch may come to another corner of its region.
const CLEARANCE: f64 = 0.5;

/// What lies across a stretch of outline.
#[derive(Clone, Copy, PartialEq)]
enum Beyond {
    Wall,
    Region(u32),
    /// The next tile on this side.
    Tile(usize),
}

#[derive(Clone, Copy)]
struct Corner {
    at: IVec2,
    /// Whether another region's outline passes it too, and must keep it if this one does.
    is_shared: bool,
    is_kept: bool,
}

/// For each region its outlines, in voxels, with the inside on their left. None crosses another, and
/// two regions have the same corners along the border between them.
pub(super) fn outlines(floors: &Floors, regions: &Regions) -> Vec<Vec<Vec<IVec2>>> {
    let mut traced = vec![0u8; floors.all.len()];
    let mut all: Vec<Vec<Vec<Corner>>> =
        (0..regions.members.len() as u32).map(|region| trace(floors, regions, region, &mut traced)).collect();
    let slot = |corner: &Corner| (corner.at.y * (floors.side + 1) + corner.at.x) as usize;
    let mut kept = vec![false; ((floors.side + 1) * (floors.side + 1)) as usize];
    let mut is_first = true;
    loop {
        for corner in all.iter().flatten().flatten().filter(|corner| corner.is_shared && corner.is_kept) {
            kept[slot(corner)] = true;
        }
        let mut has_changed = false;
        for region in &mut all {
            let mut is_stale = is_first;
            for corner in region.iter_mut().flatten() {
                if corner.is_shared && !corner.is_kept && kept[slot(corner)] {
                    (corner.is_kept, is_stale) = (true, true);
                }
            }
            if is_stale {
                straighten(region);
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
        is_first = false;
    }
    all.iter().map(|region| region.iter().map(|outline| kept_of(outline).collect()).collect()).collect()
}

fn kept_of(outline: &[Corner]) -> impl Iterator<Item = IVec2> {
    outline.iter().filter(|corner| corner.is_kept).map(|corner| corner.at)
}

/// `traced` has a bit for each side of each floor.
fn trace(floors: &Floors, regions: &Regions, region: u32, traced: &mut [u8]) -> Vec<Vec<Corner>> {
    let is_edge =
        |floor: u32, side: usize| regions.of.get(floors.beside(floor, side) as usize) != Some(&region);
    let beyond = |floor: u32, side: usize| match floors.beside(floor, side) {
        other if other == NONE || floors.at(other).area == 0 => Beyond::Wall,
        other if regions.of[other as usize] == NONE => Beyond::Tile(side),
        other => Beyond::Region(regions.of[other as usize]),
    };
    let mut outlines = Vec::new();
    for &first in regions.members[region as usize].iter().filter(|&&floor| regions.is_edge[floor as usize]) {
        for first_side in (0..4).filter(|&side| is_edge(first, side)) {
            let (mut floor, mut side, mut outline) = (first, first_side, Vec::new());
            while traced[floor as usize] & 1 << side == 0 {
                traced[floor as usize] |= 1 << side;
                let voxel = IVec2::new(floors.at(floor).x.into(), floors.at(floor).z.into());
                let (at, before) = (voxel + IVec2::from(CORNERS[side]), beyond(floor, side));
                let ahead = floors.beside(floor, side + 1);
                (floor, side) = if is_edge(floor, side + 1) {
                    (floor, (side + 1) % 4)
                } else if is_edge(ahead, side) {
                    (ahead, side)
                } else {
                    (floors.beside(ahead, side), (side + 3) % 4)
                };
                let after = beyond(floor, side);
                let is_shared = [before, after].iter().any(|beyond| matches!(beyond, Beyond::Region(_)));
                outline.push(Corner { at, is_shared, is_kept: before != after });
            }
            outlines.extend((!outline.is_empty()).then_some(outline));
        }
    }
    // Where a region touches itself at a corner, neither outline may move.
    let mut points: Vec<[i32; 2]> = outlines.iter().flatten().map(|corner| corner.at.to_array()).collect();
    points.sort_unstable();
    let pinches: Vec<[i32; 2]> =
        points.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
    for outline in &mut outlines {
        outline
            .iter_mut()
            .for_each(|corner| corner.is_kept |= pinches.binary_search(&corner.at.to_array()).is_ok());
        if kept_of(outline).next().is_none() {
            let lowest = outline.iter_mut().min_by_key(|corner| corner.at.to_array());
            lowest.into_iter().for_each(|corner| corner.is_kept = true);
        }
    }
    outlines
}

/// Keeps more corners (Douglas and Peucker) until each stretch is near its voxels and has swept over no
/// other corner, which is enough for no two to cross (Saalfeld).
fn straighten(region: &mut [Vec<Corner>]) {
    let mut stretch = Vec::new();
    // The check of the other corners waits until the error alone asks for no more.
    let mut others: Option<Vec<IVec2>> = None;
    loop {
        let mut has_changed = false;
        for outline in region.iter_mut() {
            let count = outline.len();
            let kept: Vec<usize> = (0..count).filter(|&index| outline[index].is_kept).collect();
            for (&from, &to) in ring(&kept) {
                stretch.clear();
                stretch
                    .extend((from..=if to > from { to } else { to + count }).map(|i| outline[i % count].at));
                let (furthest, error) = furthest(&stretch);
                let is_unsafe = |others: &Vec<IVec2>| kept.len() < 3 || sweeps(&stretch, error, others);
                if error > WALL_ERROR || error > 0.0 && others.as_ref().is_some_and(is_unsafe) {
                    (outline[(from + furthest) % count].is_kept, has_changed) = (true, true);
                }
            }
        }
        if !has_changed && others.is_some() {
            return;
        }
        others = (!has_changed).then(|| {
            let mut corners: Vec<IVec2> = region.iter().flat_map(|outline| kept_of(outline)).collect();
            corners.sort_unstable_by_key(|corner| corner.x);
            corners
        });
    }
}

fn distance_squared(point: IVec2, a: IVec2, b: IVec2) -> f64 {
    let along = (point - a).dot(b - a);
    if along <= 0 {
        point.distance_squared(a).into()
    } else if along >= a.distance_squared(b) {
        point.distance_squared(b).into()
    } else {
        let across = f64::from((b - a).perp_dot(point - a));
        across * across / f64::from(a.distance_squared(b))
    }
}

/// The point furthest from the chord, the same from either end, and its distance.
fn furthest(stretch: &[IVec2]) -> (usize, f64) {
    let (a, b) = (stretch[0], stretch[stretch.len() - 1]);
    let mut best = (0, 0.0);
    for (index, &point) in stretch.iter().enumerate() {
        let distance = distance_squared(point, a, b);
        if distance > best.1 || distance == best.1 && point.to_array() < stretch[best.0].to_array() {
            best = (index, distance);
        }
    }
    (best.0, best.1.sqrt())
}

/// Whether one of `corners`, which are in order of x, is between the stretch and its chord or too near that.
fn sweeps(stretch: &[IVec2], error: f64, corners: &[IVec2]) -> bool {
    let (a, b) = (stretch[0], stretch[stretch.len() - 1]);
    let reach = error.max(CLEARANCE);
    let first = corners.partition_point(|corner| f64::from(a.x.min(b.x) - corner.x) > reach);
    let near = corners[first..].iter().take_while(|corner| f64::from(corner.x - a.x.max(b.x)) <= reach);
    near.filter(|&&corner| corner != a && corner != b).any(|&corner| {
        let distance = distance_squared(corner, a, b).sqrt();
        let passes_on_the_right = |&(&p, &q): &(&IVec2, &IVec2)| {
            (p.y > corner.y) != (q.y > corner.y) && ((q - p).perp_dot(corner - p) > 0) == (q.y > p.y)
        };
        distance < CLEARANCE
            || distance <= reach && ring(stretch).filter(passes_on_the_right).count() % 2 == 1
    })
}
