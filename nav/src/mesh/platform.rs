//! Surfaces that move with all that is on them.

use std::sync::Arc;

use glam::Vec3;

use super::{NavMesh, NavMeshLink, Surface};
use crate::codec::{Codec, Reader};
use crate::error::require;
use crate::space::Frame;
use crate::{DataError, EditError, LinkId, Pose, SurfaceId};

impl Codec for SurfaceId {
    fn put(&self, out: &mut Vec<u8>) {
        self.to_bits().put(out);
    }

    fn take(input: &mut Reader) -> Result<Self, DataError> {
        input.take().map(Self)
    }
}

/// A platform's move from one pose to another.
#[derive(Clone, Copy, Debug)]
pub struct Carry([Frame; 2]);

impl Carry {
    /// From the first pose to the second.
    pub fn new(from: Pose, to: Pose) -> Self {
        Self([from.frame(), to.frame()])
    }

    /// Where a point on the platform is afterwards.
    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.0[1].world(self.0[0].local(point))
    }

    /// The same for a direction.
    #[inline]
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        if self.turns() { self.0[1].world_vector(self.0[0].local_vector(vector)) } else { vector }
    }

    /// Whether it does more than shift.
    #[inline]
    pub fn turns(&self) -> bool {
        self.0[0].axes != self.0[1].axes
    }

    /// The platform's up axis afterwards.
    pub fn up(&self) -> Vec3 {
        self.0[1].axes.y_axis
    }
}

/// Every platform, with its pose.
pub fn platforms(nav: &NavMesh) -> impl Iterator<Item = (SurfaceId, Pose)> {
    nav.surfaces().filter(|(_, surface)| surface.is_platform).map(|(id, surface)| (id, surface.pose))
}

/// Whether a current polygon is on a platform.
#[inline]
pub fn is_on_platform(nav: &NavMesh, polygon: crate::PolygonId) -> bool {
    nav.resolve(polygon).is_some_and(|(tile, _)| tile.is_platform)
}

impl NavMesh {
    /// Where a link's start and end are now, in world space. `None` if its handle or that of a platform is stale.
    pub fn link_ends(&self, id: LinkId) -> Option<[Vec3; 2]> {
        self.ends_of(self.link(id)?)
    }

    /// Whether a link's ends are within its [`max_length`](NavMeshLink::max_length), so that agents may enter it.
    #[inline]
    pub fn is_link_docked(&self, id: LinkId) -> bool {
        self.link(id).is_some_and(|link| {
            link.max_length
                .is_none_or(|most| self.ends_of(link).is_some_and(|[from, to]| from.distance(to) <= most))
        })
    }

    pub(super) fn check_platform(&self, platform: Option<SurfaceId>) -> Result<(), EditError> {
        let Some(id) = platform else { return Ok(()) };
        let is_platform = self.surface(id).ok_or(EditError::Stale)?.is_platform;
        Ok(require(is_platform, "the platform", id, "a surface with is_platform set")?)
    }

    pub(super) fn ends_of(&self, link: &NavMeshLink) -> Option<[Vec3; 2]> {
        let place = |end: Vec3, platform: Option<SurfaceId>| match platform {
            Some(id) => self.surfaces.get(id.0).map(|surface| surface.frame.world(end)),
            None => Some(end),
        };
        Some([place(link.from, link.from_platform)?, place(link.to, link.to_platform)?])
    }

    /// Nothing changes in its own space, so the log gets a revision and no box.
    pub(super) fn move_platform(&mut self, id: SurfaceId, pose: Pose) {
        let Some(surface) = Arc::make_mut(&mut self.surfaces).get_mut(id.0) else { return };
        let (public, distance) = (surface.public.clone().with_pose(pose), surface.distance());
        *surface = Surface::new(public, surface.entries.clone());
        if surface.distance() != distance {
            let tiles = Arc::make_mut(&mut self.tiles);
            for entry in surface.entries.iter() {
                let tile = &mut tiles[entry.slot as usize];
                (tile.tolerance, tile.detour) = (surface.tolerance(entry.cell), Arc::default());
            }
        }
        self.index_surface(id.0 as u32);
        self.record_edits(Vec::new(), false);
    }
}

/// Whether a link with no platform has a `max_length`. If not, all those are docked.
#[inline]
pub fn has_fixed_gangways(nav: &NavMesh) -> bool {
    nav.link_index.fixed_gangways > 0
}
