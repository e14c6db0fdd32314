//! ORCA from the paper's definitions, in `f64`, by trigonometry and by trying every vertex.

use throng_avoidance::Agent;

pub type Point = (f64, f64);

/// Allows `v` where `normal . v >= offset`.
#[derive(Clone, Copy)]
pub struct HalfPlane {
    normal: Point,
    offset: f64,
}

fn dot(a: Point, b: Point) -> f64 {
    a.0 * b.0 + a.1 * b.1
}

fn along(from: Point, direction: Point, length: f64) -> Point {
    (from.0 + direction.0 * length, from.1 + direction.1 * length)
}

fn unit(angle: f64) -> Point {
    (angle.cos(), angle.sin())
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

pub fn flat(vector: throng_avoidance::Vec3) -> Point {
    (vector.x.into(), vector.z.into())
}

pub fn half_plane(agent: &Agent, other: &Agent, dt: f64) -> HalfPlane {
    let offset = along(flat(other.position), flat(agent.position), -1.0);
    let relative = along(flat(agent.velocity), flat(other.velocity), -1.0);
    let (contact, apart) = (f64::from(agent.radius + other.radius), offset.0.hypot(offset.1));
    let time = if apart > contact { f64::from(agent.time_horizon) } else { dt };
    let centre = (offset.0 / time, offset.1 / time);
    let radial = unit((relative.1 - centre.1).atan2(relative.0 - centre.0));

    // Points on the obstacle's edge, each with its outward normal.
    let mut edge = Vec::new();
    if apart <= contact || -dot(radial, offset) >= contact {
        edge.push((along(centre, radial, contact / time), radial));
    }
    if apart > contact {
        let (bearing, half_angle) = (offset.1.atan2(offset.0), (contact / apart).asin());
        for side in [-1.0, 1.0] {
            let angle = bearing + side * half_angle;
            let length = dot(relative, unit(angle)).max(apart * half_angle.cos() / time);
            edge.push((
                along((0.0, 0.0), unit(angle), length),
                unit(angle + side * std::f64::consts::FRAC_PI_2),
            ));
        }
    }
    let (point, normal) =
        edge.into_iter().min_by(|a, b| distance(a.0, relative).total_cmp(&distance(b.0, relative))).unwrap();
    HalfPlane { normal, offset: dot(normal, along(flat(agent.velocity), along(point, relative, -1.0), 0.5)) }
}

pub fn worst_violation(planes: &[HalfPlane], velocity: Point) -> f64 {
    planes.iter().map(|plane| plane.offset - dot(plane.normal, velocity)).fold(0.0, f64::max)
}

/// The velocity nearest to `wish` that breaks no plane by more than `slack`.
pub fn nearest(planes: &[HalfPlane], wish: Point, max_speed: f64, slack: f64) -> Option<Point> {
    let mut candidates = vec![wish, along((0.0, 0.0), unit(wish.1.atan2(wish.0)), max_speed)];
    for (index, a) in planes.iter().enumerate() {
        let (n, c) = (a.normal, a.offset - slack);
        candidates.push(along(wish, n, c - dot(n, wish)));
        let (bearing, spread) = (n.1.atan2(n.0), (c / max_speed).acos());
        candidates.extend(
            [bearing - spread, bearing + spread].map(|angle| along((0.0, 0.0), unit(angle), max_speed)),
        );
        for b in &planes[..index] {
            let (m, d) = (b.normal, b.offset - slack);
            let determinant = n.0 * m.1 - n.1 * m.0;
            candidates.push(((c * m.1 - d * n.1) / determinant, (n.0 * d - m.0 * c) / determinant));
        }
    }
    candidates.retain(|&v| v.0.hypot(v.1) <= max_speed + 1e-9 && worst_violation(planes, v) <= slack + 1e-9);
    candidates.into_iter().min_by(|&a, &b| distance(a, wish).total_cmp(&distance(b, wish)))
}

/// The least slack that leaves a velocity, and that velocity.
pub fn least_slack(planes: &[HalfPlane], wish: Point, max_speed: f64) -> (f64, Point) {
    let (mut low, mut high) = (0.0, 100.0);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        if nearest(planes, wish, max_speed, middle).is_some() { high = middle } else { low = middle }
    }
    (high, nearest(planes, wish, max_speed, high).unwrap())
}
