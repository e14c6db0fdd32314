//! Between NumPy's arrays and the library's points and handles.

use numpy::{AllowTypeChange, PyArray1, PyArray2, PyArrayLikeDyn, PyArrayMethods};
use pyo3::prelude::*;
use throng::{AgentId, Vec3};

use crate::error::refused;

pub type Floats<'py> = PyArrayLikeDyn<'py, f32, AllowTypeChange>;
pub type Handles<'py> = PyArrayLikeDyn<'py, u64, AllowTypeChange>;
pub type Points<'py> = Bound<'py, PyArray2<f32>>;

/// One point, or a row for each.
pub fn points(name: &str, array: &Floats<'_>) -> PyResult<Vec<Vec3>> {
    let array = array.as_array();
    if !matches!(array.shape(), [0 | 3] | [_, 3]) {
        return Err(refused(format_args!(
            "`{name}` must have the shape (3,) or (n, 3), not {:?}",
            array.shape()
        )));
    }
    let numbers: Vec<f32> = array.iter().copied().collect();
    Ok(numbers.as_chunks().0.iter().copied().map(Vec3::from_array).collect())
}

pub fn agents(array: &Handles<'_>) -> Vec<AgentId> {
    array.as_array().iter().copied().map(AgentId::from_bits).collect()
}

/// Each agent with its own vector, or all with the only one.
pub fn paired(ids: &Handles<'_>, name: &str, vectors: &Floats<'_>) -> PyResult<Vec<(AgentId, Vec3)>> {
    let (ids, vectors) = (agents(ids), points(name, vectors)?);
    if vectors.len() != 1 && vectors.len() != ids.len() {
        let (given, wanted) = (vectors.len(), ids.len());
        return Err(refused(format_args!(
            "`{name}` has {given} rows for {wanted} agents; give one for all, or one each"
        )));
    }
    Ok(ids.into_iter().zip(vectors.into_iter().cycle()).collect())
}

pub fn of_points<'py>(py: Python<'py>, points: &[Vec3]) -> PyResult<Points<'py>> {
    let rows: Vec<[f32; 3]> = points.iter().map(Vec3::to_array).collect();
    PyArray1::from_vec(py, rows.into_flattened()).reshape([points.len(), 3])
}

pub fn of_agents<'py>(py: Python<'py>, agents: &[AgentId]) -> Bound<'py, PyArray1<u64>> {
    PyArray1::from_iter(py, agents.iter().map(|agent| agent.to_bits()))
}
