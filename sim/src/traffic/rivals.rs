//! Weighing an agent's route against routes to other destinations.

use throng_nav::Corner;
use throng_nav::internal::Trace;

use super::step::TrafficStep;
use super::store::Traffic;
use crate::base::math::max;

/// What the route that an agent walks is up against.
pub(crate) struct Standard {
    trace: Trace,
    /// Another destination has to take fewer seconds than these, queues included.
    pub seconds: f32,
}

impl TrafficStep<'_> {
    /// For a route that takes `walk` seconds with nobody about. `None` if the agent is no part of traffic, or has
    /// changed its way too lately to do so again.
    pub fn standard(&self, row: usize, walk: f32, work: &mut u32) -> Option<Standard> {
        let scene = self.scene();
        let (walker, reluctance) =
            scene.walker(row).zip(self.traffic.table.lanes[row].reluctance(self.step))?;
        let mut trace = Trace::default();
        if walker.profile.heeds_traffic() {
            scene.trace(&walker, walker.ahead(), &mut trace);
        }
        *work += trace.work;
        let tolls = scene.tolls(&walker, &trace.crossings, &trace.crossings, |_| {});
        Some(Standard { seconds: walk + tolls - walker.margin(walk) * max(reluctance, 1.0), trace })
    }

    fn trace_rival(&self, row: usize, corners: &[Corner]) -> Trace {
        let (scene, mut trace) = (self.scene(), Trace::default());
        if let Some(walker) = scene.walker(row).filter(|walker| walker.profile.heeds_traffic()) {
            scene.trace(&walker, corners.iter().copied(), &mut trace);
        }
        trace
    }

    /// The seconds that the crowd would cost the agent on another route.
    pub fn rival_tolls(&self, row: usize, own: &Standard, corners: &[Corner], work: &mut u32) -> f32 {
        let (scene, trace) = (self.scene(), self.trace_rival(row, corners));
        *work += trace.work;
        scene
            .walker(row)
            .map_or(0.0, |walker| scene.tolls(&walker, &trace.crossings, &own.trace.crossings, |_| {}))
    }

    /// Counts the agent on the other route at once, so that no more change over than that has room for.
    pub fn change_over(&mut self, row: usize, own: &Standard, corners: &[Corner]) {
        let (old, new) = (&own.trace.crossings, self.trace_rival(row, corners).crossings);
        let Traffic { table, known, .. } = &mut *self.traffic;
        let (scene, mut visits) =
            (known.scene(self.nav, self.agents, self.routes, self.step.simd), Vec::new());
        let Some(walker) = scene.walker(row) else { return };
        scene.tolls(&walker, old, old, |visit| visits.push((visit, -1.0)));
        scene.tolls(&walker, &new, old, |visit| visits.push((visit, 1.0)));
        known.rebook(self.agents.ids[row].0.slot, &visits);
        table.lanes[row].note_change(self.step);
    }
}
