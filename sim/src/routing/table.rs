//! Routing's columns.

use throng_nav::Corner;

use super::goal::{Goal, Request};
use super::route::Route;
use crate::base::columns::columns;

columns! {
    RouteTable, RouteRows, RouteRow {
        routes / route: Route = Route::IDLE,
        /// The corners still to come, the next one last.
        corner_lists / corners: Vec<Corner> = Vec::new(),
        goals / goal: Goal = Goal::NONE,
        requests / request: Request = Request::Nothing,
    }
}
