//! Whether a snapshot belongs on a mesh.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec3;
use throng_nav::{DataError, LevelMatch, NavMesh, PolygonId};

use crate::agents::Traits;
use crate::model::CrowdError;
use crate::routing::{Mode, RouteFlags};
use crate::world::World;

/// For a snapshot with no record of its level: the share of agents and destinations that must be on ground for the
/// level to count as the same, and as an edited one.
const NEARLY_ALL: f32 = 0.9;
const MOST: f32 = 0.5;

/// How far the level may be from the snapshot's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tolerance {
    Rebaked,
    Edited,
}

/// What changes about a mesh at run time. The baked data come from the crowd that restores it.
#[derive(Clone, Default)]
pub(super) struct StoredMesh {
    pub state: Vec<u8>,
    /// Version 1 has none.
    pub level: Option<Vec<u8>>,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a snapshot has one, and a box would be allocated for each")]
pub(super) enum SavedMesh {
    /// With the token of the crowd that it came from, whose surfaces may have been replaced since.
    Whole(NavMesh, Arc<()>),
    Stored(StoredMesh),
}

impl SavedMesh {
    pub fn stored(&self) -> Cow<'_, StoredMesh> {
        match self {
            Self::Stored(stored) => Cow::Borrowed(stored),
            Self::Whole(nav, _) => {
                let mut state = Vec::new();
                nav.write_state(&mut state);
                Cow::Owned(StoredMesh { state, level: Some(nav.level_record()) })
            }
        }
    }

    pub fn has_same_bake(&self, current: &NavMesh) -> bool {
        let stored = self.stored();
        matches!(
            current.carry_state(&stored.state, stored.level.as_deref(), false),
            Ok((_, LevelMatch::Identical))
        )
    }

    /// The saved mesh on the baked data of `current`, and whether that is exactly the mesh that `world` was on.
    pub fn build_on(
        &self,
        current: &NavMesh,
        token: &Arc<()>,
        world: &World,
        tolerance: Tolerance,
    ) -> Result<(NavMesh, bool), CrowdError> {
        const ANOTHER_LEVEL: CrowdError = CrowdError::SnapshotOfAnotherMesh("the level is another one");
        const EDITED_LEVEL: CrowdError =
            CrowdError::SnapshotOfAnotherMesh("the level has been edited, or is baked for other agents");
        let allows_edits = tolerance == Tolerance::Edited;
        if let Self::Whole(nav, owner) = self
            && (Arc::ptr_eq(owner, token) && !allows_edits || nav.identity() == current.identity())
        {
            return Ok((nav.clone(), true));
        }
        let stored = self.stored();
        let carried = current.carry_state(&stored.state, stored.level.as_deref(), allows_edits);
        let (nav, level) = carried.map_err(|error| match error {
            DataError::OtherMesh => ANOTHER_LEVEL,
            error => CrowdError::DamagedSnapshot(error.to_string()),
        })?;
        let is_same_level = match level {
            LevelMatch::Identical => return Ok((nav, true)),
            _ if stored.level.is_some() => level == LevelMatch::Rebaked,
            _ => match share_on_ground(world, &nav) {
                Some(share) if share < MOST => return Err(ANOTHER_LEVEL),
                Some(share) => share >= NEARLY_ALL && level == LevelMatch::SameSurfaces,
                None => current.with_state(&stored.state).is_ok(),
            },
        };
        if is_same_level || allows_edits { Ok((nav, false)) } else { Err(EDITED_LEVEL) }
    }
}

/// Of the agents and destinations that were on the mesh, how many find ground at their height. `None` if none was.
fn share_on_ground(world: &World, nav: &NavMesh) -> Option<f32> {
    // A carver may have been about to cut the ground from under them.
    let mut uncarved = nav.clone();
    for (carver, _) in nav.carvers() {
        uncarved.remove_carver(carver).ok()?;
    }
    uncarved.flush();
    let (agents, mut found, mut all) = (&world.agents, 0, 0);
    for (row, body) in agents.bodies.iter().enumerate().filter(|(_, body)| body.is(Traits::USES_MESH)) {
        let bake = agents.surfaces[row]
            .get()
            .and_then(|surface| nav.surface(surface))
            .map(|surface| surface.data.settings());
        // Two bakes agree on an edge or a stair to within this.
        let reach = bake.map_or(0.0, |bake| (bake.height * 0.25).max(bake.voxel_width() * 3.0));
        let mut count = |point: Vec3| {
            all += 1;
            found += u32::from(uncarved.sample(point, reach, agents.query(nav, row).filter()).is_some());
        };
        if body.polygon() != PolygonId::NONE && !body.is(Traits::ON_LINK) {
            count(body.foot());
        }
        let (route, goal) = (&world.routing.routes[row], world.routing.goals[row].location());
        if route.mode() != Mode::Idle && !route.is(RouteFlags::GOAL_GONE) && goal.polygon != PolygonId::NONE {
            count(goal.position);
        }
    }
    (all > 0).then(|| found as f32 / all as f32)
}
