//! What an agent or a group is told to do.

use glam::Vec3;

use super::ids::AgentId;
use crate::base::stored::stored_as_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OrderKind {
    Move,
    Patrol,
    Attack,
    AttackInSight,
    Hold,
    Wait,
}

stored_as_byte!(OrderKind { Move = 0, Patrol = 1, Attack = 2, AttackInSight = 3, Hold = 4, Wait = 5 });

/// Something for an [agent](crate::NavMeshAgentMut::give_order) or a [group](crate::GroupMut::give_order) to do, now or
/// after its other orders. It is checked when it is given.
///
/// ```
/// # use throng::Order;
/// # let mut crowd = throng::Crowd::without_mesh();
/// # let id = crowd.spawn([0.0, 0.0, 0.0], &Default::default())?;
/// let mut guard = crowd.agent_mut(id)?;
/// guard.give_order(&Order::move_along([[10.0, 0.0, 0.0], [10.0, 0.0, 10.0]]).with_facing([1.0, 0.0, 0.0]))?;
/// guard.queue_order(&Order::wait(5.0))?;
/// guard.queue_order(&Order::patrol([[0.0, 0.0, 10.0], [10.0, 0.0, 10.0]]))?;
/// # Ok::<(), throng::CrowdError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub(crate) kind: OrderKind,
    pub(crate) points: Vec<Vec3>,
    pub(crate) target: AgentId,
    /// Metres of range, or seconds of waiting.
    pub(crate) amount: f32,
    pub(crate) facing: Option<Vec3>,
}

impl Order {
    fn of(kind: OrderKind) -> Self {
        Self { kind, points: Vec::new(), target: AgentId::NOBODY, amount: 0.0, facing: None }
    }

    /// Go to `point`. If another move is queued behind it, the point is passed like a waypoint.
    pub fn move_to(point: impl Into<Vec3>) -> Self {
        Self::move_along([point])
    }

    /// Pass `points` in order without braking, and stop at the last.
    #[doc(alias("waypoints", "via"))]
    pub fn move_along<P: Into<Vec3>>(points: impl IntoIterator<Item = P>) -> Self {
        Self { points: points.into_iter().map(Into::into).collect(), ..Self::of(OrderKind::Move) }
    }

    /// Go round two or more `points` again and again. If an order is queued behind it, the round is its last.
    pub fn patrol<P: Into<Vec3>>(points: impl IntoIterator<Item = P>) -> Self {
        Self { kind: OrderKind::Patrol, ..Self::move_along(points) }
    }

    /// Get [within](crate::NavMeshAgentMut::follow_within) `range` metres of `target` and stay there, facing it, until that is removed.
    pub fn attack(target: AgentId, range: f32) -> Self {
        Self { target, amount: range, ..Self::of(OrderKind::Attack) }
    }

    /// As [`attack`](Self::attack), but the target is in range only while a straight walk on the mesh leads to it.
    #[doc(alias = "line_of_sight")]
    pub fn attack_in_sight(target: AgentId, range: f32) -> Self {
        Self { kind: OrderKind::AttackInSight, ..Self::attack(target, range) }
    }

    /// Stop, and make way for nobody until there is another order.
    #[doc(alias = "stand_ground")]
    pub fn hold() -> Self {
        Self::of(OrderKind::Hold)
    }

    /// Stand for `seconds` before the next order.
    pub fn wait(seconds: f32) -> Self {
        Self { amount: seconds, ..Self::of(OrderKind::Wait) }
    }

    /// Face along `direction` when standing, at the end of a move or during a hold or a wait. A formation is laid out
    /// that way.
    #[must_use]
    pub fn with_facing(mut self, direction: impl Into<Vec3>) -> Self {
        self.facing = Some(direction.into());
        self
    }
}
