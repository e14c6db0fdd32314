//! Snapshots that are damaged, or of another mesh.

use std::cell::RefCell;
use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use throng::{Crowd, CrowdError, CrowdSettings, Snapshot};

use crate::calls::{call, playground};
use crate::levels::*;
use crate::trial::*;

fn busy_crowd(seed: u64) -> Crowd {
    let (mut crowd, mut random) = (Crowd::new(playground()), Random(seed));
    crowd.configure(&CrowdSettings::default().with_search_budget(6).with_threads(1)).unwrap();
    for _ in 0..80 {
        crowd.step(0.1).unwrap();
        (0..5).for_each(|_| drop(call(&mut crowd, &mut random)));
    }
    crowd
}

/// A few agents, so that groups and orders are much of its snapshot.
fn crowd_under_orders(seed: u64) -> Crowd {
    let (mut crowd, mut random) = (Crowd::new(playground()), Random(seed));
    crowd.spawn_many((0..10).map(|place| at(-10.0, place as f32 * 1.5 - 9.0)), &walker()).unwrap();
    while crowd.tick() < 60 || !crowd.groups().any(|group| group.status() == throng::GroupStatus::Moving) {
        crate::squad_calls::squad_call(&mut crowd, &mut random).ok();
        crowd.step(0.1).unwrap();
    }
    crowd
}

fn reseal(bytes: &mut [u8]) {
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(body).to_le_bytes();
}

#[test]
fn a_cut_or_flipped_snapshot_is_refused() {
    let bytes = busy_crowd(1).snapshot().to_bytes();
    for index in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[index] ^= 1 << (index % 8);
        for damaged in [&bytes[..index], &flipped] {
            assert!(matches!(Snapshot::from_bytes(damaged), Err(CrowdError::DamagedSnapshot(_))));
        }
    }
    let mut newer = bytes;
    newer[8] = 3;
    reseal(&mut newer);
    assert_eq!(Snapshot::from_bytes(&newer).unwrap_err(), CrowdError::NewerSnapshot(3));
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    FlipBit(u8),
    Byte(u8),
    Word(u32),
}

/// A busy crowd's snapshot, to damage and restore again and again.
struct Victim {
    crowd: Crowd,
    bytes: Vec<u8>,
    accepted: usize,
}

impl Victim {
    fn new(crowd: Crowd) -> Self {
        Self { bytes: crowd.snapshot().to_bytes(), crowd, accepted: 0 }
    }

    /// Between the version and the checksum, with room for a word.
    fn offsets(&self) -> Range<usize> {
        12..self.bytes.len() - 8
    }

    fn assert_refused_or_safe(&mut self, offset: usize, damage: Damage) {
        let mut damaged = self.bytes.clone();
        match damage {
            Damage::FlipBit(bit) => damaged[offset] ^= 1 << bit,
            Damage::Byte(byte) => damaged[offset] = byte,
            Damage::Word(word) => damaged[offset..][..4].copy_from_slice(&word.to_le_bytes()),
        }
        reseal(&mut damaged);
        // A crowd of its own, so that one case cannot change the next.
        let restored = Snapshot::from_bytes(&damaged)
            .and_then(|saved| Crowd::from_snapshot(self.crowd.nav_mesh().clone(), &saved));
        let Ok(mut crowd) = restored else { return };
        self.accepted += 1;
        let mut random = Random(offset as u64);
        for _ in 0..6 {
            crowd.step(0.1).unwrap();
            call(&mut crowd, &mut random).ok();
        }
        let is_finite = crowd.positions().iter().chain(crowd.velocities()).all(|vector| vector.is_finite());
        assert!(is_finite, "{damage:?} at {offset}");
    }
}

fn damage_at_random(crowd: Crowd, seed: u64, cases: u32) {
    let victim = RefCell::new(Victim::new(crowd));
    let words = vec![
        0,
        1,
        u32::MAX,
        u32::MAX - 1,
        1 << 31,
        3e38_f32.to_bits(),
        (-3e38_f32).to_bits(),
        1.9e6_f32.to_bits(),
    ];
    let damage = prop_oneof![
        (0..8_u8).prop_map(Damage::FlipBit),
        any::<u8>().prop_map(Damage::Byte),
        select(words).prop_map(Damage::Word),
    ];
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Default::default()
    };
    let offsets = victim.borrow().offsets();
    let outcome = TestRunner::new(config).run(&(offsets, damage), |(offset, damage)| {
        victim.borrow_mut().assert_refused_or_safe(offset, damage);
        Ok(())
    });
    let accepted = victim.borrow().accepted;
    assert!(
        outcome.is_ok() && accepted > cases as usize / 10,
        "seed {seed}, {accepted} accepted: {outcome:?}"
    );
}

#[test]
fn a_mutated_snapshot_with_a_valid_checksum_is_refused_or_steps_safely() {
    damage_at_random(busy_crowd(2), 2, 3000);
    damage_at_random(crowd_under_orders(2), 2, 3000);
}

#[test]
#[ignore = "long"]
fn many_mutated_snapshots_are_refused_or_step_safely() {
    (10..14).for_each(|seed| damage_at_random(busy_crowd(seed), seed, 6000));
    (10..14).for_each(|seed| damage_at_random(crowd_under_orders(seed), seed, 6000));
    // As the top byte of a float, these make it as large as can be.
    for (seed, byte) in [(12, 0x7e), (13, 0xfe)] {
        let mut victim = Victim::new(busy_crowd(seed));
        victim.offsets().for_each(|offset| victim.assert_refused_or_safe(offset, Damage::Byte(byte)));
        assert!(victim.accepted > victim.offsets().len() / 10);
    }
}

#[test]
fn a_snapshot_of_another_mesh_is_refused_and_changes_nothing() {
    let snapshot = busy_crowd(3).snapshot();
    for mut trial in [open(), meshless()] {
        trial.send(at(0.0, 0.0), at(5.0, 0.0), &walker());
        trial.run_for(1.0);
        let before = trial.crowd.snapshot().to_bytes();
        for snapshot in [&snapshot, &Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()] {
            assert!(matches!(trial.crowd.restore(snapshot), Err(CrowdError::SnapshotOfAnotherMesh(_))));
        }
        assert!(trial.crowd.snapshot().to_bytes() == before);
    }
}

#[test]
fn a_rollback_brings_a_removed_surface_back() {
    let mut trial = open();
    let agent = trial.send(at(0.0, 0.0), at(5.0, 0.0), &walker());
    let (snapshot, surface) = (trial.crowd.snapshot(), trial.agent(agent).surface().unwrap());
    trial.crowd.nav_mesh_mut().remove_surface(surface).unwrap();
    trial.run_for(1.0);
    trial.crowd.restore(&snapshot).unwrap();
    trial.assert_arrives_by(agent, 3.5);
}

#[test]
fn searches_from_before_a_restore_leave_no_trace_in_later_saves() {
    let mut trial = Trial::new(open_floor());
    let agents = trial.block(at(0.0, 0.0), 64, &walker());
    for (index, &agent) in agents.iter().enumerate() {
        trial.order(agent).set_destination(at(15.0, index as f32 * 0.5 - 16.0)).unwrap();
    }
    trial.run_for(0.5);
    let mut loaded = Crowd::from_snapshot(open_floor(), &trial.crowd.snapshot()).unwrap();
    for crowd in [&mut trial.crowd, &mut loaded] {
        crowd.agent_mut(agents[0]).unwrap().set_destination(at(-15.0, 0.0)).unwrap();
        crowd.step(1.0 / 30.0).unwrap();
    }
    assert!(loaded.snapshot().to_bytes() == trial.crowd.snapshot().to_bytes());
}
