//! Members who cheat those whom they add.

use kemkit::OsRandom;

use super::{ALGORITHM, bad_keys, fresh_key};
use crate::format::{self, CHECKSUM_LEN, HEADER_LEN};
use crate::kind::Version;
use crate::leaf::Leaf;
use crate::make::{Intent, Made};
use crate::schedule::seal;
use crate::secret::Secret;
use crate::shape::{LeafIndex, Position};
use crate::signature::SIGNATURE_LEN;
use crate::tests::{World, join, reload};
use crate::tree::{Draft, Step};
use crate::{Error, Group, Kind, Welcome, welcome};

/// Member 0 adds a candidate to a tree that it has doctored first, and then doctors the welcome.
pub fn join_after(
    world: &mut World,
    before: impl FnOnce(&mut Draft),
    after: impl FnOnce(&mut Made),
) -> Result<(), Error> {
    let (mut author, candidate) = (reload(&world.members[0]), world.candidate());
    let mut draft = author.tree.draft();
    before(&mut draft);
    author.tree.apply(draft.into_changes());
    let packages = [candidate.package()];
    let intent = Intent { added: &packages, ..Intent::default() };
    let mut made = author.make_commit(intent, &mut OsRandom).unwrap();
    made.sign(&author, &mut OsRandom).unwrap();
    after(&mut made);
    let welcome = welcome::make(&author, &made, &packages, &mut OsRandom)?;
    join(candidate, &welcome).map(drop)
}

#[test]
fn a_cheating_welcome_is_refused() {
    // Leaves 0 to 8 under a root of their own, and then 9, 12 and 13. Leaf 9 has committed in
    // epoch 3, skipping its own parent and giving a key to the next.
    let mut world = World::new(ALGORITHM, 3, 15);
    world.remove(0, &["10", "11", "14"]);
    world.update(9);
    let (view, stranger) = (reload(&world.members[0]), world.candidate().package.leaf);
    let leaf = |index| view.tree.leaf(LeafIndex(index)).unwrap().clone();
    let mut verdict = |cheat: &dyn Fn(&mut Draft)| join_after(&mut world, cheat, |_| {});
    assert_eq!(verdict(&|_| {}), Ok(()));

    let plant_key = |tree: &mut Draft| {
        tree.replace_parents(LeafIndex(9), 3, &tree.route(LeafIndex(9), 3), &[&fresh_key()]);
        tree.replace_leaf(LeafIndex(9), 3, leaf(9));
    };
    assert_eq!(verdict(&plant_key), Err(Error::BadParentHash));
    // A stranger is passed off as knowing that key: under the skipped parent, and under a sibling.
    for index in [10, 14] {
        let slip_in =
            |tree: &mut Draft| tree.replace_leaf(LeafIndex(index), 1, (*stranger).clone());
        assert_eq!(verdict(&slip_in), Err(Error::BadParentHash));
    }
    // A member who knows that key is swapped for a stranger.
    let swap = |tree: &mut Draft| tree.replace_leaf(LeafIndex(12), 1, (*stranger).clone());
    assert_eq!(verdict(&swap), Err(Error::BadParentHash));
    let from_the_future = |tree: &mut Draft| tree.replace_leaf(LeafIndex(4), 9, leaf(4));
    assert_eq!(verdict(&from_the_future), Err(Error::BadParentHash));

    for (index, since, kind) in [(4, 1, Kind::Package), (9, 3, Kind::Commit)] {
        let unsigned = Leaf { seal: [0; 32], ..leaf(index) };
        let cheat = |tree: &mut Draft| tree.replace_leaf(LeafIndex(index), since, unsigned.clone());
        assert_eq!(verdict(&cheat), Err(Error::BadSignature { kind }));
    }
}

#[test]
fn a_welcome_must_match_its_commit() {
    // The joiner gets leaf 1, beside the author.
    let mut world = World::new(ALGORITHM, 2, 5);
    world.remove(0, &["1"]);
    let view = reload(&world.members[0]);
    let mut verdict = |cheat: &dyn Fn(&mut Made)| join_after(&mut world, |_| {}, cheat);
    assert_eq!(verdict(&|_| {}), Ok(()));

    assert_eq!(
        verdict(&|made| made.path.coins.fill(Secret::copy(&[0; 32]))),
        Err(Error::BadDerivedKey)
    );
    let other_secret = |made: &mut Made| made.secret = Secret::copy(&[0; 32]);
    assert_eq!(verdict(&other_secret), Err(Error::Malformed { what: "welcome" }));
    // No parent hash covers leaf 4, which is alone under a child of the root.
    let leaf = view.tree.leaf(LeafIndex(4)).unwrap();
    let other_tree = |made: &mut Made| made.tree.replace_leaf(LeafIndex(4), 2, leaf.clone());
    assert_eq!(verdict(&other_tree), Err(Error::BadConfirmation));
    for key in bad_keys() {
        let leaf = Leaf::unsigned(leaf.identity.clone(), &key, None);
        assert_eq!(
            verdict(&|made| made.tree.replace_leaf(LeafIndex(4), 1, leaf.clone())),
            Err(Error::BadKey)
        );
    }
}

/// Makes the tag and the author's leaf fit a doctored tree.
fn reseal(made: &mut Made, author: &Group, since: u64, parent_hash: Option<[u8; 32]>) {
    let key = made.tree.key(author.me.position());
    let mut leaf = Leaf::unsigned(author.identity().clone().into(), key, parent_hash);
    made.tree.replace_leaf(author.me, since, leaf.clone());
    made.context.tree = made.tree.hash();
    leaf.seal = seal(&made.context.transcript, &made.context.tag(&made.secret));
    let (kind, signed) = match parent_hash {
        Some(_) => (Kind::Commit, leaf.as_committed(made.context.group, since, author.me)),
        None => (Kind::Package, leaf.as_packaged(author.algorithm())),
    };
    leaf.signature = author.signer.sign(kind, &signed, &mut OsRandom).unwrap();
    made.tree.replace_leaf(author.me, since, leaf);
}

#[test]
fn a_welcome_has_the_leaf_and_the_path_that_a_commit_leaves() {
    let mut world = World::new(ALGORITHM, 2, 1);
    let author = reload(&world.members[0]);
    let mut verdict = |cheat: &dyn Fn(&mut Made)| join_after(&mut world, |_| {}, cheat);
    assert_eq!(verdict(&|made| reseal(made, &author, 1, Some([0; 32]))), Ok(()));

    let malformed = Err(Error::Malformed { what: "welcome" });
    assert_eq!(verdict(&|made| reseal(made, &author, 0, Some([0; 32]))), malformed);
    assert_eq!(verdict(&|made| reseal(made, &author, 1, None)), malformed);
    let key_at_the_root = |made: &mut Made| {
        let position = Position { level: 1, index: 0 };
        let root = Step { position, recipients: Vec::new(), joiners: Vec::new() };
        let parent_hash = made.tree.replace_parents(author.me, 1, &[root], &[&fresh_key()]);
        reseal(made, &author, 1, Some(parent_hash));
    };
    assert_eq!(verdict(&key_at_the_root), malformed);
}

#[test]
fn only_the_author_has_a_committed_leaf_of_the_welcome_s_epoch() {
    let mut world = World::new(ALGORITHM, 4, 2);
    let accomplice = reload(&world.members[1]);
    let mut leaf =
        Leaf::unsigned(accomplice.identity().clone().into(), &fresh_key(), Some([0; 32]));
    let signed = leaf.as_committed(&accomplice.parameters.id, 2, accomplice.me);
    leaf.signature = accomplice.signer.sign(Kind::Commit, &signed, &mut OsRandom).unwrap();

    let (mut author, candidate) = (reload(&world.members[0]), world.candidate());
    let mut draft = author.tree.draft();
    draft.replace_leaf(accomplice.me, 2, leaf);
    author.tree.apply(draft.into_changes());
    let intent = Intent { added: &[candidate.package()], ..Intent::default() };
    let mut made = author.make_commit(intent, &mut OsRandom).unwrap();
    made.sign(&author, &mut OsRandom).unwrap();
    // The accomplice counts as a joiner, so it has a slot too.
    let bytes = welcome::make(&author, &made, &[candidate.package(); 2], &mut OsRandom).unwrap();
    assert_eq!(Welcome::from_bytes(&bytes).unwrap_err(), Error::Malformed { what: "welcome" });
}

#[test]
fn a_signed_welcome_has_no_trailing_bytes() {
    let mut world = World::new(ALGORITHM, 2, 1);
    let (mut candidates, _, mut welcome) = world.make_add(0, 1);
    welcome.truncate(welcome.len() - SIGNATURE_LEN - CHECKSUM_LEN);
    welcome.push(0);
    let signed = welcome::signed(Version::Two, &welcome[HEADER_LEN..]);
    welcome.extend(world.members[0].signer.sign(Kind::Welcome, &signed, &mut OsRandom).unwrap());
    format::close(&mut welcome);
    let refused = join(candidates.remove(0), &welcome).unwrap_err();
    assert_eq!(refused, Error::Malformed { what: "welcome" });
}

#[test]
fn a_key_cannot_outlive_a_commit_from_below() {
    // Leaf 5 is unmerged at the key that leaf 3 made, so no parent hash covers it.
    let mut world = World::new(ALGORITHM, 3, 5);
    world.update(3);
    world.add(0, 1);
    let mut stale = reload(&world.members[0]);
    world.update(5);
    let newer = world.members[0].tree.leaf(LeafIndex(5)).unwrap().clone();

    let rival = stale.update().unwrap();
    let _ = stale.apply(&rival).unwrap();
    world.members = vec![stale];
    assert_eq!(join_after(&mut world, |_| {}, |_| {}), Ok(()));
    let splice = |tree: &mut Draft| tree.replace_leaf(LeafIndex(5), 4, newer);
    assert_eq!(join_after(&mut world, splice, |_| {}), Err(Error::BadParentHash));
}

#[test]
fn a_leaf_vouches_only_for_a_key_of_its_own_epoch() {
    let mut world = World::new(ALGORITHM, 2, 4);
    world.update(0);
    let member = reload(&world.members[2]);
    for (since, expected) in [(2, Ok(())), (1, Err(Error::BadParentHash))] {
        let vouch = |tree: &mut Draft| {
            let hash =
                tree.replace_parents(member.me, 2, &tree.route(member.me, 2), &[&fresh_key()]);
            let mut leaf =
                Leaf::unsigned(member.identity().clone().into(), &fresh_key(), Some(hash));
            let signed = leaf.as_committed(&member.parameters.id, since, member.me);
            leaf.signature = member.signer.sign(Kind::Commit, &signed, &mut OsRandom).unwrap();
            tree.replace_leaf(member.me, since, leaf);
        };
        assert_eq!(join_after(&mut world, vouch, |_| {}), expected);
    }
}
