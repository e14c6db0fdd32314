//! The `throng` command, used as a script would use it.

mod bake;
mod bench;
mod errors;
mod files;
mod marches;
mod measured_people;
mod real_data;
mod released;
mod replay;
mod run;
mod studies;
mod support;
#[cfg(feature = "tracy")]
mod tracy;
mod trips;
mod verification;
