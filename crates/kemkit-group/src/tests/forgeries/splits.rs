//! Members who try to split a group, by giving the others different tags, shared parts or slots.

use kemkit::OsRandom;

use super::{ALGORITHM, forge, sign_again};
use crate::commit::Ciphertexts;
use crate::format::Reader;
use crate::make::{Intent, Made};
use crate::secret::Secret;
use crate::tests::service::{self, service_of};
use crate::tests::{World, key, messages, refusal, reload};
use crate::{Commit, Error, Group, Kind};

const SHARED_LEN: usize = 992;
const SLOT_LEN: usize = 128;

/// The ciphertexts of a commit's steps, one after the other.
fn encapsulate(author: &Group, made: &Made, coins: &[Secret]) -> Vec<u8> {
    let mut bare = Vec::new();
    for (step, coins) in made.route.iter().zip(coins) {
        let keys = Vec::from_iter(step.recipients.iter().map(|&node| made.tree.key(node)));
        author.parameters.encapsulate(&keys, coins, &mut bare).unwrap();
    }
    bare
}

fn set_ciphertexts(author: &Group, made: &mut Made, bare: &[u8]) {
    let input = Reader::new("commit", bare);
    made.ciphertexts =
        Ciphertexts::read_bare(input, &author.parameters.setup, &made.route).unwrap();
}

/// Checks that two members who applied different commits learn of it from whatever the other sends.
fn assert_fork_is_reported(one: &Group, other: &Group) {
    assert_eq!(one.epoch(), other.epoch());
    assert_ne!(key(one), key(other));
    for (mut sender, mut receiver) in
        [(one, other), (other, one)].map(|(a, b)| (reload(a), reload(b)))
    {
        let (commit, message) = (sender.update().unwrap(), sender.seal(b"", b"text").unwrap());
        let part = Commit::from_bytes(&commit).unwrap().cut(receiver.me.0).unwrap();
        assert_eq!(refusal(&mut receiver, &commit), Error::Forked);
        assert_eq!(refusal(&mut receiver, &part), Error::Forked);
        assert_eq!(messages::refusal(&mut receiver, &message), Error::Forked);
    }
}

#[test]
fn one_body_with_two_tags_is_reported_as_a_fork() {
    // Member 1 is under the first step, and member 2 under the second, which gets another secret.
    let mut world = World::new(ALGORITHM, 2, 3);
    let (author, other_coins) = (reload(&world.members[0]), Secret::copy(&[7; 32]));
    let mut made = author.make_commit(Intent::default(), &mut OsRandom).unwrap();
    let bare = encapsulate(&author, &made, &[made.path.coins[0].clone(), other_coins.clone()]);
    set_ciphertexts(&author, &mut made, &bare);
    let body = made.bytes.clone();
    let first = sign_again(&mut made, &author);
    let other_root = author.parameters.setup.secret_of(other_coins.as_bytes()).unwrap();
    (made.bytes, made.secret) =
        (body, author.epoch.next_secret(&Secret::copy(other_root.as_bytes())));
    let second = sign_again(&mut made, &author);

    for (member, [own, other]) in [(1, [&first, &second]), (2, [&second, &first])] {
        assert_eq!(refusal(&mut world.members[member], other), Error::BadConfirmation);
        let _ = world.members[member].apply(own).unwrap();
    }
    let [_, one, other] = &world.members[..] else { unreachable!() };
    assert_eq!(one.epoch.transcript, other.epoch.transcript);
    assert_fork_is_reported(one, other);
}

#[test]
fn a_shared_part_or_a_slot_of_another_encapsulation_is_refused() {
    let mut world = World::new(ALGORITHM, 3, 3);
    let author = reload(&world.members[0]);
    let (first_slot, second_slot) = (SHARED_LEN, SHARED_LEN + SLOT_LEN);
    for (swapped, victims) in [(0..first_slot, 1..3), (second_slot..second_slot + SLOT_LEN, 2..3)] {
        let mut made = author.make_commit(Intent::default(), &mut OsRandom).unwrap();
        let (mut bare, body) = (encapsulate(&author, &made, &made.path.coins), made.bytes.clone());
        let honest = Commit::from_bytes(&sign_again(&mut made, &author)).unwrap();
        let other = encapsulate(&author, &made, &[Secret::copy(&[7; 32])]);
        bare[swapped.clone()].copy_from_slice(&other[swapped]);
        set_ciphertexts(&author, &mut made, &bare);
        made.bytes = body;
        let cheating = Commit::from_bytes(&sign_again(&mut made, &author)).unwrap();

        for leaf in victims {
            // Under a signature of its own, the slot does not open.
            let (member, part) = (&mut world.members[leaf as usize], cheating.cut(leaf).unwrap());
            assert_eq!(refusal(member, &part), Error::BadConfirmation);
            // Under the head that the others get, it does not lead to the root.
            let head = honest.cut(0).unwrap();
            let mixed = [&head[..head.len() - 16], &part[head.len() - 16..]].concat();
            let error = refusal(member, &crate::tests::tampering::with_checksum(&mixed));
            assert_eq!(error, Error::BadSignature { kind: Kind::Part });
        }
    }
}

#[test]
fn a_commit_for_each_member_is_reported_as_a_fork() {
    let mut world = World::new(ALGORITHM, 3, 3);
    for leaf in [1, 2] {
        let part = Commit::from_bytes(&world.make_update(0)).unwrap().cut(leaf).unwrap();
        let _ = world.members[leaf as usize].apply(&part).unwrap();
    }
    assert_fork_is_reported(&world.members[1], &world.members[2]);
}

#[test]
fn a_commit_that_leaves_a_member_out_is_refused() {
    let mut world = World::new(ALGORITHM, 4, 4);
    let (author, mut service) = (reload(&world.members[0]), service_of(&world));
    let commit = forge(&author, &[], |made| {
        made.route[0].recipients.remove(1);
        let bare = encapsulate(&author, made, &made.path.coins);
        set_ciphertexts(&author, made, &bare);
    });
    let error = Error::Malformed { what: "list of recipients" };
    assert_eq!(service::refusal(&mut service, &commit), error);
    assert_eq!(refusal(&mut world.members[1], &commit), error);
}
