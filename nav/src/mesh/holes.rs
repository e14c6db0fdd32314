//! Where someone can go whose ground has been carved away or unloaded.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::{NavMesh, NavMeshSurface, Surface};
use crate::ids::Place;
use crate::math::{flat, nearest_on_segment, ring};
use crate::{Bounds, Location, NavMeshQueryFilter, Pose, SurfaceId};

/// Whether the tile of `surface` above or below `point` is there, and unloaded.
pub fn is_unloaded(nav: &NavMesh, surface: SurfaceId, point: Vec3) -> bool {
    let cell = nav.tile_cell(surface, point);
    let entry =
        nav.surfaces.get(surface.0).zip(cell).and_then(|(on, cell)| Some(on.entries[on.entry_index(cell)?]));
    entry.is_some_and(|entry| !entry.loaded)
}

/// What is at a point that has lost its ground.
pub enum Hole {
    /// No carver covers it.
    None,
    /// The nearest ground that one could have walked to.
    Exit(Location),
    /// The carvers have left no such ground.
    Closed,
}

/// The ground round some carvers as it would be without them.
struct Uncarved {
    mesh: NavMesh,
    /// In the surface's space. The ways out lie within it.
    bounds: Bounds,
}

/// Finds ways out of holes. It is good for one state of one mesh, and keeps what the next point in a hole can use.
#[derive(Default)]
pub struct Holes {
    /// By surface, carvers, and whether all other carvers are left out too.
    uncarved: BTreeMap<(u64, Vec<u64>, bool), Uncarved>,
}

impl Holes {
    /// The way out leads through no wall. It leads through other carvers only if those shut the point in.
    pub fn at(&mut self, nav: &NavMesh, id: SurfaceId, point: Vec3, filter: &NavMeshQueryFilter) -> Hole {
        let Some(surface) = nav.surfaces.get(id.0).filter(|surface| surface.public.enabled) else {
            return Hole::None;
        };
        let (local, reach) =
            (surface.frame.local(point), surface.settings().radius * 2.0 + surface.settings().height);
        let (mut carvers, mut bounds) = (Vec::new(), Bounds::EMPTY);
        let given = surface.frame_of_edits().world(local);
        let near = Bounds::new(given - reach, given + reach);
        for (key, carving) in nav.carvers.iter() {
            if let Some(cutter) = carving.cutter(id, surface, &near).filter(|cutter| cutter.covers(local)) {
                carvers.push(key);
                bounds = bounds.union(cutter.bounds);
            }
        }
        if carvers.is_empty() {
            return Hole::None;
        }
        let exit = [false, true].into_iter().find_map(|is_bare| {
            let uncarved = self.uncarved.entry((id.0, carvers.clone(), is_bare));
            uncarved
                .or_insert_with(|| Uncarved::new(nav, surface, &carvers, bounds, is_bare))
                .exit(nav, surface, point, filter)
        });
        exit.map_or(Hole::Closed, Hole::Exit)
    }
}

impl Uncarved {
    fn new(nav: &NavMesh, surface: &Surface, carvers: &[u64], bounds: Bounds, is_bare: bool) -> Self {
        let settings = surface.settings();
        let bounds =
            bounds.grown(Vec3::splat(if is_bare { settings.tile_width() } else { settings.voxel_width() }));
        let mut mesh = NavMesh { has_landmarks: false, ..NavMesh::new() };
        if !is_bare {
            let stays = |slot| !carvers.contains(&nav.carvers.key(slot));
            mesh.carvers =
                nav.carvers.filter_map(|slot, carving| stays(slot).then(|| carving.clone())).into();
        }
        let loaded = surface
            .entries_within(flat(bounds.min), flat(bounds.max))
            .filter(|&index| surface.entries[index].loaded);
        let data = surface.data.with_tiles(loaded.map(|index| surface.data.tiles()[index].clone()).collect());
        let pose = if surface.public.join { Pose::IDENTITY } else { surface.public.pose };
        mesh.insert_surface(NavMeshSurface { data, pose, join: false, ..surface.public.clone() });
        Self { mesh, bounds }
    }

    fn exit(
        &self,
        nav: &NavMesh,
        surface: &Surface,
        point: Vec3,
        filter: &NavMeshQueryFilter,
    ) -> Option<Location> {
        let from = surface.frame.plan(point);
        let walks = self.walks_from(self.mesh.locate(point, filter).ok()?.polygon.place(), from, filter);
        let mut rim = Vec::new();
        nav.for_walls_within(surface, self.bounds, |at, a, b| {
            if filter.allows(nav.area(at)) {
                let near = nearest_on_segment(from, a, b);
                rim.push((near.distance(from), nav.location(at, near), near));
            }
        });
        rim.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best: Option<(f32, Location)> = None;
        for (straight, exit, near) in rim {
            if best.is_some_and(|(metres, _)| metres <= straight) {
                break;
            }
            let is_there =
                |there: &Location| there.position.distance(exit.position) <= surface.settings().voxel_width();
            let there = self.mesh.locate(exit.position, filter).ok().filter(is_there);
            if let Some(&(walked, entry)) = there.and_then(|there| walks.get(&there.polygon.place())) {
                let metres = walked + entry.distance(near);
                best = best.filter(|best| best.0 <= metres).or(Some((metres, exit)));
            }
        }
        best.map(|(_, exit)| exit)
    }

    /// For each polygon that can be reached: about how many metres the walk to it takes, and where that enters it.
    fn walks_from(
        &self,
        start: Place,
        from: Vec2,
        filter: &NavMeshQueryFilter,
    ) -> BTreeMap<Place, (f32, Vec2)> {
        // Distances are not negative, so their bits sort as they do.
        let (mut walks, mut open) = (BTreeMap::from([(start, (0.0, from))]), BTreeSet::from([(0, start)]));
        while let Some((_, at)) = open.pop_first() {
            let (walked, entry) = walks[&at];
            for (edge, next) in ring(self.mesh.edges(at)).filter(|(edge, _)| edge.is_open(filter.area_mask)) {
                let through = nearest_on_segment(entry, edge.a, next.a);
                let metres: f32 = walked + through.distance(entry);
                if walks.get(&edge.to).is_none_or(|&(known, _)| metres < known) {
                    walks.insert(edge.to, (metres, through));
                    open.insert((metres.to_bits(), edge.to));
                }
            }
        }
        walks
    }
}
