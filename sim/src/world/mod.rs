//! The systems side by side: everything that decides what the next step does. A snapshot is a copy of this and of
//! the mesh.

mod platforms;
mod row;
mod systems;

pub(crate) use row::{Row, Rows};
pub(crate) use systems::World;
