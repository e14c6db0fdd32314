//! The world with all routes in one list, so that a copy takes a few allocations and not one for each agent.

use throng_nav::Corner;

use crate::routing::CornerList;
use crate::world::World;

#[derive(Default)]
pub(super) struct Packed {
    /// Its column of corners is empty.
    pub world: World,
    corners: Vec<Corner>,
    /// Where each row's corners end.
    ends: Vec<usize>,
}

impl Packed {
    pub fn of(world: &World) -> Self {
        let mut packed = Self::default();
        packed.pack(world);
        packed
    }

    pub fn pack(&mut self, source: &World) {
        self.world.copy_all_but_corners_from(source);
        let routes = &source.routing.corner_lists;
        self.corners.clear();
        self.corners.reserve(routes.iter().map(CornerList::len).sum());
        self.ends.clear();
        self.ends.extend(routes.iter().map(|route| {
            self.corners.extend(route.iter());
            self.corners.len()
        }));
    }

    pub fn unpack_into(&self, world: &mut World) {
        world.copy_all_but_corners_from(&self.world);
        world.routing.table.corner_lists.resize_with(self.ends.len(), CornerList::default);
        let mut start = 0;
        for (route, &end) in world.routing.table.corner_lists.iter_mut().zip(&self.ends) {
            route.assign(self.corners[std::mem::replace(&mut start, end)..end].iter().copied());
        }
    }
}

impl Clone for Packed {
    fn clone(&self) -> Self {
        let mut world = World::default();
        world.copy_all_but_corners_from(&self.world);
        Self { world, corners: self.corners.clone(), ends: self.ends.clone() }
    }
}
