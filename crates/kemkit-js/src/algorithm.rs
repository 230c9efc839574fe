//! What there is to choose from. An algorithm crosses to JavaScript and back as its one-byte code.

use kemkit::any::Algorithm;
use wasm_bindgen::prelude::*;

use crate::error::{Failure, Result};

pub fn from_code(code: u8) -> Result<Algorithm> {
    Algorithm::from_code(code).ok_or_else(|| Failure::input("unknown algorithm"))
}

/// Where to find an algorithm that kemkit has and this module lacks.
fn found_elsewhere(name: &str) -> Option<&'static str> {
    let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
    let letters: Vec<u8> = letters.map(|letter| letter.to_ascii_lowercase()).collect();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|it| letters.starts_with(it.as_bytes()));
    let saber = ["saber", "lightsaber", "firesaber", "mkemsaber", "mkemlight", "mkemfire"];
    if starts(&["frodokem", "mceliece", "classicmc", "ntruhps2048509", "mkemfrodo", "mkemcsidh"])
        || starts(&saber)
    {
        Some("the JavaScript package lacks that algorithm; kemkit has it in Rust, Python and C")
    } else if !cfg!(feature = "full") && starts(&["mlkemetm", "mkem", "mlkem768p", "mlkem1024p"]) {
        Some("\"kemkit/kem\" has only ML-KEM and X-Wing; import \"kemkit\" for that algorithm")
    } else {
        None
    }
}

#[wasm_bindgen(js_name = parseAlgorithm)]
pub fn parse_algorithm(name: &str) -> Result<u8> {
    name.parse().map(Algorithm::code).map_err(|unknown| match found_elsewhere(name) {
        Some(advice) => Failure::input(advice),
        None => Failure::input(unknown),
    })
}

/// One line for each algorithm, with the fields that `ts/core/algorithms.ts` reads.
#[wasm_bindgen(js_name = algorithmTable)]
pub fn algorithm_table() -> String {
    let row = |algorithm: Algorithm| {
        #[cfg(feature = "full")]
        let is_multi_recipient = algorithm.is_multi_recipient();
        #[cfg(not(feature = "full"))]
        let is_multi_recipient = false;
        format!(
            "{} {algorithm} {} {} {} {} {} {is_multi_recipient}\n",
            algorithm.code(),
            algorithm.status(),
            algorithm.encapsulation_key_len(),
            algorithm.ciphertext_len(),
            algorithm.shared_secret_len(),
            algorithm.is_single_use(),
        )
    };
    Algorithm::all().map(row).collect()
}
