//! What a number is in, and how it is written.

use num_format::{Locale, ToFormattedString};
use serde::{Deserialize, Serialize};

/// A claim is a *gain*: the baseline's cost over the construction's. It is shown in one of two ways.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    /// A quantity, which is no claim. The paper's unit may differ from ours.
    Plain { paper: String, ours: String },
    /// The gain itself.
    Factor,
    /// The change in cost, in percent of the baseline's.
    Change,
}

impl Unit {
    pub fn plain(paper: &str, ours: &str) -> Self {
        Self::Plain { paper: paper.into(), ours: ours.into() }
    }

    pub(crate) fn of_gain(&self, gain: f64) -> f64 {
        if *self == Self::Change { 100.0 * (1.0 / gain - 1.0) } else { gain }
    }

    /// The share of the cost that is saved, or the part of the factor beyond 1.
    pub(crate) fn effect(&self, gain: f64) -> f64 {
        if *self == Self::Change { 1.0 - 1.0 / gain } else { gain - 1.0 }
    }

    /// Where a bar starts.
    pub(crate) fn origin(&self) -> f64 {
        f64::from(*self == Self::Factor)
    }

    pub fn show(&self, value: f64) -> String {
        let decimals = if value < 10.0 { 2 } else { 1 };
        match self {
            Self::Factor => format!("{value:.decimals$}×"),
            Self::Change if value.abs() < 0.05 => "0.0%".into(),
            Self::Change => format!("{value:+.1}%").replace('-', "−"),
            Self::Plain { .. } if value.fract() == 0.0 || value >= 1000.0 => {
                (value.round() as i64).to_formatted_string(&Locale::en)
            }
            Self::Plain { .. } => format!("{value:.decimals$}"),
        }
    }
}
