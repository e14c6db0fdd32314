//! Routing: from an order to a search, to a route, and along that to its end.

mod changes;
mod corner_list;
mod corner_pool;
mod corners;
mod cruise;
mod destination;
mod goal;
mod history;
mod legs;
mod melee;
mod pace;
mod pooling;
mod progress;
mod pursuit;
mod recheck;
mod revalidate;
mod riding;
mod ring;
mod route;
mod router;
mod search;
mod store;
mod table;
mod walk;

pub(crate) use changes::MeshChanges;
pub(crate) use corner_list::CornerList;
pub(crate) use cruise::{Cruise, FourRoutes, can_coast, coast};
pub(crate) use goal::{Goal, Leg, Pursuit};
pub(crate) use pursuit::{Target, pursue};
pub(crate) use riding::{may_wait_for_platform, waits_for_platform};
pub(crate) use route::{Mode, Route, RouteFlags};
pub(crate) use router::Router;
pub(crate) use search::{Planning, Workers, with_search};
pub(crate) use store::Routing;
pub(crate) use table::{RouteRow, RouteRows, RouteTable};
pub(crate) use walk::{LINK_QUEUE, Walk};
