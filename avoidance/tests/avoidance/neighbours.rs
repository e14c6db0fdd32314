use throng_avoidance::{Agent, Model, Simd, Space, Vec3};

use crate::{DT, Random, advance, solver, vary, walkers};

fn brute_force(agents: &[Agent], index: usize, space: Space) -> Vec<usize> {
    let agent = &agents[index];
    let range = agent.neighbour_range.max(if agent.model == Model::Orca {
        0.0
    } else {
        (4.0 * agent.radius).max(3.0 * agent.radius + agent.max_speed * 0.2)
    });
    let mut near = Vec::new();
    for (other_index, other) in agents.iter().enumerate() {
        let offset = other.position - agent.position;
        let mut squared = offset.x * offset.x + offset.z * offset.z;
        if space == Space::Volume {
            squared += offset.y * offset.y;
        } else if other.position.y >= agent.position.y + agent.height
            || agent.position.y >= other.position.y + other.height
        {
            continue;
        }
        let contact = agent.radius + other.radius;
        let reach = (contact * 1.4).max(contact + (agent.max_speed + other.max_speed) * 0.1);
        let could_touch = agent.model != Model::Orca && squared < reach * reach;
        if other.radius > 2.0 * agent.radius {
            squared = (squared.sqrt() - (other.radius - 2.0 * agent.radius)).max(0.0).powi(2);
        } else if other.radius < 0.5 * agent.radius && agent.model != Model::Orca {
            squared = (squared.sqrt() + (0.5 * agent.radius - other.radius) * 3.0).powi(2);
        }
        let matters = agent.mask.intersects(other.layers)
            && (other.immovable || other.priority <= agent.priority || could_touch);
        if other_index != index && matters && !agent.immovable && squared < range.powi(2) {
            near.push((squared.to_bits(), other_index));
        }
    }
    near.sort_unstable();
    near.into_iter().take(agent.neighbours as usize).map(|(_, other)| other).collect()
}

/// Checks several steps, so that what the solver remembers is tested too.
pub fn assert_equal_to_brute_force(start: &[Agent], space: Space) {
    let mut solvers: Vec<_> = Simd::available().into_iter().map(|simd| solver(space, simd)).collect();
    let (mut agents, mut random) = (start.to_vec(), Random::new(9));
    for step in 0..6 {
        let expected: Vec<_> = (0..agents.len()).map(|index| brute_force(&agents, index, space)).collect();
        let before = agents.clone();
        for solver in &mut solvers {
            agents.copy_from_slice(&before);
            solver.step(&mut agents, &[], DT).unwrap();
            for (index, expected) in expected.iter().enumerate() {
                let found: Vec<_> = solver.neighbours(index).collect();
                assert_eq!(&found, expected, "{solver:?}, step {step}, agent {index}");
            }
        }
        advance(&mut agents);
        match step {
            1 => agents[0].position = random.flat(30.0),
            2 => agents.extend(walkers(3, 10.0, &mut random)),
            3 => drop(agents.swap_remove(0)),
            _ => {}
        }
    }
}

#[test]
fn in_even_crowds_of_any_size() {
    for (count, reach) in [(1, 1.0), (2, 1.0), (15, 3.0), (17, 3.0), (257, 50.0), (1500, 25.0), (4200, 60.0)]
    {
        assert_equal_to_brute_force(&walkers(count, reach, &mut Random::new(count as u64)), Space::Flat);
    }
}

#[test]
fn with_layers_floors_priorities_and_giants() {
    for (most_neighbours, space) in
        [(10, Space::Flat), (24, Space::Flat), (64, Space::Flat), (10, Space::Volume), (30, Space::Volume)]
    {
        let mut random = Random::new(most_neighbours.into());
        let mut agents = walkers(900, 14.0, &mut random);
        vary(&mut agents, most_neighbours, &mut random);
        assert_equal_to_brute_force(&agents, space);
    }
}

#[test]
fn on_a_lattice_full_of_ties() {
    let agents: Vec<_> =
        (0..900).map(|index| Agent::at([(index % 30) as f32, 0.0, (index / 30) as f32])).collect();
    assert_equal_to_brute_force(&agents, Space::Flat);
}

#[test]
fn on_lattices_whose_distances_differ_only_by_rounding() {
    for (neighbours, space, is_varied) in [
        (10, Space::Flat, false),
        (7, Space::Flat, true),
        (22, Space::Flat, false),
        (10, Space::Volume, false),
    ] {
        let mut agents: Vec<_> = (0..600).map(|_| Agent::at(Vec3::ZERO)).collect();
        if is_varied {
            vary(&mut agents, neighbours, &mut Random::new(4));
        }
        for (index, agent) in agents.iter_mut().enumerate() {
            // The order of the handles is not that of the places.
            let place = index * 7 % 600;
            agent.position = Vec3::new((place % 24) as f32, 0.0, (place / 24) as f32) * 1.1 + Vec3::X * 17.0;
            agent.neighbours = if is_varied { agent.neighbours } else { neighbours };
        }
        assert_equal_to_brute_force(&agents, space);
    }
}

#[test]
fn in_a_pile_and_in_groups_far_apart() {
    let mut agents = walkers(1200, 8.0, &mut Random::new(3));
    for (index, agent) in agents.iter_mut().enumerate() {
        agent.position = [Vec3::ZERO, agent.position, agent.position + Vec3::X * 10_000.0][index % 3];
    }
    assert_equal_to_brute_force(&agents, Space::Flat);
}
