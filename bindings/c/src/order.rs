//! Orders, which can be queued, and what an agent faces.

use std::mem::MaybeUninit;

use throng::{Facing, Order, Vec3};

use crate::crowd::{self, read_agent};
use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::growable::{self, Growable};
use crate::memory::{array, fill};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongVec3, choose, unless_zero};

/// Pass the points in order without braking, and stop at the last.
pub const THRONG_ORDER_MOVE: u32 = 0;
/// Go round two or more points again and again.
pub const THRONG_ORDER_PATROL: u32 = 1;
/// Get within `range` of `target` and stay there, until that is removed.
pub const THRONG_ORDER_ATTACK: u32 = 2;
/// The same, but the target is in range only while a straight walk on the mesh leads to it.
pub const THRONG_ORDER_ATTACK_IN_SIGHT: u32 = 3;
/// Stop, and make way for nobody until there is another order.
pub const THRONG_ORDER_HOLD: u32 = 4;
/// Stand for `seconds` before the next order.
pub const THRONG_ORDER_WAIT: u32 = 5;

/// The way that it goes.
pub const THRONG_FACING_TRAVEL: u32 = 0;
/// A point.
pub const THRONG_FACING_POINT: u32 = 1;
/// Along a direction.
pub const THRONG_FACING_DIRECTION: u32 = 2;
/// The agent that it follows or attacks.
pub const THRONG_FACING_TARGET: u32 = 3;
/// Another agent.
pub const THRONG_FACING_AGENT: u32 = 4;

/// Something for an agent or a group to do. Its points are passed beside it. Every default is 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ThrongOrder {
    /// `sizeof` this struct.
    pub size: u32,
    /// A `THRONG_ORDER_` constant.
    pub kind: u32,
    /// Whom to attack.
    pub target: ThrongAgentId,
    /// Metres between centres, for an attack.
    pub range: f32,
    /// For a wait.
    pub seconds: f32,
    /// The direction to face when standing, or all 0 for none.
    pub facing: ThrongVec3,
    /// Whether it comes after the orders that there are, and does not replace them.
    pub queued: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongOrder {}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_order_init(order: *mut ThrongOrder, size: usize) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("order", order, size, ThrongOrder::default()) })
}

/// The order, and whether it is to be queued.
///
/// # Safety
/// `order` is null or as long as its `size` says, and `points` is null or points to `count` values.
pub unsafe fn read_order(
    order: *const ThrongOrder,
    points: *const ThrongVec3,
    count: usize,
) -> Outcome<(Order, bool)> {
    // SAFETY: the caller vouches for both.
    let (order, points) = unsafe {
        (growable::read_or_default("order", order)?, array("points", points, count)?.iter().copied())
    };
    let made = match order.kind {
        THRONG_ORDER_MOVE => Order::move_along(points),
        THRONG_ORDER_PATROL => Order::patrol(points),
        THRONG_ORDER_ATTACK..=THRONG_ORDER_WAIT if count > 0 => {
            return Err(invalid("count", count, "0 for this kind of order"));
        }
        THRONG_ORDER_ATTACK => Order::attack(order.target.into(), order.range),
        THRONG_ORDER_ATTACK_IN_SIGHT => Order::attack_in_sight(order.target.into(), order.range),
        THRONG_ORDER_HOLD => Order::hold(),
        THRONG_ORDER_WAIT => Order::wait(order.seconds),
        kind => return Err(invalid("kind", kind, "one of its constants")),
    };
    Ok((unless_zero(Vec3::from(order.facing)).into_iter().fold(made, Order::with_facing), order.queued != 0))
}

/// Gives an agent an order with `count` points. A null order is a plain move. Any call that gives or drops a destination
/// ends its orders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_give_order(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    order: *const ThrongOrder,
    points: *const ThrongVec3,
    count: usize,
) -> ThrongResult {
    crowd::order(crowd, agent, |agent| {
        // SAFETY: the caller passes null, or a struct and an array that are as long as they say.
        let (order, is_queued) = unsafe { read_order(order, points, count) }?;
        Ok(if is_queued { agent.queue_order(&order) } else { agent.give_order(&order) }?)
    })
}

/// Copies out the points that its own orders have yet to take it to, in metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agent_get_waypoints(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        read_agent(crowd, agent, |agent| {
            let points: Vec<_> = agent.waypoints().map(Into::into).collect();
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe { fill(points.into_iter(), buffer, capacity, count) }
        })
    })
}

/// Has it turn towards what a `THRONG_FACING_` constant says, until this is changed. `vector` is the point or the
/// direction, and `other` the agent, where the constant needs one.
#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_set_facing(
    crowd: ThrongCrowd,
    agent: ThrongAgentId,
    facing: u32,
    vector: ThrongVec3,
    other: ThrongAgentId,
) -> ThrongResult {
    let facings = [
        (THRONG_FACING_TRAVEL, Facing::Travel),
        (THRONG_FACING_POINT, Facing::Point(vector.into())),
        (THRONG_FACING_DIRECTION, Facing::Direction(vector.into())),
        (THRONG_FACING_TARGET, Facing::Target),
        (THRONG_FACING_AGENT, Facing::Agent(other.into())),
    ];
    crowd::order(crowd, agent, |agent| Ok(agent.set_facing(choose("facing", facing, &facings)?)?))
}
