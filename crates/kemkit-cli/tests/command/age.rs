//! `encrypt`, `decrypt`, age's forms of keys, and the plugin.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::{Folder, stdout_of, with_stdin};

/// Keys `alice` and `bob` of the hybrid mKEM, `carol` of X-Wing, and a file `plans`.
pub fn team() -> Folder {
    let folder = Folder::new();
    folder.succeed("keygen -a mKEM-768-X25519 -o alice");
    folder.succeed("keygen -a mKEM-768-X25519 -o bob");
    folder.succeed("keygen -o carol");
    folder.write("plans", "the plans");
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[track_caller]
fn assert_all_open(folder: &Folder, recipients: &str) {
    folder.succeed(&format!("encrypt {recipients} -o sealed --force plans"));
    for owner in ["alice", "bob", "carol"] {
        assert_eq!(folder.succeed(&format!("decrypt -i {owner} sealed")), "the plans");
    }
}

#[test]
fn recipients_come_as_files_strings_and_lists() {
    let folder = team();
    let [bob, carol] = ["bob", "carol"].map(|key| folder.succeed(&format!("pubkey --age {key}")));
    assert!(bob.starts_with("age1kemkit1") && carol.starts_with("age1pq1"));
    assert_all_open(&folder, &format!("-r alice.pub -r {bob} -r {carol}"));

    let [alice_pem, bob_pem] = ["alice.pub", "bob.pub"].map(|name| text(&folder, name));
    let list = format!("# the team\n{alice_pem}\n{carol}  bob.pub \n");
    let windows = format!("\u{feff}{}", list.replace('\n', "\r\n"));
    for list in [
        list.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        list.replace('\n', "\r").into_bytes(),
        format!("Alice, and Bob:\n{}{}{carol}", alice_pem.trim(), bob_pem.trim()).into_bytes(),
    ] {
        folder.write("team", list);
        assert_all_open(&folder, "-R team");
    }
}

#[test]
fn a_listed_name_is_looked_up_only_beside_the_list() {
    let folder = team();
    std::fs::create_dir(folder.0.path().join("team")).unwrap();
    folder.write("team/list", "bob.pub\n");
    folder.fail("encrypt -R team/list -o sealed plans", 1, "bob.pub does not exist");
    folder.write("Bob Smith", folder.read("bob.pub"));
    folder.write("team/prose", text(&folder, "carol.pub") + "Bob Smith\n");
    folder.fail("encrypt -R team/prose -o sealed plans", 1, "Bob Smith does not exist");

    folder.write("team/bob.pub", folder.read("alice.pub"));
    folder.succeed("encrypt -R team/list -o sealed plans");
    folder.succeed("decrypt -i alice sealed");
    for stdin in ["-"].into_iter().chain(cfg!(unix).then_some("/dev/stdin")) {
        let encrypt = format!("encrypt -R {stdin} -o sealed --force plans");
        with_stdin(&mut folder.command(&encrypt), b"bob.pub\n");
        folder.succeed("decrypt -i bob sealed");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_list_names_the_files_beside_its_target() {
    let folder = team();
    std::fs::create_dir(folder.0.path().join("team")).unwrap();
    folder.write("team/list", "bob.pub\n");
    std::os::unix::fs::symlink("team/list", folder.0.path().join("link")).unwrap();
    folder.fail("encrypt -R link -o sealed plans", 1, "team/bob.pub does not exist");

    folder.write("team/bob.pub", folder.read("alice.pub"));
    folder.succeed("encrypt -R link -o sealed plans");
    folder.succeed("decrypt -i alice sealed");
}

#[test]
fn a_recipient_listed_twice_counts_once() {
    let folder = team();
    folder.succeed("pubkey --age alice -o alice.txt");
    folder.succeed("encrypt -r alice.pub -r alice -r alice.txt -R alice.pub -o sealed plans");
    let stanza = folder.read("sealed").split(|&byte| byte == b'\n').nth(1).unwrap().len();
    assert_eq!(stanza, "-> kemkit-mkem-v1 mKEM-768-X25519 ".len() + (1120usize * 4).div_ceil(3));
}

#[test]
fn a_broken_entry_is_named_by_its_line() {
    let folder = team();
    folder.succeed("keygen -a ML-KEM-768 -o ml-kem");
    folder.succeed("convert bob --form age -o identity");
    let (pem, string) = (text(&folder, "bob.pub"), folder.succeed("pubkey --age bob"));
    let identity = text(&folder, "identity");
    for (entry, cause) in [
        (string.replacen('q', "p", 1), "the age string is mistyped"),
        (string[1..].to_owned(), "it is not an age recipient"),
        ("dave".to_owned(), "it is not an age recipient"),
        ("ssh-ed25519 AAAA dave".to_owned(), "it is an SSH key"),
        (identity.lines().nth(1).unwrap().to_owned(), "it is a private key"),
        (text(&folder, "bob"), "it is a private key"),
        (text(&folder, "ml-kem.pub"), "ML-KEM-768 keys cannot be used"),
        ("ml-kem.pub".to_owned(), "ml-kem.pub: ML-KEM-768 keys cannot be used"),
        (pem.replacen("\nM", "\n!", 1), "the file is damaged"),
        (pem[..200].to_owned(), "the PEM block has no END line"),
        (format!("{}\n{pem}", &pem[..200]), "the PEM block has no END line"),
        (format!("{}{pem}", &pem[1..]), "it is not an age recipient"),
        (format!("dave.pub\n{pem}"), "it is not an age recipient"),
        (format!("dave\n{pem}"), "it is not an age recipient"),
        (format!("bob.pub # Bob\n{pem}"), "it is not an age recipient"),
        (format!("carol\n{pem}"), "carol: it is a private key"),
        ("x".repeat(70_000), "it is too long"),
        ("some words".to_owned(), "it is not an age recipient"),
        (format!("Bob: {}\n{pem}", &string[1..]), "it is not an age recipient"),
        (
            format!("{}\n{pem}", pem.lines().nth(1).unwrap().replace('/', "+") + " x"),
            "it is not an age",
        ),
    ] {
        folder.write("team", format!("# the team\nalice.pub\n{entry}"));
        folder.fail("encrypt -R team -o sealed plans", 1, &format!("team: line 3: {cause}"));
    }
}

#[test]
fn each_failure_has_its_cause_and_leaves_no_file() {
    let folder = team();
    folder.succeed(&format!("keygen -a mKEM-768-X25519 --matrix {} -o dave", "ab".repeat(32)));
    assert_eq!(folder.json("inspect dave --json")["matrix"], "ab".repeat(32));
    folder.succeed("keygen -a ML-KEM-768 -o ml-kem");
    folder.write("two", [folder.read("alice.pub"), folder.read("bob.pub")].concat());
    folder.write("nobody", "# nobody\n");
    folder.write("long", vec![7; 200_000]);
    folder.succeed("encrypt -r alice.pub -o sealed long");
    let mut sealed = folder.read("sealed");
    folder.write("cut", &sealed[..sealed.len() - 1]);
    sealed[150_000] ^= 1;
    folder.write("altered", sealed);

    for (arguments, status, cause) in [
        ("encrypt plans", 2, "there is no recipient"),
        ("encrypt -R nobody plans", 1, "nobody: the file lists no recipient"),
        (
            "encrypt -r alice.pub -r dave.pub plans",
            1,
            "dave.pub: the key was made under another matrix",
        ),
        ("encrypt -r ml-kem.pub plans", 1, "ml-kem.pub: ML-KEM-768 keys cannot be used"),
        ("encrypt -r alice.pub -r age1pq1x plans", 1, "recipient 2: the age string is mistyped"),
        ("encrypt -r alice.pub absent", 1, "cannot read absent"),
        ("encrypt -r alice.pub .", 1, "cannot read ."),
        ("encrypt -r two plans", 1, "two holds several keys: pass it with -R"),
        ("encrypt -r alice.pub --password-file plans plans", 2, "unexpected argument"),
        ("decrypt -i - -", 2, "only one input can come from stdin"),
        ("decrypt -i sealed alice", 1, "sealed: it is an encrypted file, not a key"),
        ("encrypt -R -", 2, "only one input can come from stdin"),
        ("decrypt -i bob -i carol sealed", 1, "sealed: the file is not addressed"),
        ("decrypt -i ml-kem sealed", 1, "ml-kem: ML-KEM-768 keys cannot be used"),
        ("decrypt -i alice.pub sealed", 1, "a private key is needed"),
        ("decrypt -i alice plans", 1, "plans: it is not an age file"),
        ("decrypt -i alice cut", 1, "cut: the file was altered, or is truncated"),
        ("decrypt -i alice altered", 1, "altered: the file was altered"),
        ("convert ml-kem --form age", 1, "cannot be used for age files"),
        ("convert alice --form age --encrypt", 2, "an age identity has no password"),
        ("keygen --matrix 00", 2, "not a multi-recipient KEM"),
        ("keygen -a mKEM-768 --matrix 00", 2, "expected 32 bytes, got 1"),
    ] {
        folder.fail(&format!("{arguments} -o out"), status, cause);
    }
    folder.fail("decrypt -i alice sealed -o absent/", 1, "it is a directory");
    folder.fail("decrypt -i alice sealed -o plans", 1, "plans exists");
    folder.fail("decrypt -i alice altered -o plans --force", 1, "altered");
}

#[test]
fn an_identity_file_serves_as_a_key() {
    let folder = team();
    folder.succeed("encrypt -r bob.pub -o sealed plans");
    let [bob, carol] =
        ["bob", "carol"].map(|key| folder.succeed(&format!("convert {key} --form age -o -")));
    assert!(bob.contains("\nAGE-PLUGIN-KEMKIT-1") && carol.contains("\nAGE-SECRET-KEY-PQ-1"));
    let both = format!("\u{feff}AGE-SECRET-KEY-1CLASSICAL\n{carol}{bob}").replace('\n', "\r\n");
    folder.write("both", Vec::from_iter(both.encode_utf16().flat_map(u16::to_le_bytes)));
    folder.succeed("decrypt -i both -o opened sealed");
    assert_eq!(text(&folder, "opened"), "the plans");
    folder.fail("pubkey both", 1, "several keys");
    folder.succeed("convert carol --form age-plugin -o for-rage");
    assert!(text(&folder, "for-rage").contains("\nAGE-PLUGIN-KEMKIT-1"));
    assert_eq!(folder.succeed("pubkey for-rage"), text(&folder, "carol.pub"));

    folder.write("identity", format!("# Bob\n\u{feff}{bob}").replace('\n', "\r"));
    folder.fail("inspect identity -a X-Wing", 1, "expected a key for X-Wing");
    assert_eq!(folder.json("inspect identity --json")["format"], "age");
    assert_eq!(folder.succeed("convert identity --form seed -o -"), text(&folder, "bob"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = folder.0.path().join("opened").metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0);
    }
}

#[test]
fn a_header_that_gos_age_refuses_gets_a_warning() {
    let folder = team();
    let model = kemkit::keyfile::read(&folder.read("carol.pub"), &Default::default()).unwrap();
    let (model, mut list) = (model.encapsulation_key(), String::new());
    for number in 0..1024u16 {
        let bytes = [&model.as_bytes()[..1200], &number.to_le_bytes(), &[9; 14]].concat();
        let key = kemkit::any::EncapsulationKey::from_bytes(model.algorithm(), &bytes).unwrap();
        list += &kemkit::keyfile::write_public(&key).unwrap();
    }
    folder.write("team", list);
    let output = folder.command("encrypt -R team -r carol -o sealed plans").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("1025 recipients Go's age will refuse")
    );
    assert_eq!(folder.succeed("decrypt -i carol sealed"), "the plans");
}

#[cfg(target_os = "linux")]
#[test]
fn a_stream_takes_little_memory_and_a_kill_leaves_nothing() {
    let folder = team();
    let before = folder.listing();
    let mut encrypt = folder.command("encrypt -r alice.pub");
    let mut encrypt = encrypt.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut decrypt = folder.command("decrypt -i alice -o opened");
    let decrypt = decrypt.stdin(encrypt.stdout.take().unwrap()).spawn().unwrap();
    let mut input = encrypt.stdin.take().unwrap();
    let mut peaks_after = |bytes: usize| {
        input.write_all(&vec![7; bytes]).unwrap();
        [&decrypt, &encrypt].map(|child| {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
            peak.parse::<u32>().unwrap()
        })
    };
    let (early, late) = (peaks_after(1 << 20), peaks_after(6 << 20));
    assert!((0..2).all(|end| late[end] < early[end] + 3000), "{early:?} kB, then {late:?}");

    for mut child in [decrypt, encrypt] {
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(folder.listing(), before);
}

#[test]
fn an_armored_file_may_be_saved_on_windows() {
    let folder = team();
    folder.write("identity", include_str!("../../../kemkit-age/tests/fixtures/v1-identities.txt"));
    let clean = include_str!("../../../kemkit-age/tests/fixtures/v1-armored.age");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for text in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        folder.write("sealed", text);
        assert_eq!(folder.succeed("decrypt -i identity sealed"), "stored\n");
    }
}

#[test]
fn the_plugin_runs_the_state_machine_that_it_is_given() {
    let plugin = |argument: &str| {
        let mut plugin = Command::new(env!("CARGO_BIN_EXE_age-plugin-kemkit"));
        plugin.arg(argument).stdin(Stdio::null());
        plugin
    };
    assert_eq!(with_stdin(&mut plugin("--age-plugin=identity-v1"), b"-> done\n\n"), "-> done\n\n");
    let request = b"-> extension-labels\n\n-> done\n\n-> ok\n\n";
    let labels = with_stdin(&mut plugin("--age-plugin=recipient-v1"), request);
    assert_eq!(labels, "-> labels postquantum\n\n-> done\n\n");
    for (argument, status) in [("--age-plugin=identity-v2", 2), ("--age-plugin=identity-v1", 1)] {
        let output = plugin(argument).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0));
    }
    assert!(stdout_of(plugin("--help").output().unwrap()).contains("--form age"));
}
