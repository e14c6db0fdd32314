//! Plain Detour on tiles that it has linked itself, as a baseline.

use recastnavigation_sys::*;

use super::{MAX_NODES, Owned, succeeded};

/// A polygon and a point in it.
pub(crate) type Anchor = (dtPolyRef, [f32; 3]);

pub(crate) struct DetourMesh {
    // Fields drop in this order: the query reads the mesh, and the mesh reads and writes the tiles.
    query: Owned<dtNavMeshQuery>,
    _mesh: Owned<dtNavMesh>,
    _tiles: Vec<Vec<u64>>,
    filter: dtQueryFilter,
    corridor: Vec<dtPolyRef>,
    corridor_length: i32,
    corners: Vec<[f32; 3]>,
}

impl DetourMesh {
    /// `tiles` must come from this crate's own writer, since Detour checks neither sizes nor indices.
    pub fn new([x, z]: [f32; 2], [width, depth]: [f32; 2], tiles: Vec<Vec<u8>>) -> Result<Self, String> {
        let (orig, max_tiles) = ([x, 0.0, z], tiles.len() as i32);
        let params = dtNavMeshParams {
            orig,
            tileWidth: width,
            tileHeight: depth,
            maxTiles: max_tiles,
            maxPolys: 1 << 16,
        };
        let refused =
            |status| if succeeded(status) { Ok(()) } else { Err(format!("Detour refused it ({status:#x})")) };
        let mut buffers: Vec<Vec<u64>> = Vec::new();
        // SAFETY: both objects are fresh from their allocators. Each buffer is aligned, holds a whole
        // tile whose counts match its length, and stays in place until the mesh has been freed.
        unsafe {
            let mesh = Owned::new(dtAllocNavMesh(), dtFreeNavMesh)?;
            refused((*mesh.as_ptr()).init(&params))?;
            for tile in tiles {
                let mut buffer = vec![0u64; tile.len().div_ceil(8)];
                let bytes = buffer.as_mut_ptr().cast::<u8>();
                bytes.copy_from_nonoverlapping(tile.as_ptr(), tile.len());
                buffers.push(buffer);
                refused((*mesh.as_ptr()).addTile(bytes, tile.len() as i32, 0, 0, std::ptr::null_mut()))?;
            }
            let query = Owned::new(dtAllocNavMeshQuery(), dtFreeNavMeshQuery)?;
            refused((*query.as_ptr()).init(mesh.as_ptr(), MAX_NODES as i32))?;
            Ok(Self {
                query,
                _mesh: mesh,
                _tiles: buffers,
                filter: dtQueryFilter { m_areaCost: [1.0; 64], m_includeFlags: u16::MAX, m_excludeFlags: 0 },
                corridor: vec![0; MAX_NODES],
                corridor_length: 0,
                corners: vec![[0.0; 3]; MAX_NODES + 2],
            })
        }
    }

    pub fn nearest(&mut self, point: [f32; 3], reach: [f32; 3]) -> Option<Anchor> {
        if !crate::space::in_range(point.into()) {
            return None;
        }
        let mut found: Anchor = (0, [0.0; 3]);
        // SAFETY: every vector has three floats, and the point is small enough to number its tile.
        let status = unsafe {
            (*self.query.as_ptr()).findNearestPoly(
                point.as_ptr(),
                reach.as_ptr(),
                &self.filter,
                &mut found.0,
                found.1.as_mut_ptr(),
            )
        };
        (succeeded(status) && found.0 != 0).then_some(found)
    }

    pub fn set_area_cost(&mut self, area: u8, cost: f32) {
        self.filter.m_areaCost[usize::from(area)] = cost;
    }

    /// Runs `raycast`: where the ray ends, and whether it was stopped.
    pub fn raycast(&mut self, from: Anchor, to: [f32; 3]) -> Option<(Anchor, bool)> {
        let (mut share, mut normal, mut count) = (0.0, [0.0; 3], 0);
        // SAFETY: every vector has three floats, the corridor has room for `MAX_NODES`, and Detour
        // checks the reference.
        let status = unsafe {
            (*self.query.as_ptr()).raycast(
                from.0,
                from.1.as_ptr(),
                to.as_ptr(),
                &self.filter,
                &mut share,
                normal.as_mut_ptr(),
                self.corridor.as_mut_ptr(),
                &mut count,
                MAX_NODES as i32,
            )
        };
        let end = [0, 1, 2].map(|axis| from.1[axis] + (to[axis] - from.1[axis]) * share.min(1.0));
        let last = self.corridor[..count as usize].last().copied().unwrap_or(from.0);
        Some((self.on_polygon(last, end).filter(|_| succeeded(status))?, share < 1.0))
    }

    /// Runs `moveAlongSurface`.
    pub fn slide(&mut self, from: Anchor, to: [f32; 3]) -> Option<Anchor> {
        let (mut end, mut count) = ([0.0; 3], 0);
        // SAFETY: every vector has three floats, the corridor has room for `MAX_NODES`, and Detour
        // checks the reference.
        unsafe {
            (*self.query.as_ptr()).moveAlongSurface(
                from.0,
                from.1.as_ptr(),
                to.as_ptr(),
                &self.filter,
                end.as_mut_ptr(),
                self.corridor.as_mut_ptr(),
                &mut count,
                MAX_NODES as i32,
            );
        }
        self.on_polygon(*self.corridor[..count as usize].last()?, end)
    }

    /// Runs `closestPointOnPoly`, which unlike `getPolyHeight` also answers on the outline.
    fn on_polygon(&self, polygon: dtPolyRef, point: [f32; 3]) -> Option<Anchor> {
        if !crate::space::in_range(point.into()) {
            return None;
        }
        let mut near = [0.0; 3];
        // SAFETY: both vectors have three floats, the point is near enough for its distances to be
        // finite, and Detour checks the reference and allows null for the flag.
        let status = unsafe {
            (*self.query.as_ptr()).closestPointOnPoly(
                polygon,
                point.as_ptr(),
                near.as_mut_ptr(),
                std::ptr::null_mut(),
            )
        };
        succeeded(status).then_some((polygon, near))
    }

    /// Runs `findPath`. True if the corridor reaches the goal.
    pub fn search(&mut self, from: Anchor, to: Anchor) -> bool {
        let (corridor, length) = (self.corridor.as_mut_ptr(), &mut self.corridor_length);
        // SAFETY: the corridor has room for `MAX_NODES`, and `&mut self` keeps the node pool to this call.
        let status = unsafe {
            (*self.query.as_ptr()).findPath(
                from.0,
                to.0,
                from.1.as_ptr(),
                to.1.as_ptr(),
                &self.filter,
                corridor,
                length,
                MAX_NODES as i32,
            )
        };
        succeeded(status) && self.corridor[..self.corridor_length as usize].last() == Some(&to.0)
    }

    /// Runs `findStraightPath` on the last corridor.
    pub fn straighten(&mut self, from: Anchor, to: Anchor) -> &[[f32; 3]] {
        let mut count = 0;
        // SAFETY: the lengths are those of the buffers, and Detour allows null for flags and references.
        unsafe {
            (*self.query.as_ptr()).findStraightPath(
                from.1.as_ptr(),
                to.1.as_ptr(),
                self.corridor.as_ptr(),
                self.corridor_length,
                self.corners.as_mut_ptr().cast(),
                std::ptr::null_mut(),
                std::ptr::null_mut(),
                &mut count,
                self.corners.len() as i32,
                0,
            );
        }
        &self.corners[..count as usize]
    }
}
