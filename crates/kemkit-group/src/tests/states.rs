//! States with a right checksum that no member could have saved.

use super::tampering::with_checksum;
use super::{World, reload};
use crate::format::{CHECKSUM_LEN, HEADER_LEN};
use crate::group::Pending;
use crate::limits::{MAX_PENDING_COMMITS, MAX_REMEMBERED};
use crate::secret::Secret;
use crate::{Candidate, Error, Group, Kind, MAX_MEMBERS};

const WIDTH: usize = HEADER_LEN + 37 + 8 + 32 + 4;

fn malformed(kind: Kind) -> Error {
    Error::Malformed { what: kind.name() }
}

/// A member whose state has no sections, so that its last fields are easy to find.
fn without_messages(mut member: Group) -> Group {
    (member.epoch.messages, member.late) = Default::default();
    member
}

#[test]
fn a_state_holds_keys_of_its_own_path_only() {
    // The member has keys at levels 0 and 1, under the root.
    let member = &without_messages(World::new("mKEM-512", 2, 3).members.remove(0));
    let secret = Secret::copy(&[0; 32]);
    let verdict = |cheat: &dyn Fn(&mut Group)| {
        let mut member = reload(member);
        cheat(&mut member);
        Group::load(&member.save()).err()
    };
    assert_eq!(verdict(&|_| {}), None);
    assert_eq!(verdict(&|member| drop(member.seeds.remove(&0))), Some(malformed(Kind::Group)));
    for level in [2, 3, u8::MAX] {
        let cheat = |member: &mut Group| drop(member.seeds.insert(level, secret.clone()));
        assert_eq!(verdict(&cheat), Some(malformed(Kind::Group)));
    }
    let pending = || Pending { seal: [0; 32], leaf_secret: secret.clone() };
    let too_many =
        |member: &mut Group| member.pending.resize_with(MAX_PENDING_COMMITS + 1, pending);
    assert_eq!(verdict(&too_many), Some(malformed(Kind::Group)));

    let mut twice = member.save().to_vec();
    let second_level = twice.len() - CHECKSUM_LEN - 5 * 32 - 3;
    assert_eq!(std::mem::take(&mut twice[second_level]), 1);
    assert_eq!(Group::load(&with_checksum(&twice)).unwrap_err(), malformed(Kind::Group));
}

#[test]
fn a_state_has_one_encoding() {
    let mut world = World::new("mKEM-512", 2, 1);
    let (candidate, member) = (world.candidate().save(), world.members[0].save());
    let longer = |bytes: &[u8]| with_checksum(&[bytes, &[0]].concat());
    assert_eq!(Candidate::load(&longer(&candidate)).unwrap_err(), malformed(Kind::Candidate));
    assert_eq!(Group::load(&longer(&member)).unwrap_err(), malformed(Kind::Group));

    let with = |at: usize, new: &[u8]| {
        let mut bytes = member.to_vec();
        bytes[at..][..new.len()].copy_from_slice(new);
        Group::load(&with_checksum(&bytes)).unwrap_err()
    };
    assert_eq!(with(HEADER_LEN, &[0]), Error::UnknownAlgorithm { code: 0 });
    assert_eq!(with(HEADER_LEN + 1, &[0; 4]), Error::InvalidArity { arity: 0 });
    assert_eq!(with(WIDTH, &(MAX_MEMBERS as u32 + 1).to_be_bytes()), Error::TooManyMembers);
    assert_eq!(with(WIDTH + 4, &[2]), malformed(Kind::Group));
    let name = WIDTH + 4 + 1 + 8 + 1;
    assert_eq!(
        [b"\xff", b"\n"].map(|new| with(name, new)),
        [Error::InvalidName, Error::InvalidName]
    );

    let (mut short_hash, length) = (member.to_vec(), name + 1 + 1312 + 800);
    assert_eq!(Vec::from_iter(short_hash.splice(length..=length, [1, 0])), [0]);
    assert_eq!(Group::load(&with_checksum(&short_hash)).unwrap_err(), malformed(Kind::Group));
}

#[test]
fn sections_have_one_encoding_and_an_unknown_one_is_named() {
    let member = &without_messages(World::new("mKEM-512", 2, 3).members.remove(0));
    let saved = member.save();
    let count_at = saved.len() - CHECKSUM_LEN - 32 * (3 + member.seeds.len()) - 1;
    let verdict = |sections: &[(u8, &[u8])]| {
        let mut encoded = vec![sections.len() as u8];
        for &(code, body) in sections {
            encoded.extend([&[code], &(body.len() as u32).to_be_bytes()[..], body].concat());
        }
        let bytes = with_checksum(&[&saved[..count_at], &encoded, &saved[count_at + 1..]].concat());
        Group::load(&bytes).map(|loaded| assert!(*loaded.save() == bytes))
    };
    let full = vec![7; 32 * MAX_REMEMBERED];
    assert_eq!(verdict(&[(1, &[0, 0, 0, 1, 0, 0, 0, 2]), (2, &[1]), (3, &full)]), Ok(()));
    assert_eq!(verdict(&[(4, &[7; 32 * MAX_PENDING_COMMITS])]), Ok(()));
    assert_eq!(verdict(&[(7, &[0])]), Err(Error::UnknownSection { code: 7 }));

    let too_many = [&full[..], &[7; 32]].concat();
    let refused: [&[(u8, &[u8])]; 14] = [
        &[(0, &[0])],
        &[(1, &[])],
        &[(1, &[0, 0, 0, 1, 0])],
        &[(1, &[0, 0, 0, 2, 0, 0, 0, 1])],
        &[(1, &[0, 0, 0, 1, 0, 0, 0, 1])],
        // The member itself, and a leaf that nobody has.
        &[(1, &[0, 0, 0, 0])],
        &[(1, &[0, 0, 0, 3])],
        &[(2, &[0])],
        &[(2, &[1]), (2, &[1])],
        &[(3, &[7; 32]), (2, &[1])],
        &[(3, &[7; 33])],
        &[(3, &too_many)],
        &[(4, &[7; 33])],
        &[(4, &[7; 32 * (MAX_PENDING_COMMITS + 1)])],
    ];
    for (index, sections) in refused.into_iter().enumerate() {
        assert_eq!(verdict(sections), Err(malformed(Kind::Group)), "{index}");
    }
}

#[test]
fn no_commit_follows_the_last_epoch() {
    let member = &mut World::new("mKEM-512", 2, 1).members[0];
    member.epoch.number = u64::MAX;
    assert_eq!(member.update(), Err(Error::Malformed { what: "epoch" }));
}
