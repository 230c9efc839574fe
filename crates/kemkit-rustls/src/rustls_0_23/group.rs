//! A KEM as a key exchange. In a hybrid, the KEM's part comes first in each share and in the secret.

use kemkit::any::{Algorithm, EncapsulationKey, EphemeralKey};
use kemkit::{OsRandom, RandomSource};
use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret};
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, PeerMisbehaved, ProtocolVersion};

const INVALID_SHARE: Error = Error::PeerMisbehaved(PeerMisbehaved::InvalidKeyShare);

fn convert(error: kemkit::Error) -> Error {
    if error == kemkit::Error::Randomness { Error::FailedToGetRandomBytes } else { INVALID_SHARE }
}

#[derive(Debug)]
pub struct Group {
    name: NamedGroup,
    kem: Algorithm,
    is_hybrid: bool,
}

impl Group {
    pub const fn alone(name: NamedGroup, kem: &str) -> Self {
        Self { name, kem: Algorithm::from_name(kem).unwrap(), is_hybrid: false }
    }

    pub const fn with_x25519(name: NamedGroup, kem: &str) -> Self {
        Self { is_hybrid: true, ..Self::alone(name, kem) }
    }

    fn x25519(&self) -> Result<Option<X25519>, Error> {
        self.is_hybrid.then(X25519::generate).transpose()
    }
}

struct X25519 {
    scalar: Secret<[u8; 32]>,
    public: [u8; 32],
}

impl X25519 {
    fn generate() -> Result<Self, Error> {
        let mut scalar = Secret::<[u8; 32]>::ZERO;
        OsRandom.fill(&mut *scalar).map_err(convert)?;
        Ok(Self { public: Backend::current().x25519_base(&scalar), scalar })
    }

    fn agree(&self, peer: &[u8]) -> Result<Secret<[u8; 32]>, Error> {
        let mut shared = Secret::<[u8; 32]>::ZERO;
        Backend::current().x25519(
            &self.scalar,
            peer.try_into().map_err(|_| INVALID_SHARE)?,
            &mut shared,
        );
        // RFC 8446, section 7.4.2, refuses an all-zero secret. The verdict is public: it depends only
        // on the peer's point, and the peer sees the alert.
        if Mask::equal(&*shared, &[0; 32]).declassify() { Err(INVALID_SHARE) } else { Ok(shared) }
    }
}

fn share(kem_part: &[u8], x25519: Option<&X25519>) -> Vec<u8> {
    [kem_part, x25519.map_or(&[], |key| &key.public)].concat()
}

/// The KEM's part of the peer's share, and the point after it in a hybrid.
fn split<'a>(share: &'a [u8], x25519: Option<&X25519>) -> (&'a [u8], &'a [u8]) {
    share.split_at(share.len().saturating_sub(x25519.map_or(0, |key| key.public.len())))
}

fn secret(
    kem_part: &kemkit::SharedSecret,
    x25519: Option<&X25519>,
    point: &[u8],
) -> Result<SharedSecret, Error> {
    let classical = x25519.map(|key| key.agree(point)).transpose()?;
    Ok([kem_part.as_bytes(), classical.as_ref().map_or(&[], |shared| &**shared)].concat().into())
}

impl SupportedKxGroup for Group {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let (key, x25519) = (EphemeralKey::generate(self.kem).map_err(convert)?, self.x25519()?);
        let share = share(key.encapsulation_key().as_bytes(), x25519.as_ref());
        Ok(Box::new(Offer { name: self.name, key, x25519, share }))
    }

    fn start_and_complete(&self, client_share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let x25519 = self.x25519()?;
        let (key, point) = split(client_share, x25519.as_ref());
        let key = EncapsulationKey::from_bytes(self.kem, key).map_err(convert)?;
        let (ciphertext, shared) = key.encapsulate().map_err(convert)?;
        Ok(CompletedKeyExchange {
            group: self.name,
            pub_key: share(&ciphertext, x25519.as_ref()),
            secret: secret(&shared, x25519.as_ref(), point)?,
        })
    }

    fn name(&self) -> NamedGroup {
        self.name
    }

    fn usable_for_version(&self, version: ProtocolVersion) -> bool {
        version == ProtocolVersion::TLSv1_3
    }
}

/// A client's keys. Completing consumes them, so an ML-KEM-EtM key decapsulates once.
struct Offer {
    name: NamedGroup,
    key: EphemeralKey,
    x25519: Option<X25519>,
    share: Vec<u8>,
}

impl ActiveKeyExchange for Offer {
    fn complete(self: Box<Self>, server_share: &[u8]) -> Result<SharedSecret, Error> {
        let (ciphertext, point) = split(server_share, self.x25519.as_ref());
        secret(&self.key.decapsulate(ciphertext).map_err(convert)?, self.x25519.as_ref(), point)
    }

    /// Lets a server without the hybrid take the X25519 half, instead of costing a round trip.
    fn hybrid_component(&self) -> Option<(NamedGroup, &[u8])> {
        self.x25519.as_ref().map(|key| (NamedGroup::X25519, &key.public[..]))
    }

    fn complete_hybrid_component(self: Box<Self>, point: &[u8]) -> Result<SharedSecret, Error> {
        Ok(self.x25519.as_ref().ok_or(INVALID_SHARE)?.agree(point)?[..].into())
    }

    fn pub_key(&self) -> &[u8] {
        &self.share
    }

    fn group(&self) -> NamedGroup {
        self.name
    }
}
