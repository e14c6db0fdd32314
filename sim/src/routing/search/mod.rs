//! Route searches, in parallel, under a budget counted in work.

mod goal_fields;
mod job;
mod newcomers;
mod old_meshes;
mod plan;
mod queue;
mod scratch;
mod worker;

pub(crate) use plan::{Planning, Workers};
pub(crate) use queue::SearchQueue;
pub(crate) use scratch::with_search;
