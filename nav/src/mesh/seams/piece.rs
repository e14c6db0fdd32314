//! Baked data in world space, where all joined surfaces share one plane.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::rim::walls_as_rim;
use crate::data::{BakedTile, Cells, Corners, Face, Floor, Heights, RimEdge, TileGrid};
use crate::math::{clip, flat, magnitude, raised, weld_distance};
use crate::mesh::cut::add_pieces;
use crate::space::Frame;
use crate::{Bounds, NavMesh, NavMeshData, NavMeshQueryFilter, Pose};

/// It follows from the data and the pose alone.
#[derive(Debug)]
pub(super) struct Piece {
    pub data: NavMeshData,
    pub rim: Vec<RimEdge>,
    rim_cells: Cells,
    /// Round its polygons, and the ground beyond its rim.
    pub bounds: Bounds,
}

impl Piece {
    pub fn new(data: &NavMeshData, pose: Pose) -> Self {
        let (frame, step) = (pose.frame(), data.settings().step());
        let mut rim = rim_of(data);
        rim.iter_mut().for_each(|edge| edge.ends = edge.ends.map(|end| frame.world(end)));
        let reach = |edge: &RimEdge| Vec3::new(edge.depth, step + edge.rise.abs() * edge.depth, edge.depth);
        let boxes: Vec<_> = rim.iter().map(|edge| Bounds::of(edge.ends).grown(reach(edge))).collect();
        let data = placed(data, &frame);
        let faces =
            data.tiles().iter().flat_map(|tile| &tile.faces).map(|face| face.bounds().grown(Vec3::Y * step));
        let bounds = faces.chain(boxes.iter().copied()).fold(Bounds::EMPTY, Bounds::union);
        Self { data, rim, rim_cells: Cells::new(bounds, &boxes), bounds }
    }

    /// The edges whose ground may come within a box, in their order.
    pub fn rim_near(&self, bounds: Bounds) -> impl Iterator<Item = &RimEdge> {
        let near = self.rim_cells.within(flat(bounds.min), flat(bounds.max));
        let mut near: Vec<usize> = if self.bounds.intersects(&bounds) { near.collect() } else { Vec::new() };
        near.sort_unstable();
        near.dedup();
        near.into_iter().map(|index| &self.rim[index])
    }
}

fn rim_of(data: &NavMeshData) -> Vec<RimEdge> {
    let (nav, settings) = (NavMesh::unplaced(data), data.settings());
    if !settings.joinable {
        return (0..nav.tiles.len() as u32).flat_map(|slot| walls_as_rim(&nav, slot)).collect();
    }
    // Islands may have been left out since the bake.
    let filter = NavMeshQueryFilter::default().with_agent_type(settings.agent_type);
    let is_there = |edge: &&RimEdge| nav.sample(edge.ends[0], settings.step(), &filter).is_some();
    data.rim().iter().filter(is_there).copied().collect()
}

/// A turned surface's polygons are divided among tiles that are square to the world's axes.
fn placed(data: &NavMeshData, frame: &Frame) -> NavMeshData {
    let grid = TileGrid { origin: flat(frame.world(raised(data.grid().origin, 0.0))), ..data.grid() };
    let mut tiles: BTreeMap<[i32; 2], (Vec<Face>, Heights)> = BTreeMap::new();
    for tile in data.tiles() {
        let (mut heights, mut faces) = (Heights::default(), Vec::new());
        let place = |triangle: [Vec3; 3]| triangle.map(|corner| frame.world(corner));
        heights.detail =
            tile.heights.detail.iter().map(|&(triangle, patch)| (place(triangle), patch)).collect();
        heights.ground = tile.heights.ground.iter().copied().map(place).collect();
        for face in tile.visible_faces() {
            let floor = match face.floor {
                Floor::Plane(slope) => {
                    Floor::Plane(flat(frame.world_vector(raised(slope, 0.0))) + Vec2::ZERO)
                }
                patch => patch,
            };
            let corners = face.corners.iter().map(|&corner| frame.world(corner)).collect();
            faces.push(Face { corners, area: face.area, floor });
        }
        if !frame.rotated {
            tiles.insert(tile.cell, (faces, heights));
            continue;
        }
        heights.index(&faces, data.settings().step());
        let mut grounded = Vec::new();
        for (cell, mut face) in faces.iter().flat_map(|face| divided(face, &heights, grid)) {
            let (faces, own) = tiles.entry(cell).or_default();
            if let Floor::Patch(patch) = face.floor {
                let number = own.detail.last().map_or(0, |last| last.1 + 1);
                own.detail.extend(heights.patch(patch).map(|triangle| (triangle, number)));
                face.floor = Floor::Patch(number);
            }
            faces.push(face);
            if !grounded.contains(&cell) {
                grounded.push(cell);
                let [low, high] = grid.corners(cell);
                let column = Bounds::new(raised(low, f32::MIN), raised(high, f32::MAX));
                own.ground
                    .extend(heights.ground.iter().filter(|&&ground| column.intersects(&Bounds::of(ground))));
            }
        }
    }
    let tile = |(cell, (faces, mut heights)): (_, (Vec<Face>, Heights))| {
        heights.index(&faces, data.settings().step());
        baked_tile(cell, faces, Arc::new(heights))
    };
    NavMeshData::of_piece(data.settings().clone(), grid, tiles.into_iter().map(tile).collect())
}

pub(super) fn baked_tile(cell: [i32; 2], faces: Vec<Face>, heights: Arc<Heights>) -> Arc<BakedTile> {
    Arc::new(BakedTile {
        cell,
        inputs: 0,
        hidden: vec![false; faces.len()],
        faces,
        heights,
        links: Vec::new(),
    })
}

/// The parts of a face, each with the cell that it lies in.
pub(super) fn divided(face: &Face, heights: &Heights, grid: TileGrid) -> Vec<([i32; 2], Face)> {
    let (bounds, mut parts) = (face.bounds(), Vec::new());
    let weld = weld_distance(magnitude(flat(bounds.min)));
    let (first, last) = (grid.cell(flat(bounds.min) + weld), grid.cell(flat(bounds.max) - weld));
    let span = |axis: usize| first[axis]..=last[axis].max(first[axis]);
    for cell in span(0).flat_map(|x| span(1).map(move |z| [x, z])) {
        let ([low, high], mut corners) = (grid.corners(cell), face.corners.clone());
        let beyond = |metres: f32| if metres.abs() > weld { metres } else { 0.0 };
        for axis in 0..2 {
            corners = clip::<Corners>(&corners, |corner| beyond(low[axis] - flat(corner)[axis]));
            corners = clip(&corners, |corner| beyond(flat(corner)[axis] - high[axis]));
        }
        let mut pieces = Vec::new();
        add_pieces(face, heights, corners, face.area, &mut pieces);
        parts.extend(pieces.into_iter().map(|piece| (cell, piece)));
    }
    parts
}
