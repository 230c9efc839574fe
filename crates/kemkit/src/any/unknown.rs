//! What was probably meant by a name that no algorithm has.

use alloc::format;
use alloc::string::String;
use core::fmt;

use super::Algorithm;

/// A name is not that of any [`Algorithm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownAlgorithm {
    is_kyber: bool,
    suggestion: Option<Algorithm>,
}

impl UnknownAlgorithm {
    pub(super) fn new(name: &str) -> Self {
        let typed = letters(name);
        let (is_kyber, meant) = match typed.split_once("kyber") {
            Some((_, "")) => (true, "mlkem768".into()),
            Some((_, level)) => (true, format!("mlkem{level}")),
            None => (false, typed.replace("classicmceliece", "mceliece")),
        };
        Self { is_kyber, suggestion: closest(&meant) }
    }

    /// The algorithm that was probably meant. Finding it past a typo takes the `suggest` feature.
    pub fn suggestion(&self) -> Option<Algorithm> {
        self.suggestion
    }
}

/// A name without what matching ignores. None has 64 letters, and comparing takes time for each.
fn letters(name: &str) -> String {
    let kept = name.chars().filter(|c| !matches!(c, '-' | '_'));
    kept.take(64).map(|c| c.to_ascii_lowercase()).collect()
}

fn closest(typed: &str) -> Option<Algorithm> {
    let distance = |algorithm: &Algorithm| match letters(algorithm.name()) {
        known if typed.len() > 4 && known.starts_with(typed) => 0,
        #[cfg(feature = "suggest")]
        known => strsim::damerau_levenshtein(typed, &known),
        #[cfg(not(feature = "suggest"))]
        known => known.len().max(typed.len()),
    };
    // Among equals, the middle level is the one to recommend.
    let best = Algorithm::all()
        .min_by_key(|algorithm| (distance(algorithm), !algorithm.name().contains("768")));
    best.filter(|algorithm| 3 * distance(algorithm) <= typed.len())
}

impl fmt::Display for UnknownAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_kyber {
            "Kyber is not ML-KEM: the standard changed it, and the two do not interoperate"
        } else {
            "unknown algorithm"
        })?;
        self.suggestion.map_or(Ok(()), |algorithm| write!(f, "; did you mean {algorithm}?"))
    }
}

impl core::error::Error for UnknownAlgorithm {}
