//! Saving and restoring everything about a mesh that changes while the game runs.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::surface::TileEntry;
use super::{Carving, ChangeLog, Cutter, NavMesh, Surface, Tile, TileShape};
use crate::codec::{Codec, Reader};
use crate::envelope::Envelope;
use crate::error::{valid_pose, within};
use crate::ids::{MAX_SALT, Slots};
use crate::limits::MAX_TILES;
use crate::math::mix;
use crate::{DataError, NavMeshLink, NavMeshSurface, Pose, area};

const STATE: Envelope = Envelope { magic: *b"THRONGNS", version: 1, name: "the saved state of a mesh" };

impl NavMesh {
    /// A hash of the baked data of all surfaces, which saving and loading them keeps.
    pub fn identity(&self) -> u64 {
        self.surfaces.iter().fold(0, |hash, (_, surface)| mix(hash) ^ surface.public.data.identity())
    }

    /// Appends everything but the baked data to `out`: the surfaces' poses and switches, links,
    /// carvers, waiting tiles, costs, revisions and the generations of all handles.
    pub fn write_state(&self, out: &mut Vec<u8>) {
        STATE.seal(out, |out| {
            (self.tiles.len() as u32).put(out);
            self.tiles.iter().for_each(|tile| tile.salt.put(out));
            self.surfaces.put_with(out, |surface, out| {
                let NavMeshSurface { data, pose, route_layers, enabled } = &surface.public;
                ((data.identity(), *pose), (*route_layers, *enabled)).put(out);
                for entry in surface.entries.iter() {
                    (entry.slot, entry.loaded).put(out);
                    if let Some(shape) = &self.tiles[entry.slot as usize].shape {
                        shape.cuts.put(out);
                    }
                }
            });
            self.links.put_with(out, Codec::put);
            self.carvers.put_with(out, Codec::put);
            self.dirty.put(out);
            (self.rebuild_budget, self.area_costs).put(out);
            self.log.put(out);
        });
    }

    /// The mesh as it was when [`write_state`](Self::write_state) wrote exactly these bytes, built
    /// on this mesh's baked data. Tiles that are the same in both are shared.
    ///
    /// # Errors
    /// If the bytes are damaged, or name baked data that no surface of this mesh holds.
    pub fn with_state(&self, bytes: &[u8]) -> Result<Self, DataError> {
        let input = &mut STATE.open(bytes)?;
        let salts: Vec<u32> = input.take()?;
        input.check(
            salts.len() <= MAX_TILES && salts.iter().all(|&salt| salt <= MAX_SALT),
            "a tile is out of range",
        )?;
        let mut shapes = vec![None; salts.len()];
        let surfaces = Slots::take_with(input, |input| self.take_surface(input, &mut shapes))?;
        let links = Slots::take_with(input, |input| {
            let link: NavMeshLink = input.take()?;
            input.accept(link.validate()).map(|()| link)
        })?;
        let carvers = Slots::take_with(input, |input| {
            let carving: Carving = input.take()?;
            input.accept(carving.validate()).map(|()| carving)
        })?;
        let dirty: VecDeque<(u32, bool)> = input.take()?;
        let distinct: BTreeSet<usize> = dirty.iter().map(|entry| entry.0 as usize).collect();
        input.check(
            distinct.len() == dirty.len() && distinct.last() < Some(&salts.len()),
            "a waiting tile is unknown",
        )?;
        let (rebuild_budget, area_costs): (u32, [f32; area::COUNT]) = input.take()?;
        input
            .accept(area_costs.iter().try_for_each(|&cost| within("area cost", cost, 1.0, area::MAX_COST)))?;
        let log: Arc<ChangeLog> = input.take()?;
        input.check(log.is_valid(), "the change log is out of order")?;
        input.finish()?;

        let carvers_waiting = carvers.iter().any(|(_, carving)| carving.is_waiting());
        let mut mesh = Self {
            tiles: self.tiles.clone(),
            surfaces: Arc::new(surfaces),
            links: Arc::new(links),
            carvers: Arc::new(carvers),
            carvers_waiting,
            dirty,
            rebuild_budget,
            area_costs,
            log,
            has_landmarks: true,
            topology: Arc::default(),
        };
        if mesh.adopt_tiles(self, salts, shapes) && mesh.links().eq(self.links()) {
            mesh.topology = self.topology.clone();
        }
        Ok(mesh)
    }

    /// Reads one surface, and puts what each of its tile slots holds into `shapes`.
    fn take_surface(
        &self,
        input: &mut Reader,
        shapes: &mut [Option<Option<Arc<TileShape>>>],
    ) -> Result<Surface, DataError> {
        let ((identity, pose), (route_layers, enabled)): ((u64, Pose), _) = input.take()?;
        input.accept(valid_pose(&pose))?;
        let mut held = self.surfaces.iter().map(|(_, surface)| &surface.public.data);
        let data = held.find(|data| data.identity() == identity).ok_or(DataError::OtherMesh)?;
        let mut entries = Vec::with_capacity(data.tiles().len());
        for baked in data.tiles() {
            let (slot, loaded): (u32, bool) = input.take()?;
            input
                .check(matches!(shapes.get(slot as usize), Some(None)), "a tile is unknown or used twice")?;
            entries.push(TileEntry { cell: baked.cell, slot, loaded });
            shapes[slot as usize] = Some(None);
            if loaded && enabled {
                let cuts: Vec<Cutter> = input.take()?;
                input.check(cuts.iter().all(Cutter::is_valid_hole), "a hole is malformed")?;
                let same = self.tiles.get(slot as usize).and_then(|tile| {
                    let shape = tile
                        .shape
                        .as_ref()
                        .filter(|shape| shape.baked.same_as(baked) && shape.cuts == cuts)?;
                    (self.surface_at(tile).public.data.identity() == identity).then(|| shape.clone())
                });
                let build =
                    || Arc::new(TileShape::new(baked.clone(), cuts, data.grid(), data.settings().step()));
                shapes[slot as usize] = Some(Some(same.unwrap_or_else(build)));
            }
        }
        let public = NavMeshSurface { data: data.clone(), pose, route_layers, enabled };
        Ok(Surface { public, frame: pose.frame(), entries: Arc::new(entries) })
    }

    /// Replaces the tiles of `old`, which this mesh starts with, where the saved ones differ.
    /// True if none did.
    fn adopt_tiles(
        &mut self,
        old: &Self,
        salts: Vec<u32>,
        shapes: Vec<Option<Option<Arc<TileShape>>>>,
    ) -> bool {
        let mut shapes: Vec<_> = shapes.into_iter().map(Option::flatten).collect();
        let mut stale = BTreeSet::new();
        let mut owners = vec![0; salts.len()];
        let mut unchanged =
            salts.len() == old.tiles.len() && self.surfaces.iter().count() == old.surfaces.iter().count();
        for (key, surface) in self.surfaces.iter() {
            let same_surface = old.surfaces.at(key as u32).is_some_and(|was| {
                let slots =
                    |surface: &Surface| surface.entries.iter().map(|entry| entry.slot).collect::<Vec<_>>();
                was.public.data.identity() == surface.public.data.identity()
                    && was.public.pose == surface.public.pose
                    && slots(was) == slots(surface)
            });
            unchanged &= same_surface;
            for entry in surface.entries.iter() {
                let slot = entry.slot as usize;
                owners[slot] = key as u32;
                let was = old.tiles.get(slot).and_then(|tile| tile.shape.as_ref());
                if !same_surface || was.map(Arc::as_ptr) != shapes[slot].as_ref().map(Arc::as_ptr) {
                    stale.extend(surface.slots_beside(entry.cell).chain([entry.slot]));
                }
            }
        }
        unchanged &= stale.is_empty();
        if unchanged && old.tiles.iter().map(|tile| tile.salt).eq(salts.iter().copied()) {
            return true;
        }
        let tile = |(slot, salt): (usize, u32)| match shapes[slot].take() {
            Some(_) if !stale.contains(&(slot as u32)) => Tile { salt, ..old.tiles[slot].clone() },
            shape => Tile { salt, surface: owners[slot], shape, ..Tile::default() },
        };
        self.tiles = Arc::new(salts.into_iter().enumerate().map(tile).collect());
        self.join_tiles(stale);
        unchanged
    }
}
