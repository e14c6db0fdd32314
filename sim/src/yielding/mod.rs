//! Right of way: who waits and who backs off when a few bodies hold each other up.
//!
//! Right of way goes to whoever has less far to go. Backing off makes that lead larger, so a decision
//! holds until the two have passed. An agent that backs off passes the request on to those behind it, and
//! one that can go no further passes that back, until someone finds other room or the leader has to give way.

mod contacts;
mod passage;
mod plough;
mod request;
mod resolve;
mod retreat;
mod stance;
mod wedge;

pub(crate) use contacts::{
    Contacts, HOPELESS_AFTER, NOT_WALKING_ON, STALLED, STAND_OFF_AFTER, URGENT_AFTER, is_held_up,
    neighbour_flags,
};
pub(crate) use plough::part_before;
pub(crate) use stance::{Decision, Stance, YieldRow, YieldRows, YieldTable};
pub(crate) use wedge::squeezes;
