//! Which agents of less than full detail are steered in this step.

use crate::agents::{Intent, Profiles, Traits};
use crate::base::clock::Step;
use crate::base::profiler::zone;
use crate::model::Detail;
use crate::routing;
use crate::step::hints::Hints;
use crate::world::Rows;
use crate::yielding::STAND_OFF_AFTER;

/// Says so in their intents.
#[inline(always)]
pub(super) fn choose(rows: &mut Rows<'_>, profiles: &Profiles, step: Step) {
    zone!("level of detail");
    for index in 0..rows.len() {
        let (agent, route) = (rows.agents.row(index), &mut rows.routing.routes[index]);
        if agent.cadence.detail() == Detail::Full {
            continue;
        }
        let (body, settings) = (&*agent.body, &profiles.get(agent.body.profile()).settings);
        let is_free = Traits::USES_MESH.union(Traits::FLIES).contains(body.traits())
            && !(body.is_overridden() || settings.immovable || settings.vehicle)
            && rows.yielding.stances[index].is_normal()
            && agent.velocity.length_squared() <= body.speed() * body.speed() * 1.001
            && route.stalled() <= STAND_OFF_AFTER;
        let has_room = |seconds| is_free && routing::can_coast(route, body, seconds);
        agent.intent.beat = agent.cadence.advance(agent.intent.beat, body.foot(), step, has_room);
        if agent.intent.beat.coasts() {
            agent.intent.set(agent.intent.velocity, 0, false, false);
            routing::coast(route, body, step.dt);
        }
    }
}

/// Adds that to the hints which steering has given.
#[inline(always)]
pub(super) fn add_hints(intents: &[Intent], hints: &mut [Hints]) {
    for (intent, hints) in intents.iter().zip(hints) {
        hints.set(Hints::COASTS, intent.beat.coasts());
        hints.set(Hints::SELDOM, !intent.beat.is_plain());
    }
}
