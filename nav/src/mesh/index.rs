//! Where the surfaces and links are, so that an edit or a query looks only at those near it.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::atlas::Atlas;
use super::{NavMesh, NavMeshLink, Surface};
use crate::math::max;
use crate::{AgentType, Bounds, LinkId, SurfaceId};

#[derive(Clone, Debug, Default)]
pub(super) struct SurfaceIndex {
    /// Their reaches, by slot.
    atlas: Atlas,
    /// The most metres between the end of a link and where it attaches: now, and at any time so far.
    pub link_reach: f32,
    pub widest_link_reach: f32,
    /// Sorted.
    pub agent_types: Vec<AgentType>,
    /// The tile slots that no surface has.
    pub free_tiles: BTreeSet<u32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct LinkIndex {
    /// Two to a slot.
    ends: Atlas,
    /// Those with an end that moves, which the atlas leaves out.
    pub on_platforms: BTreeSet<LinkId>,
    /// How many of the others have a `max_length`.
    pub fixed_gangways: usize,
    /// By the surface whose bake made them.
    baked: BTreeSet<(SurfaceId, u32)>,
}

impl LinkIndex {
    pub fn set(&mut self, id: LinkId, old: Option<&NavMeshLink>, new: Option<&NavMeshLink>) {
        let slot = id.0 as u32;
        self.on_platforms.remove(&id);
        self.on_platforms.extend(new.filter(|link| link.has_platform()).map(|_| id));
        let count = |link: Option<&NavMeshLink>| {
            usize::from(link.is_some_and(|link| link.max_length.is_some() && !link.has_platform()))
        };
        self.fixed_gangways = self.fixed_gangways + count(new) - count(old);
        if let Some(surface) = old.and_then(|link| link.surface) {
            self.baked.remove(&(surface, slot));
        }
        self.baked.extend(new.and_then(|link| Some((link.surface?, slot))));
        let boxes = new.filter(|link| !link.has_platform()).map_or([Bounds::EMPTY; 2], |link| {
            [link.from, link.to].map(|end| Bounds::new(end, end).grown(Vec3::splat(link.width * 0.5)))
        });
        (slot * 2..).zip(boxes).for_each(|(number, bounds)| self.ends.set(number, bounds));
    }
}

impl NavMesh {
    /// Those whose reach touches a box, in the order of their slots.
    #[inline]
    pub(crate) fn surfaces_near(&self, bounds: Bounds) -> impl Iterator<Item = (SurfaceId, &Surface)> {
        let slots = self.surface_index.atlas.touching(bounds).into_iter();
        slots.filter_map(|slot| Some((SurfaceId(self.surfaces.key(slot)), self.surfaces.at(slot)?)))
    }

    /// All that may attach within a box, and a few more. One may come twice.
    pub(super) fn links_near(&self, bounds: Bounds) -> impl Iterator<Item = LinkId> {
        const ROUNDING: f32 = 0.05;
        let bounds = bounds.grown(Vec3::splat(self.surface_index.widest_link_reach + ROUNDING));
        let fixed =
            self.link_index.ends.touching(bounds).into_iter().map(|end| LinkId(self.links.key(end / 2)));
        fixed.chain(self.link_index.on_platforms.iter().copied())
    }

    pub(super) fn links_baked_with(&self, id: SurfaceId) -> impl Iterator<Item = (LinkId, &NavMeshLink)> {
        let slots = self.link_index.baked.range((id, 0)..=(id, u32::MAX)).map(|entry| entry.1);
        slots.filter_map(|slot| Some((LinkId(self.links.key(slot)), self.links.at(slot)?)))
    }

    /// For a surface that has come, moved or gone.
    pub(super) fn index_surface(&mut self, slot: u32) {
        let reach = self.surfaces.at(slot).map_or(Bounds::EMPTY, |surface| surface.reach);
        Arc::make_mut(&mut self.surface_index).atlas.set(slot, reach);
    }

    /// For when a surface has come with other settings, or gone.
    pub(super) fn index_settings(&mut self) {
        let index = Arc::make_mut(&mut self.surface_index);
        index.agent_types.clear();
        index.link_reach = 0.0;
        for (_, surface) in self.surfaces.iter() {
            let ((along, across), agent_type) = (surface.snap_distance(), surface.settings().agent_type);
            index.link_reach = max(index.link_reach, along + across);
            if let Err(place) = index.agent_types.binary_search(&agent_type) {
                index.agent_types.insert(place, agent_type);
            }
        }
        index.widest_link_reach = max(index.widest_link_reach, index.link_reach);
    }

    /// For a mesh that has been put together from saved parts, with this many tile slots.
    pub(super) fn index_all(&mut self, tiles: usize) {
        let (mut surfaces, mut links) = (SurfaceIndex::default(), LinkIndex::default());
        let mut is_used = vec![false; tiles];
        for (key, surface) in self.surfaces.iter() {
            surfaces.atlas.set(key as u32, surface.reach);
            surface.entries.iter().for_each(|entry| is_used[entry.slot as usize] = true);
        }
        surfaces.free_tiles = (0..tiles as u32).filter(|&slot| !is_used[slot as usize]).collect();
        self.links().for_each(|(id, link)| links.set(id, None, Some(link)));
        (self.surface_index, self.link_index) = (Arc::new(surfaces), Arc::new(links));
        self.index_settings();
    }
}
