//! The operations that are timed, through the calls that users make.

use std::hint::black_box;
use std::time::{Duration, Instant};

use kemkit::Error;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use kemkit::mkem::Setup;

/// The number of calls in one sample. Each uses a different key, unless the keys are large.
const CALLS: usize = 16;
/// A public key of more bytes than this takes milliseconds to make.
const LARGE_KEY: usize = 100_000;
/// The recipients of a multi-recipient encapsulation.
pub const RECIPIENTS: usize = 1000;
/// The same for CSIDH, of which each takes tens of milliseconds. They fill the widest lanes.
pub const ISOGENY_RECIPIENTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Keygen,
    Encaps,
    EncapsPrepared,
    Decaps,
    Exchange,
    ToMany,
    ToManyPrepared,
}

/// Operations with their names.
pub type Columns = [(Operation, &'static str)];

pub const OPERATIONS: &Columns = &[
    (Operation::Keygen, "keygen"),
    (Operation::Encaps, "encaps"),
    (Operation::EncapsPrepared, "encaps-prepared"),
    (Operation::Decaps, "decaps"),
    (Operation::Exchange, "exchange"),
];
pub const PER_RECIPIENT: &Columns =
    &[(Operation::ToMany, "encaps"), (Operation::ToManyPrepared, "encaps-prepared")];

/// An algorithm, and the inputs to time it on.
pub struct Subject {
    algorithm: Algorithm,
    prepared: Vec<EncapsulationKey>,
    /// Empty for an algorithm whose keys decapsulate once.
    reusable: Vec<(DecapsulationKey, Vec<u8>)>,
    /// Prepared keys. Empty unless the algorithm is multi-recipient.
    recipients: Vec<EncapsulationKey>,
}

fn timed<T, R>(
    inputs: impl IntoIterator<Item = T>,
    mut call: impl FnMut(T) -> Result<R, Error>,
) -> Result<Duration, Error> {
    let start = Instant::now();
    for input in inputs {
        black_box(&call(input)?);
    }
    Ok(start.elapsed())
}

pub fn uses_isogenies(algorithm: Algorithm) -> bool {
    algorithm.name().contains("CSIDH")
}

impl Subject {
    pub fn new(algorithm: Algorithm) -> Result<Self, Error> {
        let count = if uses_isogenies(algorithm) {
            ISOGENY_RECIPIENTS
        } else if algorithm.is_multi_recipient() {
            RECIPIENTS
        } else {
            0
        };
        let recipients = (0..count)
            .map(|_| Ok(DecapsulationKey::generate(algorithm)?.encapsulation_key().prepare()))
            .collect::<Result<_, Error>>()?;
        let mut subject =
            Self { algorithm, prepared: Vec::new(), reusable: Vec::new(), recipients };
        for _ in 0..if subject.has_large_keys() || uses_isogenies(algorithm) { 1 } else { CALLS } {
            if algorithm.is_single_use() {
                subject
                    .prepared
                    .push(EphemeralKey::generate(algorithm)?.encapsulation_key().prepare());
            } else {
                let key = DecapsulationKey::generate(algorithm)?;
                let public = key.encapsulation_key().prepare();
                subject.reusable.push((key, public.encapsulate()?.0));
                subject.prepared.push(public);
            }
        }
        Ok(subject)
    }

    fn has_large_keys(&self) -> bool {
        self.algorithm.encapsulation_key_len() > LARGE_KEY
    }

    /// The time of one call.
    pub fn sample(&self, operation: Operation) -> Result<Duration, Error> {
        let calls = match operation {
            // One call is long enough to time, and too long for the caches to matter.
            Operation::Keygen | Operation::Exchange if self.has_large_keys() => {
                return self.time(operation, 1);
            }
            Operation::ToMany | Operation::ToManyPrepared if uses_isogenies(self.algorithm) => {
                return Ok(self.time(operation, 1)? / ISOGENY_RECIPIENTS as u32);
            }
            _ if uses_isogenies(self.algorithm) => return self.time(operation, 1),
            Operation::Encaps if self.has_large_keys() => 2,
            Operation::ToMany | Operation::ToManyPrepared => RECIPIENTS,
            _ => CALLS,
        };
        // The first pass brings the code and the keys back into the caches.
        self.time(operation, calls)?;
        Ok(self.time(operation, calls)? / calls as u32)
    }

    fn time(&self, operation: Operation, calls: usize) -> Result<Duration, Error> {
        let prepared = self.prepared.iter().cycle().take(calls);
        let keygen = || {
            let key = EphemeralKey::generate(self.algorithm)?;
            Ok((key.encapsulation_key(), key))
        };
        let encaps = |key: &EncapsulationKey| {
            EncapsulationKey::from_bytes(self.algorithm, key.as_bytes())?.encapsulate()
        };
        let setup = || Setup::new(self.algorithm);
        let keygen_and_encaps = || keygen().and_then(|(public, key)| Ok((key, encaps(&public)?.0)));
        let decaps_once = |(key, ciphertext): (EphemeralKey, Vec<u8>)| key.decapsulate(&ciphertext);

        match operation {
            Operation::Keygen => timed(0..calls, |_| keygen()),
            Operation::Encaps => timed(prepared, encaps),
            Operation::EncapsPrepared => timed(prepared, EncapsulationKey::encapsulate),
            Operation::Decaps if self.algorithm.is_single_use() => {
                let fresh: Result<Vec<_>, _> = (0..calls).map(|_| keygen_and_encaps()).collect();
                timed(fresh?, decaps_once)
            }
            Operation::Decaps => {
                timed(self.reusable.iter().cycle().take(calls), |(key, ciphertext)| {
                    key.decapsulate(ciphertext)
                })
            }
            Operation::Exchange => timed(0..calls, |_| decaps_once(keygen_and_encaps()?)),
            Operation::ToMany => timed([&self.recipients], |keys| {
                setup()?.encapsulate_from_bytes(keys.iter().map(EncapsulationKey::as_bytes))
            }),
            Operation::ToManyPrepared => {
                timed([&self.recipients], |keys| setup()?.encapsulate(keys))
            }
        }
    }
}
