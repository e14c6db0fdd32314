//! The gates of a tile whose ground is level.

use crate::NavMesh;
use crate::codec::fields;
use crate::ids::Place;
use crate::lists::edit_boxed;
use crate::mesh::Tile;

/// Ground that is more than so many steps above a level floor is another floor.
const CLEARANCE: f32 = 3.0;

/// The lowest ground of a tile, if it is of one area and within a step of one height. Roofs and other floors are out of
/// reach from it.
#[derive(Clone, Debug)]
pub(super) struct LevelFloor {
    /// In its surface's space.
    pub height: f32,
    pub area: u8,
    /// Those that touch it.
    pub gates: Box<[u32]>,
}

fields!(LevelFloor { height, area, gates });

impl LevelFloor {
    pub fn of(nav: &NavMesh, tile: &Tile) -> Option<Self> {
        // A leg may leave a joined surface for another, which has other tiles.
        let faces = &tile.shape.as_ref().filter(|_| !tile.is_joined)?.faces;
        let (faces, step) =
            (faces.iter().map(|face| (face.bounds(), face.area)), nav.surface_at(tile).settings().step());
        let (lowest, area) = faces.clone().min_by(|a, b| a.0.min.y.total_cmp(&b.0.min.y))?;
        let height = lowest.min.y;
        let mut near = faces.filter(|(bounds, _)| bounds.min.y <= height + step * CLEARANCE);
        let is_level = near.all(|(bounds, other)| other == area && bounds.max.y <= height + step);
        is_level.then(|| Self { height, area, gates: Box::default() })
    }

    /// Notes a gate that touches a polygon of its tile, if that is part of it.
    pub fn list(&mut self, nav: &NavMesh, at: Place, gate: u32) {
        let tile = nav.tile(at);
        let ceiling = self.height + nav.surface_at(tile).settings().step() * CLEARANCE;
        if tile.polygons[at.polygon as usize].y <= ceiling && !self.gates.contains(&gate) {
            edit_boxed(&mut self.gates, |gates| gates.push(gate));
        }
    }
}
