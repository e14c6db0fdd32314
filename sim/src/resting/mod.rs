//! Coming to rest: agents with one destination arrive as a gathering, and one who rests alone keeps its place.

mod admission;
mod arrival;
mod doorway;
mod home;
mod shape;
mod short_stops;

pub(crate) use admission::{Admission, Tally};
pub(crate) use arrival::{Arrival, arrival_beside};
pub(crate) use home::{RestRow, RestRows, RestTable, Resting};
pub(crate) use short_stops::ShortStops;
