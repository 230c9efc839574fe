//! Parsing an algorithm's name, and what to say about one that no algorithm has.

use alloc::string::String;
use core::fmt;
use core::iter::once;
use core::str::FromStr;

use super::algorithm::Algorithm;
use super::foreign;

/// More edits than this are no typing mistake, but the name of something else.
const MAX_EDITS: usize = 2;

/// A name is not that of any [`Algorithm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownAlgorithm {
    /// What the name means elsewhere.
    explanation: Option<&'static str>,
    suggestion: Option<Algorithm>,
}

impl FromStr for Algorithm {
    type Err = UnknownAlgorithm;

    fn from_str(name: &str) -> Result<Self, UnknownAlgorithm> {
        Self::from_name(name).ok_or_else(|| {
            let typed = letters(name).replace("classicmceliece", "mceliece");
            // Sizes often match across schemes, so a wrong suggestion would give wrong secrets silently.
            let explanation = foreign::explain(&typed);
            let suggestion = explanation.is_none().then(|| closest(&typed)).flatten();
            UnknownAlgorithm { explanation, suggestion }
        })
    }
}

impl UnknownAlgorithm {
    /// The algorithm that was probably meant. Finding it past a typo takes the `suggest` feature.
    ///
    /// There is none for the name of another scheme, such as Kyber or eFrodoKEM.
    pub fn suggestion(&self) -> Option<Algorithm> {
        self.suggestion
    }
}

/// A name's letters, digits and plus signs, in lower case. Only 64 are kept, which bounds the time of a comparison.
fn letters(name: &str) -> String {
    let kept = name.chars().filter(|c| c.is_alphanumeric() || *c == '+');
    kept.take(64).map(|c| c.to_ascii_lowercase()).collect()
}

fn closest(typed: &str) -> Option<Algorithm> {
    let edits = |known: &str| match letters(known) {
        known if typed.len() > 4 && known.starts_with(typed) => 0,
        #[cfg(feature = "suggest")]
        known => strsim::damerau_levenshtein(typed, &known),
        #[cfg(not(feature = "suggest"))]
        _ => usize::MAX,
    };
    // ML-KEM and mKEM are one letter apart and have the same sizes, so a typo never crosses between them.
    let is_mkem = |name: &str| name.to_ascii_lowercase().starts_with("mkem");
    let candidates = Algorithm::all().filter(|known| is_mkem(known.name()) == is_mkem(typed));
    let scored = candidates.filter_map(|known| {
        let names = once(known.name()).chain(known.0.aliases.iter().copied());
        Some((names.map(edits).min()?, known))
    });
    // Among equals, the middle security level is the one to suggest.
    let (edits, best) =
        scored.min_by_key(|&(edits, known)| (edits, !known.name().contains("768")))?;
    (edits <= MAX_EDITS && 3 * edits <= typed.len()).then_some(best)
}

impl fmt::Display for UnknownAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.explanation.unwrap_or("unknown algorithm"))?;
        self.suggestion.map_or(Ok(()), |algorithm| write!(f, "; did you mean {algorithm}?"))
    }
}

impl core::error::Error for UnknownAlgorithm {}
