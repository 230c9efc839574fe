//! The delivery service, and the four rules that it helps to keep.

use kemkit_testing::flipped;

use super::tampering::with_checksum;
use super::{World, reload};
use crate::{Commit, DeliveryService, Error, Kind, Welcome};

pub fn service_of(world: &World) -> DeliveryService {
    DeliveryService::load(&world.members[0].public_state()).unwrap()
}

/// Expects `commit` to be refused without a change.
#[track_caller]
pub fn refusal(service: &mut DeliveryService, commit: &[u8]) -> Error {
    let before = service.save();
    let error = Commit::from_bytes(commit).and_then(|commit| service.accept(commit)).unwrap_err();
    assert!(service.save() == before);
    error
}

pub fn accept(service: &mut DeliveryService, commit: &[u8]) {
    service.accept(Commit::from_bytes(commit).unwrap()).unwrap();
}

#[test]
fn it_accepts_one_signed_commit_for_each_epoch() {
    let mut world = World::new("mKEM-512", 2, 3);
    let (mut service, mut forked) = (service_of(&world), reload(&world.members[1]));
    let (rival, winner) = (forked.update().unwrap(), world.update(0));
    let next = world.update(2);
    assert_eq!(refusal(&mut service, &next), Error::FutureEpoch { starts: 3, current: 1 });
    let unsigned = with_checksum(&flipped(&winner, 2500));
    assert_eq!(refusal(&mut service, &unsigned), Error::BadSignature { kind: Kind::Commit });
    let part = Commit::from_bytes(&winner).unwrap().cut(1).unwrap();
    assert!(matches!(refusal(&mut service, &part), Error::WrongKind { .. }));
    assert_eq!(refusal(&mut service, &World::new("mKEM-512", 3, 2).update(0)), Error::WrongGroup);

    accept(&mut service, &winner);
    assert_eq!(refusal(&mut service, &rival), Error::PastEpoch { starts: 2, current: 2 });
    let _ = forked.apply(&rival).unwrap();
    assert_eq!(refusal(&mut service, &forked.update().unwrap()), Error::Forked);
    accept(&mut service, &next);
    service.forget_through(3);
    assert!(service.save() == world.members[1].public_state());
}

#[test]
fn it_keeps_commits_until_it_is_told_to_forget_them() {
    let mut world = World::new("mKEM-512", 2, 3);
    let (mut service, mut offline) = (service_of(&world), reload(&world.members[2]));
    for author in [0, 1, 0] {
        accept(&mut service, &world.update(author));
    }
    let leaf = service.leaf_of("2").unwrap();
    for epoch in 2..=4 {
        service = DeliveryService::load(&service.save()).unwrap();
        let _ = offline.apply(&service.part(epoch, leaf).unwrap()).unwrap();
        service.forget_through(epoch);
        assert_eq!(service.part(epoch, leaf), Err(Error::EpochNotKept { epoch, current: 4 }));
    }
    assert!(offline.save() == world.members[2].save());
    assert_eq!(service.part(5, leaf), Err(Error::EpochNotKept { epoch: 5, current: 4 }));
}

#[test]
fn it_takes_a_commit_only_with_its_own_welcome_and_follows_the_members() {
    let mut world = World::new("mKEM-512", 2, 2);
    let mut service = service_of(&world);
    let ((_, _, lost), (candidates, commit, won)) = (world.make_add(1, 1), world.make_add(0, 1));
    let before = service.save();
    for (welcome, verdict) in [(&lost, Err(Error::WrongWelcome)), (&won, Ok(()))] {
        assert!(service.save() == before);
        let (commit, welcome) = (Commit::from_bytes(&commit), Welcome::from_bytes(welcome));
        assert_eq!(service.accept_with_welcome(commit.unwrap(), &welcome.unwrap()), verdict);
    }

    world.deliver(&commit);
    world.welcome(candidates, &won);
    let leaver = service.check_leave_request(&world.members[1].ask_to_leave().unwrap()).unwrap();
    let commit = world.make_remove(2, &[leaver.name()]);
    accept(&mut service, &commit);
    let mut removed = world.deliver(&commit).remove(0);
    assert!(service.members().eq(world.members[0].members()));
    let notice = service.part(3, 1).unwrap();
    assert_eq!(super::refusal(&mut removed, &notice), Error::Removed { by: "3".into() });
}

#[test]
fn its_kept_commits_must_lead_to_its_epoch() {
    let mut world = World::new("mKEM-512", 2, 2);
    let rival = world.make_update(1);
    let [second, third] = [0, 1].map(|author| world.update(author));
    let verdict = |commits: &[&Vec<u8>]| {
        let mut bytes = world.members[0].public_state();
        let kept =
            commits.iter().map(|c| [&(c.len() as u64).to_be_bytes()[..], c, &[0; 32]].concat());
        bytes.splice(bytes.len() - 16..bytes.len() - 16, kept.flatten());
        DeliveryService::load(&with_checksum(&bytes)).map(drop)
    };
    assert_eq!(verdict(&[&second, &third]), Ok(()));
    for commits in [&[&second][..], &[&third, &second], &[&rival, &third], &[&third, &third]] {
        assert_eq!(verdict(commits), Err(Error::Malformed { what: "public state" }));
    }
}
