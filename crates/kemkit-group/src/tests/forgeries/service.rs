//! Those who cheat the delivery service, which has no secret to check them with.

use kemkit::OsRandom;

use super::{ALGORITHM, forge, fresh_key};
use crate::format::{self, HEADER_LEN};
use crate::kind::Version;
use crate::leaf::Leaf;
use crate::secret::Secret;
use crate::signature::Signer;
use crate::tests::service::{accept, service_of};
use crate::tests::{World, refusal, reload};
use crate::tree::Tree;
use crate::{Commit, Error, Kind, Welcome, welcome};

#[test]
fn an_outsider_s_welcome_with_the_right_seal_is_not_the_accepted_one() {
    let mut world = World::new(ALGORITHM, 2, 2);
    let (mut service, outsider) = (service_of(&world), world.candidate());
    let commit = world.make_add(0, 1).1;

    // The outsider is alone in its tree, in a leaf with the commit's seal.
    let (commit, group) = (Commit::from_bytes(&commit).unwrap(), &world.members[0].parameters.id);
    let (head, signer) = (commit.contents().unwrap().0, Signer::new(outsider.signing_seed.clone()));
    let mut leaf =
        Leaf::unsigned(outsider.package.leaf.identity.clone(), &fresh_key(), Some([0; 32]));
    leaf.seal = commit.seal;
    let signed = leaf.as_committed(group, 2, head.body.author);
    leaf.signature = signer.sign(Kind::Commit, &signed, &mut OsRandom).unwrap();
    let empty = Tree::new(2);
    let mut tree = empty.draft();
    tree.add(&[leaf.into()], 2).unwrap();

    let fields = [group, &2u64.to_be_bytes()[..], &head.transcript, &[0; 4], head.tag];
    let mut bytes = [Kind::Welcome.begin(), fields.concat()].concat();
    tree.write(&mut bytes);
    bytes.extend([0; 32]);
    let signed = welcome::signed(Version::Two, &bytes[HEADER_LEN..]);
    bytes.extend(signer.sign(Kind::Welcome, &signed, &mut OsRandom).unwrap());
    format::close(&mut bytes);
    let forged = Welcome::from_bytes(&bytes).unwrap();
    assert_eq!(forged.seal(), commit.seal);
    assert_eq!(service.accept_with_welcome(commit, &forged), Err(Error::WrongWelcome));
}

#[test]
fn the_service_goes_back_from_a_commit_that_the_members_refuse() {
    let mut world = World::new(ALGORITHM, 2, 4);
    let (mut service, mut offline) = (service_of(&world), world.members.pop().unwrap());
    let mut forked = reload(&world.members[1]);
    let rival = forked.update().unwrap();
    let _ = forked.apply(&rival).unwrap();
    accept(&mut service, &world.update(0));

    let wrong_tag = forge(&world.members[2], &[], |made| made.secret = Secret::copy(&[0; 32]));
    accept(&mut service, &wrong_tag);
    let part = service.part(3, 0).unwrap();
    assert_eq!(refusal(&mut world.members[0], &part), Error::BadConfirmation);

    let stranger = World::new(ALGORITHM, 2, 1).members[0].public_state();
    assert_eq!(service.rewind(&stranger), Err(Error::WrongGroup));
    assert_eq!(service.rewind(&forked.public_state()), Err(Error::Forked));
    service.rewind(&world.members[0].public_state()).unwrap();
    accept(&mut service, &world.make_remove(0, &["2"]));
    let before = offline.public_state();
    for epoch in [2, 3] {
        let _ = offline.apply(&service.part(epoch, 3).unwrap()).unwrap();
    }
    service.forget_through(2);
    assert_eq!(service.rewind(&before), Err(Error::EpochNotKept { epoch: 1, current: 3 }));
}
