//! Changing an agent's settings.

use super::borrow::NavMeshAgentMut;
use crate::agents::{Beat, Cadence, Traits};
use crate::base::math::limited;
use crate::model::{AgentSettings, CrowdError, Detail, EventKind};
use crate::routing::Mode;

impl NavMeshAgentMut<'_> {
    /// Replaces its settings. A new filter puts it on the mesh that the filter allows, and searches again.
    pub fn set_settings(&mut self, settings: &AgentSettings) -> Result<(), CrowdError> {
        settings.validate()?;
        let (body, old) = (*self.view().body(), self.view().query().settings());
        if settings.movement != old.movement {
            return Err(CrowdError::WrongState("an agent's movement cannot change: spawn a new agent"));
        }
        let moved = if body.is(Traits::USES_MESH) && settings.filter != old.filter {
            self.require_off_link()?;
            Some(
                self.crowd
                    .nav
                    .locate(body.foot(), &settings.filter)
                    .map_err(|error| self.crowd.nav.explain(error, &settings.filter))?,
            )
        } else {
            None
        };
        let was_wider = self.view().is_wider_than_mesh();
        self.crowd.world.agents.set_settings(self.row, settings);
        let agent = self.view().id();
        self.crowd.world.area_speeds.forget(agent);
        self.crowd.world.spatial.forget();

        let mut row = self.edit();
        row.route(|router| router.update_stopping_distance());
        if !body.is(Traits::ON_LINK) {
            *row.agent.velocity = limited(*row.agent.velocity, settings.speed);
            row.agent.step_to(row.query, body.location(), 0.0, 0.0);
        }
        if let Some(location) = moved {
            row.place(location);
            if row.routing.route.mode() != Mode::Idle {
                row.route(|router| {
                    router.find_goal_again();
                    router.await_route();
                });
            }
        }
        if !was_wider {
            self.warn_if_wider_than_mesh();
        }
        Ok(())
    }

    /// Has it steered less often, which suits those who are far from the camera. It is cheap to call on every frame.
    ///
    /// It still moves on every step and stays off walls, but dodges later and may overlap others for a moment. While it
    /// keeps its velocity, others go round it whatever their priority. It is steered at least every 0.3 s, after any
    /// order, and on every step near a corner or its goal, on its way to a link and while it is held up. The detail
    /// has no effect if the host moves or drives it, on a tilted surface, or if it is a vehicle, immovable or without
    /// avoidance.
    ///
    /// ```
    /// use throng::Detail;
    /// # let (mut crowd, camera) = (throng::Crowd::without_mesh(), throng::Vec3::X * 100.0);
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// let is_far = crowd.agent(agent)?.position().distance(camera) > 60.0;
    /// crowd.agent_mut(agent)?.set_detail(if is_far { Detail::Quarter } else { Detail::Full });
    /// assert_eq!(crowd.agent(agent)?.detail(), Detail::Quarter);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias = "lod", alias = "level_of_detail")]
    pub fn set_detail(&mut self, detail: Detail) {
        let agent = self.crowd.world.agents.table.row(self.row);
        if agent.cadence.detail() != detail {
            (*agent.cadence, agent.intent.beat) = (Cadence::new(detail), Beat::default());
        }
    }

    pub(crate) fn warn_if_wider_than_mesh(&mut self) {
        if self.view().is_wider_than_mesh() {
            let id = self.view().id();
            self.crowd.world.outbox.emit(id, EventKind::WiderThanMesh);
        }
    }

    /// Changes some of its settings.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(agent)?.change_settings(|settings| settings.speed = 6.0)?;
    /// assert_eq!(crowd.agent(agent)?.settings().speed, 6.0);
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    pub fn change_settings(&mut self, change: impl FnOnce(&mut AgentSettings)) -> Result<(), CrowdError> {
        let mut settings = self.view().settings();
        change(&mut settings);
        self.set_settings(&settings)
    }
}
