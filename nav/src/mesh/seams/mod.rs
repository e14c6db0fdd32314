//! Joined surfaces.
//!
//! Each is brought into world space, and fitted to those in lower slots that it touches. So its polygons follow from
//! the surfaces as they are, whatever the order in which they came, and a saved state need not hold them.

mod bridge;
mod lay;
mod piece;
mod rim;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use self::bridge::{Limits, Rung};
use self::lay::{Neighbour, lay};
use self::piece::Piece;
pub(crate) use self::rim::walls_as_rim;
use super::{NavMesh, NavMeshSurface, Surface, Tile};
use crate::math::{flat, max, min};
use crate::{Bounds, NavMeshData, PolygonId, SurfaceId};

/// What a joined surface keeps for fitting others to it.
#[derive(Clone, Debug)]
pub(crate) struct Joint {
    piece: Arc<Piece>,
    rungs: Arc<[Rung]>,
    /// No other surface that stays outside this box concerns it.
    pub(super) bounds: Bounds,
}

impl NavMeshSurface {
    /// Whether the two are joined wherever they meet. A filter allows both of them or neither.
    pub(super) fn joins(&self, other: &Self) -> bool {
        let kind = |surface: &Self| (surface.data.settings().agent_type, surface.route_layers);
        self.join && other.join && self.enabled && other.enabled && kind(self) == kind(other)
    }
}

/// The surface of a current polygon, if that is one from which agents can walk onto others.
#[inline]
pub fn joined_surface_of(nav: &NavMesh, polygon: PolygonId) -> Option<SurfaceId> {
    nav.resolve(polygon)
        .filter(|(tile, _)| tile.is_joined)
        .map(|(tile, _)| SurfaceId(nav.surfaces.key(tile.surface)))
}

/// Whether the two are one surface, or are joined wherever they meet.
pub fn is_one_ground(nav: &NavMesh, one: SurfaceId, other: SurfaceId) -> bool {
    one == other || nav.surface(one).zip(nav.surface(other)).is_some_and(|(one, other)| one.joins(other))
}

impl Joint {
    /// With no bridge yet. It shares what it can with what the surface was before.
    pub(super) fn new(public: &NavMeshSurface, before: Option<&Surface>) -> Self {
        let is_same = |was: &&Surface| was.public.pose == public.pose && was.public.data.is(&public.data);
        let known = before.filter(is_same).and_then(|was| Some(was.joint.as_ref()?.piece.clone()));
        let piece = known.unwrap_or_else(|| Arc::new(Piece::new(&public.data, public.pose)));
        let bounds =
            piece.bounds.grown(Vec3::splat(public.join_margin + public.data.settings().radius + 0.1));
        Self { piece, rungs: Arc::default(), bounds }
    }

    /// The tiles of the surface in `slot`. `others` come in the order of their slots, and hold all that touch it.
    pub(super) fn fit<'a>(
        self,
        slot: u32,
        public: &NavMeshSurface,
        others: impl Iterator<Item = (u32, &'a Surface)>,
    ) -> (NavMeshData, Self) {
        let neighbour = |(slot, other): (u32, &'a Surface)| {
            let joint = other.joint.as_ref().filter(|joint| joint.bounds.intersects(&self.bounds))?;
            let limits = Limits {
                margin: max(public.join_margin, other.public.join_margin),
                step: min(public.data.settings().step(), other.settings().step()),
            };
            Some(Neighbour { slot, piece: &joint.piece, rungs: &joint.rungs, data: &other.data, limits })
        };
        let lower = others.filter(|(other, surface)| *other < slot && surface.public.joins(public));
        let (data, rungs) = lay(slot, &self.piece, &lower.filter_map(neighbour).collect::<Vec<_>>());
        (data, Self { rungs: rungs.into(), ..self })
    }
}

impl NavMesh {
    /// What the surface in `slot` would be with these values. It has no tile slots yet.
    pub(super) fn laid_out(&self, slot: u32, public: NavMeshSurface) -> Surface {
        let joint = public.join.then(|| Joint::new(&public, self.surfaces.at(slot)));
        let laid = joint.map(|joint| {
            let near = self.surfaces_near(joint.bounds).map(|(id, other)| (id.0 as u32, other));
            joint.fit(slot, &public, near)
        });
        Surface::laid(public, laid, Vec::new())
    }

    fn joined_near(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let touches =
            move |surface: &Surface| surface.joint.as_ref().is_some_and(|own| own.bounds.intersects(&bounds));
        self.surfaces_near(bounds).filter(move |(_, surface)| touches(surface)).map(|(id, _)| id.0 as u32)
    }

    /// Fits the others again, after the surface in `slot` has come to, changed in or gone from `places`.
    pub(super) fn mend_seams(&mut self, slot: u32, places: &[Bounds]) {
        let mut waiting: BTreeSet<u32> = places.iter().flat_map(|&place| self.joined_near(place)).collect();
        waiting.retain(|&other| other > slot);
        while let Some(slot) = waiting.pop_first() {
            let Some(old) = self.surfaces.at(slot) else { continue };
            let new = self.laid_out(slot, old.public.clone());
            let (Some(before), Some(now)) = (&old.joint, &new.joint) else { continue };
            let (tiles, new_tiles) = (old.data.tiles(), new.data.tiles());
            let is_same = tiles.len() == new_tiles.len()
                && tiles.iter().zip(new_tiles).all(|(old, new)| old.cell == new.cell && old.same_as(new));
            if !is_same || before.rungs != now.rungs {
                waiting.extend(self.joined_near(now.bounds).filter(|&other| other > slot));
                self.store_surface(slot, new, false, false);
            }
        }
    }

    /// Gives new ids to the tiles of the other joined surfaces at `place`, as walls of theirs may have come or gone.
    pub(super) fn renew_beside(&mut self, slot: u32, place: Bounds) {
        let (mut edits, others) = (Vec::new(), self.joined_near(place).collect::<Vec<_>>());
        for other in others.into_iter().filter(|&other| other != slot) {
            let near = self
                .surfaces
                .at(other)
                .map(|surface| surface.entries_within(flat(place.min), flat(place.max)));
            let indices: Vec<usize> = near.into_iter().flatten().collect();
            edits.extend(self.refresh_tiles(other, &indices, true).0);
        }
        if !edits.is_empty() {
            self.record_edits(edits, true);
        }
    }

    /// The slots of the tiles that may touch a box, of the joined surfaces other than that in `slot`.
    pub(super) fn joined_tiles_near(&self, slot: u32, bounds: Bounds) -> impl Iterator<Item = u32> {
        let bounds = if bounds.is_empty() { bounds } else { bounds.grown(Vec3::splat(0.05)) };
        let others = self
            .surfaces_near(bounds)
            .filter(move |(id, other)| id.0 as u32 != slot && other.joint.is_some());
        let slots = others.flat_map(move |(_, other)| {
            other.entries_within(flat(bounds.min), flat(bounds.max)).map(|index| other.entries[index].slot)
        });
        let column = bounds.grown(Vec3::Y * 1e6);
        slots.filter(move |&slot| {
            self.tiles[slot as usize].shape.as_ref().is_some_and(|shape| shape.bounds.intersects(&column))
        })
    }

    /// The surface itself and those joined to it near a box, all of which have one space.
    pub(crate) fn ground_near<'a>(
        &'a self,
        surface: &'a Surface,
        bounds: Bounds,
    ) -> impl Iterator<Item = &'a Surface> {
        let near = surface.joint.iter().flat_map(move |_| self.surfaces_near(bounds)).map(|(_, other)| other);
        [surface]
            .into_iter()
            .chain(near.filter(|&other| !std::ptr::eq(other, surface) && other.public.joins(&surface.public)))
    }
}

impl Tile {
    /// Whether a straight walk may lead from one to the other.
    #[inline]
    pub fn shares_plane_with(&self, other: &Self) -> bool {
        self.surface == other.surface || self.is_joined && other.is_joined
    }
}
