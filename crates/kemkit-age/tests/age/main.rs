//! kemkit-age, through its API.

mod armor;
mod files;
mod moving_in;
mod payload;
mod pieces;
mod plugin;
mod plugin_wrapping;
mod stanzas;
mod stored;
mod strings;
mod teams;
mod wiping;

use std::io::{self, Read};

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit_age::{Error, Recipients};
use kemkit_testing::Stream;

const HYBRID: &str = "mKEM-768-X25519";

fn key(algorithm: &str, owner: &str) -> DecapsulationKey {
    let mut stream = Stream::new(owner);
    DecapsulationKey::generate_with_rng(algorithm.parse().unwrap(), &mut stream.rng()).unwrap()
}

fn recipients(keys: &[DecapsulationKey]) -> Recipients {
    let mut recipients = Recipients::new();
    keys.iter().for_each(|key| recipients.add(&key.encapsulation_key()).unwrap());
    recipients
}

fn encrypt(recipients: &Recipients, plain: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    kemkit_age::encrypt(recipients, plain, &mut file).unwrap();
    file
}

fn decrypt(key: &DecapsulationKey, file: impl Read) -> Result<Vec<u8>, Error> {
    let mut plain = Vec::new();
    kemkit_age::decrypt(std::slice::from_ref(key), file, &mut plain).map(|()| plain)
}

fn header_len(file: &[u8]) -> usize {
    file.windows(5).position(|window| window == b"\n--- ").unwrap() + 49
}

/// Distinct valid keys that are quick to make. Nobody knows their private keys.
fn strangers(model: &DecapsulationKey) -> impl Iterator<Item = EncapsulationKey> {
    let model = model.encapsulation_key();
    (0u32..).map(move |number| {
        let mut bytes = model.as_bytes().to_vec();
        for (coefficients, byte) in bytes.chunks_mut(3).zip(number.to_le_bytes()) {
            coefficients.copy_from_slice(&[byte, 0, 0]);
        }
        EncapsulationKey::from_bytes(model.algorithm(), &bytes).unwrap()
    })
}

macro_rules! assert_fails {
    ($result:expr, $error:pat) => {{
        let result = $result.map(drop);
        assert!(matches!(result, Err($error)), "{result:?}");
    }};
}
use assert_fails;

fn usable_names() -> impl Iterator<Item = &'static str> {
    Algorithm::all().filter(|a| a.is_multi_recipient()).map(Algorithm::name).chain(["X-Wing"])
}

/// `start`, and then `repeated` for far longer than any limit. Reading it all is a failure.
fn endless(start: &str, repeated: &[u8]) -> impl Read {
    struct Cycle(io::Cursor<Vec<u8>>, usize);
    impl Read for Cycle {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            if self.0.position() == self.0.get_ref().len() as u64 {
                self.0.set_position(0);
                self.1 += self.0.get_ref().len();
                assert!(self.1 < 70 << 20, "no limit stops the reading");
            }
            self.0.read(out)
        }
    }
    io::Cursor::new(start.to_owned()).chain(Cycle(io::Cursor::new(repeated.repeat(4096)), 0))
}

/// The first stanza of a file for `key`, without its arrow.
fn stanza_for(key: &DecapsulationKey) -> String {
    let file = encrypt(&recipients(std::slice::from_ref(key)), b"");
    String::from_iter(String::from_utf8_lossy(&file).split_inclusive('\n').skip(1).take(2))[3..]
        .to_owned()
}
