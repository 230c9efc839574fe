//! Files and keys from age and rage, in `tests/inputs`.

use std::path::Path;

use serde_json::json;

use crate::Folder;

pub fn copy_inputs(folder: &Folder) {
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs");
    for entry in [inputs.join("age"), inputs].iter().flat_map(|it| it.read_dir().unwrap()) {
        let path = entry.unwrap().path();
        if path.is_file() {
            folder
                .write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
    }
}

fn inputs() -> Folder {
    let folder = Folder::new();
    copy_inputs(&folder);
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// Expects `hello.txt`, and returns the notes.
#[track_caller]
fn decrypt(folder: &Folder, arguments: &str) -> String {
    let output = folder.command(&format!("decrypt {arguments}")).output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{arguments}: {notes}");
    assert_eq!(output.stdout, folder.read("hello.txt"), "{arguments}");
    notes
}

#[test]
fn ages_other_files_open_and_move_to_post_quantum_keys() {
    let folder = inputs();
    folder.succeed("keygen -o new");
    for (keys, file) in [
        ("-i age-identity.txt -i age-classical.txt", "hello.age"),
        ("-i age-identity.txt -i age-classical.txt", "hello-classical.age"),
        ("-i age-classical.txt", "hello-classical.age"),
        ("-i age-classical.txt", "rage-classical.asc"),
        ("-i age-classical.txt", "mixed-classical.age"),
        ("-i identities.asc --password-file password", "hello.age"),
        ("-i identities.asc --password-file password", "rage-classical.asc"),
        ("--password-file password", "passphrase.age"),
        ("-i new --password-file password", "passphrase.age"),
        ("-i p256.pem", "tagged.age"),
        ("-i p256.pem", "tagged-v2.age"),
    ] {
        assert_eq!(decrypt(&folder, &format!("{keys} {file}")), "");
        folder.write("moved", folder.read(file));
        folder.succeed(&format!("rekey moved {keys} -r new"));
        decrypt(&folder, "-i new moved");
    }
    decrypt(&folder, "-i age-identity.txt.age --password-file password hello.age");
}

#[test]
fn a_key_that_does_not_fit_spoils_no_other() {
    let folder = inputs();
    folder.write("wrong", "not the password");
    let [ours, classical] = ["age-identity.txt", "age-classical.txt"].map(|it| text(&folder, it));
    let yubikey = "AGE-PLUGIN-YUBIKEY-1QQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQ";
    folder.write(
        "lines",
        format!("Public key: age1\n{yubikey}\nAGE-SECRET-KEY-1X\n{classical}{ours}"),
    );
    for (unusable, cause) in [
        ("-i absent", "cannot read absent"),
        ("-i key.pem", "key.pem: ML-KEM-768 keys cannot be used"),
        ("-i age-tagpq-recipient.txt", "a private key is needed"),
        ("-i hello.age", "hello.age: it is an encrypted file"),
        ("-i hello-crlf.age", "line ends"),
    ] {
        assert!(
            decrypt(&folder, &format!("{unusable} -i age-identity.txt hello.age")).contains(cause)
        );
        folder.fail(&format!("decrypt -i age-classical.txt {unusable} hello.age"), 1, cause);
        folder.fail(&format!("decrypt {unusable} hello.age"), 1, cause);
    }
    for file in ["hello.age", "hello-classical.age"] {
        let notes = decrypt(&folder, &format!("-i lines {file}"));
        assert!((1..=3).all(|line| notes.contains(&format!("lines: line {line}: "))), "{notes}");
    }
    // A password that is not needed is not tried.
    let locked = "-i identities.asc --password-file wrong";
    assert_eq!(decrypt(&folder, &format!("{locked} -i age-identity.txt hello.age")), "");
    folder.fail(&format!("decrypt {locked} hello.age"), 1, "identities.asc: wrong passphrase");
    folder.fail("decrypt -a mKEM-768 -i age-identity.txt hello.age", 1, "expected a key for mKEM");
    folder.fail("pubkey identities.asc", 1, "it is an encrypted file, not a key");
}

#[test]
fn a_passphrase_fails_with_its_cause() {
    let folder = inputs();
    folder.write("wrong", "not the password");
    folder.write("spaced", text(&folder, "password").trim().to_owned() + " \r\n");
    let file = folder.read("passphrase.age");
    let at = file.windows(4).position(|it| it == b" 10\n").unwrap();
    folder.write("costly", [&file[..at], b" 23", &file[at + 3..]].concat());
    for (arguments, cause) in [
        ("--password-file wrong passphrase.age", "passphrase.age: wrong passphrase"),
        ("--password-file spaced passphrase.age", "ends with white space"),
        ("-i age-identity.txt passphrase.age", "leave out -i"),
        ("--password-file absent costly", "work factor over 22"),
    ] {
        folder.fail(&format!("decrypt {arguments}"), 1, cause);
    }
    #[cfg(target_os = "linux")]
    {
        folder.write("large", [&file[..at], b" 22", &file[at + 3..]].concat());
        let output =
            folder.shell("ulimit -v 500000; kemkit decrypt --password-file password large");
        assert!(String::from_utf8_lossy(&output.stderr).contains("not enough memory"));
    }
}

#[test]
fn a_file_that_was_taken_for_text_says_so() {
    let folder = inputs();
    let file = folder.read("hello.age");
    let latin = String::from_iter(file.iter().map(|&byte| char::from(byte)));
    let powershell = format!("\u{feff}{}", latin.replace('\n', "\r\n"));
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (mangled, cause) in [
        (folder.read("hello-crlf.age"), "line ends were changed"),
        (file.iter().map(|&it| if it == b'\n' { b'\r' } else { it }).collect(), "line ends"),
        (utf16(&powershell), "encoding was changed"),
        (powershell.encode_utf16().flat_map(u16::to_be_bytes).collect(), "encoding was changed"),
        (utf16(&latin), "encoding was changed"),
        (powershell.into_bytes(), "encoding was changed"),
        (latin.into_bytes(), "encoding was changed"),
        (String::from_utf8_lossy(&file).as_bytes().into(), "encoding was changed"),
        (file.iter().map(|&it| if it.is_ascii() { it } else { b'?' }).collect(), "encoding was"),
    ] {
        folder.write("mangled", mangled);
        folder.fail("decrypt -i age-identity.txt mangled", 1, cause);
        folder.fail("inspect mangled", 1, cause);
    }
    folder.write("marked", ["\u{feff}".as_bytes(), &file].concat());
    decrypt(&folder, "-i age-identity.txt marked");
    folder.write("unmarked", utf16(&text(&folder, "rage-classical.asc")));
    folder.fail("decrypt -i age-classical.txt unmarked", 1, "encoding was changed");
}

#[test]
fn a_hardware_recipient_gets_the_stanza_that_age_writes() {
    let folder = inputs();
    let recipient = folder.succeed("pubkey --age p256.pem");
    assert!(recipient.starts_with("age1tagpq1"));
    folder.succeed(&format!("encrypt -r {recipient} hello.txt -o ours"));
    folder.succeed("encrypt -R age-tagpq-recipient.txt hello.txt -o hardware");
    // `tagged.age` opens by the same tag and the same HPKE as this one.
    decrypt(&folder, "-i p256.pem ours");
    folder.fail("decrypt -i p256.pem hardware", 1, "not addressed");
    for file in ["ours", "hardware"].map(|name| folder.read(name)) {
        assert!(file.starts_with(b"age-encryption.org/v1\n-> mlkem768p256tag "));
        assert_eq!(file.len(), folder.read("tagged.age").len());
    }
    folder.fail("convert p256.pem --form age -o identity", 1, "age has no identity");
}

#[test]
fn other_recipients_are_refused_with_what_they_are_and_the_way_out() {
    let folder = inputs();
    let kinds = ["classical age key", "classical hardware key", "another age plugin", "SSH", "SSH"];
    let all = text(&folder, "refused-recipients.txt");
    assert_eq!(all.lines().count(), kinds.len());
    for (line, kind) in all.lines().zip(kinds) {
        folder.write("theirs", line);
        for (flag, value) in [("-r", line), ("-r", "theirs"), ("-R", "theirs")] {
            let output = folder.command("encrypt hello.txt").args([flag, value]).output().unwrap();
            let said = String::from_utf8(output.stderr).unwrap();
            assert!(said.contains(kind) && said.contains("`age-keygen -pq`"), "{flag}: {said}");
            assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        }
    }
}

#[test]
fn armor_is_written_on_request_and_ages_flag_points_there() {
    let folder = inputs();
    folder.succeed("encrypt --armor -r age-identity.txt hello.txt -o text");
    assert!(text(&folder, "text").starts_with("-----BEGIN AGE ENCRYPTED FILE-----\nYWdl"));
    decrypt(&folder, "-i age-identity.txt text");
    for arguments in ["-a -r key hello.txt", "-r key -a hello.txt", "-r key -a", "-ar key"] {
        folder.fail(&format!("encrypt {arguments}"), 2, "pass --armor");
    }
}

#[test]
fn inspect_describes_a_file_without_a_key() {
    let folder = crate::age::team();
    copy_inputs(&folder);
    folder.succeed("encrypt --armor -r alice -r bob -r carol -r p256.pem plans -o ours");
    let kind = |stanza, alg, count| json!({ "stanza": stanza, "alg": alg, "count": count, "post_quantum": true, "warning": null });
    let kinds = [
        kind("kemkit-mkem-v1", "mKEM-768-X25519", 2),
        kind("mlkem768x25519", "X-Wing", 1),
        kind("mlkem768p256tag", "MLKEM768-P256", 1),
    ];
    assert_eq!(
        folder.json("inspect ours --json"),
        json!({ "kind": "age file", "armored": true, "recipients": 4, "post_quantum": true, "kinds": kinds })
    );
    assert!(folder.succeed("inspect ours").contains(" 2 × mKEM-768-X25519 (kemkit-mkem-v1)\n"));

    // The header is longer than any key file.
    let hello = folder.read("hello.age");
    let unknown = format!("-> {}\n\n", "x".repeat(17 << 20));
    folder.write("unknown", [&hello[..22], unknown.as_bytes(), &hello[22..]].concat());
    for (file, count, is_post_quantum, shown) in [
        ("hello.age", 1, json!(true), "1 × X-Wing"),
        ("tagged-v2.age", 1, json!(true), "1 × MLKEM768-P256"),
        ("identities.asc", 1, json!(true), "1 × passphrase"),
        ("rage-classical.asc", 1, json!(false), "1 × classical key (X25519)"),
        ("mixed-classical.age", 4, json!(false), "1 × classical key (ssh-ed25519)"),
        ("unknown", 2, json!(null), "1 × unknown stanza (xxx"),
    ] {
        let fields = folder.json(&format!("inspect {file} --json"));
        assert_eq!(
            [&fields["recipients"], &fields["post_quantum"]],
            [&json!(count), &is_post_quantum]
        );
        let lines = folder.succeed(&format!("inspect {file}"));
        assert!(lines.contains(shown) && lines.len() < 500, "{file}");
    }
    folder.write("cut", &hello[..100]);
    folder.fail("inspect cut", 1, "cut: the file is truncated");
}
