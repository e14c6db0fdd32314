//! The value of `--floor`.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use throng::NavMesh;

use crate::scene::Finite;
use crate::view::Backdrop;

/// One height, or a lower and a higher one.
#[derive(Clone, Copy)]
pub struct Floor(f32, Option<f32>);

impl std::str::FromStr for Floor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<Finite>, _>>()?[..] {
            [height] => Ok(Self(height.0, None)),
            [low, high] if low.0 < high.0 => Ok(Self(low.0, Some(high.0))),
            _ => Err("must be one height, or a lower and a higher one with a comma between them".into()),
        }
    }
}

impl Floor {
    /// The heights that it means for agents that are so tall.
    pub fn heights(self, agent_height: f32) -> RangeInclusive<f32> {
        match self {
            Self(height, None) => height - agent_height / 2.0..=height + agent_height / 2.0,
            Self(low, Some(high)) => low..=high,
        }
    }
}

/// The ground at these heights, which must have some.
pub fn ground(mesh: &NavMesh, heights: RangeInclusive<f32>) -> Result<Backdrop> {
    let (part, (low, high)) = (Backdrop::of_heights(mesh, heights.clone()), heights.into_inner());
    let (bottom, top) = mesh.bounds().map_or((0.0, 0.0), |bounds| (bounds.min.y, bounds.max.y));
    ensure!(
        !part.is_empty(),
        "--floor: there is no ground from y = {low} to {high}; the mesh lies between {bottom:.2} and {top:.2}"
    );
    Ok(part)
}
