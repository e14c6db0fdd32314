//! Changing an agent's settings.

use crate::frame::limited;
use crate::state::{Mode, Order, Row, State, Traits};
use crate::{AgentSettings, Body, CrowdError, NavMeshAgentMut};

impl Row<'_> {
    /// Copies the settings that live in the columns.
    pub(crate) fn take_on(&mut self, settings: &AgentSettings) {
        (self.footing.radius, self.footing.speed) = (settings.radius, settings.speed);
        self.footing.traits.set(Traits::HOST_MOVES, settings.body == Body::Host);
        self.footing.traits.set(Traits::IGNORES_OTHERS, !settings.avoidance);
        self.heading.turn_rate = settings.angular_speed.to_radians();
    }
}

impl NavMeshAgentMut<'_> {
    /// Replaces its settings. A new filter puts it on the mesh that the filter allows, and searches again.
    pub fn set_settings(&mut self, settings: &AgentSettings) -> Result<(), CrowdError> {
        settings.validate()?;
        let (footing, old) = (*self.view().footing(), &self.view().ground().profile.settings);
        if settings.movement != old.movement {
            return Err(CrowdError::WrongState("an agent's movement cannot change: spawn a new agent"));
        }
        let moved = if footing.is(Traits::USES_MESH) && settings.filter != old.filter {
            self.require_off_link()?;
            Some(
                self.crowd
                    .nav
                    .locate(footing.foot, &settings.filter)
                    .map_err(|error| self.crowd.nav.explain(error, &settings.filter))?,
            )
        } else {
            None
        };
        let State { agents, rest } = &mut self.crowd.state;
        agents.footings[self.row].profile = rest.profiles.acquire(settings);
        rest.profiles.release(footing.profile);

        let (mut row, ground, outbox) = self.edit();
        row.take_on(settings);
        if row.order.target == Order::NOBODY {
            row.walker.stop = settings.stopping_distance;
        }
        if !row.footing.is(Traits::ON_LINK) {
            *row.velocity = limited(*row.velocity, settings.speed);
            row.step_to(ground, footing.location());
        }
        if !row.footing.is(Traits::HOST_MOVES) {
            row.footing.traits.remove(Traits::STRAYED);
        }
        if let Some(location) = moved {
            row.place(ground, location);
            if row.walker.mode != Mode::Idle {
                row.find_goal_again(ground);
                row.await_route(outbox);
            }
        }
        Ok(())
    }

    /// Changes some of its settings, as in `agent.change_settings(|settings| settings.speed = 6.0)`.
    pub fn change_settings(&mut self, change: impl FnOnce(&mut AgentSettings)) -> Result<(), CrowdError> {
        let mut settings = self.view().settings();
        change(&mut settings);
        self.set_settings(&settings)
    }
}
