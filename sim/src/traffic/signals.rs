//! Where only one fits, the two directions take turns in batches.
//!
//! A signal covers the gates from one mouth of a single-file passage to the other. It exists only while agents report
//! to it.

use std::collections::BTreeMap;

use throng_nav::internal::{GateMap, Passage, Trace};

use super::approach::Approach;
use super::mouth::has_mouth;
use super::scene::{Scene, Walker};
use crate::base::archive::Archive;
use crate::base::math::max;
use crate::base::stored::stored_as_tuple;

/// The longest passage with a signal, in seconds of walking.
const LONGEST: f32 = 30.0;

/// A batch is at least this many agents, and lasts at least this many times as long as it takes to clear the passage.
const BATCH: f32 = 12.0;
const CLEARINGS: f32 = 3.0;

/// Seconds without a report after which a signal is taken down.
const DISUSE: f32 = 5.0;

/// An agent near or in a passage.
#[derive(Clone, Copy)]
pub(super) struct Report {
    pub row: u32,
    pub gate: (u32, bool),
    /// Whether it is too far in to wait.
    pub is_inside: bool,
    /// Its own, if two of its size could not pass each other there.
    pub diameter: Option<f32>,
}

/// Directions are numbered: 1 is that of whoever came first.
#[derive(Clone)]
struct Signal {
    green: bool,
    /// Seconds since the turn began, and those of them for which the passage was clear of the other direction.
    seconds: f32,
    used: f32,
    /// Seconds that it takes to walk through, and that a turn lasts.
    transit: f32,
    turn: f32,
    /// For each direction, the seconds since somebody was seen at the mouth, and inside.
    since_waiting: [f32; 2],
    since_inside: [f32; 2],
}

stored_as_tuple!(Signal {
    green: bool,
    seconds: f32,
    used: f32,
    transit: f32,
    turn: f32,
    since_waiting: [f32; 2],
    since_inside: [f32; 2]
});

#[derive(Clone, Copy)]
struct Post {
    /// The number of the signal's first gate.
    signal: u32,
    /// Whether direction 1 crosses this gate forward.
    is_forward: bool,
}

stored_as_tuple!(Post { signal: u32, is_forward: bool });

#[derive(Clone, Default)]
pub(super) struct Signals {
    signals: BTreeMap<u32, Signal>,
    /// By gate.
    posts: BTreeMap<u32, Post>,
    /// By signal: the largest diameter of those who need it, and the seconds since such a one reported.
    largest: BTreeMap<u32, [f32; 2]>,
}

impl Signal {
    /// `recent` is the seconds within which everybody has reported. Nobody waits for ever for one who is stuck.
    fn is_clearing(&self, recent: f32) -> bool {
        (self.since_inside[usize::from(!self.green)] <= recent || self.seconds <= recent)
            && self.seconds < self.transit * 2.0 + self.turn
    }
}

impl Signals {
    /// Agents of all types obey one signal, so a gate has the post of its twin.
    #[inline]
    fn post(&self, gates: &GateMap, number: u32) -> Option<Post> {
        let of_twin = |twin: u32| {
            let post = self.posts.get(&twin)?;
            let is_alike = gates.get(twin)?.forward.dot(gates.get(number)?.forward) > 0.0;
            Some(Post { is_forward: post.is_forward == is_alike, ..*post })
        };
        self.posts.get(&number).copied().or_else(|| gates.twins(number).find_map(of_twin))
    }

    #[inline]
    pub fn covers(&self, gates: &GateMap, gate: u32) -> bool {
        self.post(gates, gate).is_some()
    }

    /// The diameter of the largest who needs the gate's signal, or 0. Smaller agents who cannot get past that one obey too.
    #[inline]
    pub fn largest_at(&self, gates: &GateMap, gate: u32) -> f32 {
        self.post(gates, gate)
            .and_then(|post| self.largest.get(&post.signal))
            .map_or(0.0, |largest| largest[0])
    }

    pub fn is_green(&self, gates: &GateMap, (gate, is_forward): (u32, bool), recent: f32) -> bool {
        let Some(post) = self.post(gates, gate) else { return true };
        let Some(signal) = self.signals.get(&post.signal) else { return true };
        signal.green == (is_forward == post.is_forward) && !signal.is_clearing(recent)
    }

    pub fn note(&mut self, scene: &Scene<'_>, report: Report, hand: f32) {
        let (gate, is_forward) = report.gate;
        if !self.covers(scene.gates, gate)
            && let Some(walker) = scene.walker(report.row as usize)
        {
            self.put_up(scene, &walker, report.gate, hand);
        }
        let Some(post) = self.post(scene.gates, gate) else { return };
        let Some(signal) = self.signals.get_mut(&post.signal) else { return };
        let since = if report.is_inside { &mut signal.since_inside } else { &mut signal.since_waiting };
        since[usize::from(is_forward == post.is_forward)] = 0.0;
        if let Some(diameter) = report.diameter {
            let largest = self.largest.entry(post.signal).or_default();
            *largest = if diameter >= largest[0] { [diameter, 0.0] } else { *largest };
        }
    }

    /// Follows the walker's route from the mouth `first` to the next. If that is too far, the signal covers this end
    /// alone, and keeps it clear for those who come out. A passage can gain gates after it has got its signal, and those join that.
    fn put_up(&mut self, scene: &Scene<'_>, walker: &Walker<'_>, first: (u32, bool), hand: f32) {
        let mut trace = Trace::default();
        scene.trace_until(
            walker,
            walker.ahead(),
            (walker.speed() * LONGEST, usize::MAX),
            |_| None,
            &mut trace,
        );
        let (mut gates, mut is_whole, mut joined) = (Vec::new(), false, None);
        for crossing in
            trace.crossings.iter().skip_while(|crossing| crossing.passage != Passage::Gate(first.0))
        {
            let Passage::Gate(number) = crossing.passage else { break };
            let Some(gate) =
                scene.gates.get(number).filter(|gate| gate.area_mask == walker.filter().area_mask())
            else {
                continue;
            };
            let (is_narrow, approach) =
                (walker.is_single_file(gate.width), Approach::new(gate, crossing.is_forward, walker, hand));
            // Wider ground is a pocket of this passage, unless another begins with a mouth on it.
            let begins_another = is_narrow && !gates.is_empty() && has_mouth(scene, walker, &approach, -1.0);
            if begins_another {
                break;
            }
            if let Some(post) = self.post(scene.gates, number) {
                joined = Some((post.signal, post.is_forward == crossing.is_forward));
                break;
            }
            gates.push((number, crossing.is_forward, crossing.distance));
            is_whole = is_narrow && has_mouth(scene, walker, &approach, 1.0);
            if is_whole {
                break;
            }
        }
        if gates.is_empty() {
            return;
        } else if let Some((signal, direction)) = joined {
            let post = |is_forward: bool| Post { signal, is_forward: is_forward == direction };
            return self.posts.extend(gates.iter().map(|&(gate, is_forward, _)| (gate, post(is_forward))));
        } else if !is_whole {
            gates = vec![(first.0, first.1, 0.0)];
        }
        let transit = (gates[gates.len() - 1].2 - gates[0].2 + walker.diameter() * 3.0) / walker.speed();
        let turn = max(walker.headway() * BATCH, transit * CLEARINGS);
        let (since_waiting, since_inside) = ([DISUSE; 2], [DISUSE; 2]);
        self.signals.insert(
            first.0,
            Signal { green: true, seconds: transit, used: 0.0, transit, turn, since_waiting, since_inside },
        );
        self.posts
            .extend(gates.iter().map(|&(gate, is_forward, _)| (gate, Post { signal: first.0, is_forward })));
    }

    /// Its number may go to a gate somewhere else. A signal that goes by that number is put up anew at the next report.
    pub fn forget_gate(&mut self, number: u32) {
        if self.posts.remove(&number).is_some() && self.signals.remove(&number).is_some() {
            self.posts.retain(|_, post| post.signal != number);
        }
    }

    pub fn advance(&mut self, dt: f32, recent: f32) {
        self.largest.retain(|_, [_, since]| {
            *since += dt;
            *since < DISUSE
        });
        let count = self.signals.len();
        self.signals.retain(|_, signal| {
            let [own, other] =
                [signal.green, !signal.green].map(|way| signal.since_waiting[usize::from(way)] <= recent);
            if other && (!own || signal.used > signal.turn) {
                (signal.green, signal.seconds, signal.used) = (!signal.green, 0.0, 0.0);
            }
            signal.used += if signal.is_clearing(recent) { 0.0 } else { dt };
            signal.seconds += dt;
            let since = signal.since_waiting.iter_mut().chain(&mut signal.since_inside);
            since.fold(false, |is_in_use, since| {
                *since += dt;
                is_in_use | (*since < DISUSE + recent)
            })
        });
        if self.signals.len() < count {
            self.posts.retain(|_, post| self.signals.contains_key(&post.signal));
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.signals.len() * size_of::<(u32, Signal)>()
            + self.posts.len() * size_of::<(u32, Post)>()
            + self.largest.len() * size_of::<(u32, [f32; 2])>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value("traffic.signals", &mut self.signals);
        archive.value("traffic.signal_gates", &mut self.posts);
        archive.value_unless("traffic.signal_sizes", self.largest.is_empty(), &mut self.largest);
    }
}
