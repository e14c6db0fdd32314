//! The load on every gate and link: as last counted, and as it is being counted again.

use std::collections::BTreeMap;

use prefetch_index::prefetch_index;
use throng_avoidance::AvoidanceLayers;
use throng_nav::LinkId;
use throng_nav::internal::{GateMap, Passage, edit_boxed, make_room};

use super::load::{Load, MOVING, NEAR_SPANS, Stream, span_of};
use crate::base::archive::Archive;
use crate::base::math::max;
use crate::base::stored::{are_in_range, stored_as_tuple};

/// A plug that nobody reports any more fades with a time constant of this many seconds.
const MEMORY: f32 = 20.0;

/// The agents of one set of avoidance layers. Index 1 is forward.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    layers: AvoidanceLayers,
    counted: [Stream; 2],
    counting: [Stream; 2],
}

stored_as_tuple!(Tally { layers: AvoidanceLayers, counted: [Stream; 2], counting: [Stream; 2] });

/// Most passages have one or none, so a list keeps no room to grow.
type Tallies = Box<[Tally]>;

/// One agent's crossing.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub passage: Passage,
    pub is_forward: bool,
    pub layers: AvoidanceLayers,
    /// Seconds from now, and for how many it needs the whole passage.
    pub due: f32,
    pub seconds: f32,
    /// Metres from the gate's first end.
    pub along: f32,
    /// The share of the passage that it is seen to use in passing, if it is near and brisk.
    pub passing: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Book {
    Counted,
    Counting,
}

#[derive(Clone, Default)]
pub(super) struct Ledger {
    gates: Vec<Tallies>,
    links: BTreeMap<LinkId, Tallies>,
}

impl Ledger {
    /// The load of those on the layers of `mask`, if there is any.
    #[inline(always)]
    pub fn load(&self, passage: Passage, is_forward: bool, mask: AvoidanceLayers) -> Option<Load> {
        let tallies = match passage {
            Passage::Gate(number) => self.gates.get(number as usize)?,
            Passage::Link(link) => self.links.get(&link)?,
        };
        let (along, against) = (usize::from(is_forward), usize::from(!is_forward));
        let mut seen =
            tallies.iter().filter(|tally| tally.layers.intersects(mask)).map(|tally| &tally.counted);
        let mut load = seen.next().map(|first| Load { along: first[along], against: first[against] })?;
        for more in seen {
            load.along.add(&more[along]);
            load.against.add(&more[against]);
        }
        Some(load)
    }

    #[inline]
    pub fn stream(
        &mut self,
        book: Book,
        passage: Passage,
        is_forward: bool,
        layers: AvoidanceLayers,
    ) -> &mut Stream {
        let tallies = match passage {
            Passage::Gate(number) => {
                if number as usize >= self.gates.len() {
                    make_room(&mut self.gates, number as usize + 1);
                    self.gates.resize_with(number as usize + 1, Tallies::default);
                }
                &mut self.gates[number as usize]
            }
            Passage::Link(link) => self.links.entry(link).or_default(),
        };
        let place = tallies.iter().position(|tally| tally.layers == layers).unwrap_or_else(|| {
            let new = Tally { layers, counted: Default::default(), counting: Default::default() };
            edit_boxed(tallies, |tallies| tallies.push(new));
            tallies.len() - 1
        });
        let tally = &mut tallies[place];
        &mut (if book == Book::Counted { &mut tally.counted } else { &mut tally.counting })
            [usize::from(is_forward)]
    }

    #[inline(always)]
    pub fn prefetch_gate(&self, number: u32) {
        prefetch_index(&self.gates, number as usize);
    }

    /// After that, asks for the gate's [`load`](Self::load).
    #[inline(always)]
    pub fn prefetch_load(&self, number: u32) {
        if let Some(tally) = self.gates.get(number as usize).and_then(|tallies| tallies.first()) {
            (0..3).for_each(|line| prefetch_index(&tally.counted[..], line));
        }
    }

    /// Asks for what entering these will write.
    pub fn prefetch(&self, visits: &[Visit]) {
        let gates = visits.iter().filter_map(|visit| match visit.passage {
            Passage::Gate(number) => Some((number as usize, usize::from(visit.is_forward))),
            Passage::Link(_) => None,
        });
        gates.clone().for_each(|(number, _)| prefetch_index(&self.gates, number));
        for (tally, side) in gates.filter_map(|(number, side)| Some((self.gates.get(number)?.first()?, side)))
        {
            prefetch_index(std::slice::from_ref(&tally.layers), 0);
            prefetch_index(&tally.counting[..], side);
        }
    }

    /// Enters a visit, or with a `sign` of -1 takes it back.
    #[inline]
    pub fn enter(&mut self, book: Book, visit: &Visit, sign: f32) {
        let stream = self.stream(book, visit.passage, visit.is_forward, visit.layers);
        if let Some(seconds) = stream.seconds.get_mut(span_of(visit.due)) {
            *seconds += visit.seconds * sign;
        }
        stream.passing += visit.passing;
        if span_of(visit.due) < NEAR_SPANS {
            stream.near_along += visit.seconds * visit.along * sign;
        }
    }

    pub fn forget_gate(&mut self, number: u32) {
        if let Some(tallies) = self.gates.get_mut(number as usize) {
            *tallies = Tallies::default();
        }
    }

    /// Ends a count that took `seconds`, and takes away the temporary gates that nobody needs.
    pub fn close(&mut self, gates: &mut GateMap, seconds: f32) {
        let fading = MEMORY / (MEMORY + seconds);
        let close = |tallies: &mut Vec<Tally>| {
            tallies.retain_mut(|Tally { counted, counting, .. }| {
                for (old, mut new) in counted.iter_mut().zip(std::mem::take(counting)) {
                    // Those who have turned away no longer report what made them.
                    let faded = |seconds: f32| if seconds > 0.5 { seconds * fading } else { 0.0 };
                    new.held = if new.held == MOVING { 0.0 } else { max(new.held, faded(old.held)) };
                    new.blocked = max(new.blocked, faded(old.blocked));
                    *old = new;
                }
                !counted.iter().all(Stream::is_empty)
            });
        };
        for (number, tallies) in (0..).zip(&mut self.gates) {
            let was_in_use = !tallies.is_empty();
            edit_boxed(tallies, close);
            if !was_in_use && gates.get(number).is_some_and(|gate| gate.is_temporary) {
                gates.remove(number);
            }
        }
        self.links.values_mut().for_each(|tallies| edit_boxed(tallies, close));
        self.links.retain(|_, tallies| !tallies.is_empty());
    }

    pub fn memory_bytes(&self) -> usize {
        let tallies: usize = self.gates.iter().chain(self.links.values()).map(|tallies| tallies.len()).sum();
        (self.gates.capacity() + self.links.len()) * size_of::<Tallies>() + tallies * size_of::<Tally>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("ledger.gates", &mut self.gates);
        archive.value("ledger.links", &mut self.links);
    }

    pub fn is_sound(&self) -> bool {
        let tallies = self.gates.iter().chain(self.links.values()).flatten();
        tallies.flat_map(|tally| tally.counted.iter().chain(&tally.counting)).all(|stream| {
            are_in_range(stream.seconds)
                && are_in_range([stream.near_along, stream.passing, stream.held, stream.blocked])
        })
    }
}
