//! What a group is like, what it is doing, and what happens to it.

use std::fmt;

use super::error::{CrowdError, check_range};
use super::ids::GroupId;
use crate::base::stored::{DecodeError, Stored, stored_as_byte, stored_as_tuple};

/// The shape in which a group marches and stands. Its middle goes to the destination. Where members differ in size,
/// the small ones are in front.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Formation {
    /// A round cluster.
    #[default]
    Loose,
    /// Ranks and files: a square, unless [`files`](GroupSettings::files) says otherwise.
    Grid,
    /// All abreast.
    Line,
    /// Single file.
    Column,
    /// A triangle with its point in front.
    Wedge,
    /// As they stand when they set off. It ends up moved, and not turned.
    Keep,
    /// Your own slots, as metres to the right of the destination and ahead of it. The first ones are filled, and there
    /// must be one for each member.
    Offsets(Vec<[f32; 2]>),
}

/// How a group moves.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupSettings {
    /// Its shape.
    pub formation: Formation,
    /// Metres between the centres of its smallest members, and never less than they need. Larger ones keep the same gap
    /// between their bodies, and much larger ones let the smallest through. `None` is 2.8 radii.
    pub spacing: Option<f32>,
    /// How many of its smallest members stand abreast in a [`Formation::Grid`].
    pub files: Option<u32>,
    /// Whether all keep to the pace of the slowest and stay in rank; true.
    pub keep_pace: bool,
}

impl Default for GroupSettings {
    fn default() -> Self {
        Self { formation: Formation::Loose, spacing: None, files: None, keep_pace: true }
    }
}

impl GroupSettings {
    /// Sets [`formation`](Self::formation).
    #[must_use]
    pub fn with_formation(mut self, formation: Formation) -> Self {
        self.formation = formation;
        self
    }

    /// Sets [`spacing`](Self::spacing).
    #[must_use]
    pub fn with_spacing(mut self, spacing: f32) -> Self {
        self.spacing = Some(spacing);
        self
    }

    /// Sets [`files`](Self::files).
    #[must_use]
    pub fn with_files(mut self, files: u32) -> Self {
        self.files = Some(files);
        self
    }

    /// Sets [`keep_pace`](Self::keep_pace).
    #[must_use]
    pub fn with_keep_pace(mut self, keep_pace: bool) -> Self {
        self.keep_pace = keep_pace;
        self
    }

    /// Names the first setting that does not suit a group of so many `members`.
    pub fn validate(&self, members: usize) -> Result<(), CrowdError> {
        check_range("spacing", self.spacing.unwrap_or(1.0), 1e-3, 1e4)?;
        check_range("files", self.files.unwrap_or(1) as f32, 1.0, 1e6)?;
        let Formation::Offsets(offsets) = &self.formation else { return Ok(()) };
        if offsets.len() < members.max(1) {
            return Err(CrowdError::TooFewSlots { slots: offsets.len(), members });
        }
        offsets.iter().flatten().try_for_each(|&metres| check_range("offset", metres, -1e4, 1e4).map(drop))
    }
}

/// What a group is doing, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GroupStatus {
    /// It has no order.
    Idle,
    /// It waits for its route.
    Pending,
    /// It marches along its route.
    Moving,
    /// Its members are going to their slots.
    Forming,
    /// It stands in formation at its destination.
    Arrived,
    /// It has got as near as it can, and some or all of it falls short.
    Partial,
    /// Its members go for its target.
    Attacking,
    /// It holds its position.
    Holding,
    /// It waits for some seconds.
    Waiting,
}

stored_as_byte!(GroupStatus {
    Idle = 0,
    Pending = 1,
    Moving = 2,
    Forming = 3,
    Arrived = 4,
    Partial = 5,
    Attacking = 6,
    Holding = 7,
    Waiting = 8,
});

impl GroupStatus {
    /// The name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Pending => "pending",
            Self::Moving => "moving",
            Self::Forming => "forming",
            Self::Arrived => "arrived",
            Self::Partial => "partial",
            Self::Attacking => "attacking",
            Self::Holding => "holding",
            Self::Waiting => "waiting",
        }
    }
}

impl fmt::Display for GroupStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Something that happened to one group in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GroupEvent {
    /// To whom.
    pub group: GroupId,
    /// What.
    pub kind: GroupEventKind,
}

/// What happened to a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroupEventKind {
    /// All who follow its order stand in their slots, or as near as others allow.
    Arrived,
    /// It has got as near as it can, and some or all of it falls short of its destination.
    PartialRouteEnded,
    /// It has passed the point of its order that has this index.
    WaypointPassed(u32),
    /// It cannot reach that point, and goes on to the next.
    WaypointMissed(u32),
}

stored_as_tuple!(GroupEvent { group: GroupId, kind: GroupEventKind });
stored_as_tuple!(GroupSettings {
    formation: Formation,
    spacing: Option<f32>,
    files: Option<u32>,
    keep_pace: bool
});

impl Stored for GroupEventKind {
    /// A number, and the waypoint if there is one.
    type Wire = (u8, u32);

    fn to_wire(&self) -> Self::Wire {
        match *self {
            Self::Arrived => (0, 0),
            Self::PartialRouteEnded => (1, 0),
            Self::WaypointPassed(index) => (2, index),
            Self::WaypointMissed(index) => (3, index),
        }
    }

    fn from_wire((number, index): Self::Wire) -> Result<Self, DecodeError> {
        let kinds = [
            Self::Arrived,
            Self::PartialRouteEnded,
            Self::WaypointPassed(index),
            Self::WaypointMissed(index),
        ];
        kinds.get(usize::from(number)).copied().ok_or(DecodeError("an event is unknown"))
    }
}

impl Stored for Formation {
    /// A number, and the offsets if there are any.
    type Wire = (u8, <Vec<[f32; 2]> as Stored>::Wire);

    fn to_wire(&self) -> Self::Wire {
        match self {
            Self::Loose => (0, Vec::new()),
            Self::Grid => (1, Vec::new()),
            Self::Line => (2, Vec::new()),
            Self::Column => (3, Vec::new()),
            Self::Wedge => (4, Vec::new()),
            Self::Keep => (5, Vec::new()),
            Self::Offsets(offsets) => (6, offsets.to_wire()),
        }
    }

    fn from_wire((number, offsets): Self::Wire) -> Result<Self, DecodeError> {
        let own = Self::Offsets(Stored::from_wire(offsets)?);
        let mut all =
            [Self::Loose, Self::Grid, Self::Line, Self::Column, Self::Wedge, Self::Keep, own].into_iter();
        all.nth(usize::from(number)).ok_or(DecodeError("a formation is unknown"))
    }
}
