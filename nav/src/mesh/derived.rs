//! What follows from one revision of the whole mesh. Each part is worked out when it is first needed.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::connections::attach_links;
use super::regions::Regions;
use super::shares::Shares;
use super::{NavMesh, Topology};
use crate::LinkId;
use crate::detour::Mirror;

/// The topology of an earlier revision, and the links that may attach otherwise since.
type Earlier = (Arc<Topology>, BTreeSet<LinkId>);

#[derive(Default)]
pub(super) struct Derived {
    topology: OnceLock<Arc<Topology>>,
    /// Whoever makes the topology takes this, and so can change it without a copy.
    earlier: Mutex<Option<Earlier>>,
    regions: OnceLock<Regions>,
    shares: OnceLock<Shares>,
    detour: OnceLock<Mirror>,
}

impl Derived {
    fn take_earlier(&self) -> Option<Earlier> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl NavMesh {
    /// For a new revision, in which these links may attach otherwise.
    pub(super) fn derive_again(&mut self, links: Vec<LinkId>) {
        let known = self.derived.topology.get().map(|known| (known.clone(), BTreeSet::new()));
        let mut earlier = known.or_else(|| self.derived.take_earlier());
        if let Some((_, touched)) = &mut earlier {
            touched.extend(links);
        }
        // Links that come and go with no query between must not pile up.
        let earlier = earlier.filter(|(known, touched)| touched.len() <= known.connections.len() + 64);
        self.derived = Arc::new(Derived { earlier: earlier.into(), ..Derived::default() });
    }

    #[inline]
    pub(crate) fn topology(&self) -> &Topology {
        self.derived.topology.get_or_init(|| match self.derived.take_earlier() {
            Some((known, touched)) if touched.is_empty() => known,
            Some((mut known, touched)) => {
                Arc::make_mut(&mut known).replace(
                    self,
                    &touched,
                    attach_links(self, touched.iter().copied()),
                );
                known
            }
            None => Arc::new(Topology::new(self, attach_links(self, self.links().map(|(id, _)| id)))),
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
