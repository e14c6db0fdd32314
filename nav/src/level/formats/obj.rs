//! Wavefront OBJ: vertices and faces. Everything else is skipped.
//!
//! The `tobj` crate would not do: its errors name no line, it refuses a comment after a face, and it
//! fans concave faces, which lays ground outside them.

use glam::{DVec2, DVec3, Vec3};

use super::Fault;
use super::text::{number, quoted};
use crate::NavMeshBuildSource;
use crate::limits::{MAX_OUTLINE_CORNERS, MAX_TRIANGLES};

#[derive(Default)]
struct Contents {
    vertices: Vec<Vec3>,
    corners: Vec<u32>,
    /// Each face's line and number of corners. Faces may name vertices that come later.
    faces: Vec<(usize, usize)>,
}

pub(super) fn parse(text: &str) -> Result<NavMeshBuildSource, Fault> {
    let fault = |line: usize, cause: String| Fault::at(format_args!("line {line}"), cause);
    let mut contents = Contents::default();
    let mut continued = String::new();
    for (line, text) in (1..).zip(text.lines().chain([""])) {
        let text = text.split('#').next().unwrap_or_default().trim();
        // Only geometry is continued: a Windows path in another statement may end in a backslash.
        let is_geometry =
            || !continued.is_empty() || matches!(text.split_whitespace().next(), Some("v" | "f"));
        if let Some(start) = text.strip_suffix('\\').filter(|_| is_geometry()) {
            continued.extend([start, " "]);
        } else if continued.is_empty() {
            contents.statement(line, text).map_err(|cause| fault(line, cause))?;
        } else {
            let whole = std::mem::take(&mut continued) + text;
            contents.statement(line, &whole).map_err(|cause| fault(line, cause))?;
        }
    }
    if contents.faces.is_empty() {
        return Err(Fault::new("the file has no faces (lines that start with `f`)"));
    }
    let Contents { vertices, corners, faces } = contents;
    let mut triangles = Vec::new();
    let mut rest = corners.as_slice();
    for (line, count) in faces {
        let face;
        (face, rest) = rest.split_at(count);
        if let Some(index) = face.iter().find(|&&index| index as usize >= vertices.len()) {
            let (index, count) = (u64::from(*index) + 1, vertices.len());
            return Err(fault(line, format!("the face uses vertex {index}, but the file has only {count}")));
        }
        triangulate(face, &vertices, &mut triangles);
    }
    Ok(NavMeshBuildSource::mesh(vertices, triangles))
}

impl Contents {
    fn statement(&mut self, line: usize, text: &str) -> Result<(), String> {
        let mut words = text.split_whitespace();
        match words.next() {
            Some("v" | "V") => {
                let mut next = || number(words.next().ok_or("a vertex needs three coordinates")?);
                self.vertices.push(DVec3::new(next()?, next()?, next()?).as_vec3());
            }
            Some("f" | "F") => {
                let start = self.corners.len();
                for word in words {
                    self.corners.push(self.vertex_index(word)?);
                }
                let count = self.corners.len() - start;
                if !(3..=MAX_OUTLINE_CORNERS).contains(&count) {
                    return Err(format!(
                        "the face has {count} corners, but must have 3 to {MAX_OUTLINE_CORNERS}"
                    ));
                }
                self.faces.push((line, count));
            }
            _ => {}
        }
        if self.corners.len() - 2 * self.faces.len() > MAX_TRIANGLES
            || self.vertices.len() > 3 * MAX_TRIANGLES
        {
            return Err(format!("the level is over the limit of {MAX_TRIANGLES} triangles"));
        }
        Ok(())
    }

    fn vertex_index(&self, word: &str) -> Result<u32, String> {
        let index = word.split('/').next().unwrap_or_default().parse::<i64>();
        let index = index.map_err(|_| format!("expected a vertex number, found {}", quoted(word)))?;
        let count = self.vertices.len();
        match index {
            0 => Err("the face uses vertex 0, but OBJ counts from 1".into()),
            1.. => u32::try_from(index - 1).map_err(|_| format!("vertex {index} does not exist")),
            _ => u32::try_from(count as i64 + index)
                .map_err(|_| format!("the face uses vertex {index}, but only {count} come before it")),
        }
    }
}

/// Ear clipping in the face's own plane, so that a concave face covers only itself.
fn triangulate(face: &[u32], vertices: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    let mut left = face.to_vec();
    let position = |index: u32| vertices[index as usize].as_dvec3() - vertices[face[0] as usize].as_dvec3();
    let normal: DVec3 = crate::math::ring(face).map(|(&a, &b)| position(a).cross(position(b))).sum();
    if let Some(normal) = normal.try_normalize().filter(|_| face.len() > 3) {
        let across = normal.any_orthonormal_vector();
        let along = normal.cross(across);
        let mut points: Vec<DVec2> =
            face.iter().map(|&i| DVec2::new(position(i).dot(across), position(i).dot(along))).collect();
        let slack = points.iter().map(|point| point.length_squared()).fold(0.0, f64::max) * 1e-12;
        let turn = |a: DVec2, b: DVec2, c: DVec2| (b - a).perp_dot(c - a);
        let corner = |points: &[DVec2], i: usize| [i, i + 1, i + 2].map(|i| points[i % points.len()]);
        let convex = (0..points.len()).all(|i| {
            let [a, b, c] = corner(&points, i);
            turn(a, b, c) >= -slack
        });
        // A face that crosses itself runs out of ears, and what is left of it is fanned.
        let (mut at, mut misses) = (0, 0);
        let mut budget = 8 * face.len() + 4096;
        while !convex && points.len() > 3 && misses < points.len() && budget > 0 {
            let [a, b, c] = corner(&points, at);
            let inside = |&p: &DVec2| {
                ![a, b, c].contains(&p)
                    && [(a, b), (b, c), (c, a)].iter().all(|&(u, v)| turn(u, v, p) >= -slack)
            };
            let bends = turn(a, b, c) > slack;
            budget -= usize::from(bends);
            if bends && !points.iter().any(inside) {
                triangles.push([at, at + 1, at + 2].map(|i| left[i % left.len()]));
                let tip = (at + 1) % left.len();
                left.remove(tip);
                points.remove(tip);
                // Only the corners beside a clipped ear can have become ears.
                at = (tip + 2 * left.len() - 2) % left.len();
                misses = 0;
            } else {
                at = (at + 1) % left.len();
                misses += 1;
            }
        }
    }
    triangles.extend(left[1..].windows(2).map(|pair| [left[0], pair[0], pair[1]]));
}
