//! What the KEMTLS targets share. Every key and coin is fixed, so every KEM secret is known.

pub mod forger;
pub mod script;

// The forger protects its records with these. Its victim is the crate as users get it.
#[path = "../../../../crates/kemkit-tls/src/record/mod.rs"]
#[allow(dead_code, unused_imports)]
mod record;
#[path = "../../../../crates/kemkit-tls/src/schedule.rs"]
mod schedule;
#[path = "../../../../crates/kemkit-tls/src/suite.rs"]
#[allow(dead_code)]
mod suite;

use std::ops::RangeInclusive;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use kemkit::any::DecapsulationKey;
use kemkit_tls::cert::{Authority, Certificate, SignatureAlgorithm};
use kemkit_tls::{Connection, Error, Trust};
pub use schedule::Side;
use suite::CipherSuite;

pub const NAME: &str = "server.example";
const COIN: u8 = 7;

/// The client's and the server's keys, one that the server has retired, and the ephemeral one.
pub static KEYS: LazyLock<[DecapsulationKey; 4]> = LazyLock::new(|| {
    let kem = "ML-KEM-512".parse().unwrap();
    [1, 2, 3, COIN].map(|seed| DecapsulationKey::from_seed(kem, &[seed; 64]).unwrap())
});

pub fn coins(bytes: &mut [u8]) {
    bytes.fill(COIN);
}

pub fn now() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000)
}

pub fn validity() -> RangeInclusive<SystemTime> {
    now() - Duration::from_secs(1000)..=now() + Duration::from_secs(1000)
}

pub fn authority(algorithm: SignatureAlgorithm) -> Authority {
    Authority::generate_with_rng(algorithm, "Root", validity(), &mut coins).unwrap()
}

pub fn trusting(authorities: Vec<Certificate>) -> Trust {
    let mut trust = Trust::default();
    (trust.authorities, trust.time) = (authorities, Some(now()));
    trust
}

pub fn take(from: &mut Connection) -> Vec<u8> {
    let bytes = from.outgoing().to_vec();
    from.sent(bytes.len());
    bytes
}

/// Gives `to` what it takes of `bytes`, in pieces of at most `piece`. Returns the data that it read.
pub fn feed(to: &mut Connection, mut bytes: &[u8], piece: usize) -> Vec<u8> {
    let (mut data, mut buffer) = (Vec::new(), [0; 100]);
    loop {
        while let Ok(Some(count @ 1..)) = to.read(&mut buffer) {
            assert!(data.len() < 1 << 20);
            data.extend(&buffer[..count]);
        }
        let room = to.incoming();
        let count = room.len().min(bytes.len()).min(piece);
        if count == 0 {
            // Only a failure or a close_notify may stop it from taking more.
            assert!(bytes.is_empty() || to.read(&mut buffer) != Ok(None));
            return data;
        }
        room[..count].copy_from_slice(bytes.split_off(..count).unwrap());
        let _ = to.received(count);
    }
}

pub fn failure(end: &mut Connection) -> Option<Error> {
    end.read(&mut []).err()
}
