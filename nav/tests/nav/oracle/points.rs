//! Nearest points, raycasts and slides.

use super::judge::{Judge, apart};
use crate::support::*;

fn heading(random: &mut Seeded) -> Vec3 {
    Quat::from_rotation_y(random.between(0.0, std::f32::consts::TAU)) * Vec3::X
}

impl Judge<'_> {
    pub fn points_rays_and_slides(&mut self, count: usize) {
        self.nearest_points(count);
        self.raycasts(count);
        self.slides(count);
    }

    /// Detour takes the point straight below where ours is nearest in space, so it gives a bound.
    /// Ours must be on its mesh too, and on level ground that leaves only the same distance.
    fn nearest_points(&mut self, count: usize) {
        let (mut random, mut equal) = (Seeded::new(3), 0);
        for near in self.points(3, count) {
            let point = near.position
                + heading(&mut random) * random.between(0.0, 3.0)
                + Vec3::Y * random.between(-0.5, 0.5);
            let ours = self.nav.sample(point, 4.0, self.filter).unwrap();
            let theirs = self.detour.nearest(point, Vec3::splat(4.0)).unwrap().position;
            let is_nearest = ours.distance <= theirs.distance(point) + self.same;
            let found = self.find(ours.position);
            self.expect(is_nearest && found.is_some(), || {
                format!(
                    "nearest to {point}: {}, Detour {theirs}; ours on its mesh is {found:?}",
                    ours.position
                )
            });
            equal += usize::from(ours.position.distance(theirs) <= self.same);
        }
        println!("nearest points: {count}, {equal} the same point");
    }

    fn raycasts(&mut self, count: usize) {
        let (mut random, mut blocked, mut grazing) = (Seeded::new(4), 0, 0);
        for from in self.points(4, count) {
            let from = from.position;
            let to = from + heading(&mut random) * random.between(0.0, 5.0).powi(2);
            let ours = self.nav.raycast(from, to, self.filter).unwrap();
            let theirs = self.find(from).and_then(|start| self.detour.raycast(start, to));
            let Some((theirs, stopped)) = theirs.map(|(end, stopped)| (end.position, stopped)) else {
                self.expect(false, || format!("Detour has no ray from {from}"));
                continue;
            };
            blocked += usize::from(ours.blocked);
            if !(self.is_same(ours.position, theirs) && ours.blocked == stopped) {
                // Our ray has a width, so it goes on past a wall that it only touches.
                let mut touches_wall = false;
                let stop = self.nav.locate(theirs, self.filter).unwrap();
                self.nav.walls_near(stop, 2.0 * self.same, self.filter, |_, _| touches_wall = true);
                let goes_on = apart(from, ours.position) >= apart(from, theirs) - self.same;
                let grazes = stopped && touches_wall && goes_on && self.walks(theirs, ours.position);
                self.expect(grazes, || {
                    format!("ray from {from} to {to}: {}, Detour {theirs}", ours.position)
                });
                grazing += 1;
            }
        }
        println!(
            "raycasts: {count}, {blocked} blocked, {grazing} stopped for Detour by a wall that they touch"
        );
        self.expect(blocked * 10 >= count && grazing * 100 <= count, || {
            format!("{blocked} rays hit, {grazing} graze")
        });
    }

    /// Detour moves to the point nearest the target, even round a corner, where we follow walls.
    /// With no wall in reach, or only the middle of one, those are the same.
    fn slides(&mut self, count: usize) {
        let (mut random, mut slid, mut equal) = (Seeded::new(5), 0, 0);
        for near in self.points(5, count) {
            let wall = self
                .nav
                .raycast(near.position, near.position + heading(&mut random) * 5.0, self.filter)
                .unwrap();
            let back =
                (near.position - wall.position).with_y(0.0).clamp_length_max(random.between(0.02, 0.2));
            let from = self.nav.slide(wall.location(), back, self.filter).unwrap();
            let delta = heading(&mut random) * random.between(0.05, 0.5);
            let (ours, to) =
                (self.nav.slide(from, delta, self.filter).unwrap().position, from.position + delta);
            let theirs = self
                .find(from.position)
                .and_then(|start| self.detour.slide(start, to.with_y(start.position.y)));
            let Some(theirs) = theirs.map(|end| end.position) else {
                self.expect(false, || format!("Detour has no slide from {}", from.position));
                continue;
            };
            let (reach, mut walls, mut wall_ends) = (delta.length() + self.same, 0, false);
            self.nav.walls_near(from, reach, self.filter, |a, b| {
                walls += 1;
                wall_ends |= apart(a, from.position).min(apart(b, from.position)) <= reach;
            });
            let agree = self.is_same(ours, theirs);
            let at_corner = (walls > 1 || wall_ends)
                && apart(ours, to) >= apart(theirs, to) - self.same
                && self.find(ours).is_some();
            self.expect(agree || at_corner, || {
                format!("slide from {} by {delta} near {walls} walls: {ours}, Detour {theirs}", from.position)
            });
            slid += usize::from(apart(ours, to) > self.same);
            equal += usize::from(agree);
        }
        println!("slides: {count}, {slid} met a wall, {equal} ended at the same point");
        self.expect(slid * 20 >= count, || format!("only {slid} slides met a wall"));
    }
}
