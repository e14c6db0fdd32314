//! Reachability, partial ends, and the legs and cost of each path.

use super::judge::{Judge, apart};
use crate::support::*;

/// Plain Detour rounds a portal on a rim to a 255th of its side, which is at most a tile long.
const ROUNDING: f64 = 256.0 / 6.0 / 255.0;

/// What a path costs. Metres on the ground are as seen from above, as our search counts them.
fn cost(nav: &NavMesh, path: &NavMeshPath, filter: &NavMeshQueryFilter) -> Result<f32, String> {
    let mut at = nav.locate(path.corners()[0].position, filter).unwrap();
    let mut total = 0.0;
    for leg in path.corners().windows(2) {
        if let Some(link) = leg[0].link.and_then(|id| nav.link(id)) {
            let rate = link.cost.or(filter.area_cost(link.area)).or(nav.area_cost(link.area)).unwrap();
            total += f64::from(leg[0].position.distance(leg[1].position) * rate);
            at = nav.locate(leg[1].position, filter).unwrap();
        } else {
            let sight = nav.sight(at, leg[1].position, filter);
            let sight =
                sight.ok_or_else(|| format!("no sight from {} to {}", at.position, leg[1].position))?;
            (total, at) = (total + f64::from(sight.cost), sight.end);
        }
    }
    Ok(total as f32)
}

fn end(path: &NavMeshPath) -> Vec3 {
    path.corners().last().unwrap().position
}

impl Judge<'_> {
    /// Compares the paths between seeded points. Ours may cost `share` more than Detour's.
    pub fn paths(&mut self, count: usize, share: f32) {
        let (nav, filter) = (self.nav, self.filter);
        let (mut partial, mut limited, mut shares) = (0, 0, Vec::new());
        for (from, to) in self.points(1, count).into_iter().zip(self.points(2, count)) {
            let query = format!("from {} to {}", from.position, to.position);
            let [ours, theirs] = [Planner::Throng, Planner::Detour]
                .map(|planner| nav.find_path_with(planner, from.position, to.position, filter).unwrap());
            self.legs(&ours, &format!("our path {query}"));
            self.legs(&theirs, &format!("Detour's path {query}"));
            if nav.links().next().is_none() {
                self.same_as_plain_detour(&theirs, to, &query);
            }
            let reachable = ours.status() == PathStatus::Complete;
            self.expect(nav.is_reachable(from, to, filter) == reachable, || {
                format!("{query}: is_reachable differs")
            });
            if theirs.limit() == Some(PlannerLimit::NodePool) {
                limited += 1;
            } else if ours.status() != theirs.status() {
                self.expect(false, || format!("{query}: {:?}, Detour {:?}", ours.status(), theirs.status()));
            } else if reachable {
                let costs = match [&ours, &theirs].map(|path| cost(nav, path, filter)) {
                    [Ok(ours), Ok(theirs)] => [ours, theirs],
                    [Err(fault), _] | [_, Err(fault)] => {
                        self.expect(false, || format!("{query}: {fault}"));
                        continue;
                    }
                };
                self.expect(costs[0] <= costs[1] * (1.0 + share) + self.same, || {
                    format!("{query}: costs {costs:?}")
                });
                shares.extend((costs[1] > 0.1).then(|| costs[0] / costs[1]));
            } else {
                partial += 1;
                self.partial_end(to.position, [end(&ours), end(&theirs)], &query);
            }
        }
        let (mean, worst) =
            (shares.iter().sum::<f32>() / shares.len() as f32, shares.iter().copied().fold(0.0, f32::max));
        println!(
            "paths: {count}, {partial} partial, {limited} out of nodes; ours / Detour's: mean {mean:.3}, worst {worst:.3}"
        );
        self.expect(shares.len() * 10 >= count, || "too few paths were compared".into());
    }

    fn legs(&mut self, path: &NavMeshPath, name: &str) {
        for leg in path.corners().windows(2) {
            let (a, b) = (leg[0].position, leg[1].position);
            let passes = match leg[0].link.map(|id| self.nav.link(id).unwrap()) {
                None => self.walks(a, b),
                Some(link) => {
                    let joins = |a: Vec3, b: Vec3| {
                        apart(a, link.from).max(apart(b, link.to)) <= link.width / 2.0 + 1.0
                    };
                    let allowed = link.enabled && self.filter.area_mask() >> link.area & 1 == 1;
                    allowed && (joins(a, b) || link.two_way && joins(b, a))
                }
            };
            self.expect(passes, || format!("{name}: no way from {a} to {b}"));
        }
    }

    /// The planner gives the path that a game gets from the exported tiles.
    fn same_as_plain_detour(&mut self, path: &NavMeshPath, to: Location, query: &str) {
        // Both search from the same bits. Open ground has many corridors of one cost, and the last bit of
        // a height, in which the two meshes differ, picks among them.
        let ends = [path.corners()[0].position, to.position].map(|position| {
            let mut end = self.find(position)?;
            end.position = position;
            Some(end)
        });
        let [Some(start), Some(goal)] = ends else {
            return self.expect(false, || format!("{query}: an end is not on Detour's mesh"));
        };
        let plain = self.detour.path_between(start, goal);
        let length =
            |corners: &[Vec3]| corners.windows(2).map(|leg| f64::from(apart(leg[0], leg[1]))).sum::<f64>();
        let corners: Vec<Vec3> = path.corners().iter().map(|corner| corner.position).collect();
        let lengths = [length(&corners), length(&plain.corners)];
        self.expect(plain.status == path.status() && (lengths[0] - lengths[1]).abs() <= ROUNDING, || {
            format!(
                "{query}: the planner gives {:?}, plain Detour {:?}; {lengths:?} m",
                path.status(),
                plain.status
            )
        });
    }

    /// Ours is the nearest point that can be reached: Detour has walked its legs, and finds none nearer.
    fn partial_end(&mut self, to: Vec3, [ours, theirs]: [Vec3; 2], query: &str) {
        self.expect(ours.distance(to) <= theirs.distance(to) + self.same, || {
            format!("{query}: ours ends at {ours}, and Detour's nearer, at {theirs}")
        });
    }
}
