//! Members who cheat. They sign what they send, and get everything right but one thing.

mod impostors;
mod service;
mod splits;
mod welcomes;

use kemkit::OsRandom;
use kemkit::mkem::Setup;

use self::welcomes::join_after;
use super::{World, refusal, reload};
use crate::format::{HEADER_LEN, hash};
use crate::leaf::Leaf;
use crate::make::{Intent, Made};
use crate::secret::Secret;
use crate::shape::LeafIndex;
use crate::signature::Signer;
use crate::tree::Draft;
use crate::{Candidate, Error, Group, Identity, Kind, Package};

const ALGORITHM: &str = "mKEM-768-X25519";
const KEY_LEN: usize = 1216;
/// Where an update has its author's leaf key, its parent hash, its two counts and its next key.
const LEAF_KEY: usize = HEADER_LEN + 37 + 8 + 32 + 4;
const PARENT_HASH: usize = LEAF_KEY + KEY_LEN;
const COUNTS: usize = PARENT_HASH + 32;
const PARENT_KEYS: usize = COUNTS + 10;

fn fresh_key() -> Vec<u8> {
    let key = Setup::new(ALGORITHM.parse().unwrap()).unwrap().generate().unwrap();
    key.encapsulation_key().as_bytes().to_vec()
}

/// A key with a coefficient out of range, one with another matrix, and one with a small point.
fn bad_keys() -> [Vec<u8>; 3] {
    [(0..2, 0xff), (1152..1184, 1), (1184..1216, 0)].map(|(range, byte)| {
        let mut key = fresh_key();
        key[range].fill(byte);
        key
    })
}

/// A commit that `cheat` has changed, with the tag and the signature to match.
fn forge(author: &Group, packages: &[&Package], cheat: impl FnOnce(&mut Made)) -> Vec<u8> {
    let intent = Intent { added: packages, ..Intent::default() };
    let mut made = author.make_commit(intent, &mut OsRandom).unwrap();
    cheat(&mut made);
    sign_again(&mut made, author)
}

fn sign_again(made: &mut Made, author: &Group) -> Vec<u8> {
    let Made { bytes, context, tree, leaf, ciphertexts, .. } = made;
    *bytes.last_chunk_mut().unwrap() = ciphertexts.root();
    let parent_hash = bytes[PARENT_HASH..COUNTS].try_into().ok();
    *leaf = Leaf::unsigned(leaf.identity.clone(), &bytes[LEAF_KEY..PARENT_HASH], parent_hash);
    tree.replace_leaf(author.me, context.number, leaf.clone());
    (context.tree, context.transcript) =
        (tree.hash(), hash("transcript 2", &[&bytes[HEADER_LEN..]]));
    made.sign(author, &mut OsRandom).unwrap()
}

#[test]
fn a_cheating_commit_is_refused() {
    let mut world = World::new(ALGORITHM, 2, 4);
    let (author, mut package) = (reload(&world.members[0]), world.candidate().package);
    let member = &mut world.members[1];
    let mut verdict = |cheat: &dyn Fn(&mut Made)| refusal(member, &forge(&author, &[], cheat));

    assert_eq!(verdict(&|made| made.bytes[PARENT_HASH] ^= 1), Error::BadParentHash);
    assert_eq!(verdict(&|made| made.secret = Secret::copy(&[0; 32])), Error::BadConfirmation);
    let one_key_too_many = |made: &mut Made| {
        made.bytes[PARENT_KEYS - 1] += 1;
        made.bytes.splice(PARENT_KEYS..PARENT_KEYS, fresh_key());
    };
    assert_eq!(verdict(&one_key_too_many), Error::Malformed { what: "commit" });
    assert_eq!(verdict(&|made| made.bytes[COUNTS..][..4].fill(0xff)), Error::TooManyMembers);
    // The author has another tree in mind than its commit makes.
    let other_tree = |made: &mut Made| made.tree.remove(&[LeafIndex(3)]).unwrap();
    assert_eq!(verdict(&other_tree), Error::BadConfirmation);

    let with_parent_key = |key: Vec<u8>| {
        move |made: &mut Made| {
            let parent_hash = made.tree.replace_parents(LeafIndex(0), 2, &made.route, &[&key]);
            made.bytes[PARENT_HASH..COUNTS].copy_from_slice(&parent_hash);
            made.bytes[PARENT_KEYS..][..KEY_LEN].copy_from_slice(&key);
        }
    };
    assert_eq!(verdict(&with_parent_key(fresh_key())), Error::BadDerivedKey);
    for key in bad_keys() {
        assert_eq!(
            verdict(&|made| made.bytes[LEAF_KEY..PARENT_HASH].copy_from_slice(&key)),
            Error::BadKey
        );
        assert_eq!(verdict(&with_parent_key(key)), Error::BadKey);
    }

    let no_such_leaf = Error::Malformed { what: "index of a member" };
    let unsorted = Error::Malformed { what: "commit" };
    for (list, error) in
        [([2, 0, 1], Error::RemovesAuthor), ([2, 2, !0], no_such_leaf), ([2, 2, 2], unsorted)]
    {
        let list = list.map(u32::to_be_bytes).concat();
        assert_eq!(
            verdict(&|made| drop(made.bytes.splice(COUNTS..COUNTS + 4, list.clone()))),
            error
        );
    }

    std::sync::Arc::make_mut(&mut package.leaf).signature[0] ^= 1;
    let unsigned = forge(&author, &[&package], |_| {});
    assert_eq!(refusal(member, &unsigned), Error::BadSignature { kind: Kind::Package });
    let _ = member.apply(&forge(&author, &[], |_| {})).unwrap();
}

fn signed_package(signer: &Candidate, leaf: Leaf, welcome_key: &[u8]) -> Package {
    let (leaf, welcome_key) = (leaf.into(), welcome_key.into());
    let mut package = Package { leaf, welcome_key, ..signer.package.clone() };
    let (signer, expires) = (Signer::new(signer.signing_seed.clone()), package.expires().unwrap());
    package.sign(&signer, expires, &mut OsRandom).unwrap();
    package
}

#[test]
fn a_package_has_no_parent_hash() {
    let mut world = World::new(ALGORITHM, 2, 2);
    let candidate = world.candidate();
    let leaf = Leaf::unsigned(candidate.package.leaf.identity.clone(), &fresh_key(), Some([0; 32]));
    let package = signed_package(&candidate, leaf, &fresh_key());
    let error = Package::from_bytes(&package.to_bytes()).unwrap_err();
    assert_eq!(error, Error::Malformed { what: "package" });
    let commit = forge(&world.members[0], &[&package], |_| {});
    assert_eq!(refusal(&mut world.members[1], &commit), Error::Malformed { what: "commit" });
}

#[test]
fn a_signing_key_has_one_leaf_at_a_time() {
    let mut world = World::new(ALGORITHM, 2, 2);
    let (candidates, commit, _) = world.make_add(0, 1);
    let (victim, author) = (&candidates[0], &mut world.members[0]);
    let identity = Identity::new("twin", Signer::new(victim.signing_seed.clone()).verifying_key());
    let leaf = Leaf::unsigned(identity.unwrap().into(), &fresh_key(), None);
    let twin = signed_package(victim, leaf, &fresh_key());
    let taken = Error::FingerprintTaken { name: "twin".into() };
    assert_eq!(author.add([victim.package(), &twin]).unwrap_err(), taken);
    world.deliver(&commit);
    assert_eq!(reload(&world.members[0]).add([&twin]).unwrap_err(), taken);

    let slip_in =
        |tree: &mut Draft| tree.replace_leaf(LeafIndex(1), 2, (*victim.package.leaf).clone());
    let same_name = Error::NameTaken { name: "2".into() };
    assert_eq!(join_after(&mut world, slip_in, |_| {}), Err(same_name));
    let slip_in = |made: &mut Made| made.tree.replace_leaf(LeafIndex(3), 3, (*twin.leaf).clone());
    assert_eq!(join_after(&mut world, |_| {}, slip_in), Err(taken));

    let commit = world.make_remove(0, &["2"]);
    world.deliver(&commit);
    // The key's leaf is free again, but a new name does not hide that the key was removed.
    assert_eq!(world.members[0].add([&twin]), Err(Error::WasRemoved { name: "twin".into() }));
    world.members[0].removals.remembered.clear();
    let commit = world.members[0].add([&twin]).unwrap().commit;
    world.deliver(&commit);
}

#[test]
fn a_signed_package_with_a_bad_key_is_refused() {
    let mut world = World::new(ALGORITHM, 2, 2);
    let candidate = world.candidate();
    let package = |leaf_key: &[u8], welcome_key: &[u8]| {
        let leaf = Leaf::unsigned(candidate.package.leaf.identity.clone(), leaf_key, None);
        signed_package(&candidate, leaf, welcome_key)
    };
    let good = fresh_key();
    Package::from_bytes(&package(&good, &good).to_bytes()).unwrap();
    for bad in bad_keys() {
        for package in [package(&bad, &good), package(&good, &bad)] {
            assert_eq!(Package::from_bytes(&package.to_bytes()).unwrap_err(), Error::BadKey);
        }
        let commit = forge(&world.members[0], &[&package(&bad, &good)], |_| {});
        assert_eq!(refusal(&mut world.members[1], &commit), Error::BadKey);
    }
}
