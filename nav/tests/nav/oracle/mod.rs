//! Detour as the oracle of our queries, one by one. With `--nocapture`, each test prints its figures.

mod generated;
mod judge;
mod paths;
mod points;
mod real_data;
