//! The tops of a tile's spans on which an agent's centre can stand, and the steps between them.

use crate::ffi::{Columns, FORBIDDEN, Span};

/// No floor.
pub(super) const NONE: u32 = u32::MAX;
/// The four sides of a voxel, anticlockwise. Corner `k` lies between sides `k` and `k + 1`.
pub(super) const SIDES: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
pub(super) const CORNERS: [[i32; 2]; 4] = [[1, 1], [0, 1], [0, 0], [1, 0]];

/// The agent's measures, in voxels.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub radius: i32,
    pub headroom: i32,
    pub climb: i32,
    /// How far the steepest ground rises across one voxel.
    pub rise: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Floor {
    /// The floor that is a step away on each side. A link always has its reverse.
    pub links: [u32; 4],
    pub x: u16,
    pub z: u16,
    pub top: u16,
    /// Where sloping ground is lowest within the voxel's column; otherwise `top`.
    foot: u16,
    ceiling: u16,
    /// 0 where no centre can be.
    pub area: u8,
}

impl Floor {
    fn opening(&self, other: &Self) -> i32 {
        i32::from(self.ceiling.min(other.ceiling)) - i32::from(self.top.max(other.top))
    }

    /// How far one must step down to `other`, not counting what either slopes.
    fn drop_to(&self, other: &Self) -> i32 {
        i32::from(self.foot) - i32::from(other.top)
    }
}

/// A square of columns, row by row, each with its floors from the lowest up.
pub(super) struct Floors {
    pub side: i32,
    pub all: Vec<Floor>,
    starts: Vec<u32>,
}

impl Floors {
    /// `ground` holds the walkable triangles alone, whose spans show how much each floor slopes.
    pub fn new(solid: &Columns, ground: Option<&Columns>, side: i32, body: Body) -> Self {
        let mut all = Vec::with_capacity(solid.spans.len());
        let (mut x, mut z) = (0, 0);
        for column in 0..(side * side) as usize {
            let spans = solid.column(column);
            for (index, &Span { top, mut area, .. }) in spans.iter().enumerate() {
                // An obstacle that is no more than a step above the ground can be walked on.
                if area == 0 && index > 0 && i32::from(top - spans[index - 1].top) <= body.climb {
                    area = spans[index - 1].area;
                }
                let slope =
                    ground.and_then(|ground| ground.column(column).iter().find(|span| span.top == top));
                let foot = slope.map_or(top, |span| span.bottom + u16::from(span.area == LEVEL_GROUND));
                let ceiling = spans.get(index + 1).map_or(u16::MAX, |above| above.bottom);
                let area =
                    if area == FORBIDDEN || i32::from(ceiling - top) < body.headroom { 0 } else { area };
                all.push(Floor { links: [NONE; 4], x, z, top, foot, ceiling, area });
            }
            (x, z) = if i32::from(x) + 1 < side { (x + 1, z) } else { (0, z + 1) };
        }
        let mut floors = Self { side, all, starts: solid.starts.clone() };
        let edges = floors.link(solid, body);
        floors.erode(edges, body.radius);
        floors
    }

    pub fn at(&self, floor: u32) -> &Floor {
        &self.all[floor as usize]
    }

    pub fn column(&self, x: i32, z: i32) -> Option<usize> {
        ((0..self.side).contains(&x) && (0..self.side).contains(&z)).then(|| (z * self.side + x) as usize)
    }

    /// The floor beside `floor`, either of which may be [`NONE`].
    pub fn beside(&self, floor: u32, side: usize) -> u32 {
        self.all.get(floor as usize).map_or(NONE, |floor| floor.links[side % 4])
    }

    /// A span reaches the highest ground in its column, so the lowest of those round a corner is the
    /// one that is true there.
    pub fn corner_height(&self, floor: u32, corner: usize) -> u16 {
        let mut lowest = self.at(floor).top;
        for way_round in [[0, 1, 2], [1, 0, 3]] {
            let mut at = floor;
            for turn in way_round {
                at = self.beside(at, corner + turn);
                lowest = self.all.get(at as usize).map_or(lowest, |floor| lowest.min(floor.top));
            }
        }
        lowest
    }

    /// Links the floors, but for those at a drop and those among ground that is too steep. Returns
    /// those that lack a link, some more than once.
    fn link(&mut self, solid: &Columns, body: Body) -> Vec<u32> {
        let mut unusual = Vec::new();
        let steepest = body.climb.max((2.0 * body.rise).ceil() as i32 + 1);
        for index in 0..self.all.len() {
            if let Some(links) = self.on_open_ground(index, body, steepest) {
                self.all[index].links = links;
                continue;
            }
            unusual.push(index as u32);
            let floor = self.all[index];
            let is_inside = |at: u16| at > 0 && i32::from(at) + 1 < self.side;
            if floor.area == 0 || !is_inside(floor.x) || !is_inside(floor.z) {
                self.all[index].area = 0;
                continue;
            }
            let (mut links, mut is_ledge) = ([NONE; 4], false);
            let (mut lowest, mut highest) = (floor.top, floor.top);
            let (own, row) =
                (usize::from(floor.z) * self.side as usize + usize::from(floor.x), self.side as usize);
            for (link, column) in links.iter_mut().zip([own + 1, own + row, own - 1, own - row]) {
                let others = self.starts[column]..self.starts[column + 1];
                let underside =
                    if others.is_empty() { u16::MAX } else { solid.spans[others.start as usize].bottom };
                is_ledge |= i32::from(underside.min(floor.ceiling)) - i32::from(floor.top) > body.headroom;
                let mut nearest = u16::MAX;
                for number in others {
                    let other = self.at(number);
                    if floor.opening(other) < body.headroom {
                        continue;
                    }
                    if floor.drop_to(other) > body.climb {
                        is_ledge = true;
                    } else if other.drop_to(&floor) <= body.climb {
                        (lowest, highest) = (lowest.min(other.top), highest.max(other.top));
                        if other.top.abs_diff(floor.top) < nearest {
                            (nearest, *link) = (other.top.abs_diff(floor.top), number);
                        }
                    }
                }
            }
            if is_ledge || i32::from(highest - lowest) > steepest {
                self.all[index].area = 0;
            } else {
                self.all[index].links = links;
            }
        }
        let mut edges = Vec::new();
        for number in unusual {
            let Floor { x, z, links, .. } = *self.at(number);
            for (side, [right, down]) in SIDES.into_iter().enumerate() {
                if self.beside(links[side], side + 2) != number {
                    self.all[number as usize].links[side] = NONE;
                    edges.push(number);
                }
                let Some(column) = self.column(i32::from(x) + right, i32::from(z) + down) else { continue };
                for other in self.starts[column]..self.starts[column + 1] {
                    if other != links[side] && self.beside(other, side + 2) == number {
                        self.all[other as usize].links[(side + 2) % 4] = NONE;
                        edges.push(other);
                    }
                }
            }
        }
        edges
    }

    /// The links of the usual floor, which is alone in its column and a step from four such others.
    #[inline]
    fn on_open_ground(&self, index: usize, body: Body, steepest: i32) -> Option<[u32; 4]> {
        let (floor, row) = (&self.all[index], self.side as usize);
        let (x, z) = (usize::from(floor.x), usize::from(floor.z));
        if floor.area == 0 || x == 0 || z == 0 || x + 1 == row || z + 1 == row {
            return None;
        }
        let own = z * row + x;
        let [left, _, right, end] = *self.starts[own - 1..].first_chunk()?;
        let [below, below_end] = *self.starts[own + row..].first_chunk()?;
        let [above, above_end] = *self.starts[own - row..].first_chunk()?;
        let links = [right, below, left, above];
        let counts =
            [end - right, below_end - below, index as u32 - left, above_end - above, right - index as u32];
        if counts != [1; 5] || self.starts[own] != index as u32 {
            return None;
        }
        let (mut lowest, mut highest) = (floor.top, floor.top);
        for link in links {
            (lowest, highest) = (lowest.min(self.at(link).top), highest.max(self.at(link).top));
        }
        let (down, up) = (i32::from(floor.top - lowest), i32::from(highest - floor.top));
        // Ground no more than its headroom up has no gap beneath it to fall through.
        (down <= body.climb && up <= body.climb.min(body.headroom) && down + up <= steepest).then_some(links)
    }

    /// Clears the area of the floors within `radius` of an edge. Their links stay, for the heights.
    fn erode(&mut self, edges: Vec<u32>, radius: i32) {
        // In half voxels, so that a diagonal step is 3.
        let reach = 2 * radius as usize;
        let mut distances = vec![u8::MAX; self.all.len()];
        let mut rings: Vec<Vec<u32>> = vec![Vec::new(); reach + 3];
        edges.iter().for_each(|&floor| distances[floor as usize] = 0);
        rings[0] = edges;
        for distance in 0..reach {
            for floor in std::mem::take(&mut rings[distance]) {
                if std::mem::take(&mut self.all[floor as usize].area) == 0 {
                    continue;
                }
                for side in 0..4 {
                    let next = self.beside(floor, side);
                    for (other, further) in
                        [(next, distance + 2), (self.beside(next, side + 1), distance + 3)]
                    {
                        if other != NONE && further < usize::from(distances[other as usize]) {
                            distances[other as usize] = further as u8;
                            rings[further].push(other);
                        }
                    }
                }
            }
        }
    }
}

/// The areas of the spans in `ground`.
pub(super) const LEVEL_GROUND: u8 = 1;
pub(super) const SLOPING_GROUND: u8 = 2;
