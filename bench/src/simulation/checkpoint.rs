//! The file of `--save` and `--resume`: the scene runner's own state, then the crowd's snapshot.
//!
//! After the magic come little-endian 64-bit words (the scene's fingerprint, the tick, six for
//! each agent and one for each obstacle), the snapshot's bytes, and a CRC-32 of all before it.
//! An agent's words are its handle, its counts (draws in the low half, trips in the high) its first arrival, the
//! ticks on which it appeared and left, and its exit.

use anyhow::{Context, Result, ensure};
use throng::{AgentId, CarverId, ObstacleId, Snapshot};

use super::member::{LAST_TICK, Mark, Member, Record};
use super::{Journey, Simulation, Standing};
use crate::scene::Goals;
use crate::setup::{Barrier, Setup};

/// Followed by one digit, the format's version. The versions differ in the fingerprint, in that
/// the first has 0 for the trips, and in that the first two have only three words for an agent.
const MAGIC: &[u8] = b"THRONG-RUN-";
const VERSION: u8 = b'3';

/// The word for what has not happened.
const NONE: u64 = u64::MAX;

impl Simulation<'_> {
    /// Everything needed to go on from this tick.
    pub fn save(&self) -> Vec<u8> {
        let members =
            self.members.iter().zip(self.records.iter()).enumerate().flat_map(|(id, (member, record))| {
                let counts = u64::from(record.trips) << 32 | u64::from(record.draws);
                let Journey { arrival, appeared, left, exit, .. } = self.journey(id);
                let exit = exit.map(|exit| exit as u64);
                [member.handle().map(AgentId::to_bits), Some(counts), arrival, appeared, left, exit]
                    .map(|word| word.unwrap_or(NONE))
            });
        let obstacles = self.obstacles.iter().map(|standing| match standing {
            Some(Standing::Carved(id)) => id.to_bits(),
            Some(Standing::Avoided(id)) => id.to_bits(),
            None => NONE,
        });
        let words = [fingerprint(self.setup), self.tick].into_iter().chain(members).chain(obstacles);
        let mut bytes = [MAGIC, &[VERSION]].concat();
        bytes.extend(words.flat_map(u64::to_le_bytes));
        bytes.extend(self.crowd.snapshot().to_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Goes back, or forward, to a state that [`save`](Self::save) made from the same scene. Returns whether
    /// the level is baked as it was then, so that the run goes on bit for bit.
    pub fn resume(&mut self, bytes: &[u8]) -> Result<bool> {
        const DAMAGED: &str = "the saved run is cut short or damaged";
        const OTHER_SCENE: &str = "it was saved from another scene, seed or number of agents";
        ensure!(bytes.starts_with(MAGIC), "this is not a file from `throng run --save`");
        let (sealed, checksum) = bytes.split_last_chunk().context(DAMAGED)?;
        ensure!(crc32fast::hash(sealed) == u32::from_le_bytes(*checksum), DAMAGED);
        let (&version, body) = sealed.get(MAGIC.len()..).and_then(<[u8]>::split_first).context(DAMAGED)?;
        ensure!((b'1'..=VERSION).contains(&version), "it was saved by a later release");
        let stride = if version < b'3' { 3 } else { 6 };
        let word_count = 2 + stride * self.members.len() + self.obstacles.len();
        let (words, snapshot) = body.split_at_checked(8 * word_count).context(OTHER_SCENE)?;
        let words: Vec<u64> = words.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let is_this_scene = words[0]
            == if version == b'1' { placement_fingerprint(self.setup) } else { fingerprint(self.setup) };
        ensure!(is_this_scene || version == b'1' && words[0] >> 32 == self.members.len() as u64, OTHER_SCENE);
        let snapshot = Snapshot::from_bytes(snapshot)?;
        let is_same_bake = snapshot.has_same_bake(self.crowd.nav_mesh());
        // On another bake the agents are drawn elsewhere, so version 1 can then tell only their number.
        ensure!(is_this_scene || !is_same_bake, OTHER_SCENE);
        self.crowd.restore(&snapshot)?;
        let keep_left = self.crowd.settings().keep_left;
        ensure!(
            keep_left == self.setup.scene.keep_left,
            "it was saved from another scene, which had `keep_left = {keep_left}`"
        );

        let present = |word: u64| (word != NONE).then_some(word);
        let (members, obstacles) = words[2..].split_at(stride * self.members.len());
        ensure!(words[1] <= LAST_TICK, DAMAGED);
        self.tick = words[1];
        self.standing.clear();
        self.waiting = self.setup.groups.iter().map(|group| group.agents.clone()).collect();
        for (id, words) in members.chunks(stride).enumerate() {
            let (planned, [handle, counts, arrival]) =
                (&self.setup.agents.get(id), [0, 1, 2].map(|word| words[word]));
            let (draws, mut trips, arrival) = (counts as u32, (counts >> 32) as u32, present(arrival));
            if trips == 0 && arrival.is_some() {
                // They were not counted. Only a wanderer draws, after each trip but one that ends in an exit.
                trips = draws.saturating_add(present(handle).is_none().into()).max(1);
            }
            let [appeared, left, exit] = match *words {
                [_, _, _, appeared, left, exit] => [appeared, left, exit].map(present),
                _ => [Some(planned.due).filter(|&due| due <= self.tick), None, None],
            };
            ensure!(exit.is_none_or(|exit| exit < self.setup.exits.len() as u64), OTHER_SCENE);
            let until = appeared.map(|tick| tick.saturating_add(planned.delay));
            ensure!([arrival, appeared, left].into_iter().flatten().all(|tick| tick <= LAST_TICK), DAMAGED);
            self.waiting[planned.group as usize].start += usize::from(appeared.is_some());
            let [arrival, appeared_late, left, exit] =
                [arrival, appeared.filter(|&tick| tick != planned.due), left, exit]
                    .map(|word| word.map(Mark::at).unwrap_or_default());
            self.members[id].set_handle(None);
            self.records[id] =
                Record { appeared_late, draws, trips, arrival, left, exit, ..Record::default() };
            self.standing.extend(until.filter(|&until| until > self.tick).map(|until| (until, id)));
            if let Some(handle) = present(handle).map(AgentId::from_bits) {
                ensure!(self.crowd.contains(handle), DAMAGED);
                self.enrol(id, handle);
            }
        }
        ensure!(self.members.iter().flat_map(Member::handle).count() == self.crowd.len(), DAMAGED);
        for ((standing, obstacle), &word) in
            self.obstacles.iter_mut().zip(&self.setup.obstacles).zip(obstacles)
        {
            *standing = present(word).map(|bits| match obstacle.barrier {
                Barrier::Carved(_) => Standing::Carved(CarverId::from_bits(bits)),
                Barrier::Avoided(_) => Standing::Avoided(ObstacleId::from_bits(bits)),
            });
        }
        Ok(is_same_bake)
    }
}

/// Tells scenes apart by their seed, time step, groups and kinds of obstacle, as the scene gives them. The snapshot checks the level.
fn fingerprint(setup: &Setup) -> u64 {
    let (scene, mut hasher) = (&setup.scene, crc32fast::Hasher::new());
    hasher.update(&scene.seed.to_le_bytes());
    hasher.update(&scene.dt.0.to_le_bytes());
    for group in &scene.groups {
        let (kind, goals) = match &group.to {
            None => (0, &[][..]),
            Some(Goals::Random) => (1, &[][..]),
            Some(Goals::Points(goals)) => (2, &goals[..]),
            Some(Goals::Exit) => (3, &[][..]),
        };
        hasher.update(&(group.size() as u64).to_le_bytes());
        hasher.update(&[kind, group.within.is_some().into(), group.to_within.is_some().into()]);
        hasher.update(group.formation.map(|name| name as u8).as_slice());
        let delay = group.delay.into_iter().flat_map(|delay| [delay.0.min, delay.0.max]);
        delay.chain(group.rate.map(|rate| rate.0)).for_each(|number| hasher.update(&number.to_le_bytes()));
        let boxes =
            [group.within, group.to_within].into_iter().flatten().flat_map(|within| [within.min, within.max]);
        for point in group
            .at
            .as_deref()
            .into_iter()
            .flatten()
            .chain(goals)
            .chain(&group.via)
            .map(|point| point.0)
            .chain(boxes)
        {
            hasher.update(point.to_array().map(f32::to_le_bytes).as_flattened());
        }
    }
    for obstacle in &setup.obstacles {
        hasher.update(&[matches!(obstacle.barrier, Barrier::Carved(_)).into()]);
    }
    (scene.agent_count() as u64) << 32 | u64::from(hasher.finalize())
}

/// That of version 1, which is of the starts and goals as they were drawn on the mesh.
fn placement_fingerprint(setup: &Setup) -> u64 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&setup.scene.seed.to_le_bytes());
    hasher.update(&setup.dt().to_le_bytes());
    for point in setup.agents.iter().flat_map(|agent| [agent.start, agent.goal.unwrap_or_default()]) {
        hasher.update(point.to_array().map(f32::to_le_bytes).as_flattened());
    }
    (setup.agents.len() as u64) << 32 | u64::from(hasher.finalize())
}
