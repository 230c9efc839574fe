//! The project's own vectors, through the command's driver.

#[path = "../../crates/kemkit-cli/src/kat/reply.rs"]
mod reply;

use kemkit_testing::{on_each_backend, requests};

fn check(text: &str, count: usize) {
    let answer = |line: &String| reply::reply(Ok(line.as_bytes()));
    on_each_backend(|| requests::check(text, count, |lines| lines.iter().map(answer).collect()));
}

#[test]
fn ml_kem() {
    check(include_str!("../../vectors/mlkem.jsonl"), 39);
}

#[test]
fn x_wing() {
    check(include_str!("../../vectors/xwing.jsonl"), 8);
}

#[test]
fn ml_kem_etm() {
    check(include_str!("../../vectors/etm.jsonl"), 144);
}

#[test]
fn mkem() {
    check(include_str!("../../vectors/mkem.jsonl"), 96);
}

#[test]
fn mkem_frodo() {
    check(include_str!("../../vectors/mkem-frodo.jsonl"), 17);
}

#[test]
fn saber_and_ntru() {
    check(include_str!("../../vectors/saber-ntru.jsonl"), 63);
}

#[test]
fn mkem_csidh() {
    let text = include_str!("../../vectors/mkem-csidh.jsonl");
    if kemkit_testing::is_emulated() {
        // An action takes seconds there. This is the encapsulation to three keys.
        check(text.lines().nth(2).unwrap(), 1);
    } else {
        check(text, 24);
    }
}
