//! What a query may use, and what it costs.

use crate::codec::{Codec, Reader, fields};
use crate::error::{DataError, InvalidValue, valid_area, within};
use crate::limits::MAX_COORDINATE;
use crate::{AgentType, area};

/// Which surfaces and areas a query may use, and what they cost.
#[derive(Clone, Debug, PartialEq)]
pub struct NavMeshQueryFilter {
    pub(crate) area_mask: u32,
    pub(crate) route_layers: u32,
    pub(crate) agent_type: AgentType,
    pub(crate) snap_distance: Option<(f32, f32)>,
    /// 0 where the mesh's own cost applies.
    pub(crate) costs: [f32; area::COUNT],
}

fields!(NavMeshQueryFilter { area_mask, route_layers, agent_type, snap_distance, costs });

impl Default for NavMeshQueryFilter {
    /// The default agent type, with every area and route layer, at the mesh's own costs.
    fn default() -> Self {
        Self {
            area_mask: u32::MAX,
            route_layers: u32::MAX,
            agent_type: AgentType::default(),
            snap_distance: None,
            costs: [0.0; area::COUNT],
        }
    }
}

impl NavMeshQueryFilter {
    /// Uses only the surfaces baked for this type.
    #[must_use]
    pub fn with_agent_type(mut self, agent_type: AgentType) -> Self {
        self.agent_type = agent_type;
        self
    }

    /// Uses only the areas whose bit is set. The edges of the others are walls.
    #[must_use]
    pub fn with_area_mask(mut self, mask: u32) -> Self {
        self.area_mask = mask;
        self
    }

    /// Uses only the surfaces and links that share a bit with `layers`.
    #[must_use]
    pub fn with_route_layers(mut self, layers: u32) -> Self {
        self.route_layers = layers;
        self
    }

    /// Overrides the mesh's cost per metre for one area.
    ///
    /// # Errors
    /// If the area is above 31, or the cost below 1 or above [`area::MAX_COST`].
    pub fn with_area_cost(mut self, area: u8, cost: f32) -> Result<Self, InvalidValue> {
        valid_area(area)?;
        within("area cost", cost, 1.0, area::MAX_COST)?;
        self.costs[usize::from(area)] = cost;
        Ok(self)
    }

    /// Sets how far from the mesh a point may be, in metres along and across the surface's plane.
    /// The default is the bake's radius plus two voxels, and half its height.
    ///
    /// # Errors
    /// If a distance is negative or not finite.
    pub fn with_snap_distance(mut self, horizontal: f32, vertical: f32) -> Result<Self, InvalidValue> {
        within("horizontal snap distance", horizontal, 0.0, 4.0 * MAX_COORDINATE)?;
        within("vertical snap distance", vertical, 0.0, 4.0 * MAX_COORDINATE)?;
        self.snap_distance = Some((horizontal, vertical));
        Ok(self)
    }

    /// The agent type whose surfaces are used.
    pub fn agent_type(&self) -> AgentType {
        self.agent_type
    }

    /// One bit for each area that may be used.
    pub fn area_mask(&self) -> u32 {
        self.area_mask
    }

    /// One bit for each route layer that may be used.
    pub fn route_layers(&self) -> u32 {
        self.route_layers
    }

    /// The cost per metre of an area, if this filter overrides it.
    pub fn area_cost(&self, area: u8) -> Option<f32> {
        self.costs.get(usize::from(area)).copied().filter(|&cost| cost != 0.0)
    }

    /// Appends the filter to `out`.
    #[doc(hidden)]
    pub fn write(&self, out: &mut Vec<u8>) {
        self.put(out);
    }

    /// Reads what [`write`](Self::write) wrote from the front of `bytes`, and moves past it.
    ///
    /// # Errors
    /// If the bytes are cut or hold a value out of range.
    #[doc(hidden)]
    pub fn read(bytes: &mut &[u8]) -> Result<Self, DataError> {
        let mut input = Reader::new(bytes);
        let filter: Self = input.take()?;
        for &cost in filter.costs.iter().filter(|&&cost| cost != 0.0) {
            input.accept(within("area cost", cost, 1.0, area::MAX_COST))?;
        }
        if let Some((horizontal, vertical)) = filter.snap_distance {
            input.accept(Self::default().with_snap_distance(horizontal, vertical).map(drop))?;
        }
        *bytes = &bytes[input.offset()..];
        Ok(filter)
    }

    #[inline]
    pub(crate) fn allows(&self, area: u8) -> bool {
        self.area_mask >> (area & 31) & 1 != 0
    }
}
