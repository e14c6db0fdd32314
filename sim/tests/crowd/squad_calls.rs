//! Orders to agents and groups at random, mixed with every other call.

use throng::{
    AgentId, AgentStatus, Crowd, CrowdError, Facing, Formation, GroupId, GroupSettings, GroupStatus, Order,
    Snapshot, Vec3,
};

use crate::calls::{call, playground};
use crate::trial::Random;

fn any_agent(crowd: &Crowd, random: &mut Random) -> AgentId {
    crowd.ids().get(random.below(crowd.len() + 1)).copied().unwrap_or(AgentId::from_bits(7))
}

fn any_order(crowd: &Crowd, random: &mut Random) -> Order {
    let ground = |seed: usize| {
        crowd.nav_mesh().random_point(seed as u64, &Default::default()).map_or(Vec3::ZERO, |at| at.position)
    };
    let points: Vec<_> = (0..1 + random.below(3)).map(|_| ground(random.below(50))).collect();
    let order = match random.below(10) {
        0 => Order::patrol(points),
        1 => Order::attack(any_agent(crowd, random), random.pick(&[0.1, 1.5, 9.0])),
        2 => Order::attack_in_sight(any_agent(crowd, random), 4.0),
        3 => Order::hold(),
        4 => Order::wait(random.between(0.0, 2.0)),
        _ => Order::move_along(points),
    };
    let facing = random.pick(&[Vec3::X, Vec3::Y, Vec3::new(-1.0, 0.0, 3.0)]);
    if random.chance(0.3) { order.with_facing(facing) } else { order }
}

fn any_settings(random: &mut Random) -> GroupSettings {
    let own = Formation::Offsets(
        (0..random.below(12)).map(|_| [random.between(-3.0, 3.0), random.between(-3.0, 3.0)]).collect(),
    );
    let formations = [
        Formation::Loose,
        Formation::Grid,
        Formation::Line,
        Formation::Column,
        Formation::Wedge,
        Formation::Keep,
        own,
    ];
    let mut settings = GroupSettings::default().with_formation(formations[random.below(7)].clone());
    (settings.spacing, settings.keep_pace) =
        (random.pick(&[None, None, Some(0.01), Some(3.0), Some(900.0)]), random.chance(0.7));
    settings
}

pub fn squad_call(crowd: &mut Crowd, random: &mut Random) -> Result<(), CrowdError> {
    let (agent, order) = (any_agent(crowd, random), any_order(crowd, random));
    let group = crowd
        .groups()
        .nth(random.below(crowd.groups().len()))
        .map_or(GroupId::from_bits(7), |group| group.id());
    match random.below(16) {
        0 | 1 => {
            let members: Vec<_> = (0..random.below(9)).map(|_| any_agent(crowd, random)).collect();
            let group = crowd.add_group(members, &any_settings(random))?;
            crowd.group_mut(group)?.give_order(&order)
        }
        2 => crowd.remove_group(group),
        3 | 4 => crowd.group_mut(group)?.give_order(&order),
        5 | 6 => crowd.group_mut(group)?.queue_order(&order),
        7 => crowd.group_mut(group)?.add_member(agent),
        8 => crowd.group_mut(group)?.remove_member(agent),
        9 => crowd.group_mut(group)?.set_settings(&any_settings(random)),
        10 => crowd.group_mut(group).map(|mut group| group.stop()),
        11 => crowd.agent_mut(agent)?.give_order(&order),
        12 => crowd.agent_mut(agent)?.queue_order(&order),
        13 => {
            let facings = [
                Facing::Travel,
                Facing::Target,
                Facing::Point(Vec3::ZERO),
                Facing::Agent(any_agent(crowd, random)),
            ];
            crowd.agent_mut(agent)?.set_facing(random.pick(&facings))
        }
        14 => crowd.agent_mut(agent).map(|mut agent| agent.set_tags(random.below(4) as u32)),
        _ => crowd.agent_mut(agent)?.change_settings(|settings| {
            (settings.vehicle, settings.turning_radius) = (random.chance(0.7), random.pick(&[0.0, 1.5]));
        }),
    }
}

/// What the game does before each step.
pub fn give_any_orders(crowd: &mut Crowd, random: &mut Random) {
    let count = if crowd.tick() == 0 { 150 } else { usize::from(random.chance(0.5)) };
    (0..count).for_each(|_| drop(call(crowd, random)));
    squad_call(crowd, random).ok();
}

#[test]
fn any_orders_can_be_saved_and_leave_nobody_waiting_for_one_that_has_ended() {
    let mut arrivals = 0;
    for seed in 0..40 {
        let (mut crowd, mut random) = (Crowd::new(playground()), Random(seed << 32));
        for tick in 0..300 {
            give_any_orders(&mut crowd, &mut random);
            crowd.step(random.pick(&[0.02, 0.05, 0.3])).unwrap();
            assert!(
                crowd.agents().all(|agent| agent.position().is_finite() && agent.heading().is_finite()),
                "seed {seed}"
            );
            assert!(
                tick % 7 != 0 || Snapshot::from_bytes(&crowd.snapshot().to_bytes()).is_ok(),
                "seed {seed}, tick {tick}"
            );
            arrivals += crowd.group_events().len();
        }
        let mut pending = crowd.ids().to_vec();
        for _ in 0..100 {
            crowd.step(0.1).unwrap();
            pending.retain(|&agent| {
                let agent = crowd.agent(agent).unwrap();
                let is_marching = |group| {
                    matches!(
                        crowd.group(group).unwrap().status(),
                        GroupStatus::Pending | GroupStatus::Moving | GroupStatus::Forming
                    )
                };
                let is_led = agent.follows_group() && agent.group().is_some_and(is_marching);
                agent.status() == AgentStatus::Pending && agent.is_on_mesh() && !is_led
            });
        }
        assert_eq!(pending, [], "seed {seed}");
    }
    assert!(arrivals > 100, "{arrivals}");
}
