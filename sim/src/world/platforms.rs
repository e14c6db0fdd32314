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
    /// Those of the look before.
    earlier: Vec<(SurfaceId, Pose)>,
}

impl Platforms {
    #[inline]
    pub(super) fn are_current(&self, nav: &NavMesh) -> bool {
        self.revision == nav.revision()
    }

    /// Looks again, and returns how many there are.
    pub(super) fn look(&mut self, nav: &NavMesh) -> usize {
        std::mem::swap(&mut self.poses, &mut self.earlier);
        self.poses.clear();
        self.poses.extend(platforms(nav));
        self.poses.sort_unstable_by_key(|entry| entry.0);
        self.revision = nav.revision();
        self.poses.len()
    }

    /// How one of those has moved between the last two looks, if it has.
    pub(super) fn last_move(&self, index: usize) -> Option<(SurfaceId, Carry)> {
        let (id, to) = self.poses[index];
        let from = self.earlier[self.earlier.binary_search_by_key(&id, |entry| entry.0).ok()?].1;
        (from != to).then(|| (id, Carry::new(from, to)))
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
