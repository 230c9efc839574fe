//! Commits out of turn, rivals, and callers' mistakes.

use super::{World, key, refusal, reload};
use crate::limits::MAX_PENDING_COMMITS;
use crate::make::Intent;
use crate::{Candidate, Error, MAX_MEMBERS, MAX_NAME_LEN};

#[test]
fn each_commit_out_of_turn_has_its_own_error() {
    let mut world = World::new("mKEM-512", 2, 3);
    let (mut late, mut forked) = (world.members.pop().unwrap(), reload(&world.members[1]));
    let [second, third] = [0, 1].map(|author| world.update(author));
    assert_eq!(refusal(&mut late, &third), Error::FutureEpoch { starts: 3, current: 1 });
    let _ = late.apply(&second).unwrap();
    assert_eq!(refusal(&mut late, &second), Error::PastEpoch { starts: 2, current: 2 });
    assert_eq!(refusal(&mut late, &World::new("mKEM-768", 2, 2).update(0)), Error::WrongGroup);

    let rival = forked.update().unwrap();
    let _ = forked.apply(&rival).unwrap();
    assert_eq!(refusal(&mut late, &forked.update().unwrap()), Error::Forked);
    let _ = late.apply(&third).unwrap();
    assert_eq!(key(&late), key(&world.members[0]));
}

#[test]
fn a_retry_is_fresh_and_any_recent_try_may_be_the_one_delivered() {
    let mut world = World::new("mKEM-512", 2, 3);
    let older_copy = &mut reload(&world.members[0]);
    let tries = [0; MAX_PENDING_COMMITS + 1].map(|author| world.make_update(author));
    let leaf_key = |commit: &[u8]| commit[90..][..32].to_vec();
    assert_ne!(leaf_key(&tries[0]), leaf_key(&tries[1]));

    world.members[0] = reload(&world.members[0]);
    assert_eq!(refusal(&mut world.members[0], &tries[0]), Error::NotPending);
    assert_eq!(refusal(older_copy, &tries[1]), Error::NotPending);
    assert!(world.deliver(&tries[1]).is_empty());
    assert!(!world.members[0].has_pending_commit());
}

#[test]
fn the_application_sees_a_commit_before_it_counts() {
    let mut world = World::new("mKEM-512", 2, 3);
    let newcomer = world.candidate();
    let (removed, packages) = ([world.members[2].me], [newcomer.package()]);
    let commit =
        world.make_with(0, Intent { removed: &removed, added: &packages, ..Intent::default() });

    let before = world.members[1].save();
    let checked = world.members[1].check(&commit).unwrap();
    assert_eq!(checked.author().name(), "0");
    assert!(checked.added().eq([newcomer.package().identity()]));
    assert!(checked.removed().map(|member| member.name()).eq(["2"]));
    drop(checked);
    assert!(world.members[1].save() == before);
    assert_eq!(refusal(&mut world.members[2], &commit), Error::Removed { by: "0".into() });
    let _ = world.members[1].apply(&commit).unwrap();
    assert!(world.members[1].members().map(|member| member.name()).eq(["0", "1", "3"]));
}

#[test]
fn a_mistake_keeps_the_pending_commit() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (commit, package) = (world.make_update(0), world.candidate().package);
    let group = &mut world.members[0];
    let (expected, found) = (group.algorithm(), "mKEM-768".parse().unwrap());
    let named = |name, algorithm| [Candidate::generate(algorithm, name).unwrap().package];
    assert_eq!(group.add([]), Err(Error::EmptyList));
    assert_eq!(group.add(&named("1", expected)), Err(Error::NameTaken { name: "1".into() }));
    assert_eq!(group.add([&package; 2]), Err(Error::NameTaken { name: "2".into() }));
    assert_eq!(group.add(vec![&package; MAX_MEMBERS - 1]), Err(Error::TooManyMembers));
    assert_eq!(group.add(&named("x", found)), Err(Error::WrongAlgorithm { expected, found }));
    assert_eq!(group.remove([""; 0]), Err(Error::EmptyList));
    assert_eq!(group.remove(["1", "0"]), Err(Error::RemovesAuthor));
    assert_eq!(group.remove(["x"]), Err(Error::NoSuchMember { name: "x".into() }));
    assert!(world.deliver(&commit).is_empty());
}

#[test]
fn names_and_arities_have_limits() {
    let new = |name: &str| Candidate::generate("mKEM-512".parse().unwrap(), name);
    for name in ["", "a\nb", "\u{9b}", &"n".repeat(MAX_NAME_LEN + 1)] {
        assert_eq!(new(name).unwrap_err(), Error::InvalidName);
    }
    let longest = new(&"n".repeat(MAX_NAME_LEN)).unwrap();
    assert_eq!(
        Candidate::load(&longest.save()).unwrap().package.identity(),
        longest.package.identity()
    );
    for arity in [0, 1, MAX_MEMBERS + 1, usize::MAX] {
        let refused = new("a").unwrap().create(Some(arity)).unwrap_err();
        assert_eq!(*refused.error(), Error::InvalidArity { arity });
        refused.into_candidate().create(None).unwrap();
    }
    World::new("mKEM-512", MAX_MEMBERS, 3).update(2);
    let single = Candidate::generate("X-Wing".parse().unwrap(), "a");
    assert_eq!(
        single.unwrap_err(),
        Error::Kem(kemkit::Error::NotMultiRecipient { algorithm: "X-Wing" })
    );
}
