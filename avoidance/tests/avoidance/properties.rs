//! What holds for any crowd. A failure shrinks to the few agents that show it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_avoidance::{Agent, AvoidanceLayers, Model, Space, Vec3};

use crate::neighbours::assert_equal_to_brute_force;
use crate::same_bits::assert_same_bits;

fn flat(reach: f32) -> impl Strategy<Value = Vec3> {
    (-reach..reach, -reach..reach).prop_map(|(x, z)| Vec3::new(x, 0.0, z))
}

prop_compose! {
    fn agent()(
        // Whole metres make ties and piles.
        (place, height, is_on_lattice) in (flat(7.0), 0f32..4.0, any::<bool>()),
        (velocity, wish) in (flat(1.0), flat(1.4)),
        radius in prop_oneof![100 => 0.2f32..0.6, 1 => Just(6.0)],
        (neighbours, range) in (0u32..=24, 0f32..8.0),
        (priority, immovable) in (49u8..=51, prop::bool::weighted(0.03)),
        (layers, mask) in (0u32..8, 0u32..8),
        is_orca in prop::bool::weighted(0.3),
    ) -> Agent {
        let position = place.with_y(height);
        let mut agent = Agent::at(if is_on_lattice { position.round() } else { position });
        (agent.velocity, agent.desired_velocity, agent.radius) = (velocity, wish, radius);
        (agent.neighbours, agent.neighbour_range) = (neighbours, range);
        (agent.priority, agent.immovable) = (priority, immovable);
        (agent.layers, agent.mask) = (AvoidanceLayers(7 - layers), AvoidanceLayers(7 - mask));
        agent.model = if is_orca { Model::Orca } else { Model::Crowd };
        agent
    }
}

fn space() -> impl Strategy<Value = Space> {
    prop_oneof![Just(Space::Flat), Just(Space::Volume)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100_000,
        max_shrink_time: 60_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn neighbours_are_the_nearest(agents in vec(agent(), 1..300), space in space()) {
        assert_equal_to_brute_force(&agents, space);
    }

    #[test]
    fn every_width_and_thread_count_gives_the_same_bits(agents in vec(agent(), 1..300), space in space()) {
        assert_same_bits(&agents, &[], space, 5);
    }
}
