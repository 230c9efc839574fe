//! What a candidate hands out, so that a member can add it.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use kemkit::RandomSource;
use kemkit::any::Algorithm;

use crate::format::{self, Digest, Reader, hash, read_u64};
use crate::kind::Version;
use crate::leaf::{Identity, Leaf};
use crate::parameters::{check_key, read_setup};
use crate::signature::Signer;
use crate::{Error, Kind};

/// The last second of the year 9999, which every platform's clock can hold.
const LATEST_EXPIRY: u64 = 253_402_300_799;

/// A candidate's name and public keys, signed by itself. It is good for joining one group, once.
#[derive(Clone)]
pub struct Package {
    pub(crate) algorithm: Algorithm,
    pub(crate) leaf: Arc<Leaf>,
    /// The key that the welcome is encrypted to. It is separate from the leaf's key, so that its
    /// private half can be erased on joining.
    pub(crate) welcome_key: Box<[u8]>,
    /// In seconds since 1970. A package of version 1 has none.
    pub(crate) expiry: Option<u64>,
}

impl Package {
    /// Parses a package, and checks its keys and its signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (version, mut input) = Kind::Package.open_versioned(bytes)?;
        let package = Self::read(&mut input, version)?;
        input.end().map(|()| package)
    }

    /// The bytes to publish.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Kind::Package.begin_versioned(self.version());
        self.write(&mut out);
        format::close(&mut out);
        out
    }

    /// The name and the signing key of the candidate who made it.
    pub fn identity(&self) -> &Identity {
        &self.leaf.identity
    }

    /// The KEM of the groups that it can join.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The time from which [`Group::add`](crate::Group::add) refuses it. A package of version 1 has none.
    pub fn expires(&self) -> Option<SystemTime> {
        self.expiry.map(|seconds| UNIX_EPOCH + Duration::from_secs(seconds))
    }

    /// Signs the package with a new expiry. An error leaves it as it was.
    pub(crate) fn sign(
        &mut self,
        signer: &Signer,
        expires: SystemTime,
        rng: &mut dyn RandomSource,
    ) -> Result<(), Error> {
        let seconds = expires.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let expiry = Some(seconds.min(LATEST_EXPIRY));
        let mut leaf = Leaf { seal: seal(&self.welcome_key, expiry), ..(*self.leaf).clone() };
        leaf.signature = signer.sign(Kind::Package, &leaf.as_packaged(self.algorithm), rng)?;
        (self.leaf, self.expiry) = (leaf.into(), expiry);
        Ok(())
    }

    pub(crate) fn version(&self) -> Version {
        if self.expiry.is_some() { Version::Two } else { Version::One }
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.push(self.algorithm.code());
        self.leaf.write(out);
        out.extend(&*self.welcome_key);
        out.extend(self.expiry.into_iter().flat_map(u64::to_be_bytes));
    }

    pub(crate) fn read(input: &mut Reader, version: Version) -> Result<Self, Error> {
        let setup = read_setup(input)?;
        let algorithm = setup.algorithm();
        let leaf = Leaf::read_packaged(input, algorithm)?;
        let welcome_key = input.take(algorithm.encapsulation_key_len())?;
        let expiry = (version == Version::Two).then(|| read_u64(input)).transpose()?;
        if leaf.seal != seal(welcome_key, expiry) {
            return Err(Error::BadSignature { kind: Kind::Package });
        }
        leaf.verify_packaged(algorithm)?;
        if expiry > Some(LATEST_EXPIRY) {
            return Err(input.malformed());
        }
        check_key(&setup, &leaf.key)?;
        check_key(&setup, welcome_key)?;
        Ok(Self { algorithm, leaf: leaf.into(), welcome_key: welcome_key.into(), expiry })
    }
}

/// The hash through which a leaf's signature covers the rest of its package. The members who check a
/// commit see only this hash, so they cannot disagree about the expiry.
fn seal(welcome_key: &[u8], expiry: Option<u64>) -> Digest {
    match expiry {
        None => hash("package seal", &[welcome_key]),
        Some(expiry) => hash("package seal 2", &[welcome_key, &expiry.to_be_bytes()]),
    }
}

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Package").field(&self.identity().name()).field(&self.algorithm).finish()
    }
}
