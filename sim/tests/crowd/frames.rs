//! What a renderer reads.

use std::f32::consts::PI;

use throng::{AgentSettings, AgentStatus, Crowd, RenderFrame, Vec3};

use crate::trial::{Random, at};

fn read(crowd: &Crowd, blend: f32) -> RenderFrame {
    let mut frame = RenderFrame::with_transforms();
    crowd.read_frame(blend, &mut frame).unwrap();
    frame
}

#[test]
fn a_frame_lies_between_the_last_two_steps_in_an_order_that_stays_put() {
    let (mut crowd, mut random) = (Crowd::without_mesh(), Random(4));
    let agents = crowd.spawn_many((0..600).map(|_| random.point(60.0)), &AgentSettings::default()).unwrap();
    crowd.set_destinations(agents.iter().map(|&agent| (agent, random.point(60.0)))).unwrap();
    crowd.remove(agents[7]).unwrap();
    for _ in 0..20 {
        let before = read(&crowd, 1.0);
        crowd.step(0.05).unwrap();
        let [start, middle, end] = [0.0, 0.5, 1.0].map(|blend| read(&crowd, blend));
        for agent in crowd.agents() {
            let index = agent.id().index();
            assert_eq!(
                (end.ids[index], end.positions[index], end.headings[index]),
                (Some(agent.id()), agent.position(), agent.heading())
            );
            assert_eq!((end.speeds[index], end.statuses[index]), (agent.speed(), agent.status()));
            assert!(start.positions[index].distance(before.positions[index]) < 1e-4);
            assert!(
                middle.positions[index].distance(before.positions[index].midpoint(agent.position())) < 1e-4
            );
            let column = |column: usize| Vec3::from([0, 4, 8].map(|row| end.transforms[index][row + column]));
            assert_eq!((column(1), column(2), column(3)), (Vec3::Y, agent.forward(), agent.position()));
            assert!(column(0).cross(column(1)).distance(column(2)) < 1e-5);
        }
        assert_eq!((end.ids[7], end.statuses[7], end.transforms[7]), (None, AgentStatus::Idle, [0.0; 12]));
    }
    assert!(crowd.ids().iter().zip(&agents).any(|(now, then)| now != then));
    assert!(crowd.read_frame(1.5, &mut RenderFrame::default()).is_err());
}

#[test]
fn a_heading_goes_the_short_way_and_a_jump_is_not_seen_on_the_way() {
    let mut crowd = Crowd::without_mesh();
    let agent = crowd.spawn(at(0.0, 0.0), &AgentSettings::default()).unwrap();
    let saved = crowd.snapshot();
    for heading in [PI - 0.1, 0.3 - PI] {
        read(&crowd, 1.0);
        crowd.agent_mut(agent).unwrap().set_heading(heading).unwrap();
        crowd.step(0.05).unwrap();
    }
    assert!((read(&crowd, 0.5).headings[0] - (0.1 - PI)).abs() < 1e-5);

    crowd.agent_mut(agent).unwrap().warp(at(50.0, 0.0)).unwrap();
    let newcomer = crowd.spawn(at(-9.0, 0.0), &AgentSettings::default()).unwrap();
    for _ in 0..3 {
        let frame = read(&crowd, 0.3);
        assert_eq!((frame.positions[0], frame.positions[newcomer.index()]), (at(50.0, 0.0), at(-9.0, 0.0)));
        crowd.step(0.05).unwrap();
    }
    crowd.restore(&saved).unwrap();
    assert_eq!(read(&crowd, 0.3).positions, [Vec3::ZERO]);
}
