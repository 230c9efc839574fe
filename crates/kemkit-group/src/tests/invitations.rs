//! Whose welcome a candidate accepts, and what it can learn before it does.

use super::World;
use crate::{Candidate, Error, Welcome};

#[test]
fn an_outsider_who_lists_the_real_members_is_refused() {
    let algorithm = "mKEM-512".parse().unwrap();
    let [alice, bob, mallory] =
        ["alice", "bob", "a1ice"].map(|name| Candidate::generate(algorithm, name).unwrap());
    let expected = alice.package().identity().fingerprint();
    let forged = mallory.create(None).unwrap().add([alice.package(), bob.package()]).unwrap();
    let forged = Welcome::from_bytes(&forged.welcome).unwrap();
    assert!(forged.members().any(|member| member.fingerprint() == expected));
    assert_eq!(forged.inviter().name(), "a1ice");

    let refused = bob.join(&forged, expected).unwrap_err();
    assert_eq!(*refused.error(), Error::WrongInviter { name: "a1ice".into() });
    let bob = refused.into_candidate();
    let genuine = alice.create(None).unwrap().add([bob.package()]).unwrap();
    bob.join(&Welcome::from_bytes(&genuine.welcome).unwrap(), expected).unwrap();
}

#[test]
fn a_welcome_is_read_and_checked_without_using_up_the_candidate() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (_, _, for_another) = world.make_add(0, 1);
    let (_, _, for_another_kem) = World::new("mKEM-768", 2, 1).make_add(0, 1);
    let (candidates, commit, bytes) = world.make_add(1, 1);
    let [for_another, for_another_kem, welcome] =
        [&for_another, &for_another_kem, &bytes].map(|bytes| Welcome::from_bytes(bytes).unwrap());
    assert_eq!(candidates[0].check(&for_another), Err(Error::NotWelcomed));
    assert!(matches!(candidates[0].check(&for_another_kem), Err(Error::WrongAlgorithm { .. })));
    assert_eq!(candidates[0].check(&welcome), Ok(()));

    world.deliver(&commit);
    let inviter = &world.members[1];
    assert_eq!(welcome.inviter(), inviter.identity());
    assert!(welcome.members().eq(inviter.members()));
    assert_eq!(
        (welcome.group_id(), welcome.algorithm(), welcome.epoch()),
        (inviter.id(), inviter.algorithm(), inviter.epoch())
    );
    world.welcome(candidates, &bytes);
}
