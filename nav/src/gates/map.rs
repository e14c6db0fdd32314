//! The gates that are known, and which polygons each runs through.

use std::collections::btree_set::Range;
use std::collections::{BTreeSet, VecDeque};

use glam::Vec3;
use smallvec::{SmallVec, smallvec};

use super::floor::LevelFloor;
use super::gate::{Gate, unit};
use crate::codec::{Codec, Reader, fields};
use crate::ids::Place;
use crate::lists::{edit_boxed, make_room, push_tightly};
use crate::math::{flat, ring, segment_distance_squared};
use crate::mesh::{is_rewired_since, polygon_bit};
use crate::query::End;
use crate::space::in_range;
use crate::{DataError, Location, NavMesh, NavMeshQueryFilter};

#[derive(Clone, Debug, Default)]
pub(super) struct TileGates {
    pub salt: u32,
    /// The area masks for which it is surveyed, or waits to be.
    pub surveyed: SmallVec<[u32; 2]>,
    /// Pairs of a polygon and a gate that touches it, by polygon.
    listed: Box<[[u32; 2]]>,
    /// The [bits](polygon_bit) of all that it has ever listed.
    polygons: u64,
    /// It is looked for when the tile first has a gate or a survey.
    pub floor: Option<LevelFloor>,
}

fields!(TileGates { salt, surveyed, listed, polygons, floor });

/// A tile that waits for its survey, and the polygon that is next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    pub tile: u32,
    pub polygon: u32,
    pub area_mask: u32,
}

fields!(Survey { tile, polygon, area_mask });

/// For each gate, any count of numbers. Most have one or none, for which a list in each would be mostly overhead.
#[derive(Clone, Debug, Default)]
struct ByGate(BTreeSet<[u32; 2]>);

impl ByGate {
    #[inline]
    fn of(&self, gate: u32) -> impl Iterator<Item = u32> {
        let pairs =
            if self.0.is_empty() { Range::default() } else { self.0.range([gate, 0]..=[gate, u32::MAX]) };
        pairs.map(|&[_, number]| number)
    }

    fn take(&mut self, gate: u32) -> SmallVec<[u32; 4]> {
        self.0.extract_if([gate, 0]..=[gate, u32::MAX], |_| true).map(|[_, number]| number).collect()
    }

    /// A tree that is filled in order has nodes that are about half full.
    fn memory_bytes(&self) -> usize {
        self.0.len() * size_of::<[u32; 2]>() * 9 / 4
    }
}

/// The gates of the tiles that routes have led through. It is filled a little at a time, and an edit of the mesh
/// costs it the gates of the tiles that changed.
#[derive(Clone, Debug, Default)]
pub struct GateMap {
    gates: Vec<Option<Gate>>,
    free: BTreeSet<u32>,
    twins: ByGate,
    /// The slots of the tiles that list each gate.
    listings: ByGate,
    /// By slot.
    pub(super) tiles: Vec<TileGates>,
    pub(super) surveys: VecDeque<Survey>,
    /// Numbers that have lost their gate since [`take_removed`](Self::take_removed).
    removed: Vec<u32>,
}

impl GateMap {
    /// The gate with this number, if there is one.
    #[inline]
    pub fn get(&self, number: u32) -> Option<&Gate> {
        self.gates.get(number as usize)?.as_ref()
    }

    /// The gates at the same place on the surfaces of other agent types.
    #[inline]
    pub fn twins(&self, number: u32) -> impl Iterator<Item = u32> {
        self.twins.of(number)
    }

    /// Asks for a gate to be brought into the cache.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        (0..2).for_each(|next| prefetch_index::prefetch_index(&self.gates, number as usize + next));
    }

    /// One more than the highest number.
    pub fn end(&self) -> u32 {
        self.gates.len() as u32
    }

    /// The numbers whose gates are gone since the last call. They may name others by now.
    pub fn take_removed(&mut self) -> impl Iterator<Item = u32> {
        self.removed.drain(..)
    }

    /// The gates that touch a polygon.
    #[inline(always)]
    pub(crate) fn in_polygon(&self, at: Place) -> impl Iterator<Item = u32> {
        let tile =
            self.tiles.get(at.tile as usize).filter(|tile| tile.polygons & polygon_bit(at.polygon) != 0);
        let listed = tile.map_or(&[][..], |tile| &tile.listed);
        let from_first = listed[listed.partition_point(|&[polygon, _]| polygon < at.polygon)..].iter();
        from_first.map_while(move |&[polygon, gate]| (polygon == at.polygon).then_some(gate))
    }

    pub(super) fn tile_mut(&mut self, nav: &NavMesh, slot: u32) -> &mut TileGates {
        if self.tiles.len() <= slot as usize {
            make_room(&mut self.tiles, slot as usize + 1);
            let salts = nav.tiles[self.tiles.len()..=slot as usize].iter().map(|tile| tile.salt);
            self.tiles.extend(salts.map(|salt| TileGates { salt, ..TileGates::default() }));
        }
        let tile = &mut self.tiles[slot as usize];
        if tile.surveyed.is_empty() && tile.listed.is_empty() {
            tile.floor = LevelFloor::of(nav, &nav.tiles[slot as usize]);
        }
        tile
    }

    /// Adds a gate whose first end is in `start`, and returns its number.
    pub(super) fn insert(&mut self, nav: &NavMesh, gate: Gate, start: Place) -> u32 {
        let number = self.free.pop_first().unwrap_or_else(|| {
            push_tightly(&mut self.gates, None);
            self.end() - 1
        });
        self.list(nav, number, gate, start);
        self.find_twins(nav, number, start);
        number
    }

    fn list(&mut self, nav: &NavMesh, number: u32, gate: Gate, start: Place) {
        let ([a, b], reach) = (gate.plan, nav.tile(start).tolerance * 2.0);
        let (mut polygons, mut next): (SmallVec<[Place; 32]>, _) = (smallvec![start], 0);
        while let Some(&at) = polygons.get(next) {
            next += 1;
            for (edge, following) in ring(nav.edges(at)).filter(|(edge, _)| edge.is_open(u32::MAX)) {
                let (c, d) = (edge.a, following.a);
                let is_near = |(point, from, to)| segment_distance_squared(point, from, to) <= reach * reach;
                let touches = gate.crossing(c, d).is_some()
                    || [(a, c, d), (b, c, d), (c, a, b), (d, a, b)].into_iter().any(is_near);
                if touches && !polygons.contains(&edge.to) {
                    polygons.push(edge.to);
                }
            }
        }
        for at in polygons {
            let tile = self.tile_mut(nav, at.tile);
            let place = tile.listed.partition_point(|&[polygon, _]| polygon <= at.polygon);
            edit_boxed(&mut tile.listed, |listed| listed.insert(place, [at.polygon, number]));
            tile.polygons |= polygon_bit(at.polygon);
            tile.floor.iter_mut().for_each(|floor| floor.list(nav, at, number));
            self.listings.0.insert([number, at.tile]);
        }
        self.gates[number as usize] = Some(gate);
    }

    /// Returns the gate, and the slots of the tiles that listed it.
    fn unlist(&mut self, number: u32) -> Option<(Gate, SmallVec<[u32; 4]>)> {
        let (gate, slots) = (self.gates.get_mut(number as usize)?.take()?, self.listings.take(number));
        for &slot in &slots {
            let TileGates { listed, floor, .. } = &mut self.tiles[slot as usize];
            edit_boxed(listed, |listed| listed.retain(|&[_, gate]| gate != number));
            if let Some(floor) = floor {
                edit_boxed(&mut floor.gates, |gates| gates.retain(|&gate| gate != number));
            }
        }
        Some((gate, slots))
    }

    /// Takes a gate away, if there is one with this number.
    pub fn remove(&mut self, number: u32) {
        if self.unlist(number).is_some() {
            self.release(number);
        }
    }

    fn release(&mut self, number: u32) {
        for twin in self.twins.take(number) {
            self.twins.0.remove(&[twin, number]);
        }
        self.free.insert(number);
        self.removed.push(number);
    }

    fn find_twins(&mut self, nav: &NavMesh, number: u32, start: Place) {
        let own_type = nav.surface_at(nav.tile(start)).settings().agent_type;
        for (_, surface) in nav.surfaces.iter().filter(|(_, other)| other.settings().agent_type != own_type) {
            let Some(gate) = self.get(number) else { return };
            let filter = NavMeshQueryFilter::default().with_agent_type(surface.settings().agent_type);
            let Some(spot) = nav.snap_to(surface, gate.middle(), &filter) else { continue };
            let reach = gate.width * 0.5 + (unit(nav, start) + unit(nav, spot.at)) * 2.0;
            let around = nav.edges(spot.at).iter().map(|edge| edge.to).chain([spot.at]);
            let alike = around.flat_map(|at| self.in_polygon(at)).filter_map(|twin| {
                let other = self.get(twin).filter(|other| other.forward.dot(gate.forward).abs() > 0.75)?;
                Some((other.middle().distance(gate.middle()), twin)).filter(|(distance, _)| *distance < reach)
            });
            let Some((_, twin)) = alike.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            self.twins.0.extend([[number, twin], [twin, number]]);
        }
    }

    /// Follows the changes of the mesh since `revision`. A gate that still runs from wall to wall keeps its number.
    pub fn catch_up(&mut self, nav: &NavMesh, revision: u64) {
        let is_stale = |&slot: &usize| {
            self.tiles
                .get(slot)
                .is_some_and(|tile| nav.tiles.get(slot).is_none_or(|now| now.salt != tile.salt))
        };
        // A surface that has gone is found by no box.
        let mut stale: Vec<usize> =
            match nav.changes_since(revision).filter(|_| !is_rewired_since(nav, revision)) {
                Some(boxes) => boxes
                    .flat_map(|bounds| nav.slots_touching(bounds))
                    .map(|slot| slot as usize)
                    .filter(is_stale)
                    .collect(),
                None => (0..self.tiles.len()).filter(is_stale).collect(),
            };
        stale.sort_unstable();
        stale.dedup();
        let numbers: BTreeSet<u32> =
            stale.iter().flat_map(|&slot| &self.tiles[slot].listed).map(|&[_, gate]| gate).collect();
        let loose: Vec<_> =
            numbers.into_iter().filter_map(|number| Some((number, self.unlist(number)?))).collect();
        for &slot in &stale {
            let salt = nav.tiles.get(slot).map_or(0, |tile| tile.salt);
            self.tiles[slot] = TileGates { salt, ..TileGates::default() };
        }
        self.surveys.retain(|survey| stale.binary_search(&(survey.tile as usize)).is_err());
        for (number, (gate, slots)) in loose {
            if let Some(start) = footing(nav, &gate) {
                self.list(nav, number, gate, start);
            } else {
                // The corner that it came from may have a gate to another wall now.
                slots.iter().for_each(|&slot| self.tiles[slot as usize].surveyed.clear());
                self.release(number);
            }
        }
    }

    /// Heap bytes.
    pub fn memory_bytes(&self) -> usize {
        let listed: usize = self.tiles.iter().map(|tile| tile.listed.len()).sum();
        let floors = self.tiles.iter().filter_map(|tile| tile.floor.as_ref());
        self.gates.capacity() * size_of::<Option<Gate>>()
            + self.tiles.capacity() * size_of::<TileGates>()
            + listed * size_of::<[u32; 2]>()
            + floors.map(|floor| floor.gates.len()).sum::<usize>() * size_of::<u32>()
            + self.twins.memory_bytes()
            + self.listings.memory_bytes()
    }

    /// The map as bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.gates.put(&mut out);
        self.tiles.put(&mut out);
        self.surveys.put(&mut out);
        self.removed.put(&mut out);
        Vec::from_iter(self.twins.0.iter().copied()).put(&mut out);
        out
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are cut, or their parts do not fit together.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DataError> {
        let input = &mut Reader::new(bytes);
        let gates: Vec<Option<Gate>> = input.take()?;
        let free = (0..).zip(&gates).filter(|(_, gate)| gate.is_none()).map(|(number, _)| number).collect();
        let (tiles, surveys, removed): (Vec<TileGates>, _, _) = (input.take()?, input.take()?, input.take()?);
        let twins = ByGate(input.take::<Vec<_>>()?.into_iter().collect());
        let listings =
            (0..).zip(&tiles).flat_map(|(slot, tile)| tile.listed.iter().map(move |&[_, gate]| [gate, slot]));
        let listings = ByGate(listings.collect());
        let map = Self { gates, free, twins, listings, tiles, surveys, removed };
        let is_gate_sound = |gate: &Gate| {
            let plan = gate.plan.map(|point| Vec3::new(point.x, gate.slack, point.y));
            gate.ends.into_iter().chain(plan).all(in_range)
                && gate.forward.is_normalized()
                && (1e-6..1e6).contains(&gate.width)
        };
        let is_tile_sound = |tile: &TileGates| tile.listed.is_sorted_by_key(|&[polygon, _]| polygon);
        let is_sound = map.gates.iter().flatten().all(is_gate_sound) && map.tiles.iter().all(is_tile_sound);
        input.check(is_sound, "the gates do not fit together")?;
        input.finish().map(|()| map)
    }
}

/// The polygon of a gate's first end, if the gate is still as it was found.
fn footing(nav: &NavMesh, gate: &Gate) -> Option<Place> {
    let surface = nav.surfaces.at(gate.surface)?;
    let filter = NavMeshQueryFilter::default().with_agent_type(surface.settings().agent_type);
    let filter = filter.with_area_mask(gate.area_mask);
    let spot = nav.snap_to(surface, gate.ends[0], &filter)?;
    let walk = nav.walk(spot.at, gate.plan[0], gate.plan[1], &filter, true);
    let is_at_wall = |at: Location| nav.walls_near(at, gate.slack, &filter, |_, _| {}) <= gate.slack;
    let is_in_place = spot.point.distance(gate.plan[0]) <= gate.slack
        && flat(surface.frame.local(gate.ends[1])).distance(gate.plan[1]) <= gate.slack;
    let is_walled = || {
        gate.is_temporary
            || is_at_wall(nav.location(spot.at, spot.point))
                && is_at_wall(nav.location(walk.at, gate.plan[1]))
    };
    (is_in_place && !matches!(walk.end, End::Wall(..)) && is_walled()).then_some(spot.at)
}
