//! Random histories of commits and messages, with every promise checked in every epoch.
//!
//! `KEMKIT_GROUP_EPOCHS` makes them longer, and the groups larger.

mod history;
mod mail;
mod relay;

use std::collections::BTreeSet;

use kemkit_testing::Stream;

use self::history::History;
use super::World;
use super::fixtures::version_1_members;
use crate::secret::Secret;
use crate::{Error, Group};

/// What must happen in every history, lest a change of the odds leave a check without work. A
/// refusal has the name of its error.
const EVENTS: &[&str] = &[
    // Commits.
    "update",
    "addition",
    "removal",
    "new signing key",
    "leaver removed",
    "leaver crossed a commit",
    "rival",
    // Their delivery.
    "whole commit",
    "part",
    "wrong_part",
    "member reloaded",
    "service reloaded",
    "sleeper caught up",
    // Messages.
    "in time",
    "late",
    "out of order",
    "under a replaced key",
    "never delivered",
    "late epochs set",
    "replayed",
    "own_message",
    "future_message",
    "epoch_not_kept",
    "sender_removed",
    "removal_pending",
    "sealed after removal",
    // Thieves.
    "thief follows",
    "thief shut out",
    "thief opens unread",
    "thief fails on read",
    "thief fails on own",
    "thief fails on expired",
    "thief fails on later",
];

/// The group swells to `peak`, dwindles to one or two, and does both again.
fn swell_and_dwindle(mut history: History, peak: usize) {
    let epochs = std::env::var("KEMKIT_GROUP_EPOCHS").map_or(100, |epochs| epochs.parse().unwrap());
    let peak = if epochs > 100 { 3 * peak } else { peak };
    for epoch in 0..epochs {
        history.run_epoch(if epoch % 60 < 40 { peak } else { 1 });
    }
    assert!(history.world.members[0].tree.draft().height() >= 2 && history.burnt.len() > peak);
    let expected = BTreeSet::from_iter(EVENTS.iter().copied());
    let missing = Vec::from_iter(expected.difference(&history.events()).copied());
    assert!(missing.is_empty(), "{missing:?} never happened");
}

fn run(algorithm: &str, arity: usize, peak: usize) {
    swell_and_dwindle(History::new(World::new(algorithm, arity, 1)), peak);
}

#[test]
fn arity_3() {
    run("mKEM-1024", 3, 28);
}

#[test]
fn arity_8() {
    run("mKEM-768", 8, 28);
}

#[test]
fn arity_16() {
    run("mKEM-512", 16, 36);
}

/// The fixtures' group has the default KEM, and an arity of 2.
#[test]
fn arity_2_from_version_1() {
    let members = version_1_members().into();
    let mut world = World { members, stream: Stream::new("migration"), candidates: 0 };
    assert_eq!(
        (world.members[0].algorithm().name(), world.members[0].arity()),
        ("mKEM-768-X25519", 2)
    );
    assert!(world.members.iter_mut().all(|member| member.seal(b"", b"") == Err(Error::NoMessages)));
    // The fixtures have no state for Bob. So the first commit of version 2 removes him.
    let mut history = History::new(world);
    let removal = history.propose_removal(1, vec!["bob".into()]);
    history.carry_out(removal, None);
    swell_and_dwindle(history, 18);
}

#[test]
fn a_state_keeps_nothing_of_the_last_epoch() {
    let mut world = World::new("mKEM-512", 2, 4);
    world.make_update(1);
    let member = &world.members[1];
    let mut old = Vec::from_iter(member.seeds.values().cloned());
    old.extend([member.epoch.chain.clone(), member.epoch.exporter.clone()]);
    old.push(member.pending.last().unwrap().leaf_secret.clone());
    let holds = |member: &Group, secret: &Secret| {
        member.save().windows(32).any(|bytes| bytes == secret.as_bytes())
    };
    assert!(old.iter().all(|secret| holds(member, secret)));

    let commit = world.make_update(1);
    old.push(world.members[1].pending.last().unwrap().leaf_secret.clone());
    world.deliver(&commit);
    assert!(!old.iter().any(|secret| holds(&world.members[1], secret)));
}
