//! The crowd through its public API.

mod avoidance;
mod bad_input;
mod bodies_apart;
mod calls;
mod conformance;
mod density;
#[cfg(feature = "hecs")]
mod ecs;
mod edit_costs;
mod edited_levels;
mod flow;
mod getting_there;
mod hand_off;
mod hard_ways;
mod joined;
mod levels;
mod link_turns;
mod links;
mod mazes;
mod mesh_changes;
mod motion;
mod nooks;
mod orders;
mod pedestrians;
mod planner;
mod platforms;
mod promises;
mod properties;
mod replay;
mod snapshots;
mod strategy;
mod terrain;
mod traffic;
mod trial;
mod true_status;
mod variants;
