/// Which agents to [find](crate::Crowd::find_agents) round a point. Distances are straight lines between positions,
/// whatever is in between.
///
/// ```
/// # use throng::AgentQuery;
/// const ENEMY: u32 = 1 << 1;
/// let in_the_blast = AgentQuery::within(4.0);
/// let three_nearest_enemies_in_view = AgentQuery::nearest(3).with_max_distance(30.0).with_tags(ENEMY);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentQuery {
    /// Metres.
    pub max_distance: f32,
    /// Only so many of the nearest, which then come nearest first.
    pub max_count: Option<usize>,
    /// Only agents with at least one of these [tags](crate::NavMeshAgent::tags).
    pub tags: Option<u32>,
    /// In [`find_agents_for_all`](crate::Crowd::find_agents_for_all), only agents with at least one of these tags ask.
    pub askers: Option<u32>,
}

impl AgentQuery {
    /// All within `max_distance` metres.
    pub fn within(max_distance: f32) -> Self {
        Self { max_distance, max_count: None, tags: None, askers: None }
    }

    /// The nearest `count`, however far.
    pub fn nearest(count: usize) -> Self {
        Self { max_count: Some(count), ..Self::within(f32::INFINITY) }
    }

    /// Sets [`max_distance`](Self::max_distance).
    #[must_use]
    pub fn with_max_distance(mut self, max_distance: f32) -> Self {
        self.max_distance = max_distance;
        self
    }

    /// Sets [`tags`](Self::tags).
    #[must_use]
    pub fn with_tags(mut self, tags: u32) -> Self {
        self.tags = Some(tags);
        self
    }

    /// Sets [`askers`](Self::askers).
    #[must_use]
    pub fn with_askers(mut self, askers: u32) -> Self {
        self.askers = Some(askers);
        self
    }
}
