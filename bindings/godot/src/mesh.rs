//! A baked mesh as a resource.

use anyhow::{Context, Result};
use godot::prelude::*;
use throng::{NavMesh, NavMeshData, Vec3};

use crate::settings;
use crate::values::{done, point, told, vectors};

/// A baked navigation mesh. It is saved with its scene, or as a resource of its own.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct ThrongMesh {
    /// The contents of a `.navmesh` file.
    #[var(get, set, usage_flags = [STORAGE])]
    bytes: PhantomVar<PackedByteArray>,
    data: Option<NavMeshData>,
    /// Bytes that could not be read, which saving must not lose.
    unread: PackedByteArray,
}

impl ThrongMesh {
    pub fn of(data: NavMeshData) -> Gd<Self> {
        let mut mesh = Self::new_gd();
        mesh.bind_mut().data = Some(data);
        mesh
    }

    pub fn data(&self) -> Result<NavMeshData> {
        self.data.clone().context("the ThrongMesh is empty")
    }
}

#[godot_api]
impl ThrongMesh {
    #[func]
    fn get_bytes(&self) -> PackedByteArray {
        self.data.as_ref().map_or_else(|| self.unread.clone(), |data| data.to_bytes().as_slice().into())
    }

    #[func]
    fn set_bytes(&mut self, bytes: PackedByteArray) {
        (self.data, self.unread) = (None, bytes);
        if !self.unread.is_empty() {
            done("ThrongMesh.bytes", || {
                (self.data, self.unread) =
                    (Some(NavMeshData::from_bytes(self.unread.as_slice())?), Default::default());
                Ok(())
            });
        }
    }

    /// Takes finished convex polygons as they are, each a `PackedInt32Array` of indices. `settings` tells what they were
    /// baked for, with the keys of `ThrongBake.start`. Returns null if they are refused.
    #[func]
    fn from_polygons(
        vertices: PackedVector3Array,
        polygons: Array<PackedInt32Array>,
        settings: VarDictionary,
    ) -> Option<Gd<Self>> {
        told("from_polygons", || {
            let corner = |&index: &i32| {
                vertices.get(index as usize).map(point).with_context(|| format!("there is no vertex {index}"))
            };
            let polygons = polygons
                .iter_shared()
                .map(|indices| Ok((indices.as_slice().iter().map(corner).collect::<Result<_>>()?, 0)));
            let polygons: Vec<(Vec<Vec3>, u8)> = polygons.collect::<Result<_>>()?;
            Ok(Some(Self::of(NavMeshData::from_polygons(polygons, &settings::bake(&settings)?)?)))
        })
    }

    /// Three vertices for each triangle, for drawing.
    #[func]
    fn get_triangles(&self) -> PackedVector3Array {
        let triangles = self.data.clone().map(|data| NavMesh::from(data).triangles()).unwrap_or_default();
        vectors(triangles.iter().flat_map(|triangle| triangle.vertices))
    }
}
