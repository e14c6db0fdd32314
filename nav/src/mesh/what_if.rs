//! Asking before building.

use glam::Vec3;

use super::NavMesh;
use crate::{CutOffError, Location, NavMeshQueryFilter, Volume};

impl NavMesh {
    /// Whether carving `volume` would cut one of `points` off from another that it can reach now, or bury it. Nothing
    /// is changed. Carvers whose tiles still wait for their rebuild count as cut.
    ///
    /// It costs about as much as the carve itself, and a copy of the list of tiles.
    ///
    /// ```
    /// # use throng_nav::{Level, NavMesh, NavMeshQueryFilter, Volume};
    /// # let mut level = Level::new();
    /// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
    /// # let nav = NavMesh::bake(&level, &Default::default())?;
    /// let (ends, filter) = ([[-8.0, 0.0, 0.0], [8.0, 0.0, 0.0]], NavMeshQueryFilter::default());
    /// let wall = |length| Volume::cuboid([0.0, 1.0, 0.0], [1.0, 2.0, length]);
    /// assert!(!nav.would_cut_off(&wall(12.0), ends, &filter)?);
    /// assert!(nav.would_cut_off(&wall(20.0), ends, &filter)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the volume is malformed, or a point is not on the mesh as it is.
    #[doc(alias("would_block", "can_build", "would_disconnect"))]
    pub fn would_cut_off<P: Into<Vec3>>(
        &self,
        volume: &Volume,
        points: impl IntoIterator<Item = P>,
        filter: &NavMeshQueryFilter,
    ) -> Result<bool, CutOffError> {
        volume.validate()?;
        let mut mesh = self.clone();
        mesh.flush();
        let before =
            points.into_iter().map(|point| mesh.locate(point, filter)).collect::<Result<Vec<_>, _>>()?;
        let uncut = mesh.clone();
        mesh.insert_carver(volume.clone().into());
        mesh.flush();
        let find_again = |old: &Location| {
            let (tile, _) = uncut.resolve(old.polygon)?;
            let spot = mesh.snap_to(uncut.surface_at(tile), old.position, filter)?;
            let new = mesh.location(spot.at, spot.point);
            let is_there = (new.position - old.position).reject_from(uncut.up_axis(old.polygon)?).length()
                <= tile.tolerance;
            is_there.then_some([*old, new])
        };
        let Some(mut pairs) = before.iter().map(find_again).collect::<Option<Vec<_>>>() else {
            return Ok(true);
        };
        let zones =
            |[old, new]: &[Location; 2]| (uncut.zone(old.polygon.place()), mesh.zone(new.polygon.place()));
        // Points of one zone reach the same others, so one of each is enough.
        pairs.sort_by_key(zones);
        pairs.dedup_by_key(|pair| zones(pair));
        let is_cut = |from: &[Location; 2], to: &[Location; 2]| {
            uncut.is_reachable(from[0], to[0], filter) && !mesh.is_reachable(from[1], to[1], filter)
        };
        Ok(pairs.iter().any(|from| pairs.iter().any(|to| is_cut(from, to))))
    }
}
