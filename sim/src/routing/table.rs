//! Routing's columns.

use super::corner_list::CornerList;
use super::goal::{Goal, Pursuit, Request};
use super::history::History;
use super::route::Route;
use super::sight_line::SightLine;
use crate::base::columns::columns;

columns! {
    RouteTable, RouteRows, RouteRow {
        routes / route: Route = Route::IDLE,
        corner_lists / corners: CornerList = CornerList::default(),
        goals / goal: Goal = Goal::NONE,
        requests / request: Request = Request::NONE,
        sight_lines / sight_line: SightLine = SightLine::default(),
    }
    sparse {
        pursuits / pursuit: Pursuit,
        /// Metres that the destination has moved since the last search.
        drifts / drift: f32,
        histories / history: History,
    }
}
