//! Finds closed meshes that are inside out. Their tops face down, so the only ground is in them.

use std::collections::HashMap;

use glam::Vec3;

use super::gather::{Kind, Part};
use crate::math::{Sets, flat, mix, ring};
use crate::{Bounds, NavMeshBuildSettings, Pose};

/// Triangles that hang together by their corners.
#[derive(Clone)]
struct Shell {
    bounds: Bounds,
    /// Six times the signed volume, about the lowest corner of its part.
    volume: f64,
    /// A sum in which each edge cancels its reverse, so it is 0 if the shell is closed.
    open_edges: u64,
}

impl Shell {
    fn holds(&self, other: &Self) -> bool {
        self.bounds != other.bounds
            && self.bounds.contains(other.bounds.min)
            && self.bounds.contains(other.bounds.max)
    }
}

/// A warning, if there is such a mesh that an agent could have stood on.
pub(super) fn inside_out(parts: &[Part], settings: &NavMeshBuildSettings, pose: Pose) -> Option<String> {
    let all: Vec<Shell> = parts.iter().flat_map(shells).collect();
    let is_inside_out = |shell: &&Shell| {
        let size = shell.bounds.max - shell.bounds.min;
        // A sheet with two sides is closed too, and has no volume but for rounding.
        shell.open_edges == 0
            && shell.volume < -1e-3 * f64::from(flat(size).element_product())
            && flat(size).min_element() > 2.0 * settings.radius
    };
    // A room faces inwards on purpose. It is known by things that stand in it, or by a building round it.
    let is_room = |shell: &Shell| {
        let mut sound = all.iter().filter(|other| other.open_edges != 0 || other.volume >= 0.0);
        shell.bounds.max.y - shell.bounds.min.y >= settings.height
            && sound.any(|other| shell.holds(other) || other.holds(shell))
    };
    let mut suspects = all.iter().filter(is_inside_out).filter(|shell| !is_room(shell));
    let Bounds { min, max } = pose.frame().world_bounds(suspects.next()?.bounds);
    let others = if suspects.next().is_some() { ", among others," } else { "" };
    Some(format!(
        "the closed mesh from {min:.2} to {max:.2}{others} looks inside out, so its top is not walkable; unless it \
         is a room, turn its faces over or pass --flip (Level::flipped)"
    ))
}

fn shells(part: &Part) -> Vec<Shell> {
    if part.kind != Kind::Sheet {
        return vec![Shell { bounds: part.bounds, volume: 0.0, open_edges: 0 }];
    }
    // Files repeat a corner for each face that has it.
    let mut numbers = HashMap::with_capacity(part.vertices.len());
    let weld =
        |(index, vertex): (u32, &Vec3)| *numbers.entry(vertex.to_array().map(f32::to_bits)).or_insert(index);
    let welded: Vec<u32> = (0..).zip(&part.vertices).map(weld).collect();
    let triangles = || part.triangles.iter().map(|triangle| triangle.map(|corner| welded[corner as usize]));
    let mut sets = Sets::new(welded.len());
    triangles().for_each(|[a, b, c]| [b, c].into_iter().for_each(|other| sets.join(a, other)));
    let (labels, count) = sets.labels();
    let mut shells = vec![Shell { bounds: Bounds::EMPTY, volume: 0.0, open_edges: 0 }; count];
    let edge = |from: u32, to: u32| mix(u64::from(from) << 32 | u64::from(to));
    for triangle in triangles() {
        let shell = &mut shells[labels[triangle[0] as usize] as usize];
        let corners = triangle.map(|corner| part.vertices[corner as usize]);
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - part.bounds.min.as_dvec3());
        shell.bounds = shell.bounds.union(Bounds::of(corners));
        shell.volume += a.dot(b.cross(c));
        for (&from, &to) in ring(&triangle) {
            shell.open_edges = shell.open_edges.wrapping_add(edge(from, to)).wrapping_sub(edge(to, from));
        }
    }
    shells.retain(|shell| !shell.bounds.is_empty());
    shells
}
