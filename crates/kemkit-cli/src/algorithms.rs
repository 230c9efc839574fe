//! Algorithm names on the command line, and `kemkit list`.

use anyhow::Result;
use clap::Args;
use kemkit::any::Algorithm;
use kemkit::mkem::Setup;
use serde_json::{Value, json};

use crate::output;

/// A name without what matching ignores.
pub fn letters(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

/// Parses a name, or says what was probably meant.
pub fn parse(name: &str) -> Result<Algorithm, String> {
    name.parse().map_err(|_| {
        // No name is this long, and comparing takes time in proportion.
        let typed: String = letters(name).chars().take(64).collect();
        let (problem, typed) = match typed.split_once("kyber") {
            Some((_, level)) => (
                "Kyber is not ML-KEM: the standard changed it, and the two do not interoperate",
                format!("mlkem{}", if level.is_empty() { "768" } else { level }),
            ),
            None => ("unknown algorithm", typed.replace("classicmceliece", "mceliece")),
        };
        match closest(&typed) {
            Some(algorithm) => format!("{problem}; did you mean {algorithm}?"),
            None => format!("{problem}; `kemkit list` shows the names"),
        }
    })
}

fn closest(typed: &str) -> Option<Algorithm> {
    let distance = |algorithm: &Algorithm| {
        let known = letters(algorithm.name());
        if typed.len() > 4 && known.starts_with(typed) {
            0
        } else {
            strsim::damerau_levenshtein(typed, &known)
        }
    };
    // Among equals, the middle level is the one to recommend.
    let best = Algorithm::all()
        .min_by_key(|algorithm| (distance(algorithm), !algorithm.name().contains("768")));
    best.filter(|algorithm| 3 * distance(algorithm) <= typed.len())
}

#[derive(Args)]
pub struct List {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self) -> Result<()> {
        let sizes = |algorithm: Algorithm| {
            [
                algorithm.encapsulation_key_len(),
                algorithm.ciphertext_len(),
                algorithm.shared_secret_len(),
            ]
        };
        if self.json {
            let entries = Algorithm::all().map(|algorithm| {
                let ([ek, ct, ss], status) = (sizes(algorithm), algorithm.status().to_string());
                json!({"name": algorithm.name(), "ek": ek, "ct": ct, "ss": ss, "status": status})
            });
            return output::line(entries.collect::<Value>());
        }
        let rows = Algorithm::all().map(|algorithm| {
            let caveat = match Setup::new(algorithm) {
                Ok(setup) => format!(", {} bytes per further recipient", setup.slot_len()),
                Err(_) if algorithm.is_single_use() => ", one decapsulation per key".to_owned(),
                Err(_) => String::new(),
            };
            let text = [algorithm.to_string(), format!("{}{caveat}", algorithm.status())];
            text.into_iter().chain(sizes(algorithm).map(|size| size.to_string())).collect()
        });
        let header = ["algorithm", "standing", "public key", "ciphertext", "secret"];
        output::table(&header, 2, &rows.collect::<Vec<_>>())
    }
}
