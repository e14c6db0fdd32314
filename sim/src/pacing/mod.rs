//! Speed by area. It changes the top speed that every other system reads, so avoidance and traffic allow for it.

mod area_speeds;

pub(crate) use area_speeds::AreaSpeeds;
