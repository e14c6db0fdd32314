//! Groups: agents with one order and one route, who march and stand in formation.

use std::mem::MaybeUninit;

use throng::{Formation, Group, GroupEventKind, GroupMut, GroupSettings, GroupStatus};

use crate::crowd::CROWDS;
use crate::error::{Outcome, ThrongResult, guard, invalid};
use crate::event::{
    THRONG_EVENT_ARRIVED, THRONG_EVENT_PARTIAL_ROUTE_ENDED, THRONG_EVENT_WAYPOINT_MISSED,
    THRONG_EVENT_WAYPOINT_PASSED,
};
use crate::growable::{self, Growable};
use crate::memory::{array, fill, give};
use crate::order::{ThrongOrder, read_order};
use crate::values::{ThrongAgentId, ThrongCrowd, ThrongGroupId, ThrongVec3, constant, unless_zero};

/// A round cluster.
pub const THRONG_FORMATION_LOOSE: u32 = 0;
/// Ranks and files.
pub const THRONG_FORMATION_GRID: u32 = 1;
/// All abreast.
pub const THRONG_FORMATION_LINE: u32 = 2;
/// Single file.
pub const THRONG_FORMATION_COLUMN: u32 = 3;
/// A triangle with its point in front.
pub const THRONG_FORMATION_WEDGE: u32 = 4;
/// As they stand when they set off.
pub const THRONG_FORMATION_KEEP: u32 = 5;
/// Your own slots.
pub const THRONG_FORMATION_OFFSETS: u32 = 6;

/// It has no order.
pub const THRONG_GROUP_STATUS_IDLE: u32 = 0;
/// It waits for its route.
pub const THRONG_GROUP_STATUS_PENDING: u32 = 1;
/// It marches along its route.
pub const THRONG_GROUP_STATUS_MOVING: u32 = 2;
/// Its members are going to their slots.
pub const THRONG_GROUP_STATUS_FORMING: u32 = 3;
/// It stands in formation at its destination.
pub const THRONG_GROUP_STATUS_ARRIVED: u32 = 4;
/// It has got as near as it can, and some or all of it falls short.
pub const THRONG_GROUP_STATUS_PARTIAL: u32 = 5;
/// Its members go for its target.
pub const THRONG_GROUP_STATUS_ATTACKING: u32 = 6;
/// It holds its position.
pub const THRONG_GROUP_STATUS_HOLDING: u32 = 7;
/// It waits for some seconds.
pub const THRONG_GROUP_STATUS_WAITING: u32 = 8;

const GROUP_STATUSES: [(u32, GroupStatus); 9] = [
    (THRONG_GROUP_STATUS_IDLE, GroupStatus::Idle),
    (THRONG_GROUP_STATUS_PENDING, GroupStatus::Pending),
    (THRONG_GROUP_STATUS_MOVING, GroupStatus::Moving),
    (THRONG_GROUP_STATUS_FORMING, GroupStatus::Forming),
    (THRONG_GROUP_STATUS_ARRIVED, GroupStatus::Arrived),
    (THRONG_GROUP_STATUS_PARTIAL, GroupStatus::Partial),
    (THRONG_GROUP_STATUS_ATTACKING, GroupStatus::Attacking),
    (THRONG_GROUP_STATUS_HOLDING, GroupStatus::Holding),
    (THRONG_GROUP_STATUS_WAITING, GroupStatus::Waiting),
];

/// A slot of your own formation.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongOffset {
    /// Metres to the right of the destination.
    pub right: f32,
    /// Metres ahead of it.
    pub ahead: f32,
}

/// How a group moves. The slots of `THRONG_FORMATION_OFFSETS` are passed beside it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongGroupSettings {
    /// `sizeof` this struct.
    pub size: u32,
    /// A `THRONG_FORMATION_` constant; loose.
    pub formation: u32,
    /// Metres between the centres of its smallest members; 0, for 2.8 radii.
    pub spacing: f32,
    /// How many stand abreast in a grid; 0, for a square.
    pub files: u32,
    /// Whether all keep to the pace of the slowest and stay in rank; 1.
    pub keep_pace: u32,
}

impl Default for ThrongGroupSettings {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            formation: THRONG_FORMATION_LOOSE,
            spacing: 0.0,
            files: 0,
            keep_pace: 1,
        }
    }
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongGroupSettings {}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_settings_init(
    settings: *mut ThrongGroupSettings,
    size: usize,
) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("settings", settings, size, ThrongGroupSettings::default()) })
}

/// # Safety
/// `settings` is null or as long as its `size` says, and `offsets` is null or points to `count` values.
unsafe fn read_settings(
    settings: *const ThrongGroupSettings,
    offsets: *const ThrongOffset,
    count: usize,
) -> Outcome<GroupSettings> {
    // SAFETY: the caller vouches for both.
    let (given, offsets) =
        unsafe { (growable::read_or_default("settings", settings)?, array("offsets", offsets, count)?) };
    let mut settings = GroupSettings::default().with_keep_pace(given.keep_pace != 0);
    (settings.spacing, settings.files) = (unless_zero(given.spacing), unless_zero(given.files));
    Ok(settings.with_formation(match given.formation {
        THRONG_FORMATION_OFFSETS => {
            Formation::Offsets(offsets.iter().map(|slot| [slot.right, slot.ahead]).collect())
        }
        _ if count > 0 => return Err(invalid("offset_count", count, "0 for this formation")),
        THRONG_FORMATION_LOOSE => Formation::Loose,
        THRONG_FORMATION_GRID => Formation::Grid,
        THRONG_FORMATION_LINE => Formation::Line,
        THRONG_FORMATION_COLUMN => Formation::Column,
        THRONG_FORMATION_WEDGE => Formation::Wedge,
        THRONG_FORMATION_KEEP => Formation::Keep,
        formation => return Err(invalid("formation", formation, "one of its constants")),
    }))
}

fn read_group(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    read: impl FnOnce(Group<'_>) -> Outcome,
) -> ThrongResult {
    guard(|| CROWDS.read(crowd, |crowd| read(crowd.group(group.into())?)))
}

fn change_group(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    change: impl FnOnce(&mut GroupMut<'_>) -> Outcome,
) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| change(&mut crowd.group_mut(group.into())?)))
}

/// Makes a group of `members`, who leave any other. It lasts until it is removed. Null settings stand for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_add(
    crowd: ThrongCrowd,
    members: *const ThrongAgentId,
    member_count: usize,
    settings: *const ThrongGroupSettings,
    offsets: *const ThrongOffset,
    offset_count: usize,
    group: Option<&mut MaybeUninit<ThrongGroupId>>,
) -> ThrongResult {
    guard(|| {
        // SAFETY: the caller passes null, or arrays and a struct that are as long as they say.
        let (members, settings) = unsafe {
            (array("members", members, member_count)?, read_settings(settings, offsets, offset_count)?)
        };
        let members = members.iter().map(|&agent| agent.into());
        give("group", group, || CROWDS.write(crowd, |crowd| Ok(crowd.add_group(members, &settings)?.into())))
    })
}

/// Breaks a group up. Its members stay in the crowd, and those who were carrying out its orders brake to rest.
#[unsafe(no_mangle)]
pub extern "C" fn throng_group_remove(crowd: ThrongCrowd, group: ThrongGroupId) -> ThrongResult {
    guard(|| CROWDS.write(crowd, |crowd| Ok(crowd.remove_group(group.into())?)))
}

/// Changes how it moves. On the way it takes the new shape at once; at rest, with its next move.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_set_settings(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    settings: *const ThrongGroupSettings,
    offsets: *const ThrongOffset,
    offset_count: usize,
) -> ThrongResult {
    change_group(crowd, group, |group| {
        // SAFETY: the caller passes null, or a struct and an array that are as long as they say.
        let settings = unsafe { read_settings(settings, offsets, offset_count) }?;
        Ok(group.set_settings(&settings)?)
    })
}

/// Gives a group an order with `count` points. A null order is a plain move. A member that is given a destination or an
/// order of its own afterwards goes its own way until the group's orders are next replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_give_order(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    order: *const ThrongOrder,
    points: *const ThrongVec3,
    count: usize,
) -> ThrongResult {
    change_group(crowd, group, |group| {
        // SAFETY: the caller passes null, or a struct and an array that are as long as they say.
        let (order, is_queued) = unsafe { read_order(order, points, count) }?;
        Ok(if is_queued { group.queue_order(&order) } else { group.give_order(&order) }?)
    })
}

/// Drops its orders. Those who were carrying them out brake to rest.
#[unsafe(no_mangle)]
pub extern "C" fn throng_group_stop(crowd: ThrongCrowd, group: ThrongGroupId) -> ThrongResult {
    change_group(crowd, group, |group| {
        group.stop();
        Ok(())
    })
}

/// Takes an agent in, out of any other group. If this one has orders, the agent drops its own and joins in.
#[unsafe(no_mangle)]
pub extern "C" fn throng_group_add_member(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    agent: ThrongAgentId,
) -> ThrongResult {
    change_group(crowd, group, |group| Ok(group.add_member(agent.into())?))
}

/// Lets an agent go. If it was carrying out the group's orders, it brakes to rest.
#[unsafe(no_mangle)]
pub extern "C" fn throng_group_remove_member(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    agent: ThrongAgentId,
) -> ThrongResult {
    change_group(crowd, group, |group| Ok(group.remove_member(agent.into())?))
}

/// A group as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongGroupState {
    /// `sizeof` this struct.
    pub size: u32,
    /// A `THRONG_GROUP_STATUS_` constant.
    pub status: u32,
    /// How many members it has.
    pub members: u32,
    /// How many orders it has left, the present one included.
    pub orders_left: u32,
    /// The mean of where its members stand, in metres.
    pub position: ThrongVec3,
    /// The direction in which it last set off or formed.
    pub forward: ThrongVec3,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongGroupState {}

/// Reads a group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_get_state(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    state: *mut ThrongGroupState,
) -> ThrongResult {
    read_group(crowd, group, |group| {
        let now = ThrongGroupState {
            size: size_of::<ThrongGroupState>() as u32,
            status: constant(group.status(), &GROUP_STATUSES),
            members: group.members().len() as u32,
            orders_left: group.orders_left() as u32,
            position: group.position().unwrap_or_default().into(),
            forward: group.forward().into(),
        };
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe { growable::write("state", state, now) }
    })
}

/// Copies out its members.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_get_members(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    buffer: *mut ThrongAgentId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    read_group(crowd, group, |group| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(group.members().map(Into::into), buffer, capacity, count) }
    })
}

/// Copies out the corners of the route that it marches along, in metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_get_corners(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    read_group(crowd, group, |group| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe { fill(group.corners().iter().copied().map(Into::into), buffer, capacity, count) }
    })
}

/// Copies out the points that its orders have yet to take it to, in metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_group_get_waypoints(
    crowd: ThrongCrowd,
    group: ThrongGroupId,
    buffer: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    read_group(crowd, group, |group| {
        // SAFETY: the caller passes null or an array that is as long as it says.
        unsafe {
            fill(Vec::from_iter(group.waypoints()).into_iter().map(Into::into), buffer, capacity, count)
        }
    })
}

/// Copies out the handle of every group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_groups(
    crowd: ThrongCrowd,
    buffer: *mut ThrongGroupId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| {
        CROWDS.read(crowd, |crowd| {
            // SAFETY: the caller passes null or an array that is as long as it says.
            unsafe { fill(crowd.groups().map(|group| group.id().into()), buffer, capacity, count) }
        })
    })
}

/// Something that happened to one group.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongGroupEvent {
    /// `sizeof` this struct.
    pub size: u32,
    /// `THRONG_EVENT_ARRIVED`, `THRONG_EVENT_PARTIAL_ROUTE_ENDED` or a `THRONG_EVENT_WAYPOINT_` constant. Skip others.
    pub kind: u32,
    /// To whom.
    pub group: ThrongGroupId,
    /// In a `THRONG_EVENT_WAYPOINT_` event, the index of the point in its order.
    pub waypoint: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongGroupEvent {}

/// How many events the last step gave for groups.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_get_group_event_count(
    crowd: ThrongCrowd,
    count: Option<&mut MaybeUninit<usize>>,
) -> ThrongResult {
    guard(|| give("count", count, || CROWDS.read(crowd, |crowd| Ok(crowd.group_events().len()))))
}

/// Reads one of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_group_event(
    crowd: ThrongCrowd,
    index: usize,
    event: *mut ThrongGroupEvent,
) -> ThrongResult {
    guard(|| {
        let found = CROWDS.read(crowd, |crowd| Ok(crowd.group_events().get(index).copied()))?;
        let found = found.ok_or_else(|| invalid("index", index, "below the number of events"))?;
        let (kind, waypoint) = match found.kind {
            GroupEventKind::Arrived => (THRONG_EVENT_ARRIVED, 0),
            GroupEventKind::PartialRouteEnded => (THRONG_EVENT_PARTIAL_ROUTE_ENDED, 0),
            GroupEventKind::WaypointPassed(index) => (THRONG_EVENT_WAYPOINT_PASSED, index.into()),
            GroupEventKind::WaypointMissed(index) => (THRONG_EVENT_WAYPOINT_MISSED, index.into()),
            _ => (u32::MAX, 0),
        };
        let size = size_of::<ThrongGroupEvent>() as u32;
        // SAFETY: the caller passes null or a struct that is as long as its `size` says.
        unsafe {
            growable::write(
                "event",
                event,
                ThrongGroupEvent { size, kind, group: found.group.into(), waypoint },
            )
        }
    })
}
