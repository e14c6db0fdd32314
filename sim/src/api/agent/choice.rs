//! Sending an agent to the quickest of several destinations.

use glam::Vec3;

use super::borrow::{NavMeshAgent, NavMeshAgentMut};
use crate::choosing::Chooser;
use crate::model::{CrowdError, check_vector};
use crate::routing::{Mode, RouteFlags};

impl<'a> NavMeshAgent<'a> {
    /// The points that it [chooses among](NavMeshAgentMut::set_quickest_destination). There are none once it has arrived
    /// or been sent elsewhere.
    pub fn destination_choices(&self) -> &'a [Vec3] {
        let points = self.crowd.world.choices.points(self.id());
        let has_arrived = self.route().mode() == Mode::Done && !self.route().is(RouteFlags::PARTIAL);
        match self.request() {
            Some(point) if points.contains(&point) && !has_arrived => points,
            _ => &[],
        }
    }

    /// Where it sets off to. With no way to any of the points, that is the nearest.
    fn first_choice(&self, points: &[Vec3]) -> Option<Vec3> {
        let (world, body, query) = (&self.crowd.world, self.body(), self.query());
        let is_under_way = !self.destination_choices().is_empty() && !self.route().is(RouteFlags::PARTIAL);
        let is_no_wider = points.iter().all(|point| self.destination_choices().contains(point));
        match self.request() {
            // It may have chosen that for a queue, which the walk alone does not show.
            Some(point) if is_under_way && is_no_wider && points.contains(&point) => Some(point),
            _ => {
                let (speeds, planner) = (&world.area_speeds, self.crowd.settings.planner);
                let chooser = Chooser { agent: self.id(), body, query, speeds, planner };
                let way = query.current(body, self.last_surface()).and_then(|start| {
                    chooser.quickest(start, points.iter().copied(), f32::INFINITY, &mut 0, |_, _| 0.0)
                });
                let distance = |point: &Vec3| point.distance_squared(body.foot());
                let on_mesh = points.iter().copied().filter(|&point| query.locate(body, point).is_ok());
                way.map(|way| way.point)
                    .or_else(|| on_mesh.min_by(|a, b| distance(a).total_cmp(&distance(b))))
            }
        }
    }
}

impl NavMeshAgentMut<'_> {
    /// Sends it to whichever of `points` it gets to soonest, such as the exits of a building.
    ///
    /// It sets off to the one that is the quickest walk, which this call searches for at once, outside the budget. About
    /// every two seconds it thinks again, with the queues that traffic expects on each way, and changes over if that is
    /// clearly quicker or its own way has been cut. Any call that gives or drops a destination ends that.
    ///
    /// Points that it cannot reach, or that have no ground for now, are passed over. If it can reach none, it gets a
    /// partial route to the nearest. The call fails if no point has ground.
    ///
    /// ```
    /// # let mut crowd = throng::Crowd::without_mesh();
    /// # let agent = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
    /// crowd.agent_mut(agent)?.set_quickest_destination([[30.0, 0.0, 0.0], [0.0, 0.0, 8.0]])?;
    /// assert_eq!(crowd.agent(agent)?.destination(), Some([0.0, 0.0, 8.0].into()));
    /// # Ok::<(), throng::CrowdError>(())
    /// ```
    #[doc(alias("nearest_exit", "closest_destination"))]
    pub fn set_quickest_destination<P: Into<Vec3>>(
        &mut self,
        points: impl IntoIterator<Item = P>,
    ) -> Result<(), CrowdError> {
        let points = points.into_iter().map(|point| check_vector("destination", point));
        let points = points.collect::<Result<Vec<_>, _>>()?;
        let first =
            *points.first().ok_or(CrowdError::WrongState("there is no destination to choose from"))?;
        self.require_enabled()?;
        // If none has ground, the first fails with the cause.
        let (agent, chosen) = (self.view().id(), self.view().first_choice(&points).unwrap_or(first));
        self.set_destination(chosen)?;
        self.crowd.world.choices.offer(agent, points, chosen);
        Ok(())
    }
}
