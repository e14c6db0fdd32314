//! Drops from ledges and jumps across gaps, found along the walls of the finished mesh.
//!
//! A link leaves a wall at a right angle. It belongs to the tile in which it starts.

mod air;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use self::air::Air;
use super::gather::TileInput;
use crate::data::{BakedLink, BakedTile};
use crate::ids::Place;
use crate::math::{flat, max, min, outward, raised, ring};
use crate::{NavMesh, NavMeshBuildSettings, NavMeshData, NavMeshQueryFilter};

/// The most metres between the lines that are tried, and the widest link whose lines stay that close.
const SPACING: f32 = 0.5;
const WIDEST: f32 = 8.0;
/// By how many voxels two walls of the mesh can be further apart than the radius explains.
const VOXELS_OF_SLACK: f32 = 5.0;

/// `inputs` are those of the tiles of `data`. Links are taken from `previous` where nothing near has changed.
pub(super) fn add(data: &NavMeshData, inputs: &[TileInput], previous: Option<&NavMeshData>) -> NavMeshData {
    let (settings, mesh) = (data.settings(), NavMesh::unplaced(data));
    let reach = ((longest(settings) + settings.radius) / settings.tile_width()).ceil() as i32;
    let with_links = |(index, tile): (usize, &Arc<BakedTile>)| {
        let is_as_before = |previous: &&NavMeshData| {
            let [old, new] = [*previous, data].map(|data| {
                tiles_near(data, tile.cell, reach).map(|(_, tile)| (tile.cell, tile.inputs, &tile.hidden))
            });
            old.eq(new)
        };
        let links = match previous.filter(is_as_before).and_then(|previous| previous.tile(tile.cell)) {
            Some(old) => old.links.clone(),
            None => {
                let inputs: Vec<&TileInput> =
                    tiles_near(data, tile.cell, reach).map(|(index, _)| &inputs[index]).collect();
                Search { data, mesh: &mesh, air: Air::new(&inputs, settings) }.links_of(index as u32)
            }
        };
        if links == tile.links {
            tile.clone()
        } else {
            Arc::new(BakedTile { links, ..BakedTile::clone(tile) })
        }
    };
    data.with_tiles(data.tiles().par_iter().enumerate().map(with_links).collect())
}

/// The longest link, in metres, seen from above.
fn longest(settings: &NavMeshBuildSettings) -> f32 {
    2.0 * settings.radius + VOXELS_OF_SLACK * settings.voxel_width() + settings.jump_distance
}

fn tiles_near(data: &NavMeshData, [x, z]: [i32; 2], reach: i32) -> impl Iterator<Item = (usize, &BakedTile)> {
    let index = move |cell: [i32; 2]| data.tiles().partition_point(|tile| tile.cell < cell);
    let indices = (x - reach..=x + reach).flat_map(move |x| index([x, z - reach])..index([x, z + reach + 1]));
    indices.map(|index| (index, &*data.tiles()[index]))
}

struct Search<'a> {
    data: &'a NavMeshData,
    mesh: &'a NavMesh,
    air: Air<'a>,
}

/// Where a line leaves the mesh.
#[derive(Clone, Copy)]
struct Takeoff {
    point: Vec3,
    heading: Vec2,
    /// The share of the wall that it stands for, in metres.
    width: f32,
}

impl Search<'_> {
    fn links_of(&self, tile: u32) -> Vec<BakedLink> {
        let (settings, mut links) = (self.data.settings(), Vec::new());
        let baked = &self.data.tiles()[tile as usize];
        for (polygon, face) in (0..).zip(baked.visible_faces()) {
            for (edge, next) in ring(self.mesh.edges(Place { tile, polygon })) {
                let (length, heading) = (edge.a.distance(next.a), outward(edge.a, next.a));
                if edge.to != Place::NONE || length < 0.5 * settings.voxel_width() {
                    continue;
                }
                let count =
                    (length / min(SPACING, max(2.0 * settings.radius, settings.voxel_width()))).ceil();
                let takeoff = |line: u32| {
                    let at = edge.a + (next.a - edge.a) * ((line as f32 + 0.5) / count);
                    Takeoff {
                        point: raised(at, face.height(&baked.heights, at)),
                        heading,
                        width: length / count,
                    }
                };
                let takeoffs: Vec<Takeoff> = (0..count as u32).map(takeoff).collect();
                for (is_jump, limit) in [(false, settings.drop_height), (true, settings.jump_distance)] {
                    if limit > 0.0 {
                        self.along_wall(&takeoffs, is_jump, &mut links);
                    }
                }
            }
        }
        links
    }

    /// Neighbouring lines that work with one length, and at about one height, become one wide link.
    fn along_wall(&self, mut takeoffs: &[Takeoff], is_jump: bool, links: &mut Vec<BakedLink>) {
        let settings = self.data.settings();
        let sag = min(settings.step(), settings.height / 4.0);
        while let Some(&first) = takeoffs.first() {
            let Some((length, landing)) = self.shortest(first, is_jump) else {
                takeoffs = &takeoffs[1..];
                continue;
            };
            let alike = |&takeoff: &Takeoff| {
                let end = self.landing(takeoff, length, is_jump)?;
                let is_level =
                    (takeoff.point.y - first.point.y).abs() <= sag && (end.y - landing.y).abs() <= sag;
                (is_level && self.is_sound(takeoff, end, is_jump)).then_some([takeoff.point, end])
            };
            let others = takeoffs[1..].iter().take((WIDEST / first.width) as usize).map_while(alike);
            let lines: Vec<[Vec3; 2]> = [[first.point, landing]].into_iter().chain(others).collect();
            let middle = |end: usize| lines[lines.len() / 2][end].midpoint(lines[(lines.len() - 1) / 2][end]);
            let width = (lines.len() - 1) as f32 * first.width;
            links.push(BakedLink { from: middle(0), to: middle(1), width, is_jump });
            takeoffs = &takeoffs[lines.len()..];
        }
    }

    fn shortest(&self, takeoff: Takeoff, is_jump: bool) -> Option<(f32, Vec3)> {
        let settings = self.data.settings();
        let lengths = (1..).map(|step| 2.0 * settings.radius + (step as f32 - 0.5) * settings.voxel_width());
        let landings = lengths
            .take_while(|&length| length <= longest(settings))
            .filter_map(|length| Some((length, self.landing(takeoff, length, is_jump)?)));
        // The first ground can be too near a wall, but what lies further in is no more open.
        landings.take(VOXELS_OF_SLACK as usize).find(|&(_, landing)| self.is_sound(takeoff, landing, is_jump))
    }

    /// The highest point of the mesh that is `length` ahead and at most a step up, if its height suits the link.
    fn landing(&self, takeoff: Takeoff, length: f32, is_jump: bool) -> Option<Vec3> {
        let (settings, at) = (self.data.settings(), flat(takeoff.point) + takeoff.heading * length);
        let shape = self.mesh.tiles[self.data.tile_index(self.data.grid().cell(at))?].shape.as_ref()?;
        let holds = |&&face: &&u32| {
            ring(&shape.faces[face as usize].corners)
                .all(|(&a, &b)| flat(b - a).perp_dot(at - flat(a)) >= 0.0)
        };
        let heights = shape.cells.at(at).iter().filter(holds).map(|&face| shape.height(face, at));
        let y = heights.filter(|&y| y <= takeoff.point.y + settings.step()).reduce(max)?;
        // Both heights are rounded to voxels.
        let (fall, deepest) = (takeoff.point.y - y, settings.drop_height + settings.voxel_height());
        let suits = if is_jump { fall <= settings.step() } else { fall > settings.climb && fall <= deepest };
        suits.then_some(raised(at, y))
    }

    fn is_sound(&self, takeoff: Takeoff, landing: Vec3, is_jump: bool) -> bool {
        let Takeoff { point, width, .. } = takeoff;
        !(is_jump && self.is_found_from_the_far_side(takeoff, landing))
            && self.air.allows(point, landing, width, is_jump)
    }

    /// A jump goes both ways, so of two walls that face each other only one needs to make it.
    fn is_found_from_the_far_side(&self, takeoff: Takeoff, landing: Vec3) -> bool {
        const PARALLEL: f32 = 0.995;
        // The wall that faces this way makes it. Any direction would do that walls seldom have.
        let leads = |heading: Vec2| heading.dot(Vec2::new(0.96, 0.28)) > 0.0;
        if leads(takeoff.heading) {
            return false;
        }
        let filter = NavMeshQueryFilter::default().with_agent_type(self.data.settings().agent_type);
        let wall = self.mesh.raycast(landing, takeoff.point.with_y(landing.y), &filter);
        wall.is_ok_and(|wall| {
            let facing = flat(wall.normal);
            wall.blocked && facing.dot(takeoff.heading) > PARALLEL && leads(-facing)
        })
    }
}
