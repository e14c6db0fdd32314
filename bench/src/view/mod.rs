//! Pictures of a mesh and of a run, seen from above with x to the right and z down.

mod backdrop;
mod canvas;
mod heat;
mod palette;
mod pictures;
mod recording;
mod replay;

pub use backdrop::{Backdrop, Fixture, FixtureKind};
pub use heat::density_png;
pub use pictures::{Colouring, mesh_png, run_gif, run_png};
pub use recording::{Frame, Recording};
pub use replay::Replay;
