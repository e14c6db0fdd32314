//! All agents, by row and by handle.

use glam::Vec3;
use throng_avoidance::MAX_MAGNITUDE;
use throng_nav::NavMesh;

use super::body::{AgentBody, Control, Traits};
use super::cadence::LONGEST_COAST;
use super::labels::Labels;
use super::profile::Profiles;
use super::query::NavQuery;
use super::sleep::Sleep;
use super::table::AgentTable;
use crate::base::archive::Archive;
use crate::base::handle::Slots;
use crate::base::stored::{are_in_range, is_in_range};
use crate::model::{AgentId, AgentSettings, CrowdError, Detail, Movement};

#[derive(Default)]
pub(crate) struct Agents {
    pub table: AgentTable,
    pub slots: Slots,
    pub profiles: Profiles,
    pub labels: Labels,
}

/// For reading the columns.
impl std::ops::Deref for Agents {
    type Target = AgentTable;

    #[inline(always)]
    fn deref(&self) -> &AgentTable {
        &self.table
    }
}

impl Agents {
    #[inline]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline]
    pub fn find(&self, agent: AgentId) -> Option<usize> {
        self.slots.row(agent.0)
    }

    #[inline]
    pub fn row_of(&self, agent: AgentId) -> Result<usize, CrowdError> {
        self.find(agent).ok_or(CrowdError::StaleAgent(agent))
    }

    #[inline]
    pub fn query<'a>(&'a self, nav: &'a NavMesh, row: usize) -> NavQuery<'a> {
        self.profiles.query(nav, &self.bodies[row])
    }

    /// Fills in a blank row. The agent is not on the mesh yet.
    pub fn create(
        &mut self,
        row: usize,
        position: Vec3,
        settings: &AgentSettings,
        uses_mesh: bool,
    ) -> AgentId {
        let (id, mut agent) = (AgentId(self.slots.insert(row)), self.table.row(row));
        (*agent.id, *agent.position) = (id, position);
        agent.body.foot = position - Vec3::Y * settings.base_offset;
        agent.body.profile = self.profiles.acquire(settings);
        agent.body.traits.set(Traits::USES_MESH, uses_mesh);
        agent.body.traits.set(Traits::FLIES, settings.movement == Movement::Fly);
        agent.copy_settings(settings);
        id
    }

    /// Gives up the handle and settings of a row that is about to be replaced by the last.
    pub fn release(&mut self, row: usize) {
        let last = self.len() - 1;
        self.profiles.release(self.bodies[row].profile);
        self.labels.set_tags(self.table.ids[row], 0);
        self.labels.set_data(self.table.ids[row], 0);
        self.slots.set_row(self.ids[last].0, row);
        self.slots.remove(self.ids[row].0);
        self.table.sleeps[last].wake();
    }

    pub fn set_settings(&mut self, row: usize, settings: &AgentSettings) {
        let mut agent = self.table.row(row);
        let old = std::mem::replace(&mut agent.body.profile, self.profiles.acquire(settings));
        self.profiles.release(old);
        agent.copy_settings(settings);
    }

    /// After the rows have been sorted.
    pub fn relink(&mut self) {
        for (row, id) in self.table.ids.iter().enumerate() {
            self.slots.set_row(id.0, row);
        }
    }

    pub fn wake_all(&mut self) {
        self.table.sleeps.fill(Sleep::default());
    }

    /// Has those steered in the next step who could coast into the box between two points.
    pub fn stop_coasting_near(&mut self, low: Vec3, high: Vec3) {
        let AgentTable { bodies, cadences, .. } = &mut self.table;
        for (body, cadence) in bodies.iter().zip(cadences).filter(|(_, cadence)| cadence.time_left > 0) {
            let gap = body.flatten(body.foot.clamp(low, high) - body.foot).length();
            if gap <= body.radius + body.speed * LONGEST_COAST * 2.0 {
                cadence.stop_coasting();
            }
        }
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.table.copy_plain_from(&source.table);
        self.slots.copy_from(&source.slots);
        self.profiles.clone_from(&source.profiles);
        self.labels.clone_from(&source.labels);
    }

    pub fn memory_bytes(&self) -> usize {
        self.table.memory_bytes()
            + self.slots.memory_bytes()
            + self.profiles.memory_bytes()
            + self.labels.memory_bytes()
    }

    /// Sleep and the walls are left out: everybody wakes after a restore, and gathers them again.
    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        const TRAITS: [(&str, Traits); 8] = [
            ("agent.uses_mesh", Traits::USES_MESH),
            ("agent.flies", Traits::FLIES),
            ("agent.host_moves", Traits::HOST_MOVES),
            ("agent.ignores_others", Traits::IGNORES_OTHERS),
            ("agent.disabled", Traits::DISABLED),
            ("agent.on_link", Traits::ON_LINK),
            ("agent.tilted", Traits::TILTED),
            ("agent.strayed", Traits::STRAYED),
        ];
        const CONTROL: [(&str, Control); 4] = [
            ("agent.stopped", Control::STOPPED),
            ("agent.driven", Control::DRIVEN),
            ("agent.holds", Control::HOLDS),
            ("agent.besieged", Control::BESIEGED),
        ];
        let table = &mut self.table;
        archive.key_column("agent.id", &mut table.ids, AgentId::NOBODY, |id| id);
        table.grow_to(table.ids.len());
        archive.column("agent.position", &mut table.positions, |position| position);
        archive.column("agent.velocity", &mut table.velocities, |velocity| velocity);
        archive.column("agent.velocity_expiry", &mut table.expiries, |expiry| &mut expiry.0);
        archive.column("agent.desired_velocity", &mut table.intents, |intent| &mut intent.velocity);
        table.drives.with_all(|drives| archive.column("agent.host_velocity", drives, |drive| drive));
        archive.column("agent.foot", &mut table.bodies, |body| &mut body.foot);
        archive.full_column("agent.polygon", &mut table.bodies, |body| &mut body.polygon);
        archive.column("agent.surface", &mut table.surfaces, |surface| surface);
        archive.full_column("agent.up", &mut table.bodies, |body| &mut body.up);
        archive.column("agent.radius", &mut table.bodies, |body| &mut body.radius);
        archive.column("agent.speed", &mut table.bodies, |body| &mut body.speed);
        archive.full_column("agent.acceleration", &mut table.bodies, |body| &mut body.acceleration);
        archive.column("agent.detail", &mut table.cadences, |cadence| &mut cadence.detail);
        archive.column("agent.coast_left", &mut table.cadences, |cadence| &mut cadence.time_left);
        archive.column("agent.coasted_steps", &mut table.intents, |intent| &mut intent.beat.coasted);
        archive.column("agent.extra_steps", &mut table.intents, |intent| &mut intent.beat.extra_steps);
        archive.column("agent.profile", &mut table.bodies, |body| &mut body.profile);
        archive.column("agent.heading", &mut table.headings, |heading| &mut heading.yaw);
        archive.column("agent.in_company", &mut table.in_company, |is_in_company| is_in_company);
        archive.retire("agent.turn_rate");
        archive
            .column("agent.wall_clearance", &mut table.clearances, |clearance| &mut clearance.wall_distance);
        archive
            .column("agent.polygon_clearance", &mut table.clearances, |clearance| &mut clearance.in_polygon);
        archive.column("agent.ground_triangle", &mut table.triangles, |triangle| triangle);
        archive.flags(&TRAITS, &mut table.bodies, |body| &mut body.traits);
        archive.flags(&CONTROL, &mut table.bodies, |body| &mut body.control);
        self.slots.archive(archive, "agents.generations", "agents.free_slots");
        self.profiles.archive(archive);
        self.labels.archive(archive);
    }

    /// Rebuilds what a snapshot leaves out. False if an index leads nowhere or a size is out of range.
    pub fn finish_loading(&mut self) -> bool {
        let table = &self.table;
        let is_sound = |row: usize| {
            let (body, heading) = (&table.bodies[row], &table.headings[row]);
            // A long link crossed in an instant is far faster than any walk.
            let fastest = if body.is(Traits::ON_LINK) { 1e10 } else { MAX_MAGNITUDE };
            let vectors = [body.foot, table.positions[row], table.drives[row], table.intents[row].velocity];
            (1e-3..=1e4).contains(&body.radius)
                && (0.0..=1e4).contains(&body.speed)
                && (table.cadences[row].detail != Detail::Full || table.intents[row].beat.is_plain())
                && body.up.is_normalized()
                && table.velocities[row].abs().max_element() <= fastest
                && vectors.into_iter().all(is_in_range)
                && are_in_range([table.clearances[row].in_polygon, heading.yaw])
        };
        (0..table.ids.len()).all(is_sound)
            && self.slots.link(table.ids.iter().map(|id| id.0))
            && self.profiles.finish_loading(table.bodies.iter().map(|body| body.profile))
            && self.table.bodies.iter_mut().all(|body| {
                if body.acceleration == AgentBody::OF_PROFILE {
                    body.acceleration = self.profiles.get(body.profile).settings.acceleration;
                }
                (0.0..=MAX_MAGNITUDE).contains(&body.acceleration)
            })
    }
}
