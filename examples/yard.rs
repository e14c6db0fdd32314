//! Eight agents wander round a yard. Prints its mesh and their tracks as SVG: redirect that to a file.

use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshBuildSettings, Vec3};

/// The fence, then a shed and a well.
const YARD: &str = "POLYGON ((-9 -6, 9 -6, 9 2, 4 2, 4 6, -9 6, -9 -6),
    (-6 -2.5, -6 2, -3 2, -3 -2.5, -6 -2.5), (2 -2, 3 -1, 4 -2, 3 -3, 2 -2))";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mesh = NavMesh::bake(&Level::from_wkt(YARD)?, &NavMeshBuildSettings::default().with_radius(0.3))?;
    let settings = AgentSettings::default().with_radius(0.3).with_speed(1.4);
    let (mut crowd, mut seed) = (Crowd::new(mesh.clone()), 0);
    let mut somewhere = || {
        seed += 1;
        mesh.random_point(seed, &settings.filter).map(|location| location.position).ok_or("no ground")
    };

    let mut tracks = Vec::new();
    for _ in 0..8 {
        tracks.push((crowd.spawn(somewhere()?, &settings)?, Vec::new(), 0));
    }
    for _ in 0..40 * 30 {
        for (id, track, errands) in &mut tracks {
            let mut agent = crowd.agent_mut(*id)?;
            track.push(agent.view().position());
            if !agent.view().has_path() && !agent.view().is_pending() {
                *errands += u32::from(agent.view().has_arrived());
                agent.set_destination(somewhere()?)?;
            }
        }
        crowd.step(1.0 / 30.0)?;
    }
    assert!(tracks.iter().all(|&(_, _, errands)| errands >= 2));

    let plan =
        |points: &[Vec3]| points.iter().map(|at| format!("{:.2},{:.2} ", at.x, at.z)).collect::<String>();
    println!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-10 -7 20 14" stroke-width="0.04">"#);
    for triangle in mesh.triangles() {
        println!(r#"<polygon points="{}" fill="lightblue" stroke="white"/>"#, plan(&triangle.vertices));
    }
    for (_, track, _) in &tracks {
        println!(r#"<polyline points="{}" fill="none" stroke="crimson"/>"#, plan(track));
    }
    println!("</svg>");
    Ok(())
}
