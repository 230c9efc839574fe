//! What only the command does with an age file: describing it, opening its other stanzas, and rekeying.

#![no_main]

use std::sync::LazyLock;

use fuzz_age::KEYS;
use fuzz_support::{check_message, fuzz_target, sow};
use kemkit::any::DecapsulationKey;
use kemkit_age::internal::{ClassicalKey, Sealed};
use kemkit_age::{Error, Recipients};

macro_rules! input {
    ($name:literal) => {
        &include_bytes!(concat!("../../../../../crates/kemkit-cli/tests/inputs/", $name))[..]
    };
}

static CLASSICAL: LazyLock<[ClassicalKey; 1]> = LazyLock::new(|| {
    let line = str::from_utf8(input!("age-classical.txt")).unwrap().lines().last().unwrap();
    [ClassicalKey::decode(line).unwrap()]
});

static TAGGED: LazyLock<[DecapsulationKey; 1]> = LazyLock::new(|| {
    let file = kemkit::keyfile::read(input!("age/p256.pem"), &Default::default()).unwrap();
    [file.decapsulation_key().unwrap()]
});

fn seeds() -> Vec<Vec<u8>> {
    let armored = str::from_utf8(input!("age/rage-classical.asc")).unwrap();
    let mail = format!("\u{feff}Hello,\r\n {}Bye", armored.replace('\n', "\r\n "));
    let utf16 = Vec::from_iter(mail.encode_utf16().flat_map(u16::to_le_bytes));
    let theirs = [
        input!("age/mixed-classical.age"),
        input!("age/passphrase.age"),
        input!("age/tagged.age"),
        input!("age/tagged-v2.age"),
        input!("hello-crlf.age"),
        armored.as_bytes(),
        mail.as_bytes(),
        &utf16,
    ];
    theirs.map(<[u8]>::to_vec).into_iter().chain(fuzz_age::files()).collect()
}

/// A higher work factor than the seed's is within the limit, and would only take the fuzzer's time.
fn is_cheap(file: &[u8]) -> bool {
    let stanza = file.split(|&byte| byte == b'\n').nth(1).unwrap_or_default();
    file.starts_with(b"age-") && stanza.ends_with(b" 10")
}

fn rekey(input: &[u8]) -> Result<(), Error> {
    let file = Sealed::read(input)?;
    assert!(file.recipients()?.iter().all(|kind| kind.count > 0));
    let key = match file.has_passphrase()? && is_cheap(input) {
        true => file.unlock_with_passphrase(input!("password").trim_ascii())?,
        false => file.unlock(&*TAGGED, &*CLASSICAL)?,
    };
    let (mut recipients, was_armored) = (Recipients::new(), file.is_armored());
    recipients.add(&KEYS[0].encapsulation_key()).unwrap();
    let (mut new, mut opened) = (Vec::new(), Vec::new());
    file.rekey(&key, &recipients, &|| true, &mut new)?;

    // Whatever rekeys gives a file that opens, with the seeds' contents.
    kemkit_age::decrypt(&KEYS[..1], &new[..], &mut opened).unwrap();
    assert_eq!(opened, input!("hello.txt"));
    assert_eq!(Sealed::read(&new[..]).unwrap().is_armored(), was_armored);
    Ok(())
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    rekey(input).err().into_iter().for_each(check_message);
});
