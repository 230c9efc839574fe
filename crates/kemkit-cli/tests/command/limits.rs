//! Inputs with no end, and others past their limits.

use std::io::Write;
use std::process::Stdio;

use crate::Folder;
use crate::age::team;

/// Feeds `start` and then `repeated`, until the command gives up. Returns its stdout and stderr.
fn flood(folder: &Folder, arguments: &str, start: &str, repeated: &str) -> [String; 2] {
    let mut command = folder.command(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdin, piece) =
        (child.stdin.take().unwrap(), repeated.repeat((1 << 16) / repeated.len()));
    stdin.write_all(start.as_bytes()).unwrap();
    let is_cut_off = (0..2500).any(|_| stdin.write_all(piece.as_bytes()).is_err());
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert_eq!((is_cut_off, output.status.code()), (true, Some(1)), "{arguments}");
    [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap())
}

#[test]
fn an_endless_input_is_refused() {
    let folder = team();
    let (begin, header) = ("-----BEGIN PUBLIC KEY-----\n", "age-encryption.org/v1\n");
    let identity = folder.succeed("convert alice --form age -o -");
    for (arguments, start, repeated, cause) in [
        ("inspect -", "", "\0", "too large"),
        ("inspect -", &identity[..], "\n", "too large"),
        ("decaps alice -", "", "\0", "expected 1120 bytes, got over"),
        ("keygen -o new --password-file -", "", "x", "over 64 KiB"),
        ("encrypt plans -R -", "", "\0", "line 1: it is too long"),
        ("encrypt plans -R -", "", "\n", "over 1000000 lines"),
        ("encrypt plans -R -", "", "some words\n", "line 1: it is not an age recipient"),
        ("encrypt plans -R -", begin, "AAAA\n", "the PEM block has no END line"),
        ("decrypt -i alice", "", "\0", "not an age file"),
        ("decrypt -i alice", header, "-> a\n\n", "header is over 32 MiB"),
    ] {
        let [stdout, stderr] = flood(&folder, arguments, start, repeated);
        assert!(stdout.is_empty() && stderr.contains(cause), "{arguments}: {stderr}");
    }
    let [stdout, stderr] = flood(&folder, "kat", "", "\0");
    assert_eq!(stdout, "{\"error\":\"the request is over 16 MiB\"}\n");
    assert!(stderr.contains("over 128 MiB"), "{stderr}");
}

#[test]
fn an_identity_file_holds_a_thousand_keys() {
    let folder = Folder::new();
    folder.succeed("keygen -a mKEM-512 -o key");
    folder.succeed("encrypt -r key -o sealed");
    let identity = folder.succeed("convert key --form age -o -");
    folder.write("identities", identity.repeat(1000));
    folder.succeed("decrypt -i identities sealed");
    folder.write("identities", identity.repeat(1001));
    folder.fail("decrypt -i identities sealed", 1, "over 1000 keys");
}
