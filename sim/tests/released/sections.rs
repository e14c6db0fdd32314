//! The sections of version 2, read and written as the manual defines them.

use std::collections::BTreeMap;

use throng::{Crowd, CrowdError, Snapshot};

use crate::saves::*;

type Sections = BTreeMap<String, Vec<u8>>;

fn sections_of(save: &Save) -> Sections {
    let bytes = save.snapshot().to_bytes();
    assert!(bytes.starts_with(b"THRONGSS\x02\0\0\0"));
    let (mut rest, mut sections) = (&bytes[12..bytes.len() - 4], Sections::new());
    while !rest.is_empty() {
        let (tag, length): (String, u64) = borsh::BorshDeserialize::deserialize(&mut rest).unwrap();
        sections.insert(tag, rest.split_off(..length as usize).unwrap().to_vec());
    }
    sections
}

fn snapshot_of(sections: &Sections) -> Result<Snapshot, CrowdError> {
    let mut bytes = b"THRONGSS\x02\0\0\0".to_vec();
    for (tag, contents) in sections {
        bytes.extend(borsh::to_vec(&(tag, contents.len() as u64)).unwrap());
        bytes.extend(contents);
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Snapshot::from_bytes(&bytes)
}

#[test]
fn the_stored_snapshots_hold_what_they_are_kept_for() {
    let values =
        |save: &Save, tag: &str| sections_of(save).get(tag).map_or(Vec::new(), |list| list[4..].to_vec());
    let cases = [
        (ORDERS, "route.pursuer", 1),
        (ORDERS, "route.in_range", 1),
        (ORDERS, "route.crowded_out", 1),
        (ORDERS, "route.strict", 1),
        (ORDERS, "agent.flies", 1),
        (ORDERS, "agent.tilted", 1),
        (NARROWS, "yield.stance", 1),
        (NARROWS, "agent.on_link", 1),
        (SEARCHES, "goal_field.built", 1),
        (GATHERING, "yield.stance", 2),
        (GATHERING, "home.state", 2),
    ];
    for (save, tag, value) in cases {
        assert!(values(&save, tag).contains(&value), "{}: {tag}", save.name);
    }
    type Job = (u64, u32, u32, [([f32; 3], u64); 2], Option<[f32; 5]>, u32);
    let jobs: Vec<Option<Job>> = borsh::from_slice(&sections_of(&HALF_DONE)["searches.unfinished"]).unwrap();
    assert!(jobs.iter().flatten().any(|job| job.5 > 0), "no search is half done");
}

#[test]
fn a_missing_setting_has_its_default_and_a_missing_system_is_blank() {
    let mut sections = sections_of(&ORDERS);
    sections.retain(|tag, _| tag != "profile.priority" && !tag.starts_with("watch."));
    let (saved, crowd) = (
        ORDERS.open(stored_mesh()),
        Crowd::from_snapshot(stored_mesh(), &snapshot_of(&sections).unwrap()).unwrap(),
    );
    assert!(saved.agents().any(|agent| agent.settings().priority != 50 && agent.hand_off().is_some()));
    for (agent, saved) in crowd.agents().zip(saved.agents()) {
        assert_eq!((agent.settings(), agent.hand_off()), (saved.settings().with_priority(50), None));
    }
}

#[test]
fn a_snapshot_holds_the_side_to_keep_to_and_an_older_one_keeps_right() {
    let mut crowd = ORDERS.open(stored_mesh());
    crowd.configure(&crowd.settings().clone().with_keep_left(true)).unwrap();
    let saved = Snapshot::from_bytes(&crowd.snapshot().to_bytes()).unwrap();
    crowd.restore(&ORDERS.snapshot()).unwrap();
    assert!(!crowd.settings().keep_left);
    crowd.restore(&saved).unwrap();
    assert!(crowd.settings().keep_left);
}

#[test]
fn a_section_of_a_later_release_is_named_and_not_dropped() {
    let mut sections = sections_of(&ORDERS);
    sections.insert("morale.fear".into(), vec![1, 2, 3]);
    assert_eq!(snapshot_of(&sections).unwrap_err(), CrowdError::UnknownSnapshotSection("morale.fear".into()));
}

#[test]
fn a_column_of_the_wrong_length_is_named() {
    let mut sections = sections_of(&ORDERS);
    sections.insert("agent.radius".into(), borsh::to_vec(&vec![0.5_f32]).unwrap());
    let message = snapshot_of(&sections).unwrap_err().to_string();
    assert!(message.contains("agent.radius") && message.contains("number of rows"), "{message}");
}

#[test]
fn the_manual_defines_every_section() {
    let manual = include_str!("../../../docs/snapshot-format.md");
    for tag in ON_THE_TOWN.iter().flat_map(|save| sections_of(save).into_keys()) {
        assert!(manual.contains(&format!("`{tag}`")) || tag.starts_with("profile."), "{tag}");
    }
}
