//! Removals that are pending, lost to another commit, or undone by an addition.

use super::{World, join, key, reload};
use crate::limits::{MAX_PENDING_COMMITS, MAX_REMEMBERED};
use crate::make::Intent;
use crate::{Error, Group, Identity};

pub fn export(member: &Group) -> Result<[u8; 32], Error> {
    let mut key = [0; 32];
    member.export(b"", b"", &mut key).map(|()| key)
}

pub fn pending(names: &[&str]) -> Result<[u8; 32], Error> {
    Err(Error::RemovalPending { names: names.iter().map(|&name| name.into()).collect() })
}

pub fn names(members: &[Identity]) -> Vec<&str> {
    members.iter().map(Identity::name).collect()
}

#[test]
fn nothing_is_exported_while_a_removal_is_pending() {
    let mut world = World::new("mKEM-512", 2, 3);
    world.make_update(0);
    world.make_add(0, 1);
    world.members[0].remove(["1", "0"]).unwrap_err();
    assert_eq!(export(&world.members[0]), export(&world.members[2]));

    let commit = world.make_remove(0, &["2"]);
    let mut author = reload(&world.members[0]);
    assert_eq!(export(&author), pending(&["2"]));
    assert_eq!(author.apply(&commit).unwrap().still_members, []);
    assert_ne!(export(&author).unwrap(), key(&world.members[2]));
}

#[test]
fn whichever_commit_wins_the_author_learns_who_is_still_a_member() {
    let mut world = World::new("mKEM-512", 2, 4);
    let first_try = world.make_remove(0, &["2"]);
    world.make_remove(0, &["3"]);
    for (winner, expected) in [
        (first_try, &["3"][..]),
        (world.make_update(0), &["2", "3"]),
        (world.make_update(2), &["2", "3"]),
        (world.make_remove(1, &["3"]), &["2"]),
        (world.make_remove(1, &["2", "3"]), &[]),
    ] {
        let mut author = reload(&world.members[0]);
        assert_eq!(export(&author), pending(&["2", "3"]));
        assert_eq!(names(&author.apply(&winner).unwrap().still_members), expected);
        let exported = if expected.is_empty() { Ok(key(&author)) } else { pending(expected) };
        assert_eq!(export(&reload(&author)), exported);
    }
}

#[test]
fn a_lost_removal_stays_pending_until_any_commit_carries_it_out() {
    let mut world = World::new("mKEM-512", 2, 3);
    world.make_remove(0, &["2"]);
    for author in [2, 0, 1] {
        let commit = world.make_update(author);
        assert_eq!(names(&reload(&world.members[0]).apply(&commit).unwrap().still_members), ["2"]);
        world.deliver(&commit);
        assert_eq!(export(&world.members[0]), pending(&["2"]));
    }
    world.remove(1, &["2"]);
    // The next member gets the same leaf, and is not taken for the removed one.
    world.add(1, 1);
    assert_eq!(export(&world.members[0]), Ok(key(&world.members[2])));
}

#[test]
fn withdrawing_allows_exports_and_forgets_nothing_else() {
    let mut world = World::new("mKEM-512", 2, 3);
    world.remove(0, &["2"]);
    let commit = world.make_remove(0, &["1"]);
    assert_eq!(names(&world.members[0].withdraw_removals()), ["1"]);
    let mut author = reload(&world.members[0]);
    assert_eq!(export(&author), Ok(key(&world.members[1])));
    assert_eq!(author.removals.remembered.len(), 1);
    assert_eq!(author.apply(&commit).unwrap().still_members, []);
}

#[test]
fn a_removal_stays_pending_when_its_commit_is_dropped() {
    let mut world = World::new("mKEM-512", 2, 2);
    world.make_remove(0, &["1"]);
    let [.., last] = [0; MAX_PENDING_COMMITS].map(|author| world.make_update(author));
    let mut author = reload(&world.members[0]);
    assert_eq!(export(&author), pending(&["1"]));
    assert_eq!(names(&author.apply(&last).unwrap().still_members), ["1"]);
}

#[test]
fn a_commit_that_removes_and_adds_one_key_does_not_count_as_its_removal() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (candidates, commit, _) = world.make_add(0, 1);
    world.deliver(&commit);
    world.make_remove(0, &["2"]);
    let (removed, added) =
        (&[world.members[1].tree.find("2").unwrap()], &[candidates[0].package()]);
    let commit = world.make_with(1, Intent { removed, added, ..Intent::default() });
    let applied = world.members[0].apply(&commit).unwrap();
    assert_eq!([names(&applied.still_members), names(&applied.readmitted)], [["2"], ["2"]]);
    assert_eq!(export(&world.members[0]), pending(&["2"]));
}

#[test]
fn only_add_refuses_a_removed_key() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (candidates, commit, _) = world.make_add(0, 1);
    world.deliver(&commit);
    let commit = world.make_remove(0, &["2"]);
    world.deliver(&commit);
    let (removed, fresh) = (candidates.into_iter().next().unwrap(), world.candidate());
    for member in &mut world.members {
        *member = reload(member);
        let refused = member.add([fresh.package(), removed.package()]);
        assert_eq!(refused, Err(Error::WasRemoved { name: "2".into() }));
        assert!(!member.has_pending_commit());
    }

    // A member who joins later knows of no removal, and the others must follow its commit.
    world.add(0, 1);
    let addition = world.members[2].add([removed.package()]).unwrap();
    for (member, expected) in world.members.iter_mut().zip([&["2"][..], &["2"], &[]]) {
        assert_eq!(names(&member.apply(&addition.commit).unwrap().readmitted), expected);
    }
    world.members.push(join(removed, &addition.welcome).unwrap());
    world.assert_agreement();
}

#[test]
fn the_oldest_removed_fingerprints_are_forgotten_first() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (oldest, next) = (world.candidate().package, world.candidate().package);
    let removals = &mut world.members[0].removals;
    removals.remember([&oldest, &next].map(|package| package.identity().fingerprint()));
    removals.remember(vec![[0; 32]; MAX_REMEMBERED - 2]);
    assert!(matches!(world.members[0].add([&oldest]), Err(Error::WasRemoved { .. })));

    world.remove(0, &["1"]);
    let mut member = reload(&world.members[0]);
    assert_eq!(member.removals.remembered.len(), MAX_REMEMBERED);
    assert!(matches!(member.add([&next]), Err(Error::WasRemoved { .. })));
    member.add([&oldest]).unwrap();
}
