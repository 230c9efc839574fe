//! Warning of the ends of certificates and CRLs, for as long as the process runs.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::log::{Level, Log};
use crate::{cert, files};

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
/// How far ahead the warnings begin, unless that is more than a third of the lifetime.
const NOTICE: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Copy)]
pub enum Kind {
    Certificate,
    Authority,
    Crl,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Certificate => "certificate",
            Self::Authority => "authority",
            Self::Crl => "crl",
        }
    }

    /// What a message calls it, and the command that makes a new one.
    fn noun_and_remedy(self) -> (&'static str, &'static str) {
        match self {
            Self::Certificate => ("certificate", "kemkit cert issue"),
            Self::Authority => ("authority", "kemkit cert ca --renew"),
            Self::Crl => ("CRL", "kemkit cert crl"),
        }
    }
}

/// The first end among a file's certificates or CRLs, and when it is next to be mentioned.
#[derive(Clone)]
pub struct Expiry {
    pub kind: Kind,
    pub file: String,
    end: SystemTime,
    next_report: SystemTime,
}

impl Expiry {
    pub fn first_of(
        kind: Kind,
        file: &Path,
        validities: impl Iterator<Item = RangeInclusive<SystemTime>>,
    ) -> Option<Self> {
        let (start, end) = validities.min_by_key(|validity| *validity.end())?.into_inner();
        let notice = NOTICE.min(end.duration_since(start).unwrap_or_default() / 3);
        Some(Self { kind, file: files::name(file), end, next_report: end - notice })
    }

    pub fn end(&self) -> SystemTime {
        self.end
    }

    pub fn next_report(&self) -> SystemTime {
        self.next_report
    }

    /// Whether a report is due. They come daily before the end, at the end, and hourly after it.
    fn take_turn(&mut self, now: SystemTime) -> bool {
        let is_due = now >= self.next_report;
        if is_due {
            self.next_report = if now < self.end { self.end.min(now + DAY) } else { now + HOUR };
        }
        is_due
    }

    pub fn report_if_due(&mut self, now: SystemTime, log: &Log) {
        if !self.take_turn(now) {
            return;
        }
        let ((noun, remedy), file, end) =
            (self.kind.noun_and_remedy(), &self.file, cert::date(self.end));
        let (level, event, fact) = match self.end.duration_since(now) {
            Ok(left) if !left.is_zero() => {
                let left = roughly(left);
                let fact = format!("warning: the {noun} {file} expires at {end}, in {left}");
                (Level::Warning, "expiring", fact)
            }
            _ => (Level::Error, "expired", format!("error: the {noun} {file} expired at {end}")),
        };
        let message = format_args!("{fact}; renew it with `{remedy}`, and send SIGHUP");
        let fields = || json!({ "kind": self.kind.name(), "file": file, "expires": end });
        log.event(level, event, message, fields);
    }
}

fn roughly(time: Duration) -> String {
    match time.as_secs() / HOUR.as_secs() {
        0..2 => "less than 2 hours".to_owned(),
        hours @ 2..48 => format!("{hours} hours"),
        hours => format!("{} days", hours / 24),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hours, counted from the start of a lifetime of `days`, at which a report is due.
    fn reports(days: u32) -> Vec<u32> {
        let start = SystemTime::UNIX_EPOCH;
        let validities = [start..=start + DAY * 9999, start..=start + DAY * days].into_iter();
        let mut expiry = Expiry::first_of(Kind::Crl, Path::new("file"), validities).unwrap();
        Vec::from_iter((0..days * 24 + 3).filter(|&hour| expiry.take_turn(start + HOUR * hour)))
    }

    #[test]
    fn reports_begin_well_ahead_and_never_stop() {
        let daily_then_hourly = (3620..=3650).map(|day| day * 24).chain([87_601, 87_602]);
        assert_eq!(reports(3650), Vec::from_iter(daily_then_hourly));
        assert_eq!(reports(6), [96, 120, 144, 145, 146]);
        assert_eq!(reports(1), [16, 24, 25, 26]);
    }
}
