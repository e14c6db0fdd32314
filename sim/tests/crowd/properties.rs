//! What holds after any sequence of calls.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use throng::{
    AgentId, AgentStatus, Body, Crowd, CrowdSettings, EventKind, Movement, NavMesh, NavMeshAgent, Snapshot,
};

use crate::calls::{call, move_host_bodies, playground};
use crate::trial::Random;

fn check_body(crowd: &Crowd, agent: NavMeshAgent<'_>) {
    let settings = agent.settings();
    let vectors = [agent.position(), agent.velocity(), agent.desired_velocity(), agent.forward()];
    assert!(vectors.into_iter().chain(agent.corners()).all(|vector| vector.is_finite()), "{agent:?}");
    assert!(agent.remaining_distance().is_none_or(|metres| metres.is_finite() && metres >= 0.0), "{agent:?}");
    // Flat avoidance holds the speed in the plane, and passes a free agent's vertical speed through.
    let (along, across) = (agent.velocity().reject_from(agent.up()), agent.velocity().dot(agent.up()));
    let is_flat = settings.movement != Movement::Fly && agent.surface().is_none();
    let speed = if is_flat { along.length().max(across.abs()) } else { agent.speed() };
    assert!(agent.is_on_link() || speed <= settings.speed * 1.001 + 1e-4, "too fast: {agent:?} {settings:?}");
    assert!(agent.is_enabled() || !agent.is_moving(), "{agent:?}");
    let is_stranded = agent.is_on_link() || (!agent.is_on_mesh() && crowd.nav_mesh().revision() > 0);
    assert!(!agent.is_pending() || is_stranded || crowd.stats().pending_searches > 0, "forgotten: {agent:?}");
    assert!(agent.neighbours().all(|other| other != agent.id()));
    if let Some(surface) = agent.surface().filter(|_| settings.body == Body::Crowd) {
        let foot = agent.position() - agent.up() * settings.base_offset;
        let nearest = crowd.nav_mesh().sample_on(surface, foot, 0.011, &settings.filter);
        assert!(nearest.is_some(), "off its mesh: {agent:?}");
    }
}

/// What a game would believe from the events alone.
#[derive(Default)]
struct Belief {
    is_blocked: bool,
    is_on_link: bool,
    is_in_range: bool,
}

fn check_events(agent: NavMeshAgent<'_>, before: AgentStatus, events: &[EventKind], belief: &mut Belief) {
    for event in events {
        let (flag, value) = match event {
            EventKind::Blocked | EventKind::Unblocked => {
                (&mut belief.is_blocked, *event == EventKind::Blocked)
            }
            EventKind::LinkEntered(_) => (&mut belief.is_on_link, true),
            EventKind::LinkLeft(_) => (&mut belief.is_on_link, false),
            EventKind::TargetInRange(_) => (&mut belief.is_in_range, true),
            EventKind::TargetOutOfRange(_) => (&mut belief.is_in_range, false),
            _ => continue,
        };
        assert_ne!(std::mem::replace(flag, value), value, "{events:?} {agent:?}");
    }
    assert_eq!((belief.is_blocked, belief.is_on_link), (agent.is_blocked(), agent.is_on_link()), "{agent:?}");
    assert_eq!(belief.is_in_range, agent.is_target_in_range(), "{agent:?}");
    let status = agent.status();
    let is_announced = match status {
        _ if status == before => true,
        AgentStatus::Arrived => events.contains(&EventKind::Arrived),
        AgentStatus::Partial => events.contains(&EventKind::PartialRouteEnded),
        _ if before == AgentStatus::Pending && agent.has_path() => events.contains(&EventKind::RouteReady),
        _ => true,
    };
    let is_true = match events.last() {
        // The host's velocity can carry an agent through its destination.
        Some(EventKind::Arrived) => agent.has_arrived() || agent.destination().is_none(),
        Some(EventKind::PartialRouteEnded) => status == AgentStatus::Partial || agent.destination().is_none(),
        _ => true,
    };
    assert!(is_announced && is_true, "from {before} with {events:?} to {agent:?}");
    assert_eq!(agent.remaining_distance().is_none(), agent.is_pending() || agent.destination().is_none());
    assert_eq!(agent.has_path(), agent.next_corner().is_some());
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// The call that this seed picks for the crowd as it then is.
    Call(u64),
    Steps(u32),
    /// One step of this many seconds.
    OddStep(f32),
}

#[derive(Clone, Debug)]
struct Script {
    actions: Vec<Action>,
    has_mesh: bool,
    search_budget: Option<u32>,
    dt: f32,
}

/// A burst of calls, then up to `length` actions.
fn scripts(length: usize) -> impl Strategy<Value = Script> {
    let call = || any::<u64>().no_shrink().prop_map(Action::Call);
    let action = prop_oneof![
        150 => call(),
        97 => Just(Action::Steps(1)),
        2 => select(&[0.5, 1e-4]).prop_map(Action::OddStep),
        // Quiet spells let agents arrive, jam and fall asleep.
        1 => (1..360u32).prop_map(Action::Steps),
    ];
    let crowd =
        (prop::bool::weighted(0.875), select(&[None, None, Some(6)]), select(&[1.0 / 30.0, 1.0 / 60.0, 0.1]));
    // The later actions come first, so that shrinking cuts them first.
    (vec(action, 0..length), vec(call(), 0..300), crowd).prop_map(
        |(later, first, (has_mesh, search_budget, dt))| Script {
            actions: first.into_iter().chain(later.into_iter().rev()).collect(),
            has_mesh,
            search_budget,
            dt,
        },
    )
}

/// A snapshot's bytes once an agent has been lent, which lets riders catch up with their platforms.
fn with_riders_carried(snapshot: &Snapshot, like: &Crowd) -> Option<Vec<u8>> {
    let mut crowd = Crowd::new(like.nav_mesh().clone());
    crowd.restore(snapshot).unwrap();
    crowd.agent_mut(*crowd.ids().first()?).unwrap();
    Some(crowd.snapshot().to_bytes())
}

fn call_each(crowds: &mut [Crowd; 3], seed: u64) {
    let before = crowds[0].snapshot();
    let is_unchanged = |crowd: &Crowd| {
        let after = crowd.snapshot().to_bytes();
        before.to_bytes() == after || with_riders_carried(&before, crowd) == Some(after)
    };
    let outcomes =
        crowds.each_mut().map(|crowd| call(crowd, &mut Random(seed)).map_err(|error| error.to_string()));
    assert!(outcomes[0] == outcomes[1] && outcomes[0] == outcomes[2], "{outcomes:?}");
    // A watch records a refused destination.
    if outcomes[0].is_err() && crowds[0].agents().all(|agent| agent.hand_off().is_none()) {
        assert!(is_unchanged(&crowds[0]), "{outcomes:?}");
    }
}

/// Plays a script on three crowds: unbroken, restored in memory on every tick, and rebuilt from bytes on every tick.
/// Returns the statuses that it met.
fn play(mesh: &NavMesh, script: &Script) -> BTreeSet<&'static str> {
    let fresh = || {
        let mut crowd = if script.has_mesh { Crowd::new(mesh.clone()) } else { Crowd::without_mesh() };
        let mut settings = CrowdSettings::default().with_threads(1);
        settings.search_budget = script.search_budget;
        crowd.configure(&settings).unwrap();
        crowd
    };
    let mut crowds = [fresh(), fresh(), fresh()];
    let (mut beliefs, mut met) = (BTreeMap::<AgentId, Belief>::new(), BTreeSet::new());
    let times = |action| if let Action::Steps(count) = action { count as usize } else { 1 };
    for action in script.actions.iter().flat_map(|&action| std::iter::repeat_n(action, times(action))) {
        let dt = match action {
            Action::Call(seed) => {
                call_each(&mut crowds, seed);
                continue;
            }
            Action::Steps(_) => script.dt,
            Action::OddStep(dt) => dt,
        };
        let tick = crowds[0].tick();
        crowds.iter_mut().for_each(|crowd| move_host_bodies(crowd, dt));
        let snapshot = crowds[1].snapshot();
        crowds[1].restore(&snapshot).unwrap();
        let bytes = crowds[2].snapshot().to_bytes();
        if tick.is_multiple_of(16) {
            crowds[2] = fresh();
        }
        crowds[2].restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();

        let before: BTreeMap<_, _> = crowds[0].agents().map(|agent| (agent.id(), agent.status())).collect();
        crowds.iter_mut().for_each(|crowd| crowd.step(dt).unwrap());
        let [crowd, restored @ ..] = &crowds;
        for (twin, way) in restored.iter().zip(["memory", "bytes"]) {
            for (ours, theirs) in crowd.agents().zip(twin.agents()) {
                assert_eq!(format!("{ours:?}"), format!("{theirs:?}"), "tick {tick}, through {way}");
                assert_eq!(ours.hand_off(), theirs.hand_off());
            }
            assert_eq!(
                (crowd.state_hash(), crowd.events()),
                (twin.state_hash(), twin.events()),
                "tick {tick}"
            );
        }
        for agent in crowd.agents() {
            let events: Vec<_> = crowd
                .events()
                .iter()
                .filter(|event| event.agent == agent.id())
                .map(|event| event.kind)
                .collect();
            check_body(crowd, agent);
            check_events(agent, before[&agent.id()], &events, beliefs.entry(agent.id()).or_default());
            met.insert(agent.status().name());
        }
    }
    met
}

fn play_all(cases: u32, length: usize) {
    let mut config = ProptestConfig::with_cases(cases);
    (config.rng_seed, config.failure_persistence) = (RngSeed::Fixed(cases.into()), None);
    (config.max_shrink_iters, config.max_shrink_time) = (100_000, 60_000);
    let (mesh, met) = (playground(), RefCell::new(BTreeSet::new()));
    let outcome = TestRunner::new(config).run(&scripts(length), |script| {
        let statuses = play(&mesh, &script);
        met.borrow_mut().extend(statuses);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert_eq!(met.borrow().len(), 8, "the calls lead to every status: {met:?}");
}

#[test]
fn random_calls_keep_every_promise_and_restoring_changes_nothing() {
    play_all(12, 1200);
}

#[test]
#[ignore = "long"]
fn random_calls_keep_every_promise_at_length() {
    play_all(50, 2400);
}
