//! Seeded random points, even by area. The same seed on the same mesh gives the same point.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::Location;
use crate::ids::Place;
use crate::math::{Random, clip, flat, plan_area};
use crate::mesh::Share;
use crate::{Bounds, NavMesh, NavMeshQueryFilter, PolygonId};

/// Draws before a sampler gives up on luck and lists what is allowed. Either way is even.
const TRIES: usize = 24;

/// The ground inside a box, ready for drawing many points in O(log n) each.
#[derive(Clone, Debug)]
pub struct RegionSampler {
    /// Each with its polygon, and the square metres up to and including it.
    triangles: Vec<([Vec3; 3], PolygonId, f64)>,
}

impl RegionSampler {
    /// Collects the ground inside `bounds` that the filter allows.
    pub fn new(nav: &NavMesh, bounds: Bounds, filter: &NavMeshQueryFilter) -> Self {
        let mut triangles = Vec::new();
        let mut total = 0.0;
        for slot in nav.slots_within(bounds, filter) {
            let tile = &nav.tiles[slot as usize];
            let (Some(shape), frame) = (&tile.shape, nav.frame(tile)) else { continue };
            for (polygon, face) in (0..).zip(&shape.faces).filter(|(_, face)| filter.allows(face.area)) {
                if !frame.world_bounds(shape.boxes[polygon as usize]).intersects(&bounds) {
                    continue;
                }
                for triangle in shape.triangles(face) {
                    let mut piece: SmallVec<[Vec3; 9]> = SmallVec::from_slice(&triangle);
                    for axis in 0..3 {
                        piece = clip(&piece, |corner| bounds.min[axis] - frame.world(corner)[axis]);
                        piece = clip(&piece, |corner| frame.world(corner)[axis] - bounds.max[axis]);
                    }
                    for corners in (2..piece.len()).map(|i| [piece[0], piece[i - 1], piece[i]]) {
                        total += f64::from(plan_area(&corners).abs());
                        triangles.push((
                            corners,
                            PolygonId::new(Place { tile: slot, polygon }, tile.salt),
                            total,
                        ));
                    }
                }
            }
        }
        Self { triangles }
    }

    /// The ground's size, in square metres.
    pub fn area(&self) -> f32 {
        self.triangles.last().map_or(0.0, |last| last.2 as f32)
    }

    /// A point, or `None` if the box holds no ground or the polygon drawn has since become stale.
    pub fn point(&self, nav: &NavMesh, seed: u64) -> Option<Location> {
        let mut random = Random(crate::math::mix(seed));
        let (corners, polygon, _) = pick(&self.triangles, 0.0, |entry| entry.2, &mut random)?;
        Some(nav.location(nav.resolve(*polygon)?.1, in_triangle(corners, &mut random)))
    }
}

/// One of `items`, whose running total starts after `base`, with a chance in proportion to its part.
fn pick<'a, T>(items: &'a [T], base: f64, total: impl Fn(&T) -> f64, random: &mut Random) -> Option<&'a T> {
    let goal = base + (total(items.last()?) - base) * random.unit();
    items.get(items.partition_point(|item| total(item) <= goal)).or(items.last())
}

/// Makes `items` with their sizes into a list for [`pick`].
fn running<T>(items: impl Iterator<Item = (T, f64)>) -> SmallVec<[(T, f64); 16]> {
    let add = |total: &mut f64, (item, size)| {
        *total += size;
        Some((item, *total))
    };
    items.scan(0.0, add).collect()
}

fn in_triangle(corners: &[Vec3; 3], random: &mut Random) -> Vec2 {
    let [a, b, c] = corners.map(flat);
    let (u, v) = (random.unit() as f32, random.unit() as f32);
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    a + ((b - a) * u + (c - a) * v)
}

impl NavMesh {
    /// A point anywhere that the filter allows, or `None` if it allows no ground.
    pub fn random_point(&self, seed: u64, filter: &NavMeshQueryFilter) -> Option<Location> {
        self.draw(0..self.shares().all.len(), seed, |share| {
            let tile = &self.tiles[share.tile as usize];
            filter.allows(tile.patch_area(share.patch)) && self.surface_at(tile).suits(filter)
        })
    }

    /// A point that a complete path from `from` can reach. `None` if its polygon is stale.
    pub fn random_reachable_point(
        &self,
        from: Location,
        seed: u64,
        filter: &NavMeshQueryFilter,
    ) -> Option<Location> {
        let start = self.zone(self.resolve(from.polygon)?.1);
        let reachable = std::cell::LazyCell::new(|| self.regions().reachable_from(self, start, filter));
        self.draw(self.island_of(start), seed, |&Share { tile, patch, zone, .. }| {
            filter.allows(self.tiles[tile as usize].patch_area(patch))
                && (zone == start || reachable.contains(zone))
        })
    }

    /// A point inside a box, or `None` if the box holds no ground that the filter allows. For many
    /// points from one box, a [`RegionSampler`] is quicker.
    pub fn random_point_within(
        &self,
        bounds: Bounds,
        seed: u64,
        filter: &NavMeshQueryFilter,
    ) -> Option<Location> {
        let mut random = Random(crate::math::mix(seed));
        let mut inside = |draw: &mut dyn FnMut(&mut Random) -> Option<Location>| {
            (0..TRIES).map_while(|_| draw(&mut random)).find(|point| bounds.contains(point.position))
        };
        let found = inside(&mut |random| self.random_point(random.unit().to_bits(), filter)).or_else(|| {
            let patches = running(self.slots_within(bounds, filter).flat_map(|slot| {
                let patches =
                    self.tiles[slot as usize].shape.iter().flat_map(|shape| (0..).zip(&shape.patches));
                let allowed = patches.filter(|(_, patch)| filter.allows(patch.area));
                allowed.map(move |(index, patch)| ((slot, index), f64::from(patch.size())))
            }));
            inside(&mut |random| {
                let &((slot, patch), _) = pick(&patches, 0.0, |entry| entry.1, random)?;
                self.point_in_patch(slot, patch, random)
            })
        });
        found.or_else(|| RegionSampler::new(self, bounds, filter).point(self, random.0))
    }

    fn slots_within(&self, bounds: Bounds, filter: &NavMeshQueryFilter) -> impl Iterator<Item = u32> {
        let usable = !bounds.is_empty();
        let limit = Vec3::splat(8.0 * crate::limits::MAX_COORDINATE);
        let bounds = Bounds::new(bounds.min.max(-limit), bounds.max.min(limit));
        self.surfaces.iter().filter(move |(_, surface)| usable && surface.suits(filter)).flat_map(
            move |(_, surface)| {
                let local = Bounds::of(bounds.corners().map(|corner| surface.frame.local(corner)));
                let slots = surface
                    .entries_within(flat(local.min), flat(local.max))
                    .map(|index| surface.entries[index].slot);
                slots.filter(|&slot| self.tiles[slot as usize].shape.is_some())
            },
        )
    }

    /// A point in one of a run of shares that is allowed.
    fn draw(
        &self,
        run: std::ops::Range<usize>,
        seed: u64,
        allowed: impl Fn(&Share) -> bool,
    ) -> Option<Location> {
        let shares = &self.shares().all;
        let before = |index: usize| index.checked_sub(1).map_or(0.0, |previous| shares[previous].total);
        let mut random = Random(crate::math::mix(seed));
        let mut draws =
            (0..TRIES).map_while(|_| pick(&shares[run.clone()], before(run.start), |s| s.total, &mut random));
        let share = draws.find(|share| allowed(share)).or_else(|| {
            let open = run.clone().filter(|&index| allowed(&shares[index]));
            let open = running(open.map(|index| (index, shares[index].total - before(index))));
            pick(&open, 0.0, |entry| entry.1, &mut random).map(|entry| &shares[entry.0])
        })?;
        self.point_in_patch(share.tile, share.patch, &mut random)
    }

    fn point_in_patch(&self, tile: u32, patch: u32, random: &mut Random) -> Option<Location> {
        let shape = self.tiles[tile as usize].shape.as_ref()?;
        let &(polygon, _) = pick(&shape.patches[patch as usize].faces, 0.0, |entry| entry.1.into(), random)?;
        let corners = &shape.faces[polygon as usize].corners;
        let fan = (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]]);
        let fan = running(fan.map(|triangle| (triangle, f64::from(plan_area(&triangle).abs()))));
        let point = in_triangle(&pick(&fan, 0.0, |entry| entry.1, random)?.0, random);
        Some(self.location(Place { tile, polygon }, point))
    }
}
