//! Adding agents.

use std::collections::TryReserveError;

use glam::Vec3;
use throng_nav::{Location, NavMeshBuildSettings};

use super::agent::NavMeshAgentMut;
use super::crowd::Crowd;
use crate::model::{AgentId, AgentSettings, CrowdError, Movement, check_vector};

impl Crowd {
    /// Makes room for `additional` agents, so that spawning them one by one moves no memory and leaves none unused.
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), TryReserveError> {
        self.world.reserve(self.len().saturating_add(additional))
    }

    /// Adds an agent at rest. A walker is put on the mesh, and refused if that is not near.
    ///
    /// ```
    /// # use throng::{AgentSettings, Crowd, Level, NavMesh};
    /// # let mut level = Level::new();
    /// # level.add_box([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    /// # let mut crowd = Crowd::new(NavMesh::bake(&level, &Default::default())?);
    /// let runner = crowd.spawn([2.0, 0.0, 0.0], &AgentSettings::default().with_speed(6.0))?;
    /// assert!(crowd.agent(runner)?.is_on_mesh());
    /// assert!(crowd.spawn([50.0, 0.0, 0.0], &AgentSettings::default()).is_err()); // beside the level
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn(
        &mut self,
        position: impl Into<Vec3>,
        settings: &AgentSettings,
    ) -> Result<AgentId, CrowdError> {
        let position = check_vector("position", position)?;
        settings.validate()?;
        let (ground, index) = (self.ground_for(position, settings)?, self.len());
        self.world.follow_platforms(&self.nav);
        self.world.grow_to(index + 1);
        Ok(self.fill_row(index, position, ground, settings))
    }

    /// [`spawn`](Self::spawn) at each of `positions`, and the handles in that order. If one is refused, none is added.
    pub fn spawn_many<P: Into<Vec3>>(
        &mut self,
        positions: impl IntoIterator<Item = P>,
        settings: &AgentSettings,
    ) -> Result<Vec<AgentId>, CrowdError> {
        settings.validate()?;
        let check = |position: P| {
            let position = check_vector("position", position)?;
            Ok((position, self.ground_for(position, settings)?))
        };
        let (places, first) =
            (positions.into_iter().map(check).collect::<Result<Vec<_>, CrowdError>>()?, self.len());
        self.world.follow_platforms(&self.nav);
        self.world.grow_to(first + places.len());
        Ok(places
            .into_iter()
            .zip(first..)
            .map(|((position, ground), row)| self.fill_row(row, position, ground, settings))
            .collect())
    }

    /// `None` for an agent that uses no mesh.
    fn ground_for(&self, position: Vec3, settings: &AgentSettings) -> Result<Option<Location>, CrowdError> {
        if !self.uses_mesh(settings) {
            return Ok(None);
        }
        // A point at the body's height and a point on the ground are both natural to give.
        let (foot, filter) = (position - Vec3::Y * settings.base_offset, &settings.filter);
        let found = self.nav.locate(position, filter).or_else(|_| self.nav.locate(foot, filter));
        Ok(Some(found.map_err(|error| self.nav.explain(error, filter))?))
    }

    fn fill_row(
        &mut self,
        index: usize,
        position: Vec3,
        ground: Option<Location>,
        settings: &AgentSettings,
    ) -> AgentId {
        let id = self.world.agents.create(index, position, settings, ground.is_some());
        let mut row = self.world.row(index, &self.nav);
        if let Some(location) = ground {
            row.place(location);
        }
        row.settle();
        NavMeshAgentMut::new(self, index).warn_if_wider_than_mesh();
        id
    }

    /// As [`spawn`](Self::spawn), with the agent type chosen for it: that of the narrowest bake which is wide and high
    /// enough for the agent and has ground at `position`. Its [`settings`](crate::NavMeshAgent::settings) tell which.
    ///
    /// ```
    /// # use throng::*;
    /// # let mut level = Level::new();
    /// # level.add_box([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    /// let mut mesh = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    /// let for_tanks = NavMeshBuildSettings::default().with_radius(1.5).with_agent_type(AgentType(1));
    /// mesh.add_surface(NavMeshData::bake(&level, &for_tanks)?)?;
    /// let mut crowd = Crowd::new(mesh);
    /// let tank = crowd.spawn_fitting([0.0, 0.0, 0.0], &AgentSettings::default().with_radius(1.2))?;
    /// assert_eq!(crowd.agent(tank)?.settings().filter.agent_type(), AgentType(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn_fitting(
        &mut self,
        position: impl Into<Vec3>,
        settings: &AgentSettings,
    ) -> Result<AgentId, CrowdError> {
        let position = check_vector("position", position)?;
        settings.validate()?;
        if !self.uses_mesh(settings) {
            return self.spawn(position, settings);
        }
        let (radius, height) = (settings.radius, settings.height);
        let surfaces = self.nav.surfaces().map(|(_, surface)| surface);
        let usable = surfaces
            .filter(|surface| surface.enabled && surface.route_layers & settings.filter.route_layers() != 0);
        let fits = |bake: &&NavMeshBuildSettings| bake.radius >= radius && bake.height >= height;
        let bakes = usable.map(|surface| surface.data.settings()).filter(fits);
        let mut types: Vec<_> = bakes.map(|bake| (bake.radius, bake.height, bake.agent_type)).collect();
        types.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        types.dedup();
        let mut refusal = None;
        for (.., agent_type) in types {
            match self.spawn(
                position,
                &settings.clone().with_filter(settings.filter.clone().with_agent_type(agent_type)),
            ) {
                Ok(agent) => return Ok(agent),
                Err(error) => _ = refusal.get_or_insert(error),
            }
        }
        Err(refusal.unwrap_or(CrowdError::NoFittingSurface { radius, height }))
    }

    fn uses_mesh(&self, settings: &AgentSettings) -> bool {
        self.world.has_mesh && settings.movement == Movement::Walk
    }
}
