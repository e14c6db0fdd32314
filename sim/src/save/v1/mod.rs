//! Snapshots of version 1, which are turned into the sections of version 2. This knows of no system, only of the two
//! formats, so it never has to change.

mod layout;
mod sections;

pub(super) use sections::to_sections;
