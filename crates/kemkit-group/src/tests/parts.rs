//! Cutting a commit, and applying one's own part of it.

use super::tampering::with_checksum;
use super::{World, refusal, reload};
use crate::format::CHECKSUM_LEN;
use crate::{Commit, Error, Group, Kind, MAX_MEMBERS};

fn part_for(member: &Group, commit: &[u8]) -> Vec<u8> {
    Commit::from_bytes(commit).unwrap().cut(member.me.0).unwrap()
}

/// A tree with keyed parents, blank ones, an unmerged leaf (12) and a free one (4).
fn ragged_world() -> World {
    let mut world = World::new("mKEM-512", 3, 12);
    world.update(9);
    world.update(6);
    world.add(0, 1);
    world.remove(0, &["4"]);
    world
}

#[test]
fn a_part_leads_to_the_same_state_as_the_whole_commit() {
    let mut world = ragged_world();
    let commits: [fn(&mut World) -> Vec<u8>; 4] = [
        |world| world.make_update(1),
        |world| world.make_remove(11, &["2", "7"]),
        |world| world.members[3].replace_signing_key().unwrap(),
        |world| world.make_add(5, 4).1,
    ];
    for make in commits {
        let commit = make(&mut world);
        for member in &world.members {
            let (mut by_part, mut by_whole) = (reload(member), reload(member));
            assert_eq!(by_part.apply(&part_for(member, &commit)), by_whole.apply(&commit));
            assert!(by_part.save() == by_whole.save());
        }
        world.deliver(&commit);
    }
}

#[test]
fn a_part_for_another_place_is_refused() {
    let mut world = ragged_world();
    let commit = world.make_remove(1, &["2"]);
    let parts = Vec::from_iter(world.members.iter().map(|member| part_for(member, &commit)));
    let (author, removed) = (1, 2);
    assert!(parts[author] == parts[removed]);
    for (index, member) in world.members.iter_mut().enumerate() {
        for other in parts.iter().filter(|&other| *other != parts[index]) {
            assert_eq!(refusal(member, other), Error::WrongPart);
        }
    }
}

#[test]
fn a_slot_under_another_address_is_refused() {
    let mut world = World::new("mKEM-512", 4, 4);
    let commit = world.make_update(0);
    let [head, own, mut other] = [0, 1, 2].map(|index| part_for(&world.members[index], &commit));
    let address = head.len() - CHECKSUM_LEN..head.len() - CHECKSUM_LEN + 3;
    other[address.clone()].copy_from_slice(&own[address]);
    let error = refusal(&mut world.members[1], &with_checksum(&other));
    assert_eq!(error, Error::BadSignature { kind: Kind::Part });
}

#[test]
fn a_commit_without_ciphertexts_has_a_root_of_zeros() {
    let mut world = World::new("mKEM-512", 2, 1);
    for commit in [world.make_update(0), world.make_add(0, 2).1] {
        let parsed = Commit::from_bytes(&commit).unwrap();
        assert_eq!(parsed.contents().unwrap().0.body.root, Some(&[0; 32]));
        assert_eq!(parsed.cut(1), Err(Error::NoSuchLeaf { leaf: 1 }));
        let _ = reload(&world.members[0]).apply(&parsed.cut(0).unwrap()).unwrap();
    }
}

#[test]
fn anyone_can_read_a_commit_or_a_part() {
    let mut world = ragged_world();
    let (candidates, addition, _) = world.make_add(1, 1);
    let added = Commit::from_bytes(&addition).unwrap();
    assert!(added.added().eq([candidates[0].package().identity()]));

    let whole = Commit::from_bytes(&world.make_remove(1, &["3", "2"])).unwrap();
    let part = Commit::from_bytes(&whole.cut(10).unwrap()).unwrap();
    for commit in [&whole, &part] {
        assert_eq!((commit.group_id(), commit.version()), (world.members[0].id(), 2));
        assert_eq!((commit.epoch(), commit.author(), commit.new_fingerprint()), (6, 1, None));
        assert!(commit.removed().eq([2, 3]));
    }
    assert_eq!([whole.addressed(), part.addressed()], [None, Some(9..12)]);
    let found = Some(Kind::Part);
    assert_eq!(part.cut(10), Err(Error::WrongKind { expected: Kind::Commit, found }));
    for leaf in [4, 100, MAX_MEMBERS as u32, u32::MAX] {
        assert_eq!(whole.cut(leaf), Err(Error::NoSuchLeaf { leaf }));
    }
}

#[test]
fn a_part_grows_by_one_hash_when_the_slots_double() {
    let len = |size| {
        let mut world = World::new("mKEM-512", 64, size);
        Commit::from_bytes(&world.make_update(0)).unwrap().cut(1).unwrap().len()
    };
    let with_one_slot = len(2);
    assert_eq!([3, 5, 9].map(|size| len(size) - with_one_slot), [32, 64, 96]);
}
