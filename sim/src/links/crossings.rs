//! Who is on a link, and who waits for one.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use throng_nav::internal::Carry;
use throng_nav::{LinkId, SurfaceId};

use crate::agents::{Agents, Traits};
use crate::base::archive::{Archive, ArchiveError};
use crate::base::stored::{is_in_range, stored_as_tuple};
use crate::model::{AgentId, LinkCrossing};

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub agent: AgentId,
    pub way: LinkCrossing,
    /// Where the agent stood when it set off.
    pub start: Vec3,
    pub elapsed: f32,
    pub duration: f32,
    /// The seconds after which the next agent may follow.
    pub headway: f32,
    /// Seconds for which it has been kept from going on.
    pub halted: f32,
    /// Those that it has set off from, and is to land on.
    pub platforms: [Option<SurfaceId>; 2],
    /// It has found no room on a platform that has left since.
    pub goes_back: bool,
}

impl Crossing {
    /// While it is not halted.
    pub fn velocity(&self) -> Vec3 {
        (self.way.to - self.start) / self.duration
    }
}

/// An agent that is near its link.
#[derive(Clone, Copy)]
pub(super) struct Waiter {
    pub agent: AgentId,
    /// Seconds for which another direction has had the turn.
    pub waited: f32,
    /// Whether its own has the turn.
    pub is_open: bool,
    /// Whether the far end was away when the links were last stepped.
    pub was_early: bool,
}

stored_as_tuple!(Waiter { agent: AgentId, waited: f32, is_open: bool, was_early: bool });

#[derive(Clone, Default)]
pub(crate) struct Links {
    crossings: BTreeMap<AgentId, Crossing>,
    /// The link of each of those.
    by_link: BTreeSet<(LinkId, AgentId)>,
    /// Agents that stood at a link in the last step.
    pub(super) waiting: Vec<AgentId>,
    /// Those, and the others that were near one. Sorted by agent.
    pub(super) queue: Vec<Waiter>,
}

impl Links {
    /// In the order of their agents.
    pub(super) fn crossings(&self) -> impl ExactSizeIterator<Item = &Crossing> {
        self.crossings.values()
    }

    pub(super) fn crossings_on(&self, link: LinkId) -> impl Iterator<Item = &Crossing> {
        let agents =
            self.by_link.range((link, AgentId::from_bits(0))..).take_while(move |entry| entry.0 == link);
        agents.filter_map(|&(_, agent)| self.crossing(agent))
    }

    pub(super) fn crossing(&self, agent: AgentId) -> Option<&Crossing> {
        self.crossings.get(&agent)
    }

    /// Its link is not to be changed.
    pub(super) fn crossing_mut(&mut self, agent: AgentId) -> Option<&mut Crossing> {
        self.crossings.get_mut(&agent)
    }

    /// For an agent that has none.
    pub(super) fn add(&mut self, crossing: Crossing) {
        self.by_link.insert((crossing.way.link, crossing.agent));
        self.crossings.insert(crossing.agent, crossing);
    }

    pub(super) fn take(&mut self, agent: AgentId) -> Option<Crossing> {
        let crossing = self.crossings.remove(&agent)?;
        self.by_link.remove(&(crossing.way.link, agent));
        Some(crossing)
    }

    pub fn way_of(&self, agent: AgentId) -> Option<LinkCrossing> {
        Some(self.crossing(agent)?.way)
    }

    pub(super) fn place_in_queue(&self, agent: AgentId) -> Result<usize, usize> {
        self.queue.binary_search_by_key(&agent, |waiter| waiter.agent)
    }

    /// Takes those who are near their links for the next step, each with whether it stands at it.
    pub fn line_up(&mut self, agents: impl Iterator<Item = (AgentId, bool)>) {
        // The new queue forms behind the old one, so that a step allocates nothing.
        let old = self.queue.len();
        for (agent, is_at_link) in agents {
            self.waiting.extend(is_at_link.then_some(agent));
            self.queue.push(Waiter { agent, waited: 0.0, is_open: false, was_early: false });
        }
        let (earlier, new) = self.queue.split_at_mut(old);
        new.sort_unstable_by_key(|waiter| waiter.agent.index());
        let mut earlier = earlier.iter().peekable();
        for waiter in new {
            while let Some(known) = earlier.next_if(|known| known.agent <= waiter.agent) {
                *waiter = if known.agent == waiter.agent { *known } else { *waiter };
            }
        }
        self.queue.drain(..old);
    }

    /// Moves those ends of the agent's crossing that are on `platform`. Returns whether each is.
    pub fn carry(&mut self, agent: AgentId, platform: SurfaceId, carry: &Carry) -> [bool; 2] {
        let Some(crossing) = self.crossing_mut(agent) else { return [false; 2] };
        if crossing.platforms[0] == Some(platform) {
            (crossing.start, crossing.way.from) =
                (carry.point(crossing.start), carry.point(crossing.way.from));
        }
        if crossing.platforms[1] == Some(platform) {
            crossing.way.to = carry.point(crossing.way.to);
        }
        crossing.platforms.map(|end| end == Some(platform))
    }

    pub fn remove_agent(&mut self, agent: AgentId) {
        self.take(agent);
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        let way = LinkCrossing { link: LinkId::from_bits(0), from: Vec3::ZERO, to: Vec3::ZERO };
        let blank = Crossing {
            agent: AgentId::NOBODY,
            way,
            start: Vec3::ZERO,
            elapsed: 0.0,
            duration: 0.0,
            headway: 0.0,
            halted: 0.0,
            platforms: [None; 2],
            goes_back: false,
        };
        let crossings: &mut Vec<_> = &mut self.crossings().copied().collect();
        archive.key_column("crossing.agent", crossings, blank, |crossing| &mut crossing.agent);
        archive.column("crossing.link", crossings, |crossing| &mut crossing.way.link);
        archive.column("crossing.from", crossings, |crossing| &mut crossing.way.from);
        archive.column("crossing.to", crossings, |crossing| &mut crossing.way.to);
        archive.column("crossing.start", crossings, |crossing| &mut crossing.start);
        archive.column("crossing.elapsed", crossings, |crossing| &mut crossing.elapsed);
        archive.column("crossing.duration", crossings, |crossing| &mut crossing.duration);
        archive.column("crossing.headway", crossings, |crossing| &mut crossing.headway);
        archive.column("crossing.halted", crossings, |crossing| &mut crossing.halted);
        archive.column("crossing.from_platform", crossings, |crossing| &mut crossing.platforms[0]);
        archive.column("crossing.to_platform", crossings, |crossing| &mut crossing.platforms[1]);
        archive.column("crossing.goes_back", crossings, |crossing| &mut crossing.goes_back);
        if let Archive::Loading(_, error) = archive {
            // The map would keep only one of two crossings of an agent.
            if !crossings.is_sorted_by(|a, b| a.agent < b.agent) {
                error.get_or_insert(ArchiveError::Damaged(
                    "the crossings of links are out of order".to_owned(),
                ));
            }
            (self.crossings, self.by_link) = Default::default();
            crossings.iter().for_each(|&crossing| self.add(crossing));
        }
        archive.value("links.waiting", &mut self.waiting);
        archive.value("links.queue", &mut self.queue);
    }

    pub fn is_sound(&self, agents: &Agents) -> bool {
        let is_sound = |crossing: &Crossing| {
            [crossing.start, crossing.way.from, crossing.way.to].into_iter().all(is_in_range)
                && crossing.elapsed >= 0.0
                && crossing.duration > 0.0
        };
        self.queue.is_sorted_by(|a, b| a.agent < b.agent)
            && self.crossings().all(is_sound)
            && agents
                .ids
                .iter()
                .zip(&agents.bodies)
                .all(|(&id, body)| body.is(Traits::ON_LINK) == self.crossing(id).is_some())
    }
}

#[cfg(test)]
mod tests {
    use crate::base::archive::Archive;
    use crate::links::crossings::Links;
    use crate::model::AgentId;

    #[test]
    fn stored_crossings_that_are_out_of_order_or_share_an_agent_are_refused() {
        for (slots, is_sound) in [([1, 2], true), ([2, 1], false), ([1, 1], false)] {
            let (mut bytes, mut links) = (Vec::new(), Links::default());
            let mut agents = slots.map(|slot| AgentId::from_bits(1 << 32 | slot)).to_vec();
            Archive::Saving(&mut bytes).value("crossing.agent", &mut agents);
            let mut archive = Archive::open(&bytes).ok().unwrap();
            links.archive(&mut archive);
            assert_eq!(archive.finish().is_ok(), is_sound, "{slots:?}");
        }
    }
}
