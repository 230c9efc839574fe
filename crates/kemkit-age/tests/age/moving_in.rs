//! age's other stanzas, and rekeying.

use std::io::{self, Write};

use age_core::format::{FileKey, Stanza, read};
use age_core::primitives::{aead_encrypt, bech32_encode, hkdf};
use age_core::secrecy::ExposeSecret;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit_age::Error;
use kemkit_age::internal::{ArmorWriter, ClassicalKey, Sealed, suits_go_age};
use kemkit_kernels::Backend;
use kemkit_testing::heap::frees_a_copy_of;
use kemkit_testing::stack::Residue;
use kemkit_testing::{Stream, flipped};

use crate::armor::armored;
use crate::payload::{CHUNK, KEYS, keys_of};
use crate::{assert_fails, decrypt, encrypt, header_len, key, recipients, stanza_for, strangers};

/// A header with these stanzas, each without its arrow, and a MAC that nothing has.
fn header(stanzas: &[&str]) -> String {
    let stanzas = String::from_iter(stanzas.iter().map(|stanza| format!("-> {stanza}")));
    format!("age-encryption.org/v1\n{stanzas}--- {:A<43}\n{:16}", "", "")
}

fn zeros(len: usize) -> String {
    BASE64.encode(vec![0; len])
}

/// A file of the `age` crate's.
fn theirs(recipient: &dyn age::Recipient, plain: &[u8]) -> Vec<u8> {
    let encryptor = age::Encryptor::with_recipients([recipient].into_iter()).unwrap();
    let mut writer = encryptor.wrap_output(Vec::new()).unwrap();
    writer.write_all(plain).and_then(|()| writer.finish()).unwrap()
}

#[test]
fn a_passphrase_opens_a_stanza_that_is_well_formed_alone_and_within_the_limit() {
    let mut recipient = age::scrypt::Recipient::new("sesame".into());
    recipient.set_work_factor(4);
    let (file, mut opened) = (theirs(&recipient, b"plans"), Vec::new());
    let sealed = Sealed::read(&file[..]).unwrap();
    assert_fails!(sealed.unlock_with_passphrase(b"barley"), Error::WrongPassphrase);
    let key = sealed.unlock_with_passphrase(b"sesame").unwrap();
    sealed.decrypt(&key, &|| true, &mut opened).unwrap();
    assert_eq!(opened, b"plans");

    let check = |stanzas: &[&str]| Sealed::read(header(stanzas).as_bytes())?.has_passphrase();
    let stanza = |salt, work, body| format!("scrypt {} {work}\n{}\n", zeros(salt), zeros(body));
    let good = stanza(16, "22", 32);
    assert!(check(&[&good]).unwrap());
    for work in ["23", "256", "99999999999999999999999"] {
        assert_fails!(check(&[&stanza(16, work, 32)]), Error::TooMuchWork);
    }
    for (salt, work, body) in [
        (15, "10", 32),
        (16, "10", 33),
        (16, "0", 32),
        (16, "010", 32),
        (16, "+10", 32),
        (16, "10 10", 32),
    ] {
        assert_fails!(check(&[&stanza(salt, work, body)]), Error::DamagedHeader);
    }
    for stanzas in [[&good, "other\n\n"], ["other\n\n", &good], [&good, &good]] {
        assert_fails!(check(&stanzas), Error::DamagedHeader);
    }
    assert_fails!(check(&[]), Error::DamagedHeader);
}

/// An X25519 recipient, read literally from the specification, with a fixed ephemeral secret.
struct Classical([u8; 32]);

impl Classical {
    const EPHEMERAL: [u8; 32] = [5; 32];

    /// The shared secret and the wrapping key.
    fn secrets(&self) -> [[u8; 32]; 2] {
        let (backend, mut shared) = (Backend::current(), [0; 32]);
        backend.x25519(&Self::EPHEMERAL, &self.0, &mut shared);
        let salt = [backend.x25519_base(&Self::EPHEMERAL), self.0].concat();
        [shared, hkdf(&salt, b"age-encryption.org/v1/X25519", &shared)]
    }
}

impl age::Recipient for Classical {
    fn wrap_file_key(
        &self,
        file_key: &FileKey,
    ) -> Result<(Vec<Stanza>, std::collections::HashSet<String>), age::EncryptError> {
        let args = vec![BASE64.encode(Backend::current().x25519_base(&Self::EPHEMERAL))];
        let body = aead_encrypt(&self.secrets()[1], file_key.expose_secret());
        Ok((vec![Stanza { tag: "X25519".into(), args, body }], Default::default()))
    }
}

fn classical_string(secret: &[u8]) -> String {
    bech32_encode(bech32::Hrp::parse("AGE-SECRET-KEY-").unwrap(), secret).to_uppercase()
}

#[test]
fn a_classical_key_opens_its_stanza_and_leaves_no_secret_behind() {
    let secret: [u8; 32] = Stream::new("classical").bytes(32).try_into().unwrap();
    let recipient = Classical(Backend::current().x25519_base(&secret));
    let (file, string) = (theirs(&recipient, b"plans"), classical_string(&secret));
    let open = || {
        let (sealed, mut opened) = (Sealed::read(&file[..]).unwrap(), Vec::new());
        let key = sealed.unlock(&[], &[ClassicalKey::decode(&string).unwrap()]).unwrap();
        sealed.decrypt(&key, &|| true, &mut opened).unwrap();
        assert_eq!(opened, b"plans");
    };
    let ((), residue) = Residue::of(open);
    for secret in recipient.secrets().iter().chain([&secret]) {
        assert!(!residue.has(secret) && !frees_a_copy_of(secret, open));
    }
}

#[test]
fn a_malformed_classical_key_or_stanza_is_refused() {
    let good = classical_string(&[7; 32]);
    for string in [&good.to_lowercase(), &good[1..], &classical_string(&[7; 33])] {
        assert_fails!(ClassicalKey::decode(string), Error::InvalidString { .. });
    }
    let keys = [ClassicalKey::decode(&good).unwrap()];
    let unlock = |share: &str, body| {
        let file = header(&[&format!("X25519 {share}\n{}\n", zeros(body))]);
        Sealed::read(file.as_bytes())?.unlock(&[], &keys)
    };
    let share = BASE64.encode([9; 32]);
    assert_fails!(unlock(&share, 32), Error::NotAddressed);
    assert_fails!(unlock(&share, 31), Error::DamagedHeader);
    let not_canonical = format!("{}l", &share[..42]);
    for share in [zeros(32), BASE64.encode([9; 33]), not_canonical, format!("{share} a")] {
        assert_fails!(unlock(&share, 32), Error::DamagedHeader);
    }
}

#[test]
fn a_tagged_stanza_needs_its_tag_and_counts_towards_the_limits() {
    let keys = [key("MLKEM768-P256", "a")];
    let recipient = kemkit_age::encode_recipient(&keys[0].encapsulation_key()).unwrap();
    let file = theirs(&recipient.parse::<age::tagpq::Recipient>().unwrap(), b"plans");
    assert_eq!(decrypt(&keys[0], &file[..]).unwrap(), b"plans");
    assert_fails!(decrypt(&key("MLKEM768-P256", "b"), &file[..]), Error::NotAddressed);

    // The stanza that opens fails only at the MAC.
    let stanza = stanza_for(&keys[0]);
    let tag = read::age_stanza(format!("-> {stanza}").as_bytes()).unwrap().1.args[0].to_owned();
    let open = |tag_instead| {
        decrypt(&keys[0], header(&[&stanza.replacen(&tag, tag_instead, 1)]).as_bytes())
    };
    assert_fails!(open(&tag), Error::DamagedHeader);
    assert_fails!(open("AAAAAA"), Error::NotAddressed);
    assert_fails!(open("AAAA"), Error::DamagedHeader);
    assert_eq!(header_len(&encrypt(&recipients(&keys), b"")), 22 + 1609 + 48);

    let mut all = recipients(&keys);
    for key in strangers(&key("X-Wing", "a")).take(1024) {
        assert!(suits_go_age(&all));
        all.add(&key).unwrap();
    }
    assert!(!suits_go_age(&all));
}

fn rekey(file: &[u8], mut output: impl Write) -> Result<(), Error> {
    let sealed = Sealed::read(file)?;
    let key = sealed.unlock(&*KEYS, &[])?;
    sealed.rekey(&key, &recipients(&*KEYS), &|| true, &mut output).map(drop)
}

#[test]
fn a_rekeyed_file_has_fresh_keys_and_opens_in_the_age_crate() {
    let identity: age::pq::Identity =
        kemkit_age::encode_identity(&KEYS[0]).unwrap().parse().unwrap();
    let plain = Stream::new("rekeyed").bytes(40 * CHUNK);
    for len in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 40 * CHUNK] {
        let (old, mut new) = (encrypt(&recipients(&*KEYS), &plain[..len]), Vec::new());
        rekey(&old, &mut new).unwrap();
        assert!(age::decrypt(&identity, &new).unwrap() == plain[..len], "{len}");
        assert_ne!(keys_of(&old).0.expose_secret(), keys_of(&new).0.expose_secret());
        assert_fails!(rekey(&flipped(&old, old.len() - 1), io::sink()), Error::DamagedContents);
    }
}

#[test]
fn rekeying_leaves_no_plaintext_behind() {
    let plain = Stream::new("not left behind").bytes(64).repeat(20 * CHUNK / 64);
    let file = encrypt(&recipients(&*KEYS), &plain);
    let damaged = flipped(&file, 18 * CHUNK);
    let work = || assert!(rekey(&file, io::sink()).is_ok() && rekey(&damaged, io::sink()).is_err());
    assert!(!frees_a_copy_of(&plain, work) && !Residue::of(work).1.has(&plain[..300]));
}

#[test]
fn armor_is_written_as_the_age_crate_writes_it_however_the_writes_are_cut() {
    let bytes = Stream::new("armor").bytes(300_000);
    for (len, step) in (1..=97).map(|len| (len, 7)).chain([(300_000, 300_000)]) {
        let mut text = Vec::new();
        let mut writer = ArmorWriter::bare(&mut text).unwrap();
        bytes[..len].chunks(step).for_each(|part| writer.write_all(part).unwrap());
        writer.finish().unwrap();
        assert!(text == armored(&bytes[..len]).replace('\r', "").as_bytes(), "{len}");
    }
}
