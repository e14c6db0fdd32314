//! Finding the points within a distance, on a grid of strips. It suits points that are spread fairly evenly.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::Simd;
use crate::lanes::{COUNTER, Column, Kernel, Lanes, MAX_WIDTH, Mask, dispatch};

/// A cell is this many mean spacings deep in z, and as many times narrower in x. The cells of a strip lie next to each
/// other in memory, so only the number of strips costs a query anything.
const DEPTH: f32 = 3.0;

/// The most points that may share a point's cell, on average.
const MOST_SHARING: u64 = 24;

/// How many neighbours in a strip share one list of candidates.
const GROUP: usize = 8;

/// Lists of up to this many vectors are sorted in lanes.
const SORTED_VECTORS: usize = 9;

/// The x, y and z of points, and the bits of their indices. Each has a vector's room to spare.
type Columns = [Vec<f32>; 4];

/// Points in the order of their cells.
pub struct PointGrid {
    origin: Vec2,
    cells_per_metre: Vec2,
    /// Cells in a strip, and strips.
    size: [usize; 2],
    /// The points of cell `n` are those from `starts[n]` to `starts[n + 1]`.
    starts: Vec<u32>,
    columns: Columns,
}

impl PointGrid {
    /// `None` if there are no points, or if they are bunched in a small part of their bounds.
    pub fn new(points: &[Vec3]) -> Option<Self> {
        let (first, count) = (points.first()?.xz(), points.len() as f32);
        let (mut origin, mut high) = (first, first);
        for point in points.iter().map(|point| point.xz()) {
            (origin, high) = (lesser(origin, point), -lesser(-high, -point));
        }
        let extent = high - origin;
        let spacing = (extent.element_product() / count).sqrt().max(extent.max_element() / count).max(1e-6);
        let cells_per_metre = Vec2::new(DEPTH, 1.0 / DEPTH) / spacing;
        let size = (extent * cells_per_metre).to_array().map(|cells| cells as usize + 1);
        let mut grid =
            Self { origin, cells_per_metre, size, starts: Vec::new(), columns: Columns::default() };

        let number = |[x, z]: [usize; 2]| (z * size[0] + x) as u32;
        let cells: Vec<u32> = points.iter().map(|point| number(grid.cell(point.xz()))).collect();
        let mut starts = vec![0_u32; size[0] * size[1] + 2];
        cells.iter().for_each(|&cell| starts[cell as usize + 2] += 1);
        let (mut total, mut sharing) = (0, 0);
        for start in &mut starts {
            (total, sharing) = (total + *start, sharing + u64::from(*start).pow(2));
            *start = total;
        }
        if sharing > MOST_SHARING * points.len() as u64 {
            return None;
        }
        let [mut x, mut y, mut z, mut indices] = [(); 4].map(|()| vec![0.0; points.len() + MAX_WIDTH]);
        for ((point, &cell), index) in points.iter().zip(&cells).zip(0..) {
            let next = &mut starts[cell as usize + 1];
            let place = std::mem::replace(next, *next + 1) as usize;
            (x[place], y[place], z[place], indices[place]) =
                (point.x, point.y, point.z, f32::from_bits(index));
        }
        (grid.starts, grid.columns) = (starts, [x, y, z, indices]);
        Some(grid)
    }

    /// The indices of the points whose squared distance from `centre` is at most `squared`, in rising order.
    pub fn within(&self, simd: Simd, centre: Vec3, squared: f32) -> Vec<u32> {
        let mut found = Vec::new();
        dispatch(simd, Within { grid: self, centre, squared, found: &mut found });
        found
    }

    /// Calls `visit` with the index of each point at these `places` of the grid's own order, and with those of the others
    /// within the root of `squared`, in that order too. It leaves out the points for which `asks` is false.
    pub fn for_each_within(
        &self,
        simd: Simd,
        places: std::ops::Range<usize>,
        squared: f32,
        asks: impl Fn(u32) -> bool,
        visit: impl FnMut(u32, &[u32]),
    ) {
        dispatch(simd, EachWithin { grid: self, places, squared, asks, visit });
    }

    /// What it holds on the heap.
    pub fn memory_bytes(&self) -> usize {
        (self.starts.capacity() + self.columns.iter().map(Vec::capacity).sum::<usize>()) * size_of::<u32>()
    }

    /// The nearest one. It never falls as the point rises.
    #[inline(always)]
    fn cell(&self, point: Vec2) -> [usize; 2] {
        let last = Vec2::from(self.size.map(|cells| (cells - 1) as f32));
        let cell = lesser(-lesser((self.origin - point) * self.cells_per_metre, Vec2::ZERO), last);
        [0, 1].map(|axis| (cell[axis] as i32 as usize).min(self.size[axis] - 1))
    }

    /// For each strip, the places that may lie within the root of `squared` of a box.
    #[inline(always)]
    fn runs(&self, [low, high]: [Vec2; 2], squared: f32) -> impl Iterator<Item = (usize, usize)> + Clone {
        let reach = squared.sqrt() * 1.0001 + (low.abs() + high.abs()) * 1e-6 + 1e-18;
        let (low, high) = (self.cell(low - reach), self.cell(high + reach));
        (low[1]..high[1] + 1).map(move |strip| {
            let first = strip * self.size[0];
            (self.starts[first + low[0]] as usize, self.starts[first + high[0] + 1] as usize)
        })
    }

    #[inline(always)]
    fn point(&self, place: usize) -> Vec3 {
        Vec3::new(self.columns[0][place], self.columns[1][place], self.columns[2][place])
    }
}

/// It gives `b` for a NaN, in one instruction.
#[inline(always)]
fn lesser(a: Vec2, b: Vec2) -> Vec2 {
    Vec2::new(Lanes::min(a.x, b.x), Lanes::min(a.y, b.y))
}

#[inline(always)]
fn load<L: Lanes>([x, y, z, indices]: &Columns, first: usize) -> [L; 4] {
    [L::load(&x[first..]), L::load(&y[first..]), L::load(&z[first..]), L::load(&indices[first..])]
}

#[inline(always)]
fn first_lanes<L: Lanes>(count: usize) -> L::Mask {
    L::counting_from(0).int_lt(L::splat_bits(count as u32))
}

#[inline(always)]
fn is_within<L: Lanes>([x, y, z, _]: [L; 4], centre: Vec3, squared: f32) -> L::Mask {
    let (x, y, z) = (x - L::splat(centre.x), y - L::splat(centre.y), z - L::splat(centre.z));
    (x * x + y * y + z * z).le(L::splat(squared))
}

struct Within<'a> {
    grid: &'a PointGrid,
    centre: Vec3,
    squared: f32,
    found: &'a mut Vec<u32>,
}

impl Kernel for Within<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { grid, centre, squared, found } = self;
        let (runs, mut count) = (grid.runs([centre.xz(); 2], squared), 0);
        *found = Vec::with_capacity(runs.clone().map(|(start, end)| end - start).sum::<usize>() + MAX_WIDTH);
        found.resize(found.capacity(), 0);
        for (mut first, end) in runs {
            while first < end {
                let points = load::<L>(&grid.columns, first);
                let is_found = is_within(points, centre, squared) & first_lanes::<L>(end - first);
                points[3].compress(is_found, bytemuck::cast_slice_mut(&mut found[count..]));
                (count, first) = (count + is_found.bits().count_ones() as usize, first + L::WIDTH);
            }
        }
        found.truncate(count);
        sort::<L>(found);
    }
}

/// Each of the distinct `values` goes to the place that the number of lower ones gives, which takes no branch on them.
#[inline(always)]
fn sort<L: Lanes>(values: &mut [u32]) {
    if values.len() > SORTED_VECTORS * L::WIDTH {
        return values.sort_unstable();
    }
    let (mut copy, mut ranks) = ([Column::ZERO; SORTED_VECTORS], [Column::ZERO; SORTED_VECTORS]);
    let (copy, ranks): (&mut [f32], &mut [f32]) =
        (bytemuck::cast_slice_mut(&mut copy), bytemuck::cast_slice_mut(&mut ranks));
    copy[..values.len()].copy_from_slice(bytemuck::cast_slice(values));
    for first in (0..values.len()).step_by(3 * L::WIDTH) {
        let (second, third) = (first + L::WIDTH, first + 2 * L::WIDTH);
        let own = [L::load(&copy[first..]), L::load(&copy[second..]), L::load(&copy[third..])];
        let mut lower = [L::splat(COUNTER); 3];
        for &value in values.iter() {
            for (lower, own) in lower.iter_mut().zip(own) {
                *lower = *lower + L::select(L::splat_bits(value).int_lt(own), L::one(), L::zero());
            }
        }
        for (lower, place) in lower.into_iter().zip([first, second, third]) {
            lower.store(&mut ranks[place..]);
        }
    }
    for (value, rank) in copy.iter().zip(&ranks[..values.len()]) {
        values[usize::from(rank.to_bits() as u8)] = value.to_bits();
    }
}

struct EachWithin<'a, A, V> {
    grid: &'a PointGrid,
    places: std::ops::Range<usize>,
    squared: f32,
    asks: A,
    visit: V,
}

impl<A: Fn(u32) -> bool, V: FnMut(u32, &[u32])> Kernel for EachWithin<'_, A, V> {
    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let (grid, squared, indices) = (self.grid, self.squared, &self.grid.columns[3]);
        let (mut near, mut found, mut first) = (Columns::default(), Vec::new(), self.places.start);
        while first < self.places.end {
            let strip = grid.cell(grid.point(first).xz())[1];
            let end =
                (first + GROUP).min(self.places.end).min(grid.starts[(strip + 1) * grid.size[0]] as usize);
            let group = std::mem::replace(&mut first, end)..end;
            if !group.clone().any(|place| (self.asks)(indices[place].to_bits())) {
                continue;
            }
            let bounds = group.clone().map(|place| grid.point(place).xz());
            let bounds =
                bounds.fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [lesser(low, at), -lesser(-high, -at)]);
            let count = gather_near::<L>(grid, bounds, squared, &mut near);
            // One round for each of the whole group at once keeps the processor busy while a count is awaited.
            let room = count + MAX_WIDTH;
            found.resize(found.len().max(room * GROUP), 0.0);
            let places: [usize; GROUP] = std::array::from_fn(|member| (group.start + member).min(end - 1));
            let members = places.map(|place| (grid.point(place), indices[place]));
            let mut ends: [usize; GROUP] = std::array::from_fn(|member| member * room);
            let found = &mut found[..];
            for next in (0..count).step_by(L::WIDTH) {
                let points = load::<L>(&near, next);
                for (&(centre, index), end) in members.iter().zip(&mut ends) {
                    let is_found = is_within(points, centre, squared) & !points[3].int_eq(L::splat(index));
                    points[3].compress(is_found, &mut found[*end..*end + L::WIDTH]);
                    *end += is_found.bits().count_ones() as usize;
                }
            }
            for (member, (_, index)) in members.iter().enumerate().take(group.len()) {
                if (self.asks)(index.to_bits()) {
                    (self.visit)(index.to_bits(), bytemuck::cast_slice(&found[member * room..ends[member]]));
                }
            }
        }
    }
}

/// Copies to `near` the points within the root of `squared` of a box in x and z, and returns how many they are. A
/// vector of points that are out of reach follows them.
#[inline(always)]
fn gather_near<L: Lanes>(
    grid: &PointGrid,
    [low, high]: [Vec2; 2],
    squared: f32,
    near: &mut Columns,
) -> usize {
    let (runs, mut count) = (grid.runs([low, high], squared), 0);
    let most = runs.clone().map(|(start, end)| end - start).sum::<usize>() + MAX_WIDTH;
    if near[0].len() < most {
        near.iter_mut().for_each(|column| column.resize(most * 2, 0.0));
    }
    for (mut first, end) in runs {
        while first < end {
            let points = load::<L>(&grid.columns, first);
            let x = (L::splat(low.x) - points[0]).max(points[0] - L::splat(high.x)).max(L::zero());
            let z = (L::splat(low.y) - points[2]).max(points[2] - L::splat(high.y)).max(L::zero());
            let is_near = (x * x + z * z).le(L::splat(squared)) & first_lanes::<L>(end - first);
            for (values, column) in points.into_iter().zip(near.iter_mut()) {
                values.compress(is_near, &mut column[count..]);
            }
            (count, first) = (count + is_near.bits().count_ones() as usize, first + L::WIDTH);
        }
    }
    L::splat(f32::INFINITY).store(&mut near[0][count..]);
    count
}
