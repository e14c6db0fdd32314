//! Files that released builds wrote. They are never written again: a release that cannot open one has lost
//! somebody's saved game. A new format version gets a folder of its own.

mod describe;
mod other_bake;
mod real_data;
mod same_bake;
mod saves;
mod sections;
mod town;
