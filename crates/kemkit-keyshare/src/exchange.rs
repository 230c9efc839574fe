//! A KEM as a key exchange: the client's share is a public key, and the server's is a ciphertext.
//!
//! A hybrid appends an X25519 point to each share, and X25519's secret to the KEM's. It needs no
//! combiner, because TLS hashes both shares into its keys.

use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::{Error, RandomSource, SharedSecret};
use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;
use zeroize::Zeroizing;

use crate::x25519::{Point, X25519Key};

/// What an exchange gives to the key schedule.
pub type Secret = Zeroizing<Vec<u8>>;

/// A KEM, alone or with X25519.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exchange {
    kem: Algorithm,
    is_hybrid: bool,
}

impl Exchange {
    /// The KEM of this name. In a constant, a wrong name does not compile.
    pub const fn alone(kem: &str) -> Self {
        Self { kem: Algorithm::from_name(kem).unwrap(), is_hybrid: false }
    }

    /// The same, with X25519.
    pub const fn with_x25519(kem: &str) -> Self {
        Self { is_hybrid: true, ..Self::alone(kem) }
    }

    /// The KEM.
    pub fn kem(self) -> Algorithm {
        self.kem
    }

    /// The bytes that X25519 adds to each share and to the secret.
    pub fn x25519_len(self) -> usize {
        if self.is_hybrid { Point::LEN } else { 0 }
    }

    /// The size of the server's share.
    pub fn server_share_len(self) -> usize {
        self.kem.ciphertext_len() + self.x25519_len()
    }

    /// The size of the secret.
    pub fn secret_len(self) -> usize {
        self.kem.shared_secret_len() + self.x25519_len()
    }

    /// The client's X25519 key, if this is a hybrid.
    pub fn generate_x25519(self, rng: &mut dyn RandomSource) -> Result<Option<X25519Key>, Error> {
        self.is_hybrid.then(|| X25519Key::generate(rng)).transpose()
    }

    /// Checks a client's share, and returns its parts.
    pub fn parse(self, client_share: &[u8]) -> Result<(EncapsulationKey, Option<Point>), Error> {
        let expected = self.kem.encapsulation_key_len() + self.x25519_len();
        if client_share.len() != expected {
            return Err(Error::PublicKeyLength { expected, actual: client_share.len() });
        }
        let (key, point) = self.split(client_share).ok_or(Error::SmallOrderPoint)?;
        Ok((EncapsulationKey::from_bytes(self.kem, key)?, point))
    }

    /// The client's secret. `decapsulate` gets the KEM's ciphertext, and is called only if the share is
    /// well-formed. `x25519` is what [`generate_x25519`](Self::generate_x25519) gave.
    pub fn complete<E: From<Error>>(
        self,
        server_share: &[u8],
        decapsulate: impl FnOnce(&[u8]) -> Result<SharedSecret, E>,
        x25519: Option<&X25519Key>,
    ) -> Result<Secret, E> {
        assert_eq!(x25519.is_some(), self.is_hybrid);
        let (expected, actual) = (self.server_share_len(), server_share.len());
        if actual != expected {
            return Err(Error::CiphertextLength { expected, actual }.into());
        }
        let (ciphertext, point) = self.split(server_share).ok_or(Error::CiphertextElement)?;
        protect!(WRAPPER_STACK, || {
            let mut secret = begin_secret(&decapsulate(ciphertext)?, self.x25519_len());
            if let Some((key, point)) = x25519.zip(point) {
                key.agree_into(&point, x25519_part(&mut secret));
            }
            Ok(secret)
        })
    }

    /// The parts of a share of the right length, unless its point has small order.
    fn split(self, share: &[u8]) -> Option<(&[u8], Option<Point>)> {
        if !self.is_hybrid {
            return Some((share, None));
        }
        let (kem_part, point) = share.split_last_chunk()?;
        Some((kem_part, Some(Point::new(point)?)))
    }
}

/// A share: the KEM's public key or ciphertext, and then a hybrid's point.
pub fn share(kem_part: &[u8], point: Option<&Point>) -> Vec<u8> {
    [kem_part, point.map_or(&[], |point| point.as_bytes())].concat()
}

/// The server's share and secret, for the parts of a client's share.
pub fn respond(
    key: &EncapsulationKey,
    point: Option<&Point>,
    rng: &mut dyn RandomSource,
) -> Result<(Vec<u8>, Secret), Error> {
    protect!(WRAPPER_STACK, || {
        let (ciphertext, kem_secret) = key.encapsulate_with_rng(rng)?;
        let Some(point) = point else {
            return Ok((ciphertext, begin_secret(&kem_secret, 0)));
        };
        let mut secret = begin_secret(&kem_secret, Point::LEN);
        let own_point = point.respond(rng, x25519_part(&mut secret))?;
        Ok((share(&ciphertext, Some(&own_point)), secret))
    })
}

/// The KEM's secret, and room for X25519's. It is allocated once, because growing would leave a copy.
fn begin_secret(kem_secret: &SharedSecret, x25519_len: usize) -> Secret {
    Zeroizing::new([kem_secret.as_bytes(), &[0; Point::LEN][..x25519_len]].concat())
}

fn x25519_part(secret: &mut Secret) -> &mut [u8; Point::LEN] {
    secret.last_chunk_mut().expect("a hybrid's secret ends with X25519's")
}
