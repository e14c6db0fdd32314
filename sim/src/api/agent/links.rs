//! Crossing links by hand.

use super::borrow::NavMeshAgentMut;
use crate::links::Traversal;
use crate::model::{CrowdError, LinkCrossing};
use crate::routing::RouteFlags;

impl NavMeshAgentMut<'_> {
    /// Starts over the link at its next corner now, from where it stands. Left alone, it starts on reaching it.
    pub fn begin_link(&mut self) -> Result<LinkCrossing, CrowdError> {
        self.require_off_link()?;
        let route = self.view().route();
        if !route.is_walking() || !route.is(RouteFlags::LINK_AHEAD) {
            return Err(CrowdError::WrongState("the agent's next corner is not a link"));
        }
        let crossing = self.traverse(|links, row| links.enter(row, None));
        crossing.ok_or(CrowdError::WrongState("the link is full, or is gone"))
    }

    /// Puts it on the mesh at the far end of its link, to go on with its route. A host's body stays where the
    /// host put it.
    pub fn complete_link(&mut self) -> Result<(), CrowdError> {
        self.require_on_link()?;
        self.land(true);
        Ok(())
    }

    /// Puts it back where it entered its link, and drops its destination.
    pub fn abort_link(&mut self) -> Result<(), CrowdError> {
        self.require_on_link()?;
        self.land(false);
        self.reset_path();
        Ok(())
    }

    fn require_on_link(&self) -> Result<(), CrowdError> {
        if self.view().is_on_link() {
            Ok(())
        } else {
            Err(CrowdError::WrongState("the agent is not on a link"))
        }
    }

    pub(super) fn land(&mut self, at_far_end: bool) {
        self.traverse(|links, row| links.land(row, at_far_end));
    }

    pub(super) fn traverse<T>(&mut self, work: impl FnOnce(&mut Traversal<'_>, usize) -> T) -> T {
        self.crowd.world.traverse_links(&self.crowd.nav, |links| work(links, self.row))
    }
}
