//! A polygon's sides as Detour needs them: each has one neighbour within its tile, or up to four
//! across the tile's rim.

use glam::{Vec2, Vec3};

use crate::NavMesh;
use crate::data::{Floor, MAX_CORNERS, TileGrid};
use crate::ids::Place;
use crate::math::{cross, flat, max, plan_area, raised, ring};
use crate::mesh::TileShape;

/// The most polygons that `addTile` links to one side on a tile's rim.
pub(super) const MAX_RIM_NEIGHBOURS: usize = 4;

/// What it adds to a polygon to part one opening from the walls on both its sides.
const SIDES_FOR_AN_OPENING: usize = 2;

/// A stretch of a side that leads to one of our polygons.
#[derive(Clone, Copy, Debug)]
pub(super) struct Opening {
    pub to: Place,
    /// Right and left, as seen from inside.
    pub ends: [Vec2; 2],
}

/// What lies behind a side.
#[derive(Clone, Debug)]
pub(super) enum Behind {
    Wall,
    /// Another piece of the same polygon.
    Chord {
        piece: u32,
        ends: [Vec2; 2],
    },
    /// Another polygon of the same tile.
    Inner(Opening),
    /// The next tile, in Detour's numbering of directions. There may be walls between the openings.
    Rim {
        direction: u8,
        openings: Vec<Opening>,
    },
}

/// Corners in our own winding, each with what is behind the side that starts there.
pub(super) type Outline = Vec<(Vec3, Behind)>;

/// Parallel lines along which all of a tile's polygons are cut.
///
/// Detour measures a route through the middles of the sides that it crosses. Where a row of obstacles
/// stands behind one long side on the rim, it would send everybody through the gap by that middle.
#[derive(Clone, Copy)]
pub(super) struct Strips {
    /// The coordinate that is the same along a line.
    axis: usize,
    start: f32,
    width: f32,
}

impl Strips {
    const COUNT: u32 = 12;
    /// A corner within this many metres is on a line. `addTile` links no opening under 2 cm.
    const NEAR: f32 = 0.03;
    /// A side of over half the tile needs strips if this many corners of its floor lie close behind it.
    const CROWDED: usize = 32;
    /// How close that is, as a share of the side's length.
    const DEPTH: f32 = 1.0 / 16.0;

    pub fn of(shape: &TileShape, grid: TileGrid, step: f32) -> Option<Self> {
        let is_crowded = |a: Vec3, b: Vec3| {
            let span = flat(b - a);
            let is_behind = |corner: &&Vec3| {
                let offset = flat(**corner - a) / span.length_squared();
                (0.0..1.0).contains(&span.dot(offset))
                    && cross(span, offset).abs() < Self::DEPTH
                    && (corner.y - a.y).abs() <= step
            };
            let corners = shape.faces.iter().flat_map(|face| &face.corners).filter(is_behind);
            let mut corners: Vec<_> =
                corners.map(|&corner| flat(corner).to_array().map(f32::to_bits)).collect();
            corners.sort_unstable();
            corners.dedup();
            corners.len() >= Self::CROWDED
        };
        let axis = shape.rim.iter().find_map(|side| {
            let is_long = |&axis: &usize| flat(side.b - side.a)[axis].abs() > grid.size[axis] * 0.5;
            (0..2).find(is_long).filter(|_| is_crowded(side.a, side.b))
        })?;
        let (start, width) = (grid.corners(shape.baked.cell)[0][axis], grid.size[axis] / Self::COUNT as f32);
        (width > 4.0 * Self::NEAR).then_some(Self { axis, start, width })
    }

    pub fn lines(self) -> impl Iterator<Item = f32> {
        (1..Self::COUNT).map(move |line| self.start + line as f32 * self.width)
    }

    /// -1 before a line, 0 on it and 1 beyond.
    pub fn side_of(self, line: f32, point: Vec2) -> i8 {
        i8::from(point[self.axis] > line + Self::NEAR) - i8::from(point[self.axis] < line - Self::NEAR)
    }

    /// Where the lines cross an edge. Both of its polygons get the same points.
    fn crossings(self, a: Vec2, b: Vec2) -> impl Iterator<Item = Vec2> {
        let (low, high) = if a[self.axis] < b[self.axis] { (a, b) } else { (b, a) };
        let crossed =
            self.lines().filter(move |&line| self.side_of(line, low) < 0 && self.side_of(line, high) > 0);
        crossed.map(move |line| low + (high - low) * ((line - low[self.axis]) / (high - low)[self.axis]))
    }
}

/// `strips` has those of the polygon's tile and of its neighbours, each with its slot.
pub(super) fn outline(nav: &NavMesh, shape: &TileShape, at: Place, strips: &[(u32, Strips)]) -> Outline {
    let strips_in = |slot: u32| strips.iter().find(|entry| entry.0 == slot).map(|entry| entry.1);
    let (stretches, is_stacked) = stretches(nav, shape, at, strips_in);
    let corners = &shape.faces[at.polygon as usize].corners;
    let own_corner = |point: Vec2| corners.iter().copied().find(|&corner| flat(corner) == point);
    let is_cut = |point: Vec2| {
        strips_in(at.tile).is_some_and(|strips| strips.lines().any(|line| strips.side_of(line, point) == 0))
    };
    let is_open = |stretch: &Opening| stretch.to != Place::NONE;
    let runs = |parts_walls: bool| {
        let continues = |run: &[Opening], next: &Opening| {
            let in_line = |other: &Opening| {
                other.to.tile != at.tile && (!parts_walls || is_open(other) == is_open(next))
            };
            let has_room =
                !is_open(next) || run.iter().filter(|other| is_open(other)).count() < MAX_RIM_NEIGHBOURS;
            let is_corner = own_corner(next.ends[0]).is_some() || is_cut(next.ends[0]) || is_stacked;
            !is_corner && has_room && in_line(next) && run.iter().all(in_line)
        };
        let mut runs: Vec<Vec<Opening>> = Vec::new();
        for stretch in &stretches {
            match runs.last_mut() {
                Some(run) if continues(run, stretch) => run.push(*stretch),
                _ => runs.push(vec![*stretch]),
            }
        }
        runs
    };
    // Detour rounds where a wall begins within a side. But to part many walls from their openings
    // would leave a fan of thin pieces, which lengthens its routes, and a sliver cannot be cut at all.
    let perimeter: f32 = ring(corners).map(|(&a, &b)| flat(a).distance(flat(b))).sum();
    let is_sliver = plan_area(corners) < perimeter * Strips::NEAR / 2.0;
    let (parted, whole) = (runs(!is_sliver), runs(false));
    let runs =
        if parted.len() <= MAX_CORNERS.max(whole.len() + SIDES_FOR_AN_OPENING) { parted } else { whole };
    let side = |mut openings: Vec<Opening>| {
        let start = openings[0].ends[0];
        openings.retain(is_open);
        let next_tile = openings.first().and_then(|opening| nav.tile(opening.to).shape.as_ref());
        let behind = match next_tile {
            None => Behind::Wall,
            Some(_) if openings[0].to.tile == at.tile => Behind::Inner(openings[0]),
            Some(_) if nav.tile(openings[0].to).surface != nav.tile(at).surface => {
                Behind::Rim { direction: direction_across(openings[0].ends), openings }
            }
            Some(other) => Behind::Rim { direction: direction(shape.baked.cell, other.baked.cell), openings },
        };
        (own_corner(start).unwrap_or_else(|| raised(start, shape.height(at.polygon, start))), behind)
    };
    runs.into_iter().map(side).collect()
}

/// A polygon's edges, walls too, split by the strips on either side of each and where the ground
/// bends. Also whether one of them has to keep its own heights.
fn stretches(
    nav: &NavMesh,
    shape: &TileShape,
    at: Place,
    strips_in: impl Fn(u32) -> Option<Strips>,
) -> (Vec<Opening>, bool) {
    let (mut stretches, mut any_stacked) = (Vec::new(), false);
    for (edge, next) in ring(nav.edges(at)) {
        let strips = [at.tile, edge.to.tile].into_iter().filter_map(&strips_in);
        let mut ends: Vec<Vec2> = strips.flat_map(|strips| strips.crossings(edge.a, next.a)).collect();
        let other = nav.tiles.get(edge.to.tile as usize).filter(|_| edge.to.tile != at.tile);
        if let Some(other) = other.and_then(|tile| tile.shape.as_deref()) {
            let faces = [(shape, at.polygon), (other, edge.to.polygon)];
            if is_uneven_and_stacked(faces, edge.a, next.a) {
                let sag = nav.surface_at(nav.tile(at)).settings().step() / 3.0;
                let in_order = edge.a.to_array() < next.a.to_array();
                bends(faces, if in_order { [edge.a, next.a] } else { [next.a, edge.a] }, sag, &mut ends);
                any_stacked = true;
            }
        }
        ends.sort_by(|a, b| a.distance_squared(edge.a).total_cmp(&b.distance_squared(edge.a)));
        ends.dedup();
        let mut start = edge.a;
        for end in ends.into_iter().chain([next.a]) {
            stretches.push(Opening { to: edge.to, ends: [std::mem::replace(&mut start, end), end] });
        }
    }
    (stretches, any_stacked)
}

/// Whether uneven ground crosses the rim here above or below another floor. `addTile` takes a side
/// for straight, and would link it to any floor within two steps of that line.
fn is_uneven_and_stacked(faces: [(&TileShape, u32); 2], a: Vec2, b: Vec2) -> bool {
    let axis = usize::from((b - a).x.abs() < (b - a).y.abs());
    let overlaps = |c: Vec2, d: Vec2| {
        let in_line = [c, d].iter().all(|end| (*end - a)[1 - axis].abs() < Strips::NEAR);
        in_line && a.max(b).min(c.max(d))[axis] - a.min(b).max(c.min(d))[axis] > Strips::NEAR
    };
    let is_uneven =
        |&(shape, face): &(&TileShape, u32)| matches!(shape.faces[face as usize].floor, Floor::Patch(_));
    let is_stacked = |&(shape, face): &(&TileShape, u32)| {
        shape.rim.iter().any(|side| side.face != face && overlaps(flat(side.a), flat(side.b)))
    };
    faces.iter().any(is_uneven) && faces.iter().any(is_stacked)
}

/// Adds points to an edge until the ground of both faces is within `sag` of the lines between them.
fn bends(faces: [(&TileShape, u32); 2], [a, b]: [Vec2; 2], sag: f32, points: &mut Vec<Vec2>) {
    const SAMPLES: u32 = 8;
    let along = |sample: u32| a + (b - a) * (sample as f32 / SAMPLES as f32);
    let stray = |sample: u32| {
        let [one, two] = faces.map(|(shape, face)| {
            let [start, end, here] = [a, b, along(sample)].map(|point| shape.height(face, point));
            (start + (end - start) * (sample as f32 / SAMPLES as f32) - here).abs()
        });
        max(one, two)
    };
    let worst = (1..SAMPLES).max_by(|&p, &q| stray(p).total_cmp(&stray(q))).unwrap_or(1);
    if stray(worst) > sag && a.distance(b) > SAMPLES as f32 * 2.0 * Strips::NEAR {
        points.push(along(worst));
        bends(faces, [a, along(worst)], sag, points);
        bends(faces, [along(worst), b], sag, points);
    }
}

fn direction(from: [i32; 2], to: [i32; 2]) -> u8 {
    match [to[0] - from[0], to[1] - from[1]] {
        [1, _] => 0,
        [_, 1] => 2,
        [-1, _] => 4,
        _ => 6,
    }
}

/// The nearest to the way out through an opening onto a joined surface, which may lie at any angle.
fn direction_across([right, left]: [Vec2; 2]) -> u8 {
    let out = crate::math::outward(right, left);
    direction(
        [0; 2],
        if out.x.abs() > out.y.abs() { [out.x.signum() as i32, 0] } else { [0, out.y.signum() as i32] },
    )
}
