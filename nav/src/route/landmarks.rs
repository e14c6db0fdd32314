//! Distances from far corners of a surface.

pub(crate) struct Landmarks;

impl Landmarks {
    pub fn new(_: &crate::NavMeshData) -> Self {
        Self
    }
}
