//! Queueing for links and crossing them.

mod crossings;
mod traversal;

pub(crate) use crossings::Links;
pub(crate) use traversal::Traversal;
