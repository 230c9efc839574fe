//! What a candidate hands out, so that a member can add it.

use std::fmt;
use std::sync::Arc;

use kemkit::any::Algorithm;

use crate::format::{self, Digest, Reader, hash};
use crate::leaf::{Identity, Leaf};
use crate::parameters::{check_key, read_setup};
use crate::{Error, Kind};

/// A candidate's name and public keys, signed by itself. It is good for joining one group, once.
#[derive(Clone)]
pub struct Package {
    pub(crate) algorithm: Algorithm,
    pub(crate) leaf: Arc<Leaf>,
    /// The key that the welcome is encrypted to. It is separate from the leaf's key, so that its
    /// private half can be erased on joining.
    pub(crate) welcome_key: Box<[u8]>,
}

impl Package {
    /// Parses a package, and checks its keys and its signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut input = Kind::Package.open(bytes)?;
        let package = Self::read(&mut input)?;
        input.end().map(|()| package)
    }

    /// The bytes to publish.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Kind::Package.begin();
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

    pub(crate) fn seal(welcome_key: &[u8]) -> Digest {
        hash("package seal", &[welcome_key])
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.push(self.algorithm.code());
        self.leaf.write(out);
        out.extend(&*self.welcome_key);
    }

    pub(crate) fn read(input: &mut Reader) -> Result<Self, Error> {
        let setup = read_setup(input)?;
        let algorithm = setup.algorithm();
        let leaf = Leaf::read_packaged(input, algorithm)?;
        let welcome_key = input.take(algorithm.encapsulation_key_len())?;
        if leaf.seal != Self::seal(welcome_key) {
            return Err(Error::BadSignature { kind: Kind::Package });
        }
        leaf.verify_packaged(algorithm)?;
        check_key(&setup, &leaf.key)?;
        check_key(&setup, welcome_key)?;
        Ok(Self { algorithm, leaf: leaf.into(), welcome_key: welcome_key.into() })
    }
}

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Package").field(&self.identity().name()).field(&self.algorithm).finish()
    }
}
