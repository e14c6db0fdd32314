//! Platforms carry their riders, and the destinations and corners that lie on them.

use throng_nav::internal::{Carry, platforms};
use throng_nav::{NavMesh, Pose, SurfaceId};

use crate::base::archive::Archive;
use crate::base::stored::is_in_range;

/// Where the platforms were when the crowd last looked.
#[derive(Clone, Default)]
pub(crate) struct Platforms {
    /// It only saves looking, so a snapshot's bytes leave it out.
    revision: u64,
    /// Sorted.
    poses: Vec<(SurfaceId, Pose)>,
}

impl Platforms {
    #[inline]
    pub(super) fn are_current(&self, nav: &NavMesh) -> bool {
        self.revision == nav.revision()
    }

    /// Looks again, and returns the moves since the last time.
    pub(super) fn look(&mut self, nav: &NavMesh) -> Vec<(SurfaceId, Carry)> {
        let mut now: Vec<_> = platforms(nav).collect();
        now.sort_by_key(|entry| entry.0);
        let before = std::mem::replace(self, Self { revision: nav.revision(), poses: now }).poses;
        let moved = self.poses.iter().filter_map(|&(id, to)| {
            let from = before[before.binary_search_by_key(&id, |entry| entry.0).ok()?].1;
            (from != to).then(|| (id, Carry::new(from, to)))
        });
        moved.collect()
    }

    pub(super) fn archive(&mut self, archive: &mut Archive<'_>) {
        let blank = (SurfaceId::from_bits(0), Pose::IDENTITY);
        archive.key_column("platform.surface", &mut self.poses, blank, |entry| &mut entry.0);
        archive.full_column("platform.position", &mut self.poses, |entry| &mut entry.1.position);
        let mut rotations: Vec<_> = self.poses.iter().map(|entry| entry.1.rotation.to_array()).collect();
        archive.full_column("platform.rotation", &mut rotations, |rotation| rotation);
        self.poses
            .iter_mut()
            .zip(rotations)
            .for_each(|(entry, rotation)| entry.1 = entry.1.with_rotation(rotation));
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_sound = |(_, pose): &(SurfaceId, Pose)| {
            is_in_range(pose.position) && (1e-3..1e3).contains(&pose.rotation.length())
        };
        self.poses.iter().all(is_sound) && self.poses.is_sorted_by_key(|entry| entry.0)
    }
}
