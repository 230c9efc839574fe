//! What a key holds once it is set, and its conversions to and from OpenSSL's raw forms.

use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::{OsRandom, RandomSource};
use kemkit_handles::{PrivateKey, PublicKey};
use kemkit_kernels::ct::Mask;
use kemkit_keyshare::{Point, Secret, X25519Key, respond, share};
use zeroize::Zeroizing;

use crate::error::{Error, Result};
use crate::scheme::{Family, Scheme};
use crate::value::name;

type SecretBytes = Zeroizing<Vec<u8>>;

/// A public key, with its private half if that is known. Threads may share it.
pub struct Material {
    pub scheme: &'static Scheme,
    public: PublicKey,
    point: Option<Point>,
    private: Option<(PrivateKey, Option<X25519Key>)>,
}

/// The raw forms that a caller gives to import a key. Any one is enough.
#[derive(Clone, Copy, Default)]
pub struct Parts<'a> {
    pub seed: Option<&'a [u8]>,
    pub private: Option<&'a [u8]>,
    pub public: Option<&'a [u8]>,
}

/// A source that gives `bytes` to its one request, which must be for all of them.
pub fn fixed(bytes: &[u8]) -> impl RandomSource {
    |out: &mut [u8]| out.copy_from_slice(bytes)
}

impl Material {
    pub fn of_public(scheme: &'static Scheme, key: EncapsulationKey, point: Option<Point>) -> Self {
        Self { scheme, public: key.into(), point, private: None }
    }

    pub fn of_private(scheme: &'static Scheme, key: PrivateKey, x25519: Option<X25519Key>) -> Self {
        let (public, point) = (key.public().into(), x25519.as_ref().map(|key| *key.point()));
        Self { scheme, public, point, private: Some((key, x25519)) }
    }

    pub fn generate(scheme: &'static Scheme) -> Result<Self> {
        let key = PrivateKey::generate(scheme.exchange.kem(), &mut OsRandom)?;
        Ok(Self::of_private(scheme, key, scheme.exchange.generate_x25519(&mut OsRandom)?))
    }

    /// Makes the key from the first part that is there, and checks the others against it.
    pub fn import(scheme: &'static Scheme, parts: Parts<'_>) -> Result<Self> {
        let material = match parts {
            Parts { seed: Some(seed), .. } => Self::from_seed(scheme, seed)?,
            Parts { private: Some(private), .. } => Self::from_private(scheme, private)?,
            Parts { public, .. } => {
                let (key, point) = scheme.exchange.parse(public.ok_or(Error::NoPublicKey)?)?;
                return Ok(Self::of_public(scheme, key, point));
            }
        };
        if let (Some(_), Some(given)) = (parts.seed, parts.private) {
            let derived = material.private_bytes()?.ok_or(Error::NoPrivateKey)?;
            // Whether a key is accepted is public.
            if !Mask::equal(&derived, given).declassify() {
                return Err(Error::Mismatch(name::PRIVATE_KEY));
            }
        }
        if parts.public.is_some_and(|given| given != material.public_bytes()) {
            return Err(Error::Mismatch(name::PUBLIC_KEY));
        }
        Ok(material)
    }

    pub fn from_seed(scheme: &'static Scheme, seed: &[u8]) -> Result<Self> {
        if scheme.family == Family::TlsHybrid {
            return Err(Error::Unsupported(name::SEED));
        }
        let key = DecapsulationKey::from_seed(scheme.exchange.kem(), seed)?;
        Ok(Self::of_private(scheme, key.into(), None))
    }

    fn from_private(scheme: &'static Scheme, bytes: &[u8]) -> Result<Self> {
        if scheme.family == Family::XWing {
            return Self::from_seed(scheme, bytes);
        }
        let scalar_len = scheme.exchange.x25519_len();
        let (expanded, scalar) = bytes.split_at(bytes.len().saturating_sub(scalar_len));
        let key = match DecapsulationKey::from_expanded(scheme.exchange.kem(), expanded) {
            Err(kemkit::Error::PrivateKeyLength { expected, .. }) => {
                let (expected, actual) = (expected + scalar_len, bytes.len());
                Err(kemkit::Error::PrivateKeyLength { expected, actual })
            }
            other => other,
        }?;
        let x25519 = scheme.exchange.generate_x25519(&mut fixed(scalar))?;
        Ok(Self::of_private(scheme, key.into(), x25519))
    }

    pub fn without_private(&self) -> Self {
        Self::of_public(self.scheme, self.public().clone(), self.point)
    }

    pub fn has_private(&self) -> bool {
        self.private.is_some()
    }

    /// The KEM's public key.
    pub fn public(&self) -> &EncapsulationKey {
        self.public.plain()
    }

    /// The KEM's private key, if it may leave the provider.
    pub fn long_term(&self) -> Result<&DecapsulationKey> {
        Ok(self.private.as_ref().ok_or(Error::NoPrivateKey)?.0.long_term()?)
    }

    /// The public key, which is also a TLS client's share.
    pub fn public_bytes(&self) -> Vec<u8> {
        share(self.public().as_bytes(), self.point.as_ref())
    }

    /// The private key, in the form that [`Family`] describes. A single-use one is an error.
    pub fn private_bytes(&self) -> Result<Option<SecretBytes>> {
        let Some((key, x25519)) = &self.private else { return Ok(None) };
        let Some(expanded) = key.long_term()?.to_expanded() else { return self.seed() };
        let scalar = x25519.as_ref().map_or(&[][..], |key| key.scalar());
        Ok(Some([&expanded, scalar].concat().into()))
    }

    /// The seed, if the key came from one. A single-use key's is an error.
    pub fn seed(&self) -> Result<Option<SecretBytes>> {
        let Some((key, x25519)) = &self.private else { return Ok(None) };
        let seed = key.long_term()?.seed().filter(|_| x25519.is_none());
        Ok(seed.map(|seed| seed.to_vec().into()))
    }

    pub fn encapsulate(&self, rng: &mut dyn RandomSource) -> Result<(Vec<u8>, Secret)> {
        Ok(respond(self.public.for_encapsulation(), self.point.as_ref(), rng)?)
    }

    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<Secret> {
        let (key, x25519) = self.private.as_ref().ok_or(Error::NoPrivateKey)?;
        let decapsulate = |ciphertext: &[u8]| -> Result<_> {
            Ok(key.decapsulate(ciphertext).map_err(Error::Refused)??)
        };
        self.scheme.exchange.complete(ciphertext, decapsulate, x25519.as_ref())
    }
}
