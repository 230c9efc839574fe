//! The known-answer driver, and through it the project's vectors on each back end.

use std::path::Path;

use kemkit_kernels::Backend;
use kemkit_testing::requests;
use serde_json::{Value, json};

use crate::{Folder, with_stdin};

fn replies(input: &[u8], backend: &str) -> Vec<Value> {
    let output = with_stdin(Folder::new().command("kat").env("KEMKIT_BACKEND", backend), input);
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn check(file: &str, count: usize) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../vectors").join(file);
    let text = std::fs::read_to_string(path).unwrap();
    for backend in Backend::supported() {
        println!("on {backend:?}");
        requests::check(&text, count, |lines| replies(lines.join("\n").as_bytes(), backend.name()));
    }
}

#[test]
fn ml_kem() {
    check("mlkem.jsonl", 39);
}

#[test]
fn x_wing() {
    check("xwing.jsonl", 8);
}

#[test]
fn ml_kem_etm() {
    check("etm.jsonl", 144);
}

#[test]
fn mceliece_etm() {
    check("mceliece-etm.jsonl", 84);
}

#[test]
fn mkem() {
    check("mkem.jsonl", 96);
}

#[test]
fn mkem_frodo() {
    check("mkem-frodo.jsonl", 17);
}

#[test]
fn saber_and_ntru() {
    check("saber-ntru.jsonl", 63);
}

#[test]
fn mkem_csidh() {
    check("mkem-csidh.jsonl", 24);
}

#[test]
fn a_bad_request_gets_its_cause_and_the_next_is_answered() {
    let keygen = |alg: &str, seed: &str| {
        json!({"op": "keygen", "alg": alg, "seed": seed}).to_string().into_bytes()
    };
    let ek = "00".repeat(800);
    let requests = [
        (b"\xff{".to_vec(), "not JSON"),
        (b"[]".to_vec(), "needs a string `op`"),
        (br#"{"op": "sign"}"#.to_vec(), "unknown `op`"),
        (vec![b'x'; 17 << 20], "over 16 MiB"),
        (json!(vec![0; 40_000]).to_string().into(), "over 32768 values"),
        (keygen("kyber512", ""), "Kyber is not ML-KEM"),
        (keygen("ML-KEM-512", "xy"), "`seed` is not hex"),
        (keygen("ML-KEM-EtM-512-GMAC", &"00".repeat(65)), "expected 64 bytes, got 65"),
        (
            json!({"op": "encaps", "alg": "ML-KEM-512", "ek": ek, "coins": "00"})
                .to_string()
                .into(),
            "expected 32 bytes, got 1",
        ),
        (json!({"op": "encaps", "alg": "ML-KEM-512"}).to_string().into(), "`ek` or `seed`"),
        (
            json!({"op": "decaps", "alg": "ML-KEM-512", "ct": ""}).to_string().into(),
            "`seed` or `dk`",
        ),
    ];
    let mut lines = Vec::from_iter(requests.iter().map(|(request, _)| request.clone()));
    lines.push(keygen("ML-KEM-512", &"00".repeat(64)));
    let replies = replies(&lines.join(&b'\n'), "");
    for ((_, cause), reply) in requests.iter().zip(&replies) {
        assert!(reply["error"].as_str().unwrap().contains(cause), "{reply}");
    }
    assert_eq!(replies[requests.len()]["ek"].as_str().unwrap().len(), 1600);
}

#[test]
fn requests_may_be_saved_on_windows() {
    let request = json!({"op": "keygen", "alg": "ML-KEM-512", "seed": "AB".repeat(64)}).to_string();
    let (clean, windows) = (replies(request.as_bytes(), ""), format!("\u{feff}{request}\r\n\r\n"));
    assert!(clean[0]["ek"].is_string());
    assert_eq!(replies(windows.as_bytes(), ""), clean);
    assert_eq!(
        replies(&Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)), ""),
        clean
    );
}
