//! The tests of `throng-nav`, in one binary.

mod bake;
mod baked_links;
mod buildings;
mod carving;
mod damage;
mod edits;
mod export;
mod files;
mod flat_levels;
mod joined;
mod levels;
mod links;
mod oracle;
mod paths;
mod picking;
mod planner;
mod polygons;
mod queries;
mod real_data;
mod routes;
mod state;
mod support;
mod surfaces;
mod wall_lists;
