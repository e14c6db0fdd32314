//! A hundred cross a river by ferry, and go up a cliff by lift.

use throng::nav::{NavMeshSurface, Pose};
use throng::{AgentSettings, Crowd, Level, NavMesh, NavMeshData, NavMeshLink, SurfaceId, Vec3};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const DT: f32 = 1.0 / 30.0;

/// A deck that waits at each of two stops and goes between them.
struct Shuttle {
    deck: SurfaceId,
    stops: [Vec3; 2],
}

impl Shuttle {
    const WAIT: f32 = 15.0;
    const TRIP: f32 = 10.0;

    /// A square deck round its own origin, with gangways on both sides.
    fn add(mesh: &mut NavMesh, half: f32, stops: [Vec3; 2]) -> Outcome<Self> {
        let mut level = Level::new();
        level.add_box([-half, -0.5, -half], [half, 0.0, half]);
        let deck = NavMeshSurface::from(NavMeshData::bake(&level, &Default::default())?);
        let deck = mesh.add_surface(deck.with_platform(true).with_pose(Pose::at(stops[0])))?;
        for (stop, side) in [(stops[0], -1.0), (stops[1], 1.0)] {
            for z in [-half * 0.5, half * 0.5] {
                let (on_deck, ashore) =
                    (Vec3::new(side * (half - 1.0), 0.0, z), Vec3::new(side * (half + 1.0), 0.0, z));
                mesh.add_link(
                    NavMeshLink::new(stop + ashore, on_deck).with_to_platform(deck).with_max_length(2.02),
                )?;
            }
        }
        Ok(Self { deck, stops })
    }

    fn pose_at(&self, seconds: f32) -> Pose {
        let half = Self::WAIT + Self::TRIP;
        let gone = ((seconds % half - Self::WAIT) / Self::TRIP).max(0.0);
        Pose::at(
            self.stops[0].lerp(self.stops[1], if seconds % (half * 2.0) < half { gone } else { 1.0 - gone }),
        )
    }
}

fn main() -> Outcome<()> {
    let mut level = Level::new();
    level.add_box([-30.0, -1.0, -15.0], [0.0, 0.0, 15.0]); // the near bank
    level.add_box([40.0, -1.0, -15.0], [60.0, 0.0, 15.0]); // the far bank
    level.add_box([68.0, 9.0, -15.0], [100.0, 10.0, 15.0]); // the top of the cliff
    let mut mesh = NavMesh::bake(&level, &Default::default())?;
    let ferry = Shuttle::add(&mut mesh, 6.0, [Vec3::new(6.0, 0.0, 0.0), Vec3::new(34.0, 0.0, 0.0)])?;
    let lift = Shuttle::add(&mut mesh, 4.0, [Vec3::new(64.0, 0.0, 0.0), Vec3::new(64.0, 10.0, 0.0)])?;

    let mut crowd = Crowd::new(mesh);
    for index in 0..100 {
        let place = Vec3::new((index / 10) as f32, 0.0, (index % 10) as f32 - 4.5) * 2.0;
        let agent = crowd.spawn(place - Vec3::X * 25.0, &AgentSettings::default())?;
        crowd.agent_mut(agent)?.set_destination(place + Vec3::new(78.0, 10.0, 0.0))?;
    }

    let mut most_aboard = [0; 2];
    while !crowd.agents().all(|agent| agent.has_arrived()) {
        let seconds = crowd.tick() as f32 * DT;
        assert!(seconds < 600.0);
        for (shuttle, most) in [&ferry, &lift].into_iter().zip(&mut most_aboard) {
            crowd.nav_mesh_mut().set_surface_pose(shuttle.deck, shuttle.pose_at(seconds))?;
            *most = crowd.agents().filter(|agent| agent.surface() == Some(shuttle.deck)).count().max(*most);
        }
        crowd.step(DT)?;
    }
    let ([on_ferry, on_lift], seconds) = (most_aboard, crowd.tick() as f32 * DT);
    println!("100 are up after {seconds:.0} s, with up to {on_ferry} on the ferry and {on_lift} in the lift");
    Ok(())
}
