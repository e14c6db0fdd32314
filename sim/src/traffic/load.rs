//! The crowd that is bound for one gate or link, and the wait that follows from it.

use crate::base::math::{max, min};
use crate::base::stored::stored_as_tuple;

/// A mean pace is taken as if this many more walked at full speed, so that one or two do not make a jam.
const BRISK_PRIOR: f32 = 4.0;

/// As shares of the top speed: the least that a mean pace counts as, and a pace that is no delay.
const SLOWEST: f32 = 0.1;
const BRISK: f32 = 0.85;

/// A passage takes at most this many times as long for each agent as it should.
const WORST_FLOW: f32 = 2.0;

/// What is seen now counts half for one who arrives in this many seconds.
const PERSISTENCE: f32 = 120.0;

/// Seconds of friction: at a passage in full use, and more at one that is full the other way.
const CROWDING: f32 = 2.0;
const OPPOSING: f32 = 2.0;

/// And more again where only one fits, which falls with the square of how many do.
const OPPOSING_IN_FILE: f32 = 20.0;

/// Two streams that share a passage get in each other's way over a strip for this many abreast.
const SHARED_STRIP: f32 = 10.0;

/// A passage can take this many times what is seen to pass it briskly.
const RESERVE: f32 = 1.3;

/// Up to this many abreast, a passage clogs before it beats its headways. For each one more, it may by this share.
const NARROW: f32 = 8.0;
const BROADER: f32 = 0.1;

/// Each second for which nobody has got through costs this many.
const HELD_WEIGHT: f32 = 2.0;

/// In a mean toll, a span in which nobody comes weighs this share of one that is full.
const EMPTY_WEIGHT: f32 = 0.1;

/// What a second of waiting is charged: for one who is at the queue, and for one who is the last of these seconds away
/// or more. Counted waits err on the long side, which should turn the far away early and not empty a queue late.
const IMPATIENCE: [f32; 3] = [0.5, 2.0, 30.0];

#[inline(always)]
fn impatience(due: f32) -> f32 {
    let [near, far, seconds] = IMPATIENCE;
    near + (far - near) * min(due / seconds, 1.0)
}

/// A queue of over these seconds fills the ground before its passage, where it stands still and holds up those who
/// are bound elsewhere. For each time as many beyond that, one who is far from it is charged its wait once more.
const LONG_WAIT: f32 = 15.0;

/// What a `wait` in a counted queue is charged, for one who is `due` seconds from it.
#[inline(always)]
fn charge(wait: f32, due: f32) -> f32 {
    let surcharge = max(wait / LONG_WAIT - 1.0, 0.0) * min(due / IMPATIENCE[2], 1.0);
    wait * impatience(due) * (1.0 + surcharge)
}

/// Arrivals are counted in spans of time that end this many seconds from now. Later ones are not counted.
pub(super) const SPAN_ENDS: [f32; SPANS] = [2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0];
const SPAN_LENGTHS: [f32; SPANS] = [2.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
pub(super) const SPANS: usize = 8;

/// Those who arrive in so many spans are near.
pub(super) const NEAR_SPANS: usize = 5;

/// In [`Stream::held`], while it is being counted: one at the front is getting somewhere, so nobody is held.
pub(super) const MOVING: f32 = -1.0;

/// The span that a time falls in, or [`SPANS`].
#[inline(always)]
pub(super) fn span_of(seconds: f32) -> usize {
    ((seconds as u32 | 1).ilog2() as usize).min(SPANS)
}

/// What one agent takes of a passage.
#[derive(Clone, Copy)]
pub(super) struct Share {
    /// For how long it needs all of it.
    pub seconds: f32,
    /// How many like it fit side by side.
    pub abreast: f32,
}

/// Those who cross one way.
#[derive(Clone, Copy, Default)]
pub(super) struct Stream {
    /// For each span, the seconds for which those who arrive in it need the whole passage.
    pub seconds: [f32; SPANS],
    /// The same for those who are [near](Self::near), times where their routes cross, in metres from the first end.
    pub near_along: f32,
    /// The share of the passage that those who walk briskly up to it use, which can be more than all of it.
    pub passing: f32,
    /// Of those who have it next: how many they are, and the sums of their seconds of free walking and of their paces.
    pub walkers: [f32; 3],
    /// The longest that one of them has got nowhere in front of it, in seconds, or [`MOVING`].
    pub held: f32,
    /// The seconds that it takes to get past those who stand here.
    pub blocked: f32,
}

stored_as_tuple!(Stream {
    seconds: [f32; SPANS],
    near_along: f32,
    passing: f32,
    walkers: [f32; 3],
    held: f32,
    blocked: f32
});

impl Stream {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.seconds = std::array::from_fn(|span| self.seconds[span] + other.seconds[span]);
        (self.near_along, self.passing) = (self.near_along + other.near_along, self.passing + other.passing);
        self.walkers = std::array::from_fn(|sum| self.walkers[sum] + other.walkers[sum]);
        (self.held, self.blocked) = (max(self.held, other.held), max(self.blocked, other.blocked));
    }

    /// What the pace of those who are on their way to it now costs one who is `due` seconds away. Each of them needs
    /// the passage for `seconds`, and however badly that goes, a few do not hold anyone up for long.
    #[inline(always)]
    fn slowing(&self, due: f32, seconds: f32) -> f32 {
        let [count, walks, paces] = self.walkers;
        let pace = max((paces + BRISK_PRIOR) / (count + BRISK_PRIOR), SLOWEST);
        let stretch = min(2.0 * walks / max(count, 1.0), due);
        let delay = min(stretch * (BRISK / pace - 1.0), (count - paces) * seconds * WORST_FLOW);
        max(delay, 0.0) / (1.0 + due / PERSISTENCE)
    }

    /// The seconds for which those who arrive within half a minute need the whole passage.
    #[inline(always)]
    pub fn near(&self) -> f32 {
        max(self.seconds[..NEAR_SPANS].iter().sum(), 0.0)
    }

    pub fn is_empty(&self) -> bool {
        self.seconds == [0.0; SPANS] && self.held == 0.0 && self.blocked == 0.0
    }

    /// The share of the passage that it needs at its busiest up to `span`, leaving out `own` seconds.
    #[inline(always)]
    pub fn usage_until(&self, span: usize, own: f32) -> f32 {
        let (mut sum, mut usage) = (self.seconds[0] - own, 0.0);
        for (seconds, end) in self.seconds.iter().zip(SPAN_ENDS).skip(1).take(span) {
            sum += seconds;
            usage = max(usage, sum / end);
        }
        usage
    }
}

/// A passage as one who is bound for it sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub along: Stream,
    pub against: Stream,
}

/// What a crossing costs beyond the walk, in seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Delay {
    /// In the queue that follows from the count.
    pub wait: f32,
    /// What that is charged, and what the pace that is seen is. Both may be the same jam.
    pub queueing: f32,
    pub slowing: f32,
    /// For the crush, and for those who come the other way.
    pub friction: f32,
}

/// What two streams need of a passage. They lose as much time as the weaker needs, in the part that they share.
#[inline(always)]
fn both_ways(along: f32, against: f32, abreast: f32) -> f32 {
    along + against + min(along, against) * min(SHARED_STRIP / abreast, 1.0)
}

impl Load {
    /// For each span, the seconds for which those who arrive in it need the passage, if it lets through `capacity` times
    /// what their headways allow.
    #[inline(always)]
    fn demands(&self, abreast: f32, capacity: f32) -> [f32; SPANS] {
        let scale = 1.0 / capacity;
        std::array::from_fn(|span| {
            both_ways(max(self.along.seconds[span], 0.0), max(self.against.seconds[span], 0.0), abreast)
                * scale
        })
    }

    /// Headways are those of a queue. A broad stream that flows keeps much shorter ones.
    #[inline(always)]
    fn seen_capacity(&self, abreast: f32) -> f32 {
        let seen = max(both_ways(self.along.passing, self.against.passing, abreast) * RESERVE, 1.0);
        min(seen, 1.0 + max(abreast - NARROW, 0.0) * BROADER)
    }

    /// Where others have this `demand` in a span.
    #[inline(always)]
    fn friction(&self, span: usize, demand: f32, abreast: f32) -> f32 {
        let usage = min(max(demand, 0.0) / SPAN_LENGTHS[span], 1.0);
        let against = min(max(self.against.seconds[span], 0.0) / SPAN_LENGTHS[span], 1.0);
        usage * usage * CROWDING
            + against * (OPPOSING_IN_FILE / (abreast * abreast) + OPPOSING)
            + self.along.held * HELD_WEIGHT
    }

    /// For one who arrives in `due` seconds, and is counted with `own` seconds. `abreast` is how many like it fit.
    #[inline]
    pub fn delay(&self, due: f32, own: f32, share: Share) -> Delay {
        let span = span_of(due);
        if span == SPANS {
            return Delay::default();
        }
        let demands = self.demands(share.abreast, self.seen_capacity(share.abreast));
        let queue = (0..span).fold(0.0, |queue, span| max(queue + demands[span] - SPAN_LENGTHS[span], 0.0));
        let part = 1.0 - (SPAN_ENDS[span] - due) / SPAN_LENGTHS[span];
        let wait = max(queue + (demands[span] - SPAN_LENGTHS[span]) * part - own, 0.0);
        Delay {
            wait,
            queueing: charge(wait, due),
            slowing: self.along.slowing(due, share.seconds) * impatience(due),
            friction: self.friction(span, demands[span] - own, share.abreast),
        }
    }

    /// The most that anyone who arrives within half a minute will wait, by the headways of a queue.
    #[inline]
    pub fn longest_wait(&self, abreast: f32) -> f32 {
        let (mut queue, mut longest) = (0.0, 0.0);
        for (demand, length) in self.demands(abreast, 1.0).into_iter().zip(SPAN_LENGTHS).take(NEAR_SPANS) {
            queue = max(queue + demand - length, 0.0);
            longest = max(longest, queue);
        }
        longest
    }

    /// The mean toll of those who arrive between two times.
    #[inline]
    pub fn mean_toll(&self, [first, last]: [f32; 2], share: Share) -> f32 {
        let (mut queue, mut total, mut weights) = (0.0, 0.0, 1e-6);
        let demands = self.demands(share.abreast, self.seen_capacity(share.abreast));
        for (span, demand) in demands.into_iter().enumerate().take(span_of(last) + 1) {
            let before = std::mem::replace(&mut queue, 0.0);
            queue = max(before + demand - SPAN_LENGTHS[span], 0.0);
            if SPAN_ENDS[span] > first {
                let weight = demand + SPAN_LENGTHS[span] * EMPTY_WEIGHT;
                let (due, slowing) =
                    (SPAN_ENDS[span] * 0.75, self.along.slowing(SPAN_ENDS[span], share.seconds));
                let charged = max(charge((before + queue) * 0.5, due), slowing * impatience(due));
                total += (charged + self.friction(span, demand, share.abreast)) * weight;
                weights += weight;
            }
        }
        total / weights + self.along.blocked
    }
}

#[cfg(test)]
mod tests {
    use crate::traffic::load::{Load, SPAN_LENGTHS, Share, Stream};

    #[test]
    fn a_broad_stream_that_is_seen_to_pass_is_no_queue() {
        let wait = |usage: f32, passing: f32, abreast: f32| {
            let along =
                Stream { seconds: SPAN_LENGTHS.map(|length| length * usage), passing, ..Stream::default() };
            Load { along, against: Stream::default() }.delay(32.0, 0.0, Share { seconds: 0.05, abreast }).wait
        };
        // Twice what the headways allow: standing, and walking. Then more than has been seen to pass.
        assert_eq!([wait(2.0, 0.0, 30.0), wait(2.0, 2.0, 30.0)], [32.0, 0.0]);
        assert!(wait(4.0, 2.0, 30.0) > 10.0);
        // Those who walk briskly up to a door have yet to get through it.
        assert_eq!(wait(2.0, 2.0, 3.0), 32.0);
    }
}
