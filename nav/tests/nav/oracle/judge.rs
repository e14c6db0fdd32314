//! One surface in both libraries, and the record of where they disagree.

use crate::support::*;

/// Two points are the same within this many metres as seen from above, near the origin.
const SAME: f32 = 0.005;
/// Where Detour's ray catches on a wall that a leg only touches, it resumes this many metres on.
const RESUME: f32 = 0.02;

pub struct Judge<'a> {
    pub nav: &'a NavMesh,
    pub filter: &'a NavMeshQueryFilter,
    /// Plain Detour, which has linked the exported tiles itself. It knows nothing of our links.
    pub detour: DetourBaseline,
    /// `SAME`, widened by what an `f32` loses at the mesh's distance from the origin.
    pub same: f32,
    pub climb: f32,
    faults: Vec<String>,
}

pub fn apart(a: Vec3, b: Vec3) -> f32 {
    (a - b).with_y(0.0).length()
}

impl<'a> Judge<'a> {
    pub fn new(nav: &'a NavMesh, filter: &'a NavMeshQueryFilter) -> Self {
        let (id, surface) = nav.surfaces().next().unwrap();
        let bounds = nav.bounds().unwrap();
        Self {
            nav,
            filter,
            detour: DetourBaseline::on_surface(nav, id, filter).unwrap(),
            same: SAME + bounds.min.abs().max(bounds.max.abs()).max_element() * 2e-6,
            climb: surface.data.settings().climb,
            faults: Vec::new(),
        }
    }

    /// Seeded points. Each polygon is as likely as any other, so that open ground does not take them all.
    pub fn points(&self, seed: u64, count: usize) -> Vec<Location> {
        let mut triangles = self.nav.triangles();
        triangles.retain(|triangle| self.filter.area_mask() >> triangle.area & 1 == 1);
        // A point of a sliver is on a polygon's edge, and so in two.
        triangles.retain(|NavMeshTriangle { vertices: [a, b, c], .. }| {
            (b - a).cross(c - a).y > 10.0 * self.same * (a.distance(*b) + a.distance(*c))
        });
        let polygons: Vec<_> = triangles.chunk_by(|a, b| a.polygon == b.polygon).collect();
        let mut random = Seeded::new(seed);
        let mut point = || {
            let triangles = polygons[random.below(polygons.len())];
            let [a, b, c] = triangles[random.below(triangles.len())].vertices;
            let point = a.lerp(b, random.between(0.1, 0.9)).lerp(c, random.between(0.1, 0.9));
            self.nav.locate(point, self.filter).unwrap()
        };
        (0..count).map(|_| point()).collect()
    }

    pub fn expect(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.faults.extend((!holds).then(fault));
    }

    /// Fails on any disagreement but those whose text holds one of `known`.
    #[track_caller]
    pub fn conclude(mut self, known: &[&str]) {
        self.faults.retain(|fault| !known.iter().any(|known| fault.contains(known)));
        let shown = &self.faults[..self.faults.len().min(12)];
        assert!(shown.is_empty(), "{} disagreements:\n{}", self.faults.len(), shown.join("\n"));
    }

    /// The same point on Detour's mesh, if it is on it.
    pub fn find(&mut self, point: Vec3) -> Option<DetourPoint> {
        // On the edge of a step, Detour prefers the tread at the height that it is asked about.
        let on_ours = self.nav.locate(point, self.filter).map_or(point, |at| point.with_y(at.position.y));
        [point, on_ours].into_iter().find_map(|asked| {
            let near = self.detour.nearest(asked, Vec3::new(self.same, self.climb, self.same))?;
            self.is_same(near.position, point).then_some(near)
        })
    }

    pub fn is_same(&self, a: Vec3, b: Vec3) -> bool {
        apart(a, b) <= self.same && (a.y - b.y).abs() <= self.climb
    }

    /// Whether Detour's raycast gets from one point to another, on that point's floor.
    ///
    /// Legs touch the corners of walls and run along them, where its exact test goes either way. So a
    /// ray that is stopped resumes a little farther on, provided that Detour has ground there.
    pub fn walks(&mut self, from: Vec3, to: Vec3) -> bool {
        let (length, heading) = (apart(from, to), (to - from).with_y(0.0).normalize_or_zero());
        let (mut along, mut height) = (0.0, from.y);
        while along < length {
            let Some(start) = self.find((from + heading * along).with_y(height)) else { return false };
            let Some((end, blocked)) = self.detour.raycast(start, to) else { return false };
            height = end.position.y;
            if !blocked {
                break;
            }
            along = along.max(heading.dot(end.position - from)) + RESUME;
        }
        self.find(to.with_y(height)).is_some_and(|end| self.is_same(end.position, to))
    }
}
