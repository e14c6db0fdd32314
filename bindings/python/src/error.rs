//! The exception for whatever Throng refuses.

use std::fmt::Display;

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pyo3::create_exception!(
    throng,
    ThrongError,
    PyValueError,
    "A call or a file was refused. The text names the cause."
);

pub fn refused(cause: impl Display) -> PyErr {
    ThrongError::new_err(format!("{cause:#}"))
}
