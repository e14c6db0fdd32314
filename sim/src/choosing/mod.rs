//! Agents that have several destinations, and take the quickest.

mod choices;
mod ways;

pub(crate) use choices::Choices;
pub(crate) use ways::Chooser;
