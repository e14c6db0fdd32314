//! Headings that do not just follow the velocity: agents that face something, and vehicles.

mod gazes;
mod shunt;
mod vehicles;

pub(crate) use gazes::Gazes;
pub(crate) use vehicles::Vehicles;
