//! Recipient and identity strings, and the command's files of them.

#![no_main]

#[path = "../../../../../crates/kemkit-cli/src/files/text.rs"]
#[expect(dead_code, reason = "the lists use only its lines")]
mod files;
#[path = "../../../../../crates/kemkit-cli/src/age/identity_file.rs"]
mod identity_file;
#[path = "../../../../../crates/kemkit-cli/src/age/list_syntax.rs"]
mod list;
#[path = "../../../../../crates/kemkit-cli/src/age/strings.rs"]
mod strings;

use anyhow::Result;
use fuzz_age::KEYS;
use fuzz_support::{check_message, fuzz_target, sow};
use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, Form};
use kemkit_age::{
    Recipients, decode_identity, decode_recipient, encode_identity, encode_recipient,
};

/// An input that starts with one's index gets that prefix and a right checksum.
const PREFIXES: [&str; 6] = [
    "age1pq",
    "age1kemkit",
    "AGE-SECRET-KEY-PQ-",
    "AGE-PLUGIN-KEMKIT-",
    "AGE-SECRET-KEY-",
    "age1tagpq",
];

fn seeds() -> Vec<Vec<u8>> {
    let tagged = fuzz_age::key("MLKEM768-P256", "owner").encapsulation_key();
    let mut seeds = vec![vec![4; 33], [&[5], tagged.as_bytes()].concat()];
    for key in &*KEYS {
        let (public, seed) = (key.encapsulation_key(), key.seed().unwrap());
        let head = [1, key.algorithm().code()];
        let (kind, head) =
            if key.algorithm().is_multi_recipient() { (1, &head[..]) } else { (0, &[][..]) };
        seeds.push([&[kind], head, public.as_bytes()].concat());
        seeds.extend([1, 2].map(|times| [&[kind + 2], head, &seed.repeat(times)].concat()));

        let (recipient, identity) =
            (encode_recipient(&public).unwrap(), encode_identity(key).unwrap());
        let pem = keyfile::write_public(&public).unwrap();
        for text in [
            format!("# the team\n{recipient}\n\n  alice.pub\n"),
            format!("Alice: her key\n{}{pem}ssh-ed25519 AAAA\n", pem.trim()),
            format!("Alice: her key\n{pem}"),
            format!("# mine\nAGE-SECRET-KEY-1A\n{}\n", *identity),
            keyfile::write_private(key, Form::Seed).unwrap().to_string(),
        ] {
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            seeds.push(windows.encode_utf16().flat_map(u16::to_le_bytes).collect());
            seeds.push(text.into());
        }
    }
    seeds
}

fn check_string(text: &str) {
    match decode_recipient(text) {
        Ok(key) => {
            assert_eq!(encode_recipient(&key).unwrap(), text);
            Recipients::new().add(&key).err().into_iter().for_each(check_message);
        }
        Err(error) => check_message(error),
    }
    match decode_identity(text) {
        Ok(key) => {
            let again = decode_identity(&encode_identity(&key).unwrap()).unwrap();
            assert_eq!(again.encapsulation_key(), key.encapsulation_key());
        }
        Err(error) => check_message(error),
    }
}

/// `decrypt`'s reader of identities agrees with the stricter one of other commands.
fn check_identities(file: &[u8]) {
    let lines = identity_file::parse(file).ok().flatten().unwrap_or_default();
    let mut found = Vec::new();
    for line in lines {
        match line {
            Ok(identity_file::Identity::PostQuantum(key)) => found.push(key.encapsulation_key()),
            Ok(identity_file::Identity::Classical(key)) => drop(key),
            Err(error) => check_message(format!("{error:#}")),
        }
    }
    if let Some(Ok(keys)) = strings::keys(file)
        && let strings::Key::Identity(first) = &keys[0]
        && !found.is_empty()
    {
        assert_eq!(found[0], first.encapsulation_key());
    }
}

struct Listed(Vec<EncapsulationKey>);

impl list::Entries for Listed {
    const NOUN: &'static str = "recipient";

    fn add(&mut self, key: &EncapsulationKey, _: Option<&str>) -> Result<()> {
        self.0.push(key.clone());
        Ok(())
    }
}

fn look_up(listed: &mut Listed, line: &str) -> Option<Result<()>> {
    (line == "alice.pub").then(|| list::Entries::add(listed, &KEYS[0].encapsulation_key(), None))
}

type Outcome = Result<Vec<EncapsulationKey>, String>;

/// What the file gives as a list of recipients, and as a key file.
fn read(file: &[u8]) -> (Outcome, Option<Outcome>) {
    let checked = |result: Result<Vec<_>>| {
        let outcome = result.map_err(|error| format!("{error:#}"));
        match &outcome {
            Ok(keys) => assert!(!keys.is_empty()),
            Err(message) => check_message(message),
        }
        outcome
    };
    let public = |key| match key {
        strings::Key::Identity(key) => key.encapsulation_key(),
        strings::Key::Recipient(key) => key,
    };
    let mut listed = Listed(Vec::new());
    let as_list =
        checked(list::parse(file, &mut listed, &look_up).and_then(|(has_entries, prose)| {
            assert!(prose.is_none_or(|prose| prose.first > 0 && prose.count > 0));
            anyhow::ensure!(has_entries, "it lists no recipient");
            Ok(listed.0)
        }));
    let as_keys = strings::keys(file).map(|keys| Ok(keys?.into_iter().map(public).collect()));
    (as_list, as_keys.map(checked))
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    if let [kind @ 0..6, data @ ..] = input {
        let prefix = PREFIXES[usize::from(*kind)];
        let text = age_core::primitives::bech32_encode(bech32::Hrp::parse_unchecked(prefix), data);
        let text = if prefix.starts_with("age") { text } else { text.to_uppercase() };
        check_identities(text.as_bytes());
        return check_string(&text);
    }
    check_identities(input);
    let outcome = read(input);
    let Ok(text) = str::from_utf8(input) else { return };
    check_string(text.trim());
    // How a text was saved changes neither its keys nor its errors. A team's file is stricter.
    if !list::is_team(input) && !text.contains('\r') && input.len() > 3 {
        let end = if input.len().is_multiple_of(2) { "\r" } else { "\r\n" };
        let saved = format!("\u{feff}{}", text.replace('\n', end));
        assert_eq!(read(&Vec::from_iter(saved.encode_utf16().flat_map(u16::to_be_bytes))), outcome);
    }
});
