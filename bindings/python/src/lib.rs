//! The native part of the Python module `throng`. `python/throng/_native.pyi` documents it.

mod arrays;
mod crowd;
mod error;
mod mesh;
mod scenes;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ThrongError", module.py().get_type::<error::ThrongError>())?;
    module.add_class::<mesh::Level>()?;
    module.add_class::<mesh::NavMesh>()?;
    module.add_class::<crowd::Crowd>()?;
    module.add_function(wrap_pyfunction!(scenes::report, module)?)?;
    module.add_function(wrap_pyfunction!(scenes::command, module)?)
}
