//! Groups: agents with one order and one route, who march and stand in formation.
//!
//! One member searches for the route. The others keep to lanes beside it, which close up where walls do, and take their
//! slots at its end. Each is still an agent with a destination of its own, a few steps ahead.

mod command;
mod forming;
mod group;
mod march;
mod matching;
mod places;
mod shapes;
mod store;
mod swaps;
mod track;

pub(crate) use group::Group;
pub(crate) use store::Groups;
