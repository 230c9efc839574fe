//! How long certificates and revocation lists last.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use clap::builder::RangedI64ValueParser;

const HOUR: Duration = Duration::from_secs(3600);
const MAX_DAYS: u32 = 36_500;
/// How long an authority's first revocation list lasts.
pub const LIST_DAYS: u32 = 30;

pub fn days_parser() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=MAX_DAYS.into())
}

/// A validity starts an hour ago, for peers whose clocks are behind.
pub fn validity(days: u32) -> RangeInclusive<SystemTime> {
    let now = SystemTime::now();
    now - HOUR..=now + HOUR * 24 * days
}

/// The number of days that [`validity`] was given.
pub fn days_of(validity: RangeInclusive<SystemTime>) -> u32 {
    let length = validity.end().duration_since(*validity.start()).unwrap_or_default();
    (length.as_secs() / (24 * HOUR.as_secs())).clamp(1, MAX_DAYS.into()) as u32
}

/// A time from X.509, in RFC 3339's form.
pub fn date(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}
