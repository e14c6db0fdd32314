//! What a planner asks of a run: flows through exits, each agent's times, density, tracks, and a summary over seeds.

mod density;
mod flows;
mod summary;
mod tables;
mod tracks;

pub use density::{DensityMeter, PeakDensity};
pub use flows::ExitFlow;
pub use summary::Summary;
pub use tables::{FLOWS_HEADER, TIMES_HEADER, write_flows, write_times};
pub use tracks::Tracks;
