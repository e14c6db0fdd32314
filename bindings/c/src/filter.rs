//! What routes and queries may use.

use throng::{AgentType, NavMeshQueryFilter};

use crate::error::{Outcome, ThrongResult, guard};
use crate::growable::{self, Growable};
use crate::values::narrow;

/// The surfaces and areas that a route may use, and their costs. Null stands for the defaults everywhere.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongFilter {
    /// `sizeof` this struct.
    pub size: u32,
    /// Only surfaces baked for this type; 0.
    pub agent_type: u32,
    /// One bit for each area that may be used; all.
    pub area_mask: u32,
    /// Only surfaces and links that share a bit; all.
    pub route_layers: u32,
    /// How far beside the mesh a point may be, in metres. With both -1, the default, the bake decides.
    pub snap_horizontal: f32,
    /// How far above or below the mesh a point may be, in metres; -1. Set both distances or neither.
    pub snap_vertical: f32,
    /// What a metre of each area costs, from 1 to a million; 0, for the crowd's cost.
    pub area_costs: [f32; 32],
}

// SAFETY: it is `repr(C)`, starts with its size, has no padding, and any bits are valid.
unsafe impl Growable for ThrongFilter {}

impl Default for ThrongFilter {
    fn default() -> Self {
        let filter = NavMeshQueryFilter::default();
        Self {
            size: size_of::<Self>() as u32,
            agent_type: filter.agent_type().0.into(),
            area_mask: filter.area_mask(),
            route_layers: filter.route_layers(),
            snap_horizontal: -1.0,
            snap_vertical: -1.0,
            area_costs: [0.0; 32],
        }
    }
}

/// # Safety
/// `filter` is null or as long as its size says.
pub unsafe fn read_filter(filter: *const ThrongFilter) -> Outcome<NavMeshQueryFilter> {
    // SAFETY: the caller passes null or a struct that is as long as its `size` says.
    let given = unsafe { growable::read_or_default("filter", filter) }?;
    let mut filter = NavMeshQueryFilter::default()
        .with_agent_type(AgentType(narrow("agent_type", given.agent_type)?))
        .with_area_mask(given.area_mask)
        .with_route_layers(given.route_layers);
    if (given.snap_horizontal, given.snap_vertical) != (-1.0, -1.0) {
        filter = filter.with_snap_distance(given.snap_horizontal, given.snap_vertical)?;
    }
    for (area, cost) in (0..).zip(given.area_costs).filter(|&(_, cost)| cost != 0.0) {
        filter = filter.with_area_cost(area, cost)?;
    }
    Ok(filter)
}

/// Sets the defaults. `size` is the struct's `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_filter_init(filter: *mut ThrongFilter, size: usize) -> ThrongResult {
    // SAFETY: the caller passes null or `size` bytes to write.
    guard(|| unsafe { growable::write_sized("filter", filter, size, ThrongFilter::default()) })
}
