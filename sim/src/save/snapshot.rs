//! A snapshot, and its bytes. The manual's page on saving defines the format.

use std::borrow::Cow;
use std::sync::Arc;

use throng_nav::NavMesh;

use super::level::{SavedMesh, StoredMesh, Tolerance};
use super::packed::Packed;
use super::refit::{RestoreReport, refit};
use super::v1;
use crate::base::archive::Archive;
use crate::model::{CrowdError, CrowdSettings, Event};
use crate::world::World;

const MAGIC: [u8; 8] = *b"THRONGSS";
const VERSION: u32 = 2;

/// A crowd at one moment: agents, routes, searches, obstacles, links and carving, but not the baked mesh
/// or those [`CrowdSettings`] that change no result.
#[derive(Clone)]
pub struct Snapshot {
    packed: Packed,
    events: Vec<Event>,
    settings: CrowdSettings,
    mesh: SavedMesh,
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Snapshot")
            .field("agents", &self.packed.world.agents.len())
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}

/// All that the bytes hold.
#[derive(Default)]
struct Contents {
    world: World,
    events: Vec<Event>,
    settings: CrowdSettings,
    mesh: StoredMesh,
}

impl Contents {
    fn archive(&mut self, archive: &mut Archive<'_>) {
        self.world.archive(archive);
        archive.value("crowd.events", &mut self.events);
        archive.value("crowd.search_budget", &mut self.settings.search_budget);
        archive.value("crowd.planner", &mut self.settings.planner);
        archive.value("crowd.keep_left", &mut self.settings.keep_left);
        archive.value("mesh.state", &mut self.mesh.state);
        archive.value("mesh.level", &mut self.mesh.level);
    }
}

impl Snapshot {
    /// The number of steps that the crowd had taken.
    pub fn tick(&self) -> u64 {
        self.packed.world.tick
    }

    /// The snapshot in a versioned, checksummed format that is the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (events, settings, mesh) =
            (self.events.clone(), self.settings.clone(), self.mesh.stored().into_owned());
        let mut contents = Contents { world: World::default(), events, settings, mesh };
        self.packed.unpack_into(&mut contents.world);
        if let SavedMesh::Whole(nav, _) = &self.mesh {
            contents.world.routing.queue.prepare_saving(nav);
        }
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        contents.archive(&mut Archive::Saving(&mut bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, CrowdError> {
        let cut_short = || CrowdError::damaged("it ends too soon");
        let body = bytes
            .strip_prefix(&MAGIC)
            .ok_or_else(|| CrowdError::damaged("it does not start like a snapshot"))?;
        let (body, checksum) = body.split_last_chunk().ok_or_else(cut_short)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
            return Err(CrowdError::damaged("the checksum is wrong, so it was cut short or altered"));
        }
        let (version, body) = body.split_first_chunk().ok_or_else(cut_short)?;
        let sections = match u32::from_le_bytes(*version) {
            0 => return Err(CrowdError::damaged("it has no version")),
            1 => Cow::Owned(v1::to_sections(body).map_err(|error| CrowdError::damaged(&error.to_string()))?),
            VERSION => Cow::Borrowed(body),
            version => return Err(CrowdError::NewerSnapshot(version)),
        };
        let (mut contents, mut archive) =
            (Contents::default(), Archive::open(&sections).map_err(CrowdError::of_archive)?);
        contents.archive(&mut archive);
        archive.finish().map_err(CrowdError::of_archive)?;
        let Contents { mut world, events, settings, mesh } = contents;
        if settings.search_budget == Some(0) || !world.finish_loading() {
            return Err(CrowdError::damaged("its parts do not fit together"));
        }
        Ok(Self { packed: Packed::of(&world), events, settings, mesh: SavedMesh::Stored(mesh) })
    }

    /// Whether `nav_mesh` holds the very baked data that the snapshot's crowd had. Only then does a crowd that is
    /// restored on it go on bit for bit, so the peers of a lockstep game should check this.
    pub fn has_same_bake(&self, nav_mesh: &NavMesh) -> bool {
        self.mesh.has_same_bake(nav_mesh)
    }

    pub(crate) fn empty() -> Self {
        let mesh = SavedMesh::Stored(StoredMesh::default());
        Self { packed: Packed::default(), events: Vec::new(), settings: CrowdSettings::default(), mesh }
    }

    pub(crate) fn has_mesh(&self) -> bool {
        self.packed.world.has_mesh
    }

    /// `token` tells the crowd from others.
    pub(crate) fn take(
        &mut self,
        world: &World,
        events: &[Event],
        settings: &CrowdSettings,
        nav: &NavMesh,
        token: &Arc<()>,
    ) {
        self.packed.pack(world);
        events.clone_into(&mut self.events);
        self.settings.clone_from(settings);
        self.mesh = SavedMesh::Whole(nav.clone(), token.clone());
    }

    /// Replaces `world` and `nav`, unless it fails.
    pub(crate) fn restore(
        &self,
        world: &mut World,
        nav: &mut NavMesh,
        token: &Arc<()>,
        tolerance: Tolerance,
    ) -> Result<RestoreReport, CrowdError> {
        if self.has_mesh() != world.has_mesh {
            let why = if world.has_mesh { "its crowd had no mesh" } else { "this crowd has no mesh" };
            return Err(CrowdError::SnapshotOfAnotherMesh(why));
        }
        let is_exact;
        (*nav, is_exact) = self.mesh.build_on(nav, token, &self.packed.world, tolerance)?;
        self.packed.unpack_into(world);
        world.agents.wake_all();
        let report = if is_exact { RestoreReport::default() } else { refit(world, nav, tolerance) };
        world.routing.queue.rebuild(nav);
        Ok(report)
    }

    pub(crate) fn events(&self) -> &[Event] {
        &self.events
    }

    /// Only those that change results count.
    pub(crate) fn settings(&self) -> &CrowdSettings {
        &self.settings
    }
}
