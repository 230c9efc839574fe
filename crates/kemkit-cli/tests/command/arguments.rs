//! Private keys that are given as arguments by mistake.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use crate::Folder;

/// `KEY` stands for the key. Each command line fails.
const PLACES: [&str; 20] = [
    "KEY",
    "list KEY",
    "list -- KEY",
    "inspect KEY",
    "inspect key -a KEY",
    "inspect locked --password-file KEY",
    "pubkey KEY",
    "convert key --form KEY -o out",
    "encaps KEY -o out",
    "decaps key KEY",
    "decrypt -i KEY",
    "decrypt -iKEY",
    "decrypt --identity=KEY",
    "encrypt -r KEY",
    "encrypt -R KEY",
    "group secret KEY",
    "group inspect KEY",
    "kex --kem KEY",
    "speed KEY",
    "help KEY",
];

/// Runs `command`, and checks that it fails without repeating any 12 characters of `secret`.
#[track_caller]
fn assert_not_repeated(command: &mut Command, secret: &str) {
    let output = command.stdin(Stdio::null()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains("private key"), "{command:?}: {message}");
    for part in Vec::from_iter(secret.chars()).windows(12) {
        assert!(!message.contains(&String::from_iter(part)), "{command:?}: {message}");
    }
}

#[test]
fn no_message_repeats_a_key() {
    let folder = Folder::new();
    folder.write("key", include_str!("../../../kemkit/tests/fixtures/ml-kem-512-seed.pem"));
    folder.write("locked", include_str!("../../../kemkit/tests/fixtures/ml-kem-512-encrypted.pem"));
    folder.succeed("keygen -o x-wing");
    let pem = String::from_utf8(folder.read("key")).unwrap();
    let body = Vec::from_iter(pem.lines().filter(|line| !line.starts_with('-'))).join("\n");
    let identity = folder.succeed("convert x-wing --form age -o -");
    let line = identity.lines().last().unwrap();
    let seed = Vec::from_iter((1..=32u8).map(|index| index.wrapping_mul(167)));
    let digits = hex::encode(&seed);
    let pairs = Vec::from_iter(seed.iter().map(|byte| format!("{byte:02X}"))).join(":");
    let mut keys = Vec::from_iter(
        [
            (&pem[..], &body[..]),
            (&body, &body),
            (&identity, line),
            (&line.to_lowercase(), &line.to_lowercase()),
            (&digits, &digits),
            (&format!("0x{digits}\r"), &digits),
            (&pairs, &pairs),
        ]
        .map(|(key, secret)| (OsString::from(key), secret.to_owned())),
    );
    #[cfg(unix)]
    keys.push((
        std::os::unix::ffi::OsStringExt::from_vec(seed.clone()),
        String::from_utf8_lossy(&seed).into_owned(),
    ));

    for (key, secret) in &keys {
        // A message about bytes that are not UTF-8 is clap's own, and quotes nothing.
        let takes_bytes = |place: &&str| key.to_str().is_some() || place.starts_with("decrypt -i ");
        for place in PLACES.into_iter().filter(takes_bytes) {
            let words = place.split(' ').map(|word| match word.strip_suffix("KEY") {
                Some(flag) => [flag.as_ref(), &**key].join("".as_ref()),
                None => word.into(),
            });
            assert_not_repeated(folder.command("").args(words), secret);
        }
        assert_not_repeated(Command::new(env!("CARGO_BIN_EXE_age-plugin-kemkit")).arg(key), secret);
    }
    for (unquoted, secret) in [(&pem, &body[..]), (&identity, line)] {
        assert_not_repeated(&mut folder.command(&format!("decrypt -i {unquoted}")), secret);
    }
    folder.fail(&format!("keygen -o {line}"), 2, "an argument is a private key");
}

#[test]
fn names_that_resemble_keys_are_still_names() {
    let (folder, digest) = (Folder::new(), "0123456789abcdef".repeat(4));
    folder.succeed(&format!("keygen -o {digest}"));
    folder.fail(&format!("keygen -o {digest}"), 1, &format!("{digest} exists"));
    for name in ["age-plugin-kemkit-identity-1.txt", "Users/alice/Documents/keys2026/teamkey"] {
        folder.fail(&format!("inspect {name}"), 1, &format!("cannot read {name}"));
    }
}
