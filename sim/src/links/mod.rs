//! Queueing for links and crossing them.

mod airspace;
mod claims;
mod crossings;
mod landing;
mod traversal;
mod turns;

pub(crate) use crossings::Links;
pub(crate) use traversal::Traversal;
