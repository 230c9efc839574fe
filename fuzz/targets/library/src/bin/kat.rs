//! A request to `kemkit kat`, and through it the KEMs' own checks of keys and ciphertexts.

#![no_main]

#[path = "../../../../../crates/kemkit-cli/src/kat/reply.rs"]
mod reply;

use fuzz_support::{check_message, fuzz_target, sow};
use serde_json::{Value, json};

fn seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    let mut ask = |request: Value| {
        seeds.push(request.to_string());
        reply::reply(Ok(request.to_string().as_bytes()))
    };
    for (alg, seed_len) in [
        ("ML-KEM-512", 64),
        ("X-Wing", 32),
        ("ML-KEM-EtM-512-GMAC", 64),
        ("mKEM-512", 32),
        ("mKEM-768-X25519", 32),
        ("FrodoKEM-640-AES", 64),
    ] {
        let (seed, coins) = ("07".repeat(seed_len), "09".repeat(64));
        let key = ask(json!({"op": "keygen", "alg": alg, "seed": seed}));
        ask(json!({"op": "keygen", "alg": alg, "seed": seed, "rho": "05".repeat(32)}));
        ask(json!({"op": "encaps", "alg": alg, "seed": seed, "coins": coins}));
        ask(json!({"op": "encaps", "alg": alg, "eks": [key["ek"], key["ek"]], "coins": coins}));
        let sent = ask(json!({"op": "encaps", "alg": alg, "ek": key["ek"], "coins": coins}));
        ask(json!({"op": "decaps", "alg": alg, "seed": seed, "ct": sent["ct"]}));
        ask(json!({"op": "decaps", "alg": alg, "dk": key["dk"], "ct": sent["ct"]}));
    }
    ask(
        json!({"op": "decaps", "alg": "mceliece348864f", "seed": "07".repeat(32), "ct": "01".repeat(96)}),
    );
    seeds.retain(|seed| seed.len() < 24 << 10);
    seeds
}

fuzz_target!(init: sow(seeds()), |line: &[u8]| {
    let reply = reply::reply(Ok(line));
    match reply["error"].as_str() {
        Some(error) => {
            assert!(!error.contains("disagree"));
            check_message(error);
        }
        None => assert!(reply["ek"].is_string() || reply["ss"].is_string()),
    }
});
