//! The keys and files that the age targets share.

use std::sync::LazyLock;

use kemkit::any::DecapsulationKey;
use kemkit_age::Recipients;
use kemkit_age::internal::{Name, Team};
use kemkit_testing::Stream;

pub const PLAIN: &[u8] = b"the plans";

/// Those of an mKEM, of the hybrid mKEM, and of X-Wing.
pub static KEYS: LazyLock<[DecapsulationKey; 3]> =
    LazyLock::new(|| ["mKEM-512", "mKEM-768-X25519", "X-Wing"].map(|name| key(name, "owner")));

/// A team of all the keys.
pub static TEAM: LazyLock<Team> = LazyLock::new(|| {
    let mut team = Team::default();
    for (key, name) in KEYS.iter().zip(["alice", "Zoë Smith", "a\u{202e}b"]) {
        team.add(&key.encapsulation_key(), Name::new(name).unwrap()).unwrap();
    }
    team
});

pub fn key(algorithm: &str, owner: &str) -> DecapsulationKey {
    let mut stream = Stream::new(owner);
    DecapsulationKey::generate_with_rng(algorithm.parse().unwrap(), &mut stream.rng()).unwrap()
}

/// A file for each of the keys, one for a stranger, and one for all of them.
pub fn files() -> Vec<Vec<u8>> {
    let all = [&KEYS[..], &[key("mKEM-512", "stranger")]].concat();
    let files = all.chunks(1).chain([&all[..]]).map(|keys| {
        let (mut recipients, mut file) = (Recipients::new(), Vec::new());
        keys.iter().for_each(|key| recipients.add(&key.encapsulation_key()).unwrap());
        kemkit_age::encrypt(&recipients, PLAIN, &mut file).unwrap();
        file
    });
    files.collect()
}
