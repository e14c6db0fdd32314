//! Routes that lead over platforms, whose corners move with those.

use glam::Vec3;
use throng_nav::internal::{Carry, has_fixed_gangways, is_on_platform, platforms};
use throng_nav::{Corner, Location, NavMesh, SurfaceId};

use super::corner_list::CornerList;
use super::goal::{Goal, Request};
use super::route::Mode;
use super::router::Router;
use crate::agents::Traits;

fn is_platform(nav: &NavMesh, surface: SurfaceId) -> bool {
    nav.surface(surface).is_some_and(|surface| surface.is_platform)
}

/// Whether one who takes the link at `corner` then is on `platform`, given whether it is before.
fn is_aboard_after(nav: &NavMesh, corner: Corner, platform: SurfaceId, is_aboard: bool) -> bool {
    let link = corner.link.and_then(|link| nav.link(link));
    is_aboard
        != link.is_some_and(|link| {
            (link.from_platform == Some(platform)) != (link.to_platform == Some(platform))
        })
}

/// Says where each corner of a route goes, if asked in the order of walking. The first is on the platform if `is_aboard`.
fn carrier(
    mut is_aboard: bool,
    nav: &NavMesh,
    platform: SurfaceId,
    carry: &Carry,
) -> impl FnMut(Corner) -> Vec3 {
    move |mut corner| {
        if is_aboard {
            corner.position = carry.point(corner.position);
        }
        is_aboard = is_aboard_after(nav, corner, platform, is_aboard);
        corner.position
    }
}

/// Brings a route that was found on an `old` mesh, and the `ends` of its search, to where the platforms are now.
pub(super) fn catch_up(old: &NavMesh, nav: &NavMesh, ends: [&mut Location; 2], corners: &mut [Corner]) {
    let [from, to] = ends;
    for (platform, then) in platforms(old) {
        let Some(now) = nav.surface(platform).map(|surface| surface.pose).filter(|&now| now != then) else {
            continue;
        };
        let carry = Carry::new(then, now);
        let mut moved = carrier(old.surface_of(from.polygon) == Some(platform), old, platform, &carry);
        corners.iter_mut().for_each(|corner| corner.position = moved(*corner));
        for end in
            [&mut *from, &mut *to].into_iter().filter(|end| old.surface_of(end.polygon) == Some(platform))
        {
            end.position = carry.point(end.position);
        }
    }
}

impl Router<'_> {
    /// To be called when it has a new destination or other corners.
    pub(super) fn note_platforms(&mut self) {
        let nav = self.query.nav;
        let mut links = self.corners.with_links().iter().filter_map(|corner| nav.link(corner.link?));
        // One who is on a link may be on its way to a platform, whatever its new route.
        self.goal.has_platform = links.any(|link| link.has_platform())
            || is_platform(nav, self.goal.surface)
            || is_on_platform(nav, self.body.polygon())
            || self.body.is(Traits::ON_LINK) && self.goal.has_platform;
    }

    /// Puts its destination at `goal`, which is on the mesh.
    pub(super) fn place_goal(&mut self, goal: Location) {
        let nav = self.query.nav;
        (self.goal.location, self.goal.surface) =
            (goal, nav.surface_of(goal.polygon).unwrap_or(SurfaceId::from_bits(0)));
        self.history.update(|history| history.anchor = None);
        self.goal.has_platform |= is_on_platform(nav, goal.polygon);
    }

    /// The ground at its destination. One on a platform stays on that, and a passing platform takes no other along.
    pub(super) fn ground_at_goal(&self) -> Option<Location> {
        let (query, nav, point, own) =
            (self.query, self.query.nav, self.goal.location.position, self.goal.surface);
        let suits =
            |surface: SurfaceId| surface == own || !is_platform(nav, surface) && !is_platform(nav, own);
        let nearest = query.locate(self.body, point).ok()?;
        if nav.surface_of(nearest.polygon).is_none_or(suits) {
            return Some(nearest);
        }
        let mut surfaces = nav.surfaces().map(|(id, _)| id).filter(|&id| suits(id));
        surfaces
            .find_map(|id| nav.sample_on(id, point, self.body.radius(), query.filter()))
            .map(|hit| hit.location())
    }

    /// Moves what lies on `platform`, after the agent itself has been moved. `is_aboard` is about its next corner.
    pub fn carry(&mut self, platform: SurfaceId, carry: &Carry, is_aboard: bool, remaining_before: f32) {
        let nav = self.query.nav;
        if self.route.mode != Mode::Idle && self.goal.surface == platform {
            self.goal.location.position = carry.point(self.goal.location.position);
            self.history.update(|history| history.anchor = history.anchor.map(|anchor| carry.point(anchor)));
            if let Some(point) = self.request.point() {
                *self.request = Request::of(carry.point(point));
            }
        }
        if self.route.is_walking() {
            let (normal, look_again) = (self.route.corner_normal, self.route.look_again);
            self.corners.move_all(carrier(is_aboard, nav, platform, carry));
            self.measure_route();
            (self.route.corner_normal, self.route.look_again) =
                (if is_aboard { carry.vector(normal) } else { normal }, look_again);
            // The ride is no progress of its own.
            self.route.best_remaining += self.remaining() - remaining_before;
        } else if is_aboard && !self.body.is(Traits::ON_LINK) {
            self.route.corner = carry.point(self.route.corner);
        }
    }
}

/// Whether a route to `goal` can have a link whose far end is away. That is known without a look at its corners.
#[inline(always)]
pub(crate) fn may_wait_for_platform(goal: &Goal, nav: &NavMesh) -> bool {
    goal.has_platform | has_fixed_gangways(nav)
}

/// Whether the next of `corners` is such a link.
#[inline]
pub(crate) fn waits_for_platform(goal: &Goal, corners: &CornerList, nav: &NavMesh) -> bool {
    let next = || corners.with_links().last()?.link;
    may_wait_for_platform(goal, nav) && next().is_some_and(|link| !nav.is_link_docked(link))
}
