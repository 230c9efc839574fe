//! The fixtures stand for what users have stored. Add to them, and never change one.

use kemkit::any::DecapsulationKey;
use kemkit_age::internal::{TeamId, encode_plugin_identity, read_team, write_team};
use kemkit_age::{decode_identity, decode_recipient, encode_identity, encode_recipient};

use crate::decrypt;

const IDENTITIES: &str = include_str!("../fixtures/v1-identities.txt");
const RECIPIENTS: &str = include_str!("../fixtures/v1-recipients.txt");

fn stored_key(algorithm: &str) -> DecapsulationKey {
    let mut keys = IDENTITIES.lines().map(|identity| decode_identity(identity).unwrap());
    keys.find(|key| key.algorithm().name() == algorithm).expect(algorithm)
}

#[test]
fn stored_strings_are_read_and_written_as_before() {
    for (identity, recipient) in IDENTITIES.lines().zip(RECIPIENTS.lines()) {
        let key = decode_identity(identity).unwrap();
        assert_eq!(decode_recipient(recipient).unwrap(), key.encapsulation_key());
        assert_eq!(*encode_identity(&key).unwrap(), identity);
        assert_eq!(encode_recipient(&key.encapsulation_key()).unwrap(), recipient);
    }
}

#[test]
fn a_stored_file_opens_for_every_kind_of_key() {
    for identity in IDENTITIES.lines() {
        let file = include_bytes!("../fixtures/v1.age");
        assert_eq!(decrypt(&decode_identity(identity).unwrap(), &file[..]).unwrap(), b"stored\n");
    }
}

#[test]
fn a_stored_armored_file_from_gos_age_opens() {
    let file = include_bytes!("../fixtures/v1-armored.age");
    assert_eq!(decrypt(&stored_key("X-Wing"), &file[..]).unwrap(), b"stored\n");
}

#[test]
fn a_stored_file_opens_for_the_second_of_three_slots_in_each_family() {
    for name in ["mKEM-768", "mKEM-768-X25519", "mKEM-Frodo-640"] {
        let file = include_bytes!("../fixtures/v1-three-slots.age");
        assert_eq!(decrypt(&stored_key(name), &file[..]).unwrap(), b"stored\n");
    }
}

#[test]
fn a_stored_team_keeps_its_keys_its_text_and_its_recipient() {
    let text = include_str!("../fixtures/v1.team");
    let team = read_team(text.as_bytes()).unwrap();
    assert_eq!(write_team(&team), text);
    assert!(RECIPIENTS.lines().all(|line| team.member(&decode_recipient(line).unwrap()).is_some()));

    let recipient = include_str!("../fixtures/v1-team-recipient.txt").trim_end();
    assert_eq!(
        (team.id().to_string(), TeamId::decode(recipient)),
        (recipient.into(), Some(team.id()))
    );
    // Python's hashlib gave this, from the manual's definition.
    let hash = "c6f628d355827269e702904c85f77aaf25b504e7292154e449a38f165f3804ab";
    assert_eq!(base16ct::lower::encode_string(&team.id().0), hash);
}

#[test]
fn a_stored_plugin_identity_of_x_wing_is_read_and_written_as_before() {
    let (identity, key) =
        (include_str!("../fixtures/v1-x-wing-plugin.txt").trim_end(), stored_key("X-Wing"));
    assert_eq!(decode_identity(identity).unwrap().encapsulation_key(), key.encapsulation_key());
    assert_eq!(*encode_plugin_identity(&key).unwrap(), identity);
}
