//! What a route costs in the crowd, in seconds.

use throng_nav::internal::{Crossing, Passage};

use super::ledger::Visit;
use super::load::Share;
use super::scene::{Scene, Walker};
use crate::base::math::{max, min};

/// Another route must gain this share of the walk, and this many headways.
const MARGIN_SHARE: f32 = 0.05;
const MARGIN_HEADWAYS: f32 = 0.5;

/// A headway is these seconds, or fewer for the very quick, and the time to walk this many body widths. That is about
/// 1.5 times what a single door takes, as streams in a city merge and cross.
const HEADWAY: [f32; 2] = [0.63, 2.0];

/// The same for people, whose longer time gap makes up more of theirs.
const PERSONS_HEADWAY: [f32; 2] = [0.55, 1.9];

/// People stay in a queue rather than walk a long way round: a metre beyond this many times their route, and this many body
/// widths, counts as so many more.
const FAIR_DETOUR: [f32; 2] = [1.25, 5.0];
const AVERSION: f32 = 30.0;

/// In body widths along a route.
const SAME_PLACE: f32 = 4.0;

impl Walker<'_> {
    /// The seconds from one to the next in a file that leaves a queue.
    #[inline(always)]
    pub fn headway(&self) -> f32 {
        let pace = self.diameter() / self.speed();
        let [reaction, widths] = if self.is_person() { PERSONS_HEADWAY } else { HEADWAY };
        min(reaction, pace * 5.6) + pace * widths + self.profile.template.time_gap * 1.4
    }

    /// Its share of a gate that is `width` metres of mesh.
    #[inline(always)]
    pub fn share_of_width(&self, width: f32) -> Share {
        let abreast = 1.0 + width / self.diameter();
        Share { seconds: self.headway() / abreast, abreast }
    }

    /// The seconds that it takes to change from a route of `old` metres to one of `new`, as the walker feels them.
    #[inline]
    pub fn detour(&self, old: f32, new: f32) -> f32 {
        let excess = if self.is_person() {
            max(new - old * FAIR_DETOUR[0] - self.diameter() * FAIR_DETOUR[1], 0.0)
        } else {
            0.0
        };
        (new - old + excess * AVERSION) / self.speed()
    }

    /// The least gain that is worth another route, which takes `seconds` to walk.
    #[inline]
    pub fn margin(&self, seconds: f32) -> f32 {
        seconds * MARGIN_SHARE + self.headway() * MARGIN_HEADWAYS
    }
}

impl Scene<'_> {
    /// `None` if the passage is gone. The flag tells whether it is as wide for this walker as it was measured.
    #[inline(always)]
    pub fn share(&self, walker: &Walker<'_>, passage: Passage) -> Option<(Share, bool)> {
        match passage {
            Passage::Gate(number) => {
                let gate = self.gates.get(number)?;
                Some((walker.share_of_width(gate.width), gate.area_mask == walker.filter().area_mask()))
            }
            Passage::Link(id) => {
                let link = self.nav.link(id)?;
                let duration = link
                    .duration
                    .unwrap_or(link.max_length.unwrap_or(link.from.distance(link.to)) / walker.speed());
                let in_turn = link.capacity.map_or(0.0, |capacity| duration / max(capacity as f32, 1.0));
                let Share { seconds, abreast } = walker.share_of_width(link.width);
                Some((Share { seconds: min(max(seconds, in_turn), 1e4), abreast }, true))
            }
        }
    }

    /// The tolls of a route with these crossings, when the walker is counted at those of `counted`. Each wait makes it
    /// later at the next, so a queue is charged only where it forms.
    pub fn tolls(
        &self,
        walker: &Walker<'_>,
        crossings: &[Crossing],
        counted: &[Crossing],
        mut visit: impl FnMut(Visit),
    ) -> f32 {
        let (template, is_own_route) = (&walker.profile.template, std::ptr::eq(crossings, counted));
        let (mut waited, mut slowed, mut friction, mut behind) = (0.0, 0.0, 0.0, 0.0);
        let (mut queued, mut last) = (0.0, (0.0, 0.0));
        for &Crossing { passage, is_forward, distance, along } in crossings {
            let Some((share @ Share { seconds, .. }, applies)) = self.share(walker, passage) else {
                continue;
            };
            // The gates of other filters at the same place have the same queue, and not one behind it.
            let is_same_place = !applies && distance - last.0 < walker.diameter() * SAME_PLACE;
            let due = distance / walker.speed() + waited + behind - if is_same_place { last.1 } else { 0.0 };
            visit(Visit { passage, is_forward, layers: template.layers, due, seconds, along, passing: 0.0 });
            if let Some(load) = self.ledger.load(passage, is_forward, template.mask).filter(|_| applies) {
                let is_counted = is_own_route || counted.iter().any(|old| old.passage == passage);
                let delay = load.delay(due, if is_counted { seconds } else { 0.0 }, share);
                queued += delay.queueing;
                last = (distance, delay.wait);
                (waited, slowed, friction) =
                    (waited + delay.wait, slowed + delay.slowing, friction + delay.friction);
            }
            if let Passage::Link(id) = passage {
                behind += self.nav.link(id).and_then(|link| link.duration).unwrap_or(0.0);
            }
        }
        max(queued, slowed) + friction
    }
}
