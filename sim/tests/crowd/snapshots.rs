//! Snapshots that are damaged, or of another mesh.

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

/// `sweep` gives the byte to write at each offset in turn. Without it, the damage is random.
fn mutate_and_step(seed: u64, rounds: usize, sweep: Option<u8>) {
    let (mut crowd, mut random) = (busy_crowd(seed), Random(seed));
    let (bytes, mut accepted, mut failed) = (crowd.snapshot().to_bytes(), 0, Vec::new());
    let words = [
        0,
        1,
        u32::MAX,
        u32::MAX - 1,
        1 << 31,
        3e38_f32.to_bits(),
        (-3e38_f32).to_bits(),
        1.9e6_f32.to_bits(),
    ];
    let rounds = if sweep.is_some() { bytes.len() - 20 } else { rounds };
    for round in 0..rounds {
        let (mut damaged, index) =
            (bytes.clone(), 12 + if sweep.is_some() { round } else { random.below(bytes.len() - 20) });
        match round % 3 {
            _ if sweep.is_some() => damaged[index] = sweep.unwrap(),
            0 => damaged[index] ^= 1 << random.below(8),
            1 => damaged[index] = random.below(256) as u8,
            _ => damaged[index..][..4].copy_from_slice(&words[random.below(words.len())].to_le_bytes()),
        }
        reseal(&mut damaged);
        if Snapshot::from_bytes(&damaged).and_then(|snapshot| crowd.restore(&snapshot)).is_err() {
            continue;
        }
        accepted += 1;
        let go_on = std::panic::AssertUnwindSafe(|| {
            for _ in 0..6 {
                crowd.step(0.1).unwrap();
                call(&mut crowd, &mut random).ok();
            }
            crowd.positions().iter().chain(crowd.velocities()).all(|vector| vector.is_finite())
        });
        if !std::panic::catch_unwind(go_on).unwrap_or(false) {
            failed.push((round, index));
            crowd = busy_crowd(seed);
        }
    }
    assert!(failed.is_empty() && accepted > rounds / 10, "seed {seed}, {accepted} accepted: {failed:?}");
}

#[test]
fn a_mutated_snapshot_with_a_valid_checksum_is_refused_or_steps_safely() {
    mutate_and_step(2, 3000, None);
}

#[test]
#[ignore = "long"]
fn many_mutated_snapshots_are_refused_or_step_safely() {
    (10..14).for_each(|seed| mutate_and_step(seed, 6000, None));
    // As the top byte of a float, these make it as large as can be.
    [(12, 0x7e), (13, 0xfe)].into_iter().for_each(|(seed, byte)| mutate_and_step(seed, 0, Some(byte)));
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
