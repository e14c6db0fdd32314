//! What has happened to the mesh since some revision.

use glam::{Vec3, Vec3A};
use throng_nav::internal::{edits_since, is_rewired_since};
use throng_nav::{Bounds, NavMesh, PolygonId};

/// Some boxes, or else all of space.
pub(crate) struct Places {
    boxes: Option<Vec<Bounds>>,
    /// Round all of them.
    low: Vec3,
    high: Vec3,
}

impl Places {
    const EVERYWHERE: Self = Self { boxes: None, low: Vec3::MIN, high: Vec3::MAX };

    fn of(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut boxes: Vec<_> = boxes.collect();
        boxes.dedup();
        let (low, high) = boxes
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(low, high), next| (low.min(next.min), high.max(next.max)));
        Self { boxes: Some(boxes), low, high }
    }

    pub fn boxes(&self) -> Option<&[Bounds]> {
        self.boxes.as_deref()
    }

    pub fn is_empty(&self) -> bool {
        self.boxes().is_some_and(<[_]>::is_empty)
    }

    /// Whether one comes within `margin` metres, along every axis, of the box between two points.
    #[inline]
    pub fn touch(&self, from: Vec3, to: Vec3, margin: f32) -> bool {
        let (low, high) = (from.min(to) - margin, from.max(to) + margin);
        let meets = |min: Vec3, max: Vec3| (low.cmple(max) & high.cmpge(min)).all();
        meets(self.low, self.high)
            && self.boxes().is_none_or(|boxes| boxes.iter().any(|near| meets(near.min, near.max)))
    }

    /// A quick test: whether each leg between `points` stays more than `margin` metres to one side of them all.
    #[inline]
    pub fn are_clear_of(&self, points: impl Iterator<Item = Vec3>, up: Vec3, margin: f32) -> bool {
        let level = up.abs().cmplt(Vec3::splat(0.1)).bitmask();
        let (low, high) = (Vec3A::from(self.low - margin), Vec3A::from(self.high + margin));
        let sides =
            |point: Vec3A| (point.cmplt(low).bitmask() & level) | (point.cmpgt(high).bitmask() & level) << 3;
        let mut sides = points.map(|point| sides(point.into()));
        let first = sides.next().unwrap_or(0);
        sides.fold((true, first), |(is_clear, last), next| (is_clear & (last & next != 0), next)).0
    }

    /// Whether a walk between two points may run through one. It follows the ground, so it may be at any height.
    #[inline]
    pub fn lie_across(&self, from: Vec3, to: Vec3, up: Vec3, margin: f32) -> bool {
        let side = (to - from).cross(up);
        let (low, high) = (from.min(to) - margin, from.max(to) + margin);
        let meets = |min: Vec3, max: Vec3| {
            let is_level = up.abs().cmplt(Vec3::splat(0.1));
            let spread = side.abs().dot((max - min) * 0.5 + margin);
            (low.cmple(max) & high.cmpge(min) | !is_level).all()
                && side.dot((min + max) * 0.5 - from).abs() <= spread
        };
        self.boxes().is_none_or(|boxes| {
            meets(self.low, self.high) && boxes.iter().any(|near| meets(near.min, near.max))
        })
    }
}

pub(crate) struct MeshChanges {
    pub changed: Places,
    /// Where ground or links may be gone.
    pub closed: Places,
    /// Whether places far from those may have been joined or parted.
    pub is_rewired: bool,
    /// A mesh that was swapped for another can reuse polygon ids, so none of them is trusted.
    pub is_other_mesh: bool,
}

impl MeshChanges {
    pub const OTHER_MESH: Self = Self {
        changed: Places::EVERYWHERE,
        closed: Places::EVERYWHERE,
        is_rewired: true,
        is_other_mesh: true,
    };

    pub fn since(nav: &NavMesh, revision: u64) -> Self {
        let Some(edits) = edits_since(nav, revision) else {
            return Self { is_other_mesh: false, ..Self::OTHER_MESH };
        };
        Self {
            changed: Places::of(edits.clone().map(|edit| edit.bounds)),
            closed: Places::of(edits.filter_map(|edit| edit.closed)),
            is_rewired: is_rewired_since(nav, revision),
            is_other_mesh: false,
        }
    }

    pub fn is_stale(&self, nav: &NavMesh, polygon: PolygonId) -> bool {
        self.is_other_mesh || !nav.is_current(polygon)
    }
}
