//! Targets about a crowd that goes from link to link.

use anyhow::Result;
use throng::Vec3;

use super::Bound::AtMost;
use super::{Conditions, TargetRow};
use crate::benchmark::speed;
use crate::scene::{Bounds, Group, Link, Point, Scene, Surface};
use crate::setup::Setup;

/// In metres: a roof's side, and from one roof to the next.
const SIDE: f32 = 20.0;
const PITCH: f32 = 22.0;
const AGENTS_PER_ROOF: usize = 25;

/// A square of roofs, with three links over each gap. Everybody wanders within two roofs of home.
fn rooftops(agents: usize) -> Result<Setup> {
    let across = (agents / AGENTS_PER_ROOF).isqrt().max(2);
    let (mut scene, mut boxes) = (Scene { name: "rooftops".to_owned(), ..Scene::default() }, Vec::new());
    for (x, z) in (0..across * across).map(|roof| (roof % across, roof / across)) {
        let corner = Vec3::new(x as f32, 0.0, z as f32) * PITCH;
        let around = |margin: f32, top: f32| {
            Bounds::new(
                corner - Vec3::new(margin, 1.0, margin),
                corner + Vec3::new(SIDE + margin, top, SIDE + margin),
            )
        };
        boxes.push(around(0.0, 0.0));
        scene.groups.push(Group {
            within: Some(around(0.0, 1.0)),
            to_within: Some(around(PITCH * 2.0, 1.0)),
            ..Group::wanderers(AGENTS_PER_ROOF)
        });
        for (place, out, along) in [(x, Vec3::X, Vec3::Z), (z, Vec3::Z, Vec3::X)] {
            let link = |offset: f32| {
                let [from, to] =
                    [SIDE - 0.8, PITCH + 0.8].map(|end| Point(corner + along * offset + out * end));
                Link {
                    from,
                    to,
                    two_way: Some(true),
                    width: None,
                    capacity: None,
                    duration: None,
                    area: None,
                    cost: None,
                }
            };
            if place + 1 < across {
                scene.links.extend([4.0, 10.0, 16.0].map(link));
            }
        }
    }
    Setup::new(Scene { level: Some(Surface { boxes, ..Surface::default() }), ..scene })
}

pub fn growth(conditions: &Conditions) -> Result<Vec<TargetRow>> {
    let (small, large) = (rooftops(10_000 / conditions.shrink)?, rooftops(100_000 / conditions.shrink)?);
    let mut crowds = [conditions.warm(&small)?, conditions.warm(&large)?];
    let mut costs = [0.0; 2];
    for _ in 0..speed::TURNS {
        for (crowd, cost) in crowds.iter_mut().zip(&mut costs) {
            *cost += speed::time_turn(crowd, speed::TURN_TICKS)?.whole() / speed::TURNS as f64;
        }
    }
    let hash = format!("{:016x}", crowds[1].crowd.state_hash());
    let row = |what, measured, most| TargetRow::new(what, &large, measured, AtMost(most), Some(&hash));
    Ok(vec![
        row("cost per agent among links against a tenth as many", costs[1] / costs[0], 1.3),
        row("nanoseconds per agent among links", costs[1], 267.0),
    ])
}
