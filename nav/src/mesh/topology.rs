//! What follows from one revision of the whole mesh. Each part is worked out when it is first needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::NavMesh;
use super::connections::{Connection, attach_links};
use super::regions::Regions;
use super::shares::Shares;
use crate::Bounds;
use crate::detour::Mirror;
use crate::ids::Place;

/// After this many changes with no query between them, all links are attached afresh.
const MOST_CHANGES: usize = 64;

/// Where the links are attached.
#[derive(Debug, Default)]
pub(crate) struct Topology {
    /// In order of their entries.
    pub connections: Vec<Connection>,
    /// Connection numbers in order of their exits.
    by_exit: Vec<u32>,
    /// For each tile slot up to the last such, whether a connection ends in it.
    has_connections: Vec<bool>,
}

#[derive(Default)]
pub(super) struct Derived {
    topology: OnceLock<Arc<Topology>>,
    /// That of an earlier revision, and where the mesh has changed since.
    earlier: Option<(Arc<Topology>, Vec<Bounds>)>,
    regions: OnceLock<Regions>,
    shares: OnceLock<Shares>,
    detour: OnceLock<Mirror>,
}

impl Derived {
    /// For the revision that follows a change within `boxes`.
    pub fn after(&self, boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut earlier =
            self.topology.get().map(|known| (known.clone(), Vec::new())).or_else(|| self.earlier.clone());
        earlier.iter_mut().zip([boxes]).for_each(|((_, changed), boxes)| changed.extend(boxes));
        Self { earlier: earlier.filter(|(_, changed)| changed.len() <= MOST_CHANGES), ..Self::default() }
    }
}

impl NavMesh {
    #[inline]
    pub(crate) fn topology(&self) -> &Topology {
        self.derived.topology.get_or_init(|| {
            let earlier = self.derived.earlier.as_ref();
            let connections =
                attach_links(self, earlier.map(|(known, changed)| (&known.connections[..], &changed[..])));
            connections
                .map(|connections| Arc::new(Topology::new(connections)))
                .or_else(|| Some(earlier?.0.clone()))
                .unwrap_or_default()
        })
    }

    pub(crate) fn regions(&self) -> &Regions {
        self.derived.regions.get_or_init(|| Regions::new(self))
    }

    pub(crate) fn shares(&self) -> &Shares {
        self.derived.shares.get_or_init(|| Shares::new(self))
    }

    /// The mesh as Detour searches it.
    pub(crate) fn mirror(&self) -> &OnceLock<Mirror> {
        &self.derived.detour
    }
}

impl Topology {
    fn new(connections: Vec<Connection>) -> Self {
        let mut by_exit: Vec<u32> = (0..connections.len() as u32).collect();
        by_exit.sort_by_key(|&connection| connections[connection as usize].ends[1].0);
        let slots =
            || connections.iter().flat_map(|connection| connection.ends).map(|(at, _)| at.tile as usize);
        let mut has_connections = vec![false; slots().max().map_or(0, |last| last + 1)];
        slots().for_each(|slot| has_connections[slot] = true);
        Self { connections, by_exit, has_connections }
    }

    #[inline]
    pub fn tile_has_connections(&self, slot: u32) -> bool {
        self.has_connections.get(slot as usize) == Some(&true)
    }

    pub fn has_connections(&self, at: Place) -> bool {
        (0..2).any(|end| self.connections_at(at, end).next().is_some())
    }

    /// The numbers of the connections whose entry (`end` 0) or exit (`end` 1) is in a polygon.
    #[inline]
    pub fn connections_at(&self, at: Place, end: usize) -> impl Iterator<Item = u32> {
        let range: Range<usize> = if end == 0 {
            self.connections.partition_point(|connection| connection.ends[0].0 < at)
                ..self.connections.partition_point(|connection| connection.ends[0].0 <= at)
        } else {
            let exit = |connection: &u32| self.connections[*connection as usize].ends[1].0;
            self.by_exit.partition_point(|connection| exit(connection) < at)
                ..self.by_exit.partition_point(|connection| exit(connection) <= at)
        };
        range.map(move |index| if end == 0 { index as u32 } else { self.by_exit[index] })
    }
}
