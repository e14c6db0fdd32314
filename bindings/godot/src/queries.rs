//! Questions to the mesh. A `filter` has the keys `agent_type`, `route_layers` and `area_mask`.

use anyhow::{Context, Result};
use godot::prelude::*;
use throng::NavMeshQueryFilter;

use crate::keys::Keys;
use crate::server::ThrongServer;
use crate::settings;
use crate::values::{point, told, vector, vectors};

fn read(filter: &VarDictionary) -> Result<NavMeshQueryFilter> {
    Keys::read(filter, |keys| settings::filter(keys, &NavMeshQueryFilter::default()))
}

const NO_GROUND: &str = "there is no ground that the filter allows";

#[godot_api(secondary)]
impl ThrongServer {
    /// The corners of the shortest way between the ground nearest to two points. It ends short if there is no way. The
    /// filter's keys are `agent_type`, `route_layers` and `area_mask`.
    #[func]
    fn find_path(&self, from: Vector3, to: Vector3, filter: VarDictionary) -> PackedVector3Array {
        told("find_path", || {
            let (mesh, filter) = (self.crowd.nav_mesh(), read(&filter)?);
            let [from, to] = [from, to].map(|end| mesh.relocate(point(end), &filter).context(NO_GROUND));
            let path = mesh.find_path(from?.position, to?.position, &filter)?;
            Ok(vectors(path.corners().iter().map(|corner| corner.position)))
        })
    }

    /// Whether the filter allows any ground at all.
    #[func]
    fn has_mesh(&self, filter: VarDictionary) -> bool {
        told("has_mesh", || Ok(self.crowd.nav_mesh().random_point(0, &read(&filter)?).is_some()))
    }

    /// The nearest ground.
    #[func]
    fn get_closest_point(&self, position: Vector3, filter: VarDictionary) -> Vector3 {
        told("get_closest_point", || {
            Ok(vector(
                self.crowd.nav_mesh().relocate(point(position), &read(&filter)?).context(NO_GROUND)?.position,
            ))
        })
    }

    /// Where a ray, such as a click from a camera, meets the mesh, or null.
    #[func]
    fn pick_ground(&self, origin: Vector3, direction: Vector3, filter: VarDictionary) -> Variant {
        told("pick_ground", || {
            let hit =
                self.crowd.nav_mesh().pick(point(origin), point(direction), f32::INFINITY, &read(&filter)?);
            Ok(hit.map_or(Variant::nil(), |hit| vector(hit.position).to_variant()))
        })
    }

    /// Points that are spread evenly over the mesh. The same seed gives the same points.
    #[func]
    fn get_random_points(&self, count: u32, seed: i64, filter: VarDictionary) -> PackedVector3Array {
        told("get_random_points", || {
            anyhow::ensure!(count <= 50_000_000, "`count` must be at most 50 million, not {count}");
            let (mesh, filter) = (self.crowd.nav_mesh(), read(&filter)?);
            let draw = |index| {
                mesh.random_point((seed as u64).rotate_left(32) ^ index, &filter).map(|found| found.position)
            };
            Ok(vectors((0..u64::from(count)).map(draw).collect::<Option<Vec<_>>>().context(NO_GROUND)?))
        })
    }

    /// Three vertices for each triangle of the mesh as it is now, for drawing.
    #[func]
    fn get_triangles(&self) -> PackedVector3Array {
        vectors(self.crowd.nav_mesh().triangles().iter().flat_map(|triangle| triangle.vertices))
    }

    /// A number that changes whenever the mesh does.
    #[func]
    fn get_mesh_revision(&self) -> i64 {
        self.crowd.nav_mesh().revision() as i64
    }
}
