//! The commands that read and write keys and ciphertexts.

use crate::{Folder, with_stdin};

fn folder_with_key() -> Folder {
    let folder = Folder::new();
    folder.succeed("keygen -a ml-kem-768 -o key");
    folder
}

#[test]
fn a_secret_goes_from_encaps_to_decaps() {
    let folder = folder_with_key();
    let sent = folder.succeed("encaps key.pub -o ct");
    assert_eq!((hex::decode(sent.trim_end()).unwrap().len(), folder.read("ct").len()), (32, 1088));
    assert_eq!(folder.succeed("decaps key ct"), sent);
    assert_eq!(with_stdin(&mut folder.command("decaps key -"), &folder.read("ct")), sent);
    assert_eq!(with_stdin(&mut folder.command("decaps - ct"), &folder.read("key")), sent);
    assert_eq!(folder.succeed("pubkey key").as_bytes(), folder.read("key.pub"));
}

#[test]
fn the_default_key_is_x_wing() {
    let folder = Folder::new();
    folder.succeed("keygen -o key");
    assert_eq!(folder.json("inspect key.pub --json")["alg"], "X-Wing");
    assert_eq!(folder.succeed("encaps key.pub -o ct"), folder.succeed("decaps key ct"));
    folder.fail("convert key --form expanded -o out", 1, "stored only as seeds; use --form seed");
}

#[test]
fn a_mceliece_key_is_stored_to_open_fast_and_converts_to_its_seed() {
    let folder = Folder::new();
    folder.succeed("keygen -a mceliece348864f -o key");
    assert_eq!(folder.json("inspect key --json")["form"], "both");
    let sent = folder.succeed("encaps key.pub -o ct");
    for form in ["seed", "expanded"] {
        folder.succeed(&format!("convert key --form {form} -o {form}"));
    }
    for file in ["key", "seed", "expanded"] {
        assert_eq!(folder.succeed(&format!("decaps {file} ct")), sent);
        assert_eq!(folder.succeed(&format!("pubkey {file}")).as_bytes(), folder.read("key.pub"));
    }
    assert!(folder.read("seed").len() < 200);
    folder.fail("keygen -a Classic-McEliece-460896f -o new", 2, "did you mean mceliece460896f?");
}

#[test]
fn inspect_gives_both_halves_one_fingerprint() {
    let folder = folder_with_key();
    let (private, public) =
        (folder.json("inspect key --json"), folder.json("inspect key.pub --json"));
    assert_eq!(
        [&private["kind"], &private["alg"], &private["form"], &public["kind"]],
        ["private key", "ML-KEM-768", "seed", "public key"]
    );
    assert_eq!(private["fingerprint"], public["fingerprint"]);
    assert!(folder.succeed("inspect key").contains(public["fingerprint"].as_str().unwrap()));
}

#[test]
fn conversions_and_passwords_keep_the_key() {
    let folder = folder_with_key();
    folder.write("password", "sesame\n");
    folder.write(
        "from-windows",
        Vec::from_iter("\u{feff}sesame\r\n".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    folder.write("wrong", "barley");
    folder.write("blank", "\n");
    folder.succeed("convert key --form both --new-password-file password -o locked");
    folder.succeed(
        "convert locked --form seed --password-file from-windows --no-password -o unlocked",
    );
    assert_eq!(folder.read("unlocked"), folder.read("key"));
    folder.fail("pubkey locked --password-file wrong -o out", 1, "locked: wrong password");
    folder.write("spaced", "sesame \r\n");
    folder.fail("pubkey locked --password-file spaced", 1, "ends with white space");
    folder.fail("encrypt -r locked", 1, "locked: it is a private key");
    folder.write("unmarked", b"s\0e\0");
    // Bytes that are not UTF-8 must not all become one replacement character.
    folder.write("latin", b"\xef\xbb\xbf\xe4\xf6\xfc");
    folder.write("other-latin", b"\xef\xbb\xbf\xe4\xf6\xfd");
    folder.succeed("keygen --password-file latin -o umlauts");
    folder.fail("pubkey umlauts --password-file other-latin", 1, "wrong password");
    folder.fail("keygen --password-file unmarked -o out", 1, "has a NUL");
    folder.fail(
        "convert key --form seed --password-file password -o out",
        2,
        "--new-password-file",
    );
    folder.fail("keygen --password-file blank -o out", 1, "blank: the password is empty");

    folder.succeed("convert key --form expanded -o expanded");
    assert_eq!(folder.succeed("pubkey expanded").as_bytes(), folder.read("key.pub"));
    folder.fail("convert expanded --form seed -o out", 1, "seed cannot be recovered");
}

#[test]
fn convert_keeps_a_password_unless_told_not_to() {
    let folder = Folder::new();
    folder.write("word", "sesame");
    folder.succeed("keygen --password-file word -o key");
    let convert = "convert key --password-file word";
    for output in ["copy", "key --force"] {
        folder.succeed(&format!("{convert} --form seed -o {output}"));
    }
    for file in ["copy", "key"] {
        let found = folder.json(&format!("inspect {file} --password-file word --json"));
        assert_eq!(found["encrypted"], true);
    }
    folder.fail(&format!("{convert} --form age -o out"), 2, "pass --no-password");
    folder.fail(
        &format!("{convert} --form seed --no-password --encrypt -o out"),
        2,
        "cannot be used",
    );
    assert!(
        folder.succeed(&format!("{convert} --form age --no-password -o -")).contains("AGE-SECRET")
    );
}

#[cfg(unix)]
#[test]
fn convert_loses_no_seed_in_place() {
    let folder = folder_with_key();
    folder.write("word", "sesame");
    folder.succeed("convert key --form both --new-password-file word -o locked");
    folder.succeed("convert key --form expanded -o expanded");
    folder.write("raw", "07".repeat(64));
    std::os::unix::fs::symlink("key", folder.0.path().join("link")).unwrap();
    let before = folder.listing();
    for script in [
        "kemkit convert key -o key",
        "kemkit convert key -o link",
        "kemkit convert raw -a ML-KEM-768 -o raw",
        "kemkit convert locked --password-file word -o locked",
        "kemkit convert - < key -o key",
        "cat key | kemkit convert - -o key",
        "kemkit convert expanded -o key",
        "kemkit convert expanded -o locked",
    ] {
        let output = folder.shell(&format!("{script} --form expanded --force"));
        assert!(String::from_utf8_lossy(&output.stderr).contains("only seed"), "{script}");
        assert_eq!((output.status.code(), &folder.listing()), (Some(1), &before), "{script}");
    }
    // These leave a seed, or had none.
    for (key, output) in [("key", "locked"), ("expanded", "expanded")] {
        folder.succeed(&format!("convert {key} --form expanded -o {output} --force"));
    }

    folder.succeed("keygen -o x-wing");
    let identity = folder.succeed("convert x-wing --form age -o -");
    folder.write("two", format!("AGE-SECRET-KEY-1{}\n{identity}", "Q".repeat(58)));
    folder.fail("convert two --form seed -o two --force", 1, "other identities");
}

#[test]
fn nothing_is_replaced_without_force() {
    let folder = folder_with_key();
    folder.succeed("keygen -o x-wing");
    folder.succeed("encrypt -r x-wing -o sealed");
    folder.write("other.pub", "precious");
    // The missing password shows that the refusal comes before any password is read.
    for arguments in [
        "keygen -o key --password-file absent",
        "keygen -o other --password-file absent",
        "convert key --form seed -o other.pub --new-password-file absent",
        "pubkey key -o other.pub",
        "encaps key.pub -o other.pub",
        "encrypt -r x-wing -o other.pub",
        "decrypt -i x-wing sealed -o other.pub",
    ] {
        folder.fail(arguments, 1, "exists; pass --force");
    }
    folder.succeed("keygen -o other --force");
    assert_eq!(folder.succeed("pubkey other").as_bytes(), folder.read("other.pub"));
}

#[test]
fn not_even_force_replaces_a_key_or_password_that_is_read() {
    let folder = Folder::new();
    folder.succeed("keygen -o key");
    folder.write("word", "sesame");
    folder.write("team", "key.pub");
    for arguments in [
        "keygen --password-file word -o word",
        "keygen --password-file key.pub -o key",
        "convert key --form seed --new-password-file word -o word",
        "convert key --form seed --password-file word -o word",
        "pubkey key -o ./key",
        "pubkey key --password-file word -o word",
        "encaps key -o key",
        "encaps key --password-file word -o word",
        "encrypt -r key -o key",
        "encrypt -R team -o team",
        "encrypt -R team -o key.pub",
        "decrypt -i key -o key",
        "decrypt -i key --password-file word -o word",
    ] {
        folder.fail(&format!("{arguments} --force"), 2, "would destroy the key or password");
    }
    folder.succeed("convert key --form seed -o key --force");
}

#[test]
fn bad_input_names_its_cause_and_leaves_nothing() {
    let folder = folder_with_key();
    folder.write("short", [0; 768]);
    folder.write("empty", "");
    std::fs::File::create(folder.0.path().join("huge"))
        .unwrap()
        .set_len(if cfg!(unix) { 10 << 30 } else { 20 << 20 })
        .unwrap();
    for (arguments, status, cause) in [
        ("decaps key short", 1, "expected 1088 bytes, got 768"),
        ("decaps key huge", 1, "expected 1088 bytes, got over"),
        ("decaps key.pub short", 1, "key.pub: the file holds a public key"),
        ("decaps - -", 2, "only one input"),
        ("inspect - --password-file -", 2, "only one input"),
        ("convert - --form seed --new-password-file - -o out", 2, "only one input"),
        ("encaps empty -o ct", 1, "empty: the file is empty"),
        ("encaps huge -o ct", 1, "too large"),
        ("encaps short -o ct", 1, "with -a"),
        ("encaps missing -o ct", 1, "cannot read missing"),
        ("encaps key.pub -o nowhere/ct", 1, "cannot write nowhere/ct"),
        ("encaps key.pub -o -", 2, "give -o a file"),
        ("inspect \x1b[2J", 1, r"\u{1b}[2J"),
        ("keygen -o .", 1, "is a directory"),
        ("keygen -a ML-KEM-EtM-768-GMAC -o new", 2, "kemkit kex"),
        ("keygen -a kyber768 -o new", 2, "Kyber is not ML-KEM"),
        ("keygen -a ml-kem-786 -o new", 2, "did you mean ML-KEM-768?"),
    ] {
        folder.fail(arguments, status, cause);
    }
}

#[cfg(unix)]
#[test]
fn a_private_key_is_for_its_owner_only_even_over_a_public_file() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    folder.write("key", "");
    folder.succeed("keygen -o key --force");
    folder.succeed("convert key --form seed -o copy");
    for name in ["key", "copy"] {
        assert_eq!(folder.0.path().join(name).metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_stream_by_another_name_is_still_a_stream() {
    let folder = folder_with_key();
    folder.fail("encaps key.pub -o /dev/stdout", 2, "give -o a file");
    let mut discarded = folder.command("encaps key.pub -o /dev/null");
    assert!(discarded.stdout(std::process::Stdio::null()).status().unwrap().success());
    folder.fail("keygen -o key/new --password-file absent", 1, "cannot write key/new");
    std::os::unix::fs::symlink("/dev/stdout", folder.0.path().join("link")).unwrap();
    assert!(folder.succeed("keygen -o link").starts_with("-----BEGIN PRIVATE KEY-----"));
    assert!(!folder.0.path().join("link.pub").exists());
}

#[cfg(unix)]
#[test]
fn force_replaces_what_a_link_points_to() {
    let folder = folder_with_key();
    folder.write("target", "");
    std::os::unix::fs::symlink("target", folder.0.path().join("link")).unwrap();
    folder.succeed("pubkey key -o link --force");
    assert_eq!(folder.read("target"), folder.read("key.pub"));
}
