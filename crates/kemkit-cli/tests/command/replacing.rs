//! What an output may and may not replace.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use crate::{Folder, stdout_of};

/// A key, a file that is encrypted to it, and the state of a group of one.
fn scene() -> Folder {
    let folder = Folder::new();
    folder.succeed("keygen -o key");
    folder.write("plans", "the plans\n");
    folder.succeed("encrypt -r key -o sealed plans");
    folder.succeed("group init state --name alice -o package");
    folder.succeed("group create state");
    folder
}

#[test]
fn a_redirected_descriptor_is_written_to_and_never_replaced() {
    let folder = scene();
    symlink("/dev/stdout", folder.0.path().join("link")).unwrap();
    let public = String::from_utf8(folder.read("key.pub")).unwrap();
    for (command, written) in [("decrypt -i key sealed", "the plans\n"), ("pubkey key", &public)] {
        for output in ["/dev/stdout >>", "link >>", "/dev/stderr 2>>", "/dev/fd/7 7>>"] {
            for force in ["", "--force"] {
                folder.write("log", "earlier\n");
                stdout_of(folder.shell(&format!("kemkit {command} {force} -o {output} log")));
                assert_eq!(
                    folder.read("log"),
                    format!("earlier\n{written}").as_bytes(),
                    "{output}"
                );
            }
        }
    }
    stdout_of(folder.shell("{ echo a; kemkit decrypt -i key sealed -o link; echo z; } > log"));
    assert_eq!(folder.read("log"), b"a\nthe plans\nz\n");
    assert!(!folder.shell("kemkit pubkey key -o /dev/stdin --force < plans").status.success());
    assert_eq!(folder.read("plans"), b"the plans\n");
}

#[test]
fn no_command_reads_its_own_output() {
    let folder = scene();
    let before = folder.listing();
    for arguments in [
        "encrypt -r key plans >> plans",
        "encrypt -r key < plans >> plans",
        "encrypt -r key plans -o /dev/fd/7 7>> plans",
        "decrypt -i key sealed >> sealed",
        "decrypt -i key sealed >> key",
        "decrypt -i - sealed < key >> key",
        "decrypt -i key --password-file plans sealed >> plans",
        "encrypt -r key.pub plans >> key.pub",
        "encrypt -R key.pub plans >> key.pub",
        "pubkey key >> key",
        "inspect key >> key",
        "encaps key -o ciphertext >> key",
        "decaps key plans >> key",
        "kat < plans >> plans",
        "convert key --form seed -o - >> key",
        "convert key --form seed -o /dev/stdout >> key",
    ] {
        let output = folder.shell(&format!("ulimit -f 1000; kemkit {arguments}"));
        assert!(String::from_utf8_lossy(&output.stderr).contains("the file that is read"));
        assert_eq!((output.status.code(), &folder.listing()), (Some(2), &before), "{arguments}");
    }
    folder.succeed("encrypt -r key plans -o plans --force");
    assert_eq!(folder.succeed("decrypt -i key plans"), "the plans\n");
}

#[test]
fn a_dangling_link_is_refused_and_its_target_named() {
    let folder = scene();
    symlink("unmounted/target", folder.0.path().join("link")).unwrap();
    for command in ["keygen", "pubkey key", "decrypt -i key sealed", "group update state"] {
        for force in ["", "--force"] {
            folder.fail(&format!("{command} -o link {force}"), 1, "a link to unmounted/target");
        }
    }
}

#[test]
fn force_replaces_a_secret_only_with_another_of_its_kind() {
    let folder = scene();
    let fixture = include_str!("../../../kemkit/tests/fixtures/ml-kem-512-encrypted.pem");
    folder.write("locked", fixture);
    folder.succeed("keygen -o kem");
    let pem = String::from_utf8(folder.read("kem")).unwrap();
    folder.write("der", &*kemkit::keyfile::read_blocks(pem.as_bytes(), "PRIVATE KEY").unwrap()[0]);
    let windows = format!("\u{feff}My key:\n{pem}").replace('\n', "\r\n");
    folder.write("windows", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    folder.succeed("convert kem --form age -o identity");
    folder.succeed("cert ca --name ca -a ECDSA-P256 -o ca");
    folder.succeed("group init candidate --name bob -o bob.pkg");
    folder.succeed("group init live --name carol -o carol.pkg");
    folder.succeed("group create live");

    let refused = |command: &str, file: &str| {
        folder.fail(&format!("{command} {file} --force"), 1, &format!("{file} holds "));
    };
    for file in ["kem", "locked", "der", "windows", "identity", "ca", "candidate", "live"] {
        for command in [
            "encrypt -r key plans -o",
            "decrypt -i key sealed -o",
            "encaps key -o",
            "pubkey key -o",
            "group update state -o",
            "group init new --name new -o",
        ] {
            refused(command, file);
        }
    }
    let (keygen, init) = ("keygen -o", "group init --name new -o new.pkg");
    ["ca", "candidate", "live"].iter().for_each(|file| refused(keygen, file));
    ["kem", "live"].iter().for_each(|file| refused(init, file));
    refused("cert ca --name ca -a ECDSA-P256 -o", "kem");
    folder.fail(&format!("{init} live"), 1, "not even --force");
    folder.write("other.pub", &pem);
    folder.fail("keygen -o other --force", 1, "other.pub holds a private key");

    symlink("plans", folder.0.path().join("plans.pub")).unwrap();
    folder.fail("keygen -o plans --force", 1, "are the same file");

    folder.succeed("encrypt -r key -o backup kem");
    for file in ["kem", "locked", "der", "identity"] {
        folder.succeed(&format!("{keygen} {file} --force"));
        folder.succeed(&format!("decrypt -i key backup -o {file} --force"));
    }
    folder.succeed(&format!("{init} candidate --force"));
    folder.succeed("cert ca --name ca -a ECDSA-P256 -o ca --force");
}

#[test]
fn root_leaves_a_users_files_theirs() {
    const USER: u32 = 12345;
    let folder = scene();
    let path = |name: &str| folder.0.path().join(name);
    if path("key").metadata().unwrap().uid() != 0 {
        return eprintln!("skipped: only root can give a file to another user");
    }
    let owner_after = |arguments: &str, file: &str| {
        chown(path(file), Some(USER), Some(USER)).unwrap();
        folder.succeed(arguments);
        path(file).metadata().map(|found| [found.uid(), found.gid()]).unwrap()
    };
    let decrypt = "decrypt -i key sealed -o plans --force";
    fs::set_permissions(&folder.0, Permissions::from_mode(0o700)).unwrap();
    assert_eq!(owner_after(decrypt, "plans"), [USER; 2]);

    fs::set_permissions(&folder.0, Permissions::from_mode(0o777)).unwrap();
    assert_eq!(owner_after("group update state -o commit", "state"), [USER; 2]);
    assert_eq!(owner_after("group apply state commit", "state"), [USER; 2]);
    assert_eq!(owner_after("convert key --form seed -o key --force", "key"), [USER; 2]);
    assert_eq!(owner_after("pubkey key -o key.pub --force", "key.pub"), [USER; 2]);
    // Anyone could have put this file here, to be handed the plaintext.
    assert_eq!(owner_after(decrypt, "plans")[0], 0);
}
