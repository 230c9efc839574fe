//! `list`, `speed`, `completions`, `man`, and the choice of back end.

use kemkit::any::Algorithm;
use serde_json::json;

use crate::Folder;

#[test]
fn list_gives_sizes_and_standing() {
    let list = Folder::new().json("list --json");
    for mut entry in [
        json!({"name": "ML-KEM-768", "ek": 1184, "ct": 1088, "ss": 32, "status": "standard"}),
        json!({"name": "ML-KEM-EtM-1024-CMAC", "ek": 1568, "ct": 1584, "ss": 32, "status": "research"}),
        json!({"name": "FrodoKEM-976-SHAKE", "ek": 15632, "ct": 15792, "ss": 24, "status": "specification"}),
        json!({"name": "mceliece6960119f", "ek": 1047319, "ct": 194, "ss": 32, "status": "specification"}),
    ] {
        let algorithm: Algorithm = entry["name"].as_str().unwrap().parse().unwrap();
        entry["warning"] = algorithm.warning().into();
        assert!(list.as_array().unwrap().contains(&entry), "{entry}");
    }
}

#[test]
fn an_algorithms_warning_is_shown_wherever_it_is_chosen_or_described() {
    let folder = Folder::new();
    let table = folder.succeed("list");
    for algorithm in Algorithm::all() {
        let row = table.lines().find(|row| row.starts_with(&format!("{algorithm} "))).unwrap();
        assert_eq!(row.contains("see warning"), algorithm.warning().is_some(), "{row}");
        assert!(algorithm.warning().is_none_or(|warning| table.matches(warning).count() == 1));
    }
    let warning = "mceliece348864f".parse::<Algorithm>().unwrap().warning().unwrap();
    for (name, expected) in [("mceliece348864f", Some(warning)), ("X-Wing", None)] {
        let keygen = folder.command(&format!("keygen -a {name} -o {name}")).output().unwrap();
        let inspect = folder.succeed(&format!("inspect {name}.pub"));
        for shown in [String::from_utf8(keygen.stderr).unwrap(), inspect] {
            assert_eq!(
                [shown.contains("warning"), shown.contains(warning)],
                [expected.is_some(); 2]
            );
        }
        assert_eq!(folder.json(&format!("inspect {name} --json"))["warning"], json!(expected));
    }
}

#[test]
fn speed_times_every_operation_of_what_the_filter_matches() {
    let folder = Folder::new();
    let report = folder.json("speed etm_512_poly --json");
    let results = report["results"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(results.iter().map(|row| &row["op"])),
        ["keygen", "encaps", "encaps-prepared", "decaps", "exchange"]
    );
    assert!(
        results.iter().all(|row| row["alg"] == "ML-KEM-EtM-512-Poly1305" && row["ns"].is_u64())
    );
    assert_eq!(report["backend"], kemkit::backend().unwrap());
    folder.fail("speed rsa", 2, "no algorithm's name contains 'rsa'");
}

#[test]
fn speed_gives_an_mkems_time_for_each_recipient() {
    let report = Folder::new().json("speed mkem-512 --json");
    crate::json::assert_fields(
        &report,
        "{backend, results: [{alg, op, ns}], per_recipient: [{alg, op, ns}]}",
    );
    let many = report["per_recipient"].as_array().unwrap();
    assert_eq!(Vec::from_iter(many.iter().map(|row| &row["op"])), ["encaps", "encaps-prepared"]);
    assert_eq!(report["results"].as_array().unwrap().len(), 5);
}

#[test]
fn speed_times_a_slow_algorithm_and_draws_nothing_into_a_pipe() {
    let output = Folder::new().command("speed 348864f-etm-gmac --json").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.iter().filter(|row| row["ns"].as_u64() > Some(0)).count(), 5);
}

#[test]
fn a_back_end_that_cannot_run_is_an_error() {
    let absent = if cfg!(target_arch = "x86_64") { "neon" } else { "avx2" };
    let output = Folder::new().command("list").env("KEMKIT_BACKEND", absent).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("it can run: portable"));
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn completions_offer_commands_flags_and_algorithms() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::new().succeed(&format!("completions {shell}"));
        for word in ["keygen", "static-kem", "max-connections", "mceliece6960119f"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
    }
    Folder::new().fail("completions csh", 2, "possible values: bash");
}

#[test]
fn the_man_page_has_every_command_with_its_flags() {
    let page = Folder::new().succeed("man");
    let section = |command: &str| {
        let (_, rest) = page.split_once(&format!(".SS \"kemkit {command}\"\n")).expect(command);
        rest.split("\n.S").next().unwrap()
    };
    assert!(section("kex").contains("rounds") && section("kex serve").contains("ADDR"));
    assert!(section("group add").contains("welcome") && !section("list").contains("welcome"));
    assert!(page.is_ascii());
    assert_eq!(page.matches("\n.SH SYNOPSIS\n").count(), 1);
}
