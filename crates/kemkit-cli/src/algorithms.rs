//! Algorithm names on the command line, and `kemkit list`.

use anyhow::Result;
use clap::Args;
use kemkit::any::{Algorithm, UnknownAlgorithm};
use kemkit::mkem::Setup;
use serde_json::{Value, json};

use crate::output;

/// Parses a name, or says how to find the right one.
pub fn parse(name: &str) -> Result<Algorithm, String> {
    name.parse().map_err(|error: UnknownAlgorithm| match error.suggestion() {
        Some(_) => error.to_string(),
        None => format!("{error}; `kemkit list` shows the names"),
    })
}

/// Whether the algorithm's name contains `part`. It puts `part` in the place of each substring and
/// looks the result up, so that the library alone decides which spellings are equal.
pub fn name_contains(algorithm: Algorithm, part: &str) -> bool {
    let name = algorithm.name();
    let mut stretches = (0..=name.len()).flat_map(|end| (0..=end).map(move |start| (start, end)));
    stretches.any(|(start, end)| {
        Algorithm::from_name(&[&name[..start], part, &name[end..]].concat()) == Some(algorithm)
    })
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
                json!({
                    "name": algorithm.name(),
                    "ek": ek,
                    "ct": ct,
                    "ss": ss,
                    "status": status,
                    "warning": algorithm.warning(),
                })
            });
            return output::line(entries.collect::<Value>());
        }
        // Many algorithms share one warning, so each is printed once, under the table.
        let mut warnings = Vec::new();
        let rows = Algorithm::all().map(|algorithm| {
            let mark = algorithm.warning().map(|warning| {
                if !warnings.contains(&warning) {
                    warnings.push(warning);
                }
                let earlier = warnings.iter().take_while(|&&other| other != warning).count();
                format!(", see warning {}", earlier + 1)
            });
            let mark = mark.unwrap_or_default();
            let caveat = match Setup::new(algorithm) {
                Ok(setup) => format!(", {} bytes per further recipient", setup.slot_len()),
                Err(_) if algorithm.is_single_use() => ", one decapsulation per key".to_owned(),
                Err(_) => String::new(),
            };
            let text = [algorithm.to_string(), format!("{}{caveat}{mark}", algorithm.status())];
            text.into_iter().chain(sizes(algorithm).map(|size| size.to_string())).collect()
        });
        let header = ["algorithm", "standing", "public key", "ciphertext", "secret"];
        output::table(&header, 2, &rows.collect::<Vec<_>>())?;
        let mut numbered = (1..).zip(warnings);
        numbered
            .try_for_each(|(number, text)| output::line(format_args!("\nwarning {number}: {text}")))
    }
}

/// The algorithm for long-term keys beside `kem`: itself, or for ML-KEM-EtM the ML-KEM of its level.
pub fn long_term_companion(kem: Algorithm) -> Algorithm {
    let same_keys =
        |other: &Algorithm| other.encapsulation_key_len() == kem.encapsulation_key_len();
    let mut reusable = std::iter::once(kem).chain(Algorithm::all()).filter(|a| !a.is_single_use());
    reusable.find(same_keys).unwrap_or(kem)
}
