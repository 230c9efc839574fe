//! Members who pose as others. They have every message key of the epoch, but only their own signing key.

use kemkit::OsRandom;

use super::ALGORITHM;
use crate::make::Intent;
use crate::shape::LeafIndex;
use crate::signature::Signer;
use crate::tests::service::{self, service_of};
use crate::tests::{World, messages, refusal, reload};
use crate::{Error, Group, Kind};

/// The state of `insider`, sending from another leaf.
fn posing_as(insider: &Group, leaf: u32) -> Group {
    Group { me: LeafIndex(leaf), ..reload(insider) }
}

#[test]
fn a_message_under_another_name_is_refused_and_spoils_no_real_one() {
    let mut world = World::new(ALGORITHM, 2, 3);
    let mut impostor = posing_as(&world.members[2], 0);
    for _ in 0..2 {
        let error =
            messages::refusal(&mut world.members[1], &impostor.seal(b"", b"pay me").unwrap());
        assert_eq!(error, Error::BadSignature { kind: Kind::Message });
        let real = world.seal(0, "hello");
        assert_eq!(world.open(1, &real), ["0", "hello"]);
    }
}

#[test]
fn a_leaf_that_had_no_member_in_an_epoch_sends_nothing_in_it() {
    let mut world = World::new(ALGORITHM, 2, 2);
    let (candidates, commit, _) = world.make_add(1, 1);
    let signer = Signer::new(candidates[0].signing_seed.clone());
    let early = Group { signer, ..posing_as(&world.members[1], 2) }.seal(b"", b"text").unwrap();
    assert_eq!(messages::refusal(&mut world.members[0], &early), Error::SenderRemoved);
    world.deliver(&commit);
    assert_eq!(messages::refusal(&mut reload(&world.members[0]), &early), Error::SenderRemoved);
}

#[test]
fn a_signing_key_is_replaced_only_by_its_owner_and_only_with_a_free_one() {
    let mut world = World::new(ALGORITHM, 2, 3);
    let (mut service, error) = (service_of(&world), Error::BadSignature { kind: Kind::Commit });
    let unendorsed = posing_as(&world.members[2], 0).replace_signing_key().unwrap();
    assert_eq!(refusal(&mut world.members[1], &unendorsed), error);
    assert_eq!(service::refusal(&mut service, &unendorsed), error);

    // The author must hold the new key too.
    let author = reload(&world.members[0]);
    let intent = Intent { replaces_signing_key: true, ..Intent::default() };
    let mut made = author.make_commit(intent, &mut OsRandom).unwrap();
    made.new_signer = Some(Signer::new(author.signer.seed.clone()));
    assert_eq!(refusal(&mut world.members[1], &made.sign(&author, &mut OsRandom).unwrap()), error);

    for holder in [0, 2] {
        let key = world.members[holder].signer.verifying_key();
        let verdict = author.tree.draft().replace_signing_key(author.me, &key);
        assert_eq!(verdict, Err(Error::FingerprintTaken { name: "0".into() }));
    }
}

#[test]
fn nobody_asks_to_leave_for_another() {
    let world = World::new(ALGORITHM, 2, 3);
    let request = posing_as(&world.members[2], 0).ask_to_leave().unwrap();
    let verdict = world.members[1].check_leave_request(&request);
    assert_eq!(verdict, Err(Error::BadSignature { kind: Kind::LeaveRequest }));
}
