//! The crowd, read and ordered in bulk.

use numpy::PyArray1;
use pyo3::prelude::*;
use throng::{AgentSettings, AreaSpeed, CrowdSettings, Detail, NavMeshQueryFilter, Preset, Snapshot};

use crate::arrays::{self, Floats, Handles, Points};
use crate::error::refused;
use crate::mesh::NavMesh;

/// Agents on a mesh, or on an endless plane.
#[pyclass(module = "throng")]
pub struct Crowd {
    crowd: throng::Crowd,
    filter: NavMeshQueryFilter,
}

#[pymethods]
impl Crowd {
    #[new]
    #[pyo3(signature = (mesh = None, *, threads = None))]
    fn new(mesh: Option<&NavMesh>, threads: Option<usize>) -> PyResult<Self> {
        let mut crowd =
            mesh.map_or_else(throng::Crowd::without_mesh, |mesh| throng::Crowd::new(mesh.mesh.clone()));
        crowd
            .configure(&threads.into_iter().fold(CrowdSettings::default(), CrowdSettings::with_threads))
            .map_err(refused)?;
        Ok(Self { crowd, filter: mesh.map(|mesh| mesh.filter.clone()).unwrap_or_default() })
    }

    #[pyo3(signature = (positions, *, preset = "default", radius = None, height = None, speed = None))]
    fn spawn<'py>(
        &mut self,
        positions: Floats<'py>,
        preset: &str,
        radius: Option<f32>,
        height: Option<f32>,
        speed: Option<f32>,
    ) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let mut settings = AgentSettings::from_preset(match preset {
            "default" => Preset::Default,
            "pedestrian" => Preset::Pedestrian,
            "orca" => Preset::Orca,
            _ => {
                return Err(refused(format_args!(
                    "`preset` must be default, pedestrian or orca, not {preset:?}"
                )));
            }
        });
        (settings.radius, settings.height) =
            (radius.unwrap_or(settings.radius), height.unwrap_or(settings.height));
        (settings.speed, settings.filter) = (speed.unwrap_or(settings.speed), self.filter.clone());
        let agents =
            self.crowd.spawn_many(arrays::points("positions", &positions)?, &settings).map_err(refused)?;
        Ok(arrays::of_agents(positions.py(), &agents))
    }

    fn remove(&mut self, ids: Handles<'_>) -> PyResult<()> {
        self.crowd.remove_many(arrays::agents(&ids)).map_err(refused)
    }

    fn set_destinations(&mut self, ids: Handles<'_>, points: Floats<'_>) -> PyResult<()> {
        self.crowd.set_destinations(arrays::paired(&ids, "points", &points)?).map_err(refused)
    }

    fn set_velocities(&mut self, ids: Handles<'_>, velocities: Floats<'_>) -> PyResult<()> {
        self.crowd.set_velocities(arrays::paired(&ids, "velocities", &velocities)?).map_err(refused)
    }

    fn set_quickest_destination(&mut self, ids: Handles<'_>, points: Floats<'_>) -> PyResult<()> {
        let choices = arrays::points("points", &points)?;
        for agent in arrays::agents(&ids) {
            let mut agent = self.crowd.agent_mut(agent).map_err(refused)?;
            agent.set_quickest_destination(choices.iter().copied()).map_err(refused)?;
            points.py().check_signals()?;
        }
        Ok(())
    }

    fn set_detail(&mut self, ids: Handles<'_>, detail: &str) -> PyResult<()> {
        let detail = match detail {
            "full" => Detail::Full,
            "half" => Detail::Half,
            "quarter" => Detail::Quarter,
            "eighth" => Detail::Eighth,
            _ => {
                return Err(refused(format_args!(
                    "`detail` must be full, half, quarter or eighth, not {detail:?}"
                )));
            }
        };
        let agents = arrays::agents(&ids);
        agents.iter().try_for_each(|&agent| self.crowd.agent(agent).map(drop)).map_err(refused)?;
        for agent in agents {
            self.crowd.agent_mut(agent).map_err(refused)?.set_detail(detail);
        }
        Ok(())
    }

    #[pyo3(signature = (area, up, down = None))]
    fn set_area_speed(&mut self, area: u8, up: f32, down: Option<f32>) -> PyResult<()> {
        self.crowd.set_area_speed(area, AreaSpeed::sloped(up, down.unwrap_or(up))).map_err(refused)
    }

    #[pyo3(signature = (dt, steps = 1))]
    fn step(&mut self, py: Python<'_>, dt: f32, steps: u64) -> PyResult<()> {
        for _ in 0..steps {
            py.detach(|| self.crowd.step(dt)).map_err(refused)?;
            py.check_signals()?;
        }
        Ok(())
    }

    fn ids<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u64>> {
        arrays::of_agents(py, self.crowd.ids())
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Points<'py>> {
        arrays::of_points(py, self.crowd.positions())
    }

    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Points<'py>> {
        arrays::of_points(py, self.crowd.velocities())
    }

    fn arrived<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, self.crowd.agents().map(|agent| agent.has_arrived()))
    }

    fn last_step_seconds(&self) -> f64 {
        self.crowd.timings().total().as_secs_f64()
    }

    fn state_hash(&self) -> u64 {
        self.crowd.state_hash()
    }

    fn snapshot(&self) -> Vec<u8> {
        self.crowd.snapshot().to_bytes()
    }

    fn restore(&mut self, snapshot: &[u8]) -> PyResult<()> {
        Snapshot::from_bytes(snapshot).and_then(|snapshot| self.crowd.restore(&snapshot)).map_err(refused)
    }

    fn __len__(&self) -> usize {
        self.crowd.len()
    }
}
