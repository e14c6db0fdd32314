//! Traffic: which way an agent takes through a crowd, and which side of it.
//!
//! A census counts every route at the gates and links ahead of it, into a ledger. From that follow the prices of other
//! ways, the lanes through each gate, and the turns at a passage for one. Between the gates, a grid of flow leads
//! walkers past streams and heaps.

mod approach;
mod bearing;
mod blockers;
mod bypass;
mod census;
mod count;
mod decide;
mod flow_cells;
mod flow_grid;
mod flows;
mod lane;
mod lanes;
mod ledger;
mod load;
mod mouth;
mod next_gate;
mod packed_arrays;
mod price;
mod rank;
mod reroute;
mod rivals;
mod roll;
mod run;
mod scene;
mod seekers;
mod sight;
mod signals;
mod standers;
mod steering;
mod step;
mod store;
mod streams;
mod stretch;
mod table;
mod threading;
mod turn;
mod waiting;
mod way_round;

pub(crate) use steering::{FourSteerings, Steering};
pub(crate) use step::{TrafficScratch, TrafficStep};
pub(crate) use store::Traffic;
pub(crate) use table::{TrafficRow, TrafficRows};
