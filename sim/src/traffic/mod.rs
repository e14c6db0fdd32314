//! Traffic: which side of its way an agent takes, seen from tens of metres ahead.

mod bias;
mod corner_spread;
mod flow_grid;
mod keep_right;
mod table;

pub(crate) use bias::{LateralBias, TrafficRow, TrafficRows, TrafficTable};
pub(crate) use keep_right::TrafficGrid;
