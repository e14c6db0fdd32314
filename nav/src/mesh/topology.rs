//! The connections of all links, by polygon. An edit attaches only the links near it again.

use std::collections::BTreeSet;
use std::ops::Range;

use super::connections::Connection;
use super::tile::polygon_bit;
use crate::ids::Place;
use crate::route::ShortCut;
use crate::{LinkId, NavMesh};

#[derive(Clone, Debug, Default)]
pub(crate) struct Topology {
    /// In order of their entries.
    pub connections: Vec<Connection>,
    /// Connection numbers in order of their exits.
    by_exit: Vec<u32>,
    /// Where each tile slot's part of those two lists starts, up to the last that has one, and then where that ends.
    starts: Vec<[u32; 2]>,
    /// For those slots, the [bit](polygon_bit) of each polygon in which a connection starts or ends.
    polygons: Vec<u64>,
    /// Sorted: each connection's link, and the tiles of its ends.
    by_link: Vec<(LinkId, [u32; 2])>,
    /// In the order of their links.
    pub short_cuts: Vec<ShortCut>,
}

fn sort(connections: &mut [Connection]) {
    connections.sort_by_key(|connection| (connection.ends[0].0, connection.link.0 as u32));
}

fn list_by_link(connections: &[Connection]) -> Vec<(LinkId, [u32; 2])> {
    let mut list: Vec<_> = connections
        .iter()
        .map(|connection| (connection.link, connection.ends.map(|end| end.0.tile)))
        .collect();
    list.sort_unstable();
    list
}

fn short_cuts_among(nav: &NavMesh, connections: &[Connection]) -> Vec<ShortCut> {
    let mut found: Vec<_> =
        connections.iter().filter_map(|connection| ShortCut::of(nav, connection)).collect();
    found.sort_by_key(|short_cut| short_cut.connection.link);
    found
}

impl Topology {
    pub(super) fn new(nav: &NavMesh, connections: Vec<Connection>) -> Self {
        Self { short_cuts: short_cuts_among(nav, &connections), ..Self::listing(connections) }
    }

    fn listing(mut connections: Vec<Connection>) -> Self {
        sort(&mut connections);
        let mut by_exit: Vec<u32> = (0..connections.len() as u32).collect();
        by_exit.sort_by_key(|&connection| connections[connection as usize].ends[1].0);
        let by_link = list_by_link(&connections);
        let last = by_link.iter().flat_map(|entry| entry.1).max();
        let mut starts = vec![[0; 2]; last.map_or(0, |last| last as usize + 2)];
        for (_, tiles) in &by_link {
            (0..2).for_each(|end| starts[tiles[end] as usize + 1][end] += 1);
        }
        for slot in 1..starts.len() {
            starts[slot] = [0, 1].map(|end| starts[slot][end] + starts[slot - 1][end]);
        }
        let mut polygons = vec![0; starts.len()];
        for (at, _) in connections.iter().flat_map(|connection| connection.ends) {
            polygons[at.tile as usize] |= polygon_bit(at.polygon);
        }
        Self { connections, by_exit, starts, polygons, by_link, short_cuts: Vec::new() }
    }

    /// Gives `links` the connections `fresh`, with the result of [`new`](Self::new). If those run between the same
    /// tiles as before, it looks at no other tile.
    pub(super) fn replace(&mut self, nav: &NavMesh, links: &BTreeSet<LinkId>, mut fresh: Vec<Connection>) {
        let mut new = short_cuts_among(nav, &fresh).into_iter().peekable();
        for &link in links {
            let first = self.short_cuts.partition_point(|old| old.connection.link < link);
            let count = self.short_cuts[first..].partition_point(|old| old.connection.link == link);
            let own = std::iter::from_fn(|| new.next_if(|new| new.connection.link == link));
            self.short_cuts.splice(first..first + count, own);
        }
        let (listed, is_kept) = (list_by_link(&fresh), |old: &&Connection| !links.contains(&old.link));
        if !links.iter().flat_map(|&link| self.listed(link)).eq(&listed) {
            fresh.extend(self.connections.iter().filter(is_kept));
            *self = Self { short_cuts: std::mem::take(&mut self.short_cuts), ..Self::listing(fresh) };
            return;
        }
        let entries: BTreeSet<u32> = listed.iter().map(|entry| entry.1[0]).collect();
        let numbers: Vec<usize> = entries.iter().flat_map(|&slot| self.in_tile(slot, 0)).collect();
        let exits: BTreeSet<u32> =
            numbers.iter().map(|&number| self.connections[number].ends[1].0.tile).collect();
        fresh.extend(numbers.iter().map(|&number| &self.connections[number]).filter(is_kept));
        sort(&mut fresh);
        numbers.iter().zip(fresh).for_each(|(&number, connection)| self.connections[number] = connection);

        let places: Vec<usize> = exits.iter().flat_map(|&slot| self.in_tile(slot, 1)).collect();
        let mut leaving: Vec<usize> =
            places.iter().map(|&place| self.by_exit[place] as usize).chain(numbers).collect();
        leaving.sort_unstable_by_key(|&number| (self.connections[number].ends[1].0, number));
        leaving.dedup();
        places.into_iter().zip(leaving).for_each(|(place, number)| self.by_exit[place] = number as u32);
        for &slot in entries.union(&exits) {
            let bits = |end: usize| {
                let places = self
                    .connections_in(slot, end)
                    .map(|number| self.connections[number as usize].ends[end].0);
                places.fold(0, |bits, at| bits | polygon_bit(at.polygon))
            };
            self.polygons[slot as usize] = bits(0) | bits(1);
        }
    }

    fn listed(&self, link: LinkId) -> impl Iterator<Item = &(LinkId, [u32; 2])> {
        let first = self.by_link.partition_point(|entry| entry.0 < link);
        self.by_link[first..].iter().take_while(move |entry| entry.0 == link)
    }

    pub(super) fn has_link(&self, link: LinkId) -> bool {
        self.listed(link).next().is_some()
    }

    #[inline]
    fn in_tile(&self, slot: u32, end: usize) -> Range<usize> {
        match self.starts.get(slot as usize..slot as usize + 2) {
            Some([first, next]) => first[end] as usize..next[end] as usize,
            _ => 0..0,
        }
    }

    /// The [bits](polygon_bit) of the polygons of a tile that have a connection.
    #[inline]
    pub fn connected_polygons(&self, slot: u32) -> u64 {
        self.polygons.get(slot as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub fn tile_has_connections(&self, slot: u32) -> bool {
        self.connected_polygons(slot) != 0
    }

    #[inline]
    pub fn has_connections(&self, at: Place) -> bool {
        self.connected_polygons(at.tile) & polygon_bit(at.polygon) != 0
            && (0..2).any(|end| self.connections_at(at, end).next().is_some())
    }

    /// The numbers of the connections whose entry (`end` 0) or exit (`end` 1) is in a tile.
    pub fn connections_in(&self, slot: u32, end: usize) -> impl Iterator<Item = u32> {
        self.in_tile(slot, end).map(move |index| self.number(index, end))
    }

    /// The same for a polygon.
    #[inline]
    pub fn connections_at(&self, at: Place, end: usize) -> impl Iterator<Item = u32> {
        let range = self.in_tile(at.tile, end);
        let polygon = move |number: u32| self.connections[number as usize].ends[end].0.polygon;
        let before = if end == 0 {
            self.connections[range.clone()]
                .partition_point(|connection| connection.ends[0].0.polygon < at.polygon)
        } else {
            self.by_exit[range.clone()].partition_point(|&number| polygon(number) < at.polygon)
        };
        let numbers = (range.start + before..range.end).map(move |index| self.number(index, end));
        numbers.take_while(move |&number| polygon(number) == at.polygon)
    }

    #[inline]
    fn number(&self, index: usize, end: usize) -> u32 {
        if end == 0 { index as u32 } else { self.by_exit[index] }
    }
}

#[cfg(test)]
mod tests {
    use super::super::connections::attach_links;
    use super::*;
    use crate::math::Random;
    use crate::{Level, NavMesh, NavMeshBuildSettings, NavMeshLink, Volume};

    #[test]
    fn after_any_edits_it_is_as_if_made_afresh() {
        let mut level = Level::new();
        level.add_box([0.0, -1.0, 0.0], [60.0, 0.0, 60.0]);
        level.add_box([29.0, 0.0, 0.0], [30.0, 3.0, 55.0]);
        let mut nav = NavMesh::bake(&level, &NavMeshBuildSettings::default().with_tile_size(15)).unwrap();
        let mut random = Random(7);
        let mut point = || [random.unit() as f32 * 60.0, 0.0, random.unit() as f32 * 60.0];
        let mut links: Vec<_> =
            (0..60).map(|_| nav.add_link(NavMeshLink::new(point(), point())).unwrap()).collect();
        for round in 0..80 {
            nav.add_carver(Volume::cuboid(point(), [1.5; 3])).unwrap();
            match round % 8 {
                0 => drop(nav.remove_link(links.remove(0)).unwrap()),
                4 => nav
                    .set_link(links[round / 4], NavMeshLink::new(point(), point()).with_width(2.0))
                    .unwrap(),
                _ => {}
            }
            nav.flush();
            let afresh = Topology::new(&nav, attach_links(&nav, links.iter().copied()));
            assert_eq!(format!("{:?}", nav.topology()), format!("{afresh:?}"), "round {round}");
            assert!((10..afresh.connections.len()).contains(&afresh.short_cuts.len()));
        }
    }
}
