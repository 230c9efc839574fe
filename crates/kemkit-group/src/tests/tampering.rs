//! Bytes that were changed on the way, by accident or by someone without a key.

use kemkit_testing::flipped;

use super::{World, refusal};
use crate::format::{self, CHECKSUM_LEN, HEADER_LEN};
use crate::{Candidate, Commit, DeliveryService, Error, Group, Kind, Package, Welcome};

pub fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes[..bytes.len() - CHECKSUM_LEN].to_vec();
    format::close(&mut bytes);
    bytes
}

/// Each with a right checksum. Past the first fields, no field is shorter than the stride.
fn doctored(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let stride = if std::env::var_os("KEMKIT_GROUP_EPOCHS").is_some() { 1 } else { 31 };
    let end = bytes.len() - CHECKSUM_LEN;
    let flips = (0..120).chain((120..end).step_by(stride)).map(|index| flipped(bytes, index));
    let cuts = (CHECKSUM_LEN..bytes.len()).step_by(97).map(|len| bytes[..len].to_vec());
    flips.chain(cuts).chain([[bytes, &[0]].concat()]).map(|bytes| with_checksum(&bytes))
}

/// Gives one kind of bytes to whoever would get them.
struct Scene {
    member: Group,
    candidate: Candidate,
    files: [(Kind, Vec<u8>); 9],
}

impl Scene {
    fn new() -> Self {
        let mut world = World::new("mKEM-512", 2, 2);
        let (mut candidates, commit, welcome) = world.make_add(0, 1);
        let files = [
            (Kind::Package, candidates[0].package().to_bytes()),
            (Kind::Commit, commit.clone()),
            (Kind::Welcome, welcome),
            (Kind::LeaveRequest, world.members[0].ask_to_leave().unwrap()),
            (Kind::Part, Commit::from_bytes(&commit).unwrap().cut(1).unwrap()),
            (Kind::Message, world.members[0].seal(b"data", b"text").unwrap()),
            (Kind::PublicState, world.members[0].public_state()),
            (Kind::Candidate, candidates[0].save().to_vec()),
            (Kind::Group, world.members[0].save().to_vec()),
        ];
        Self { member: world.members.remove(1), candidate: candidates.remove(0), files }
    }

    fn take(&mut self, kind: Kind, bytes: &[u8]) -> Result<(), Error> {
        match kind {
            Kind::Package => Package::from_bytes(bytes).map(drop),
            Kind::Commit | Kind::Part => self.member.check(bytes).map(drop),
            Kind::LeaveRequest => self.member.check_leave_request(bytes).map(drop),
            Kind::Message => self.member.open(bytes).map(drop),
            Kind::PublicState => DeliveryService::load(bytes).map(drop),
            Kind::Welcome => self.candidate.check(&Welcome::from_bytes(bytes)?),
            Kind::Candidate => Candidate::load(bytes).map(drop),
            Kind::Group | Kind::EncryptedState => Group::load(bytes).map(drop),
        }
    }
}

#[test]
fn a_flipped_byte_anywhere_is_called_damage() {
    let mut scene = Scene::new();
    for (kind, bytes) in scene.files.clone() {
        for index in 0..bytes.len() {
            match scene.take(kind, &flipped(&bytes, index)).unwrap_err() {
                Error::WrongKind { .. } => assert!(index < HEADER_LEN - 1),
                Error::UnknownVersion { .. } => assert_eq!(index, HEADER_LEN - 1),
                error => assert_eq!(error, Error::Damaged { kind }),
            }
        }
        for len in (0..40).chain([bytes.len() - 1]) {
            scene.take(kind, &bytes[..len]).unwrap_err();
        }
        scene.take(kind, &bytes).unwrap();
    }
}

#[test]
fn a_right_checksum_does_not_save_an_altered_message() {
    let mut scene = Scene::new();
    for (kind, bytes) in scene.files.clone().into_iter().take(6) {
        doctored(&bytes).for_each(|bytes| assert!(scene.take(kind, &bytes).is_err(), "{kind}"));
        let expected = match kind {
            Kind::Part => Error::BadSignature { kind: Kind::Commit },
            Kind::Message => Error::BadMessage,
            _ => Error::BadSignature { kind },
        };
        let signature = with_checksum(&flipped(&bytes, bytes.len() - 1000));
        assert_eq!(scene.take(kind, &signature), Err(expected));
        scene.take(kind, &bytes).unwrap();
    }
}

#[test]
fn a_doctored_state_is_refused_or_read_as_it_is() {
    let [_, (_, commit), .., (_, state)] = Scene::new().files;
    let last_fields = (state.len() - 220..state.len() - CHECKSUM_LEN)
        .map(|index| with_checksum(&flipped(&state, index)));
    for bytes in doctored(&state).chain(last_fields) {
        let Ok(mut group) = Group::load(&bytes) else { continue };
        assert!(*group.save() == bytes, "a state has one encoding");
        let epoch = group.epoch();
        assert_eq!(group.apply(&commit).is_ok(), group.epoch() != epoch);
    }
}

#[test]
fn a_later_version_is_named() {
    let mut scene = Scene::new();
    for (kind, mut bytes) in scene.files.clone() {
        let current = kind.version() as u8;
        assert_eq!(bytes[HEADER_LEN - 1], current);
        for version in [0, current + 1] {
            bytes[HEADER_LEN - 1] = version;
            assert_eq!(scene.take(kind, &bytes), Err(Error::UnknownVersion { kind, version }));
        }
    }
}

#[test]
fn a_huge_count_is_refused_at_once() {
    let mut scene = Scene::new();
    let mut welcome = scene.files[2].1.clone();
    welcome[HEADER_LEN + 37 + 8 + 32 + 4 + 32..][..4].fill(0xff);
    assert_eq!(scene.take(Kind::Welcome, &with_checksum(&welcome)), Err(Error::TooManyMembers));
    let (expected, found) = (Kind::Commit, Some(Kind::Welcome));
    assert_eq!(refusal(&mut scene.member, &welcome), Error::WrongKind { expected, found });
}
