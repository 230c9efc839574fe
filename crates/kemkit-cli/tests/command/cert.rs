//! `cert revoke`, `cert crl` and `cert ca --renew`, and `inspect` on what they write.

use std::process::Stdio;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::{Folder, stdout_of, with_stdin};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../kemkit-tls/tests/fixtures");

/// The authority `ca`, and the certificates `0.crt`, `1.crt` and so on.
fn authority(certificates: usize) -> Folder {
    let folder = Folder::new();
    folder.succeed("cert ca --name Example -a ML-DSA-44 -o ca");
    folder.succeed("keygen -o key");
    for n in 0..certificates {
        folder.succeed(&format!(
            "cert issue key.pub --ca ca --name {n}.example --role client -o {n}.crt"
        ));
    }
    folder
}

fn inspect(folder: &Folder, name: &str) -> Value {
    folder.json(&format!("inspect {name} --json"))
}

fn revoked(folder: &Folder) -> Vec<Value> {
    let list = inspect(folder, "ca.crl");
    list["revoked"].as_array().unwrap().iter().map(|entry| entry["serial"].clone()).collect()
}

fn days_until(date: &Value) -> u64 {
    let end = humantime::parse_rfc3339(date.as_str().unwrap()).unwrap();
    end.duration_since(SystemTime::now()).unwrap().as_secs().div_ceil(86_400)
}

#[test]
fn a_list_keeps_its_entries_and_its_lifetime() {
    let folder = authority(3);
    let serials = ["0.crt", "1.crt", "2.crt"].map(|name| inspect(&folder, name)["serial"].clone());
    assert_eq!(days_until(&inspect(&folder, "ca.crl")["next_update"]), 30);
    folder.succeed("cert revoke 0.crt --ca ca");
    folder.succeed("cert crl --ca ca --days 90");
    folder.succeed("cert revoke 1.crt 0.crt --ca ca");
    folder.succeed("cert ca --renew -o ca");
    folder.write("chain", [folder.read("2.crt"), folder.read("ca.crt")].concat());
    folder.succeed("cert revoke chain --ca ca");
    let list = inspect(&folder, "ca.crl");
    assert_eq!(revoked(&folder), serials);
    assert_eq!((&list["number"], days_until(&list["next_update"])), (&json!("5"), 90));
}

#[test]
fn commands_at_the_same_time_lose_no_entry() {
    let folder = authority(8);
    let commands =
        (0..8).flat_map(|n| [format!("cert revoke {n}.crt --ca ca"), "cert crl --ca ca".into()]);
    let start = |it: String| folder.command(&it).stderr(Stdio::piped()).spawn().unwrap();
    for child in Vec::from_iter(commands.map(start)) {
        stdout_of(child.wait_with_output().unwrap());
    }
    assert_eq!((revoked(&folder).len(), &inspect(&folder, "ca.crl")["number"]), (8, &json!("17")));
}

#[test]
fn a_list_that_is_missing_or_not_the_authoritys_is_not_replaced() {
    let folder = authority(2);
    folder.succeed("cert revoke 0.crt --ca ca");
    folder.succeed("cert ca --name Example -a ML-DSA-44 -o namesake");
    let good = folder.read("ca.crl");
    let mut altered = kemkit::keyfile::read_blocks(&good, "X509 CRL").unwrap()[0].to_vec();
    let serial = hex::decode(revoked(&folder)[0].as_str().unwrap()).unwrap();
    let at = altered.windows(16).position(|bytes| bytes == serial).unwrap();
    altered[at + 8] ^= 1;
    for (list, cause) in [
        (altered, "has been altered"),
        (folder.read("namesake.crl"), "another authority"),
        (good[..good.len() / 2].to_vec(), "cut short"),
        (good.repeat(2), "several"),
        (Vec::new(), "no revocation list"),
    ] {
        folder.write("ca.crl", list);
        folder.fail("cert revoke 1.crt --ca ca", 1, cause);
        folder.fail("cert crl --ca ca", 1, cause);
    }

    std::fs::remove_file(folder.0.path().join("ca.crl")).unwrap();
    folder.succeed("cert ca --renew -o ca");
    folder.fail("cert revoke 1.crt --ca ca", 1, "ca.crl is missing");
    folder.fail("cert crl --ca ca", 1, "ca.crl is missing");
    folder.succeed("cert crl --new --ca ca");
    folder.succeed("cert revoke 1.crt --ca ca");
    folder.fail("cert crl --new --ca ca", 1, "leave out --new");
}

#[test]
fn only_the_authoritys_certificates_are_revoked() {
    let folder = authority(2);
    folder.succeed("cert ca --name Example -a ML-DSA-44 -o namesake");
    folder
        .succeed("cert issue key.pub --ca namesake --name a.example --role client -o foreign.crt");
    folder.write("two", [folder.read("0.crt"), folder.read("1.crt")].concat());
    for (files, cause) in [
        ("0.crt foreign.crt", "foreign.crt: this authority did not issue"),
        ("ca.crt", "the authority's own certificate"),
        ("key.pub", "holds no certificate"),
        ("two", "several keys"),
    ] {
        folder.fail(&format!("cert revoke {files} --ca ca"), 1, cause);
    }
    folder.fail(
        "cert issue key.pub --ca ca --name a.example --role client -o ca.crl --force",
        2,
        "destroy",
    );
}

#[test]
fn a_released_authority_revokes_once_it_is_renewed() {
    let folder = Folder::new();
    for (name, copy) in [("", "ca"), (".crt", "ca.crt"), ("-server.crt", "server.crt")] {
        folder.write(copy, std::fs::read(format!("{FIXTURES}/ml-dsa-65{name}")).unwrap());
    }
    let (key, old) = (folder.read("ca"), inspect(&folder, "ca.crt"));
    folder.fail("cert revoke server.crt --ca ca", 1, "cert ca --renew");
    folder.fail("cert crl --ca ca", 1, "cert ca --renew");
    folder.fail("cert ca --renew --name Other -o ca", 2, "cannot be used with");
    folder.succeed("cert ca --renew -o ca");
    let new = inspect(&folder, "ca.crt");
    assert_eq!([&old["may_revoke"], &new["may_revoke"]], [false, true]);
    assert!(folder.read("ca") == key && new["subject"] == old["subject"]);
    assert!(new["not_after"].as_str() >= old["not_after"].as_str());
    folder.succeed("cert revoke server.crt --ca ca");
    assert_eq!(revoked(&folder), [inspect(&folder, "server.crt")["serial"].clone()]);
}

#[cfg(unix)]
#[test]
fn a_list_keeps_its_permissions_and_its_link() {
    let folder = authority(1);
    let script = "mv ca.crl served && ln -s served ca.crl && chmod 644 served && umask 077 \
        && kemkit cert revoke 0.crt --ca ca && test -L ca.crl && ls -l served";
    assert!(stdout_of(folder.shell(script)).starts_with("-rw-r--r--"));
    assert_eq!(revoked(&folder).len(), 1);
}

#[test]
fn inspect_describes_each_thing_in_a_file() {
    let folder = Folder::new();
    folder.succeed("keygen -o key");
    folder.succeed("cert ca --name A\u{1b}[2J\u{202e}é -a ECDSA-P256 -o ca");
    folder.succeed(
        "cert issue key.pub --ca ca --name a.example --name ::1 --role server --days 7 -o key.crt",
    );
    let file = ["key.crt", "ca.crt", "ca.crl"].map(|name| folder.read(name)).concat();
    let text = with_stdin(&mut folder.command("inspect -"), &file);
    for line in [
        "names        a.example, ::1",
        "roles        server",
        "issuer       CN=A\\1b[2J\\u{202e}é",
        "kind         authority\nalgorithm    ECDSA-P256",
        "may revoke   yes",
        "revoked      0 certificate(s)",
    ] {
        assert!(text.contains(&format!("{line}\n")), "{line}: {text}");
    }

    folder.write("all", file);
    let all = inspect(&folder, "all");
    assert_eq!(all["fingerprint"], inspect(&folder, "key")["fingerprint"]);
    assert_eq!([&all["names"], &all["roles"]], [&json!(["a.example", "::1"]), &json!(["server"])]);
    assert_eq!((days_until(&all["not_after"]), &all["dates"]), (7, &json!("current")));
    assert_eq!(all["others"], json!([inspect(&folder, "ca.crt"), inspect(&folder, "ca.crl")]));
    folder.fail("inspect ca", 1, "inspect ca.crt");
}
