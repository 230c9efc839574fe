//! A forger with every member's keys.
//!
//! An input is a byte that chooses a genuine message, a byte of repairs, a byte that plans what is done
//! with the result, and a script of edits to the message. The repairs make hashes, ciphertexts and
//! signatures right again, whatever the edits did.

pub mod commit;
mod conversation;
mod fields;
pub mod message;
mod package;
mod password;
mod service;
pub mod state;
pub mod welcome;
mod world;

use fuzz_support::check_message;

use self::world::WORLD;
use crate::invariants::{assert_holds_own_path, key};
use crate::{DeliveryService, Error, Group};

fn rng() -> impl FnMut(&mut [u8]) {
    |bytes| bytes.fill(7)
}

/// Each message with no repairs and with all, as it is and with an edit to one of its first fields.
fn seeds(messages: usize) -> impl Iterator<Item = Vec<u8>> {
    let heads = (0..messages as u8).flat_map(|message| [[message, 0], [message, !0]]);
    heads.flat_map(|[message, repairs]| {
        let edited = (message % 3..24).step_by(3);
        let edits = edited.map(|field| vec![field % fields::OPERATIONS, field, 0, 0, 1, 1]);
        // The long one changes nothing. It gives the fuzzer room for many edits from the start.
        let scripts = [Vec::new(), vec![0; 40]].into_iter().chain(edits);
        scripts
            .zip(0..)
            .map(move |(script, plan)| [&[message, repairs, plan], &script[..]].concat())
    })
}

fn reload(member: &Group) -> Group {
    let saved = member.save();
    let loaded = Group::load(&saved).unwrap();
    assert!(loaded.save() == saved);
    loaded
}

/// Runs `call`, which must change nothing if it fails.
fn attempt<T>(
    member: &mut Group,
    call: impl FnOnce(&mut Group) -> Result<T, Error>,
) -> Result<T, Error> {
    let before = member.save();
    call(member).inspect_err(|error| {
        check_message(error);
        assert!(member.save() == before, "{error} changed the state");
    })
}

/// A commit of the kind that `choice` picks. It is an update if there is nobody to remove.
fn commit_by(member: &mut Group, choice: u8) -> Result<Vec<u8>, Error> {
    let other = member.members().find(|other| *other != member.identity()).cloned();
    attempt(member, |member| match (choice % 4, other) {
        (0, _) => Ok(member.add_with_rng([WORLD.stranger.package()], &mut rng())?.commit),
        (1, Some(other)) => member.remove_with_rng([other.name()], &mut rng()),
        (2, _) => member.replace_signing_key_with_rng(&mut rng()),
        _ => member.update_with_rng(&mut rng()),
    })
}

/// A member who has accepted a message can go on, and a joiner or a service would take its tree.
fn assert_sound(member: &Group, choice: u8) {
    assert_holds_own_path(member);
    let (mut member, before) = (reload(member), key(member));
    member.withdraw_removals();
    match commit_by(&mut member, choice) {
        Ok(commit) => assert_eq!(member.apply(&commit).unwrap().still_members, []),
        Err(
            Error::NameTaken { .. } | Error::FingerprintTaken { .. } | Error::WasRemoved { .. },
        ) => return,
        Err(error) => return assert_eq!(member.epoch(), u64::MAX, "{error}"),
    }
    assert_ne!(key(&member), before);
    assert_holds_own_path(&member);
    DeliveryService::load(&member.public_state()).unwrap();
}
