//! Orders that take more than one route, and the queues in which they wait.

mod agenda;
mod crew;
mod solo;

pub(crate) use agenda::{Agenda, Errand};
pub(crate) use crew::{Crew, lead};
pub(crate) use solo::SoloOrders;
