//! The keys of a group that say how it gets to its goal: waypoints, formation and facing.

use anyhow::{Result, bail, ensure};
use glam::Vec3;
use throng::{Formation, GroupSettings, Order};

use crate::scene::{FormationName, Goals, Group, OnArrival};

/// How a group's agents get to their goals.
#[derive(Clone)]
pub struct March {
    via: Vec<Vec3>,
    facing: Option<Vec3>,
    on_arrival: OnArrival,
    /// Whether they go on from their waypoints to an exit.
    is_leaving: bool,
    /// Present if they go as one.
    pub formation: Option<GroupSettings>,
}

impl March {
    pub(super) fn new(keys: &Group) -> Result<Self> {
        let needs_goal = [
            ("via", !keys.via.is_empty()),
            ("formation", keys.formation.is_some()),
            ("on_arrival = \"patrol\"", keys.on_arrival == OnArrival::Patrol),
        ];
        if let Some((key, _)) = needs_goal.iter().find(|key| key.1 && keys.to.is_none()) {
            bail!("`{key}` needs `to`");
        }
        let needs_formation = [
            ("spacing", keys.spacing.is_some()),
            ("files", keys.files.is_some()),
            ("keep_pace", keys.keep_pace.is_some()),
        ];
        if let Some((key, _)) = needs_formation.iter().find(|key| key.1 && keys.formation.is_none()) {
            bail!("`{key}` needs `formation`");
        }
        let is_leaving = keys.to == Some(Goals::Exit);
        let at_goal = [
            ("on_arrival", !matches!(keys.on_arrival, OnArrival::Stay | OnArrival::Remove)),
            ("facing", keys.facing.is_some()),
        ];
        if let Some((key, _)) = at_goal.iter().find(|key| key.1 && is_leaving) {
            bail!("`{key}` means nothing to those who leave by an exit");
        }
        let facing = keys.facing.map(|direction| direction.0);
        ensure!(facing != Some(Vec3::ZERO), "`facing` is a direction, and cannot be zero");
        let formation = keys.formation.map(|name| group_settings(name, keys)).transpose()?;
        Ok(Self {
            via: keys.via.iter().map(|point| point.0).collect(),
            facing,
            on_arrival: keys.on_arrival,
            is_leaving,
            formation,
        })
    }

    /// The orders for one that sets off from `start`, or none if a plain destination does. `place` tells where a point
    /// of the scene is by now.
    pub fn orders(&self, start: Vec3, goal: Option<Vec3>, place: impl Fn(Vec3) -> Vec3) -> Vec<Order> {
        let points = self.via.iter().map(|&point| place(point)).chain(goal);
        let is_plain = self.via.is_empty() && self.facing.is_none() && self.formation.is_none();
        let orders = match self.on_arrival {
            OnArrival::Patrol => vec![Order::patrol(points.chain(self.via.is_empty().then_some(start)))],
            OnArrival::Hold => {
                goal.map(|_| Order::move_along(points)).into_iter().chain([Order::hold()]).collect()
            }
            _ if is_plain => Vec::new(),
            // An order stops at its last point, so that one is there twice. An exit takes the place of the second.
            _ if self.is_leaving => {
                vec![Order::move_along(points.chain(self.via.last().map(|&last| place(last))))]
            }
            _ => vec![if goal.is_some() { Order::move_along(points) } else { Order::wait(0.0) }],
        };
        orders.into_iter().map(|order| self.facing.into_iter().fold(order, Order::with_facing)).collect()
    }
}

fn group_settings(name: FormationName, keys: &Group) -> Result<GroupSettings> {
    ensure!(
        matches!(&keys.to, Some(Goals::Points(goals)) if goals.len() == 1),
        "`formation` needs one point in `to`, which becomes its middle"
    );
    ensure!(keys.on_arrival != OnArrival::Wander, "a `formation` cannot wander");
    ensure!(
        keys.rate.is_none() && keys.delay.is_none_or(|delay| delay.0.is_fixed()),
        "a `formation` sets off as one, so it can have no `rate` and no drawn `delay`"
    );
    ensure!(keys.files.is_none() || name == FormationName::Grid, "`files` needs `formation = \"grid\"`");
    let mut settings = GroupSettings::default().with_keep_pace(keys.keep_pace.unwrap_or(true));
    (settings.spacing, settings.files) = (keys.spacing.map(|spacing| spacing.0), keys.files);
    settings.formation = match name {
        FormationName::Loose => Formation::Loose,
        FormationName::Grid => Formation::Grid,
        FormationName::Line => Formation::Line,
        FormationName::Column => Formation::Column,
        FormationName::Wedge => Formation::Wedge,
        FormationName::Keep => Formation::Keep,
    };
    settings.validate(keys.size())?;
    Ok(settings)
}
