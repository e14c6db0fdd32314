use crate::Simd;

/// Why a call was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AvoidanceError {
    /// An agent has a value that is not finite or is out of range.
    #[error("agent {index}: `{field}` is not finite or is out of range")]
    InvalidAgent {
        /// Its place in the slice.
        index: usize,
        /// The field's name.
        field: &'static str,
    },
    /// The time step cannot be used.
    #[error("the time step must be between 0.000001 and 1000 seconds, not {0}")]
    InvalidTimeStep(f32),
    /// The points do not make an outline.
    #[error("invalid outline: {0}")]
    InvalidOutline(&'static str),
    /// Outlines are flat.
    #[error("outlines work only with flat avoidance; use spheres in 3D")]
    OutlineIn3d,
    /// The CPU lacks the instruction set.
    #[error("this CPU does not support {0}")]
    UnsupportedSimd(Simd),
    /// The text names no instruction set.
    #[error("unknown SIMD level {0:?}: expected scalar, portable, avx2 or avx512")]
    UnknownSimd(String),
}
