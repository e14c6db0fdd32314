//! Copies of a crowd's whole state, for rollback and saved games.

mod packed;
mod record;
mod types;

use std::sync::Arc;

use throng_avoidance::MAX_MAGNITUDE;
use throng_nav::{DataError, NavMesh};

use crate::state::{Mode, State, Traits};
use crate::{Crowd, CrowdError, Event};
use packed::Packed;
pub(crate) use record::{Damage, Reader, Record, choice, flags, record};

const MAGIC: [u8; 8] = *b"THRONGSS";
const VERSION: u32 = 1;

#[derive(Clone)]
enum Mesh {
    /// With the mark of the crowd that it came from, whose surfaces may have been replaced since.
    Whole(NavMesh, Arc<()>),
    /// Only what changes at run time; the baked data come from the crowd that restores it.
    State(Vec<u8>),
}

impl Mesh {
    fn state(&self) -> Vec<u8> {
        match self {
            Self::State(bytes) => bytes.clone(),
            Self::Whole(nav, _) => {
                let mut bytes = Vec::new();
                nav.write_state(&mut bytes);
                bytes
            }
        }
    }
}

/// A crowd at one moment: agents, routes, searches, obstacles, links and carving, but not the baked mesh
/// or those [`CrowdSettings`](crate::CrowdSettings) that change no result.
#[derive(Clone)]
pub struct Snapshot {
    packed: Packed,
    events: Vec<Event>,
    search_budget: Option<u32>,
    mesh: Mesh,
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Snapshot")
            .field("agents", &self.packed.state.agents.len())
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}

impl From<Damage> for CrowdError {
    fn from(damage: Damage) -> Self {
        Self::DamagedSnapshot(damage.0.to_owned())
    }
}

impl Snapshot {
    /// The number of steps that the crowd had taken.
    pub fn tick(&self) -> u64 {
        self.packed.state.rest.tick
    }

    /// The snapshot in a versioned, checksummed format that is the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        VERSION.write(&mut bytes);
        let mut state = State::default();
        self.packed.unpack_into(&mut state);
        state.write(&mut bytes);
        self.events.write(&mut bytes);
        self.search_budget.write(&mut bytes);
        self.mesh.state().write(&mut bytes);
        crc32fast::hash(&bytes).write(&mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, CrowdError> {
        let body = bytes.strip_prefix(&MAGIC).ok_or(Damage("it does not start like a snapshot"))?;
        let (body, checksum) = body.split_last_chunk().ok_or(Damage("it ends too soon"))?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
            return Err(Damage("the checksum is wrong, so it was cut short or altered").into());
        }
        let reader = &mut Reader(body);
        match u32::read(reader)? {
            VERSION => {}
            0 => return Err(Damage("it has no version").into()),
            version => return Err(CrowdError::NewerSnapshot(version)),
        }
        let state = State::read(reader)?;
        let snapshot = Self {
            packed: Packed::of(&state),
            events: Record::read(reader)?,
            search_budget: Record::read(reader)?,
            mesh: Mesh::State(Record::read(reader)?),
        };
        if !reader.0.is_empty() || snapshot.search_budget == Some(0) || !state.is_sound() {
            return Err(Damage("its parts do not fit together").into());
        }
        Ok(snapshot)
    }
}

impl State {
    /// Whether stepping it is safe: every index leads somewhere, and every size is in range.
    fn is_sound(&self) -> bool {
        let Self { agents, rest } = self;
        let is_in_range = |vector: glam::Vec3| vector.abs().max_element() <= MAX_MAGNITUDE * 2.0;
        let is_row_sound = |row: usize| {
            let (footing, order) = (&agents.footings[row], &agents.orders[row]);
            let (walker, heading) = (&agents.walkers[row], &agents.headings[row]);
            // A long link crossed in an instant is far faster than any walk.
            let fastest = if footing.is(Traits::ON_LINK) { 1e10 } else { MAX_MAGNITUDE };
            (1e-3..=1e4).contains(&footing.radius)
                && agents.velocities[row].abs().max_element() <= fastest
                && [
                    walker.corner,
                    walker.approach,
                    agents.deferences[row].direction,
                    agents.wishes[row].velocity,
                ]
                .into_iter()
                .all(is_in_range)
                && [
                    walker.beyond,
                    walker.room,
                    order.range,
                    walker.stop,
                    walker.swerve,
                    heading.yaw,
                    heading.turn_rate,
                ]
                .iter()
                .all(|value| value.abs() <= 1e9)
                && (0.0..=1e4).contains(&footing.speed)
                && footing.up.is_normalized()
                && [footing.foot, agents.positions[row], order.goal.position, order.post, order.drive]
                    .into_iter()
                    .all(is_in_range)
                && agents.routes[row].iter().all(|corner| is_in_range(corner.position))
                && (agents.walkers[row].mode == Mode::Walking) != agents.routes[row].is_empty()
                && footing.is(Traits::ON_LINK) == rest.crossing_of(agents.ids[row]).is_ok()
        };
        agents.is_rectangular()
            && rest.tick < 1 << 62
            && rest.jumps_when_sorted < 1 << 32
            && rest.slots.matches(agents.ids.iter().map(|id| id.0))
            && rest.profiles.matches(agents.footings.iter().map(|footing| footing.profile))
            && rest.crossings.is_sorted_by(|a, b| a.agent < b.agent)
            && rest.crossings.iter().all(|crossing| crossing.is_sound(is_in_range))
            && rest.watches.is_sorted_by(|a, b| a.agent < b.agent)
            && rest.obstacles.is_sound()
            && rest.searches.is_sound()
            && (0..agents.len()).all(is_row_sound)
    }
}

impl Crowd {
    /// A copy of the state, from which [`restore`](Self::restore) goes on bit for bit.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            packed: Packed::of(&self.state),
            events: self.events.clone(),
            search_budget: self.settings.search_budget,
            mesh: Mesh::Whole(self.nav.clone(), self.mark.clone()),
        }
    }

    /// Like [`snapshot`](Self::snapshot), and faster, as it reuses an old one's memory.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.packed.pack(&self.state);
        snapshot.events.clone_from(&self.events);
        snapshot.search_budget = self.settings.search_budget;
        snapshot.mesh = Mesh::Whole(self.nav.clone(), self.mark.clone());
    }

    /// A crowd that goes on from a saved game. `nav_mesh` must hold the baked data that the snapshot's did;
    /// for a crowd that had no mesh, pass an empty one.
    pub fn from_snapshot(nav_mesh: NavMesh, snapshot: &Snapshot) -> Result<Self, CrowdError> {
        let is_meshless = !snapshot.packed.state.rest.has_mesh && nav_mesh.surfaces().next().is_none();
        let mut crowd = if is_meshless { Self::without_mesh() } else { Self::new(nav_mesh) };
        crowd.restore(snapshot)?;
        Ok(crowd)
    }

    /// Goes back to a snapshot. Handles that were valid then are valid again; those made since may come
    /// to name other agents. Unless this crowd took the snapshot and kept it in memory, its mesh must hold
    /// the baked data that the snapshot's did.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), CrowdError> {
        if snapshot.packed.state.rest.has_mesh != self.state.rest.has_mesh {
            let why =
                if self.state.rest.has_mesh { "its crowd had no mesh" } else { "this crowd has no mesh" };
            return Err(CrowdError::SnapshotOfAnotherMesh(why));
        }
        self.nav = match &snapshot.mesh {
            Mesh::Whole(nav, mark)
                if Arc::ptr_eq(mark, &self.mark) || nav.identity() == self.nav.identity() =>
            {
                nav.clone()
            }
            mesh => self.nav.with_state(&mesh.state()).map_err(|error| match error {
                DataError::OtherMesh => {
                    CrowdError::SnapshotOfAnotherMesh("the level or the settings of the bake differ")
                }
                error => CrowdError::DamagedSnapshot(error.to_string()),
            })?,
        };
        snapshot.packed.unpack_into(&mut self.state);
        self.state.agents.calms.fill(0);
        self.state.rest.searches.revive(&self.nav);
        self.events.clone_from(&snapshot.events);
        self.settings.search_budget = snapshot.search_budget;
        self.scratch.avoiders.forget();
        self.scratch.planner.unload();
        Ok(())
    }
}
