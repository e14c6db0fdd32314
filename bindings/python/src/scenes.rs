//! Playing scenes, and the `throng` command.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use throng_bench::commands;

use crate::error::refused;

/// Looking for Ctrl-C takes the GIL, which other threads may hold for milliseconds.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// What `throng run --json` prints for these further words.
#[pyfunction]
pub fn report(py: Python<'_>, words: Vec<OsString>) -> PyResult<String> {
    let (mut looked, mut signal) = (Instant::now(), None);
    let mut goes_on = || {
        if looked.elapsed() >= LOOK_EVERY {
            (signal, looked) = (Python::attach(|py| py.check_signals()).err(), Instant::now());
        }
        signal.is_none()
    };
    let report = py.detach(|| commands::report(words, &mut goes_on));
    signal.map_or_else(|| report.map_err(refused), Err)
}

/// Runs the command with these words, its own name first, and returns the exit code. It takes over Ctrl-C.
#[pyfunction]
pub fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| commands::main(words))
}
